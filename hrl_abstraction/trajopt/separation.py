"""Keep two things apart for a whole interval, by a plane that the solver places between them.

Seen from the other thing, each end of a capsule moves along a curve that is nearly a parabola, and
a parabola stays within its three Bezier points. So a plane with those points on one side and the
other thing on the other shows the whole link to be clear, at the knots and between them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import casadi as ca
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.trajopt.capsules import BOX_CORNERS, Body, Capsule
from hrl_abstraction.trajopt.dynamics import Frame
from hrl_abstraction.world.obstacles import Obstacle

PLANE_SIZE = 4  # a normal no longer than 1, and an offset from the other thing's centre
_ALONG = np.linspace(0, 1, 13)[:, None]  # where on a segment distances are sampled
_DOME = 0.002  # m added to a cylinder's flat ends, which makes its extent smooth in the normal


@dataclass(frozen=True, eq=False)
class Pair:
    """A capsule, and an obstacle, an earlier link's capsule or the floor (None) to stay off."""

    capsule: Capsule
    other: Obstacle | Capsule | None

    @property
    def base(self) -> int:
        """The frame in which the other thing is at rest."""
        return self.other.frame if isinstance(self.other, Capsule) else 0

    def gaps(self, placements: Floats) -> Floats:
        """(n,) metres between their surfaces, from `SymbolicArm.placements`."""
        points = self._core(placements)
        distances = points[..., 2] if self.other is None else self.other.distance(points)
        return distances.min(axis=1) - self.capsule.radius

    def planes(self, placements: Floats) -> Floats:
        """(n, 4) planes halfway across each gap, facing the capsule: a guess for the solver."""
        if self.other is None:
            return np.empty((len(placements), 0))
        distance, points = self.other.distance, self._core(placements)
        nearest = points[np.arange(len(points)), distance(points).argmin(axis=1)]
        normals = distance(nearest[:, None] + 1e-6 * np.eye(3)) - distance(nearest[:, None])
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12)
        behind = (distance(nearest) + self.capsule.radius) / 2
        offsets = (normals * (nearest - self.other.centre)).sum(axis=1) - behind
        return np.column_stack([normals, offsets])

    def room(self, frames: Sequence[Frame], plane: ca.SX, gap: ca.SX) -> ca.SX:
        """Lengths that, if none is negative, keep the two `gap` apart throughout an interval.

        Args:
            frames: The capsule's frame in `base` at the interval's start, middle and end.
        """
        first, middle, last = (self.capsule.placed(frame) for frame in frames)
        points = ca.horzcat(first, bezier_point(first, middle, last), last).T
        if self.other is None:
            return points[:, 2] - self.capsule.radius - gap
        normal, offset = plane[:3], plane[3]
        ahead = points @ normal - ca.dot(normal, self.other.centre) - offset
        return ca.vertcat(
            ahead - self.capsule.radius - gap,
            offset - _extents(self.other, normal),
            self.capsule.radius * (1 - ca.sumsqr(normal)),
        )

    def _core(self, placements: Floats) -> Floats:
        """(n, points, 3) along the capsule's axis, in the frame `base`."""
        own, base, ends = (
            placements[:, self.capsule.frame],
            placements[:, self.base],
            self.capsule.ends,
        )
        along = ends[0] + _ALONG * (ends[-1] - ends[0])
        return (along @ own[:, :, :3].mT + (own - base)[:, None, :, 3]) @ base[:, :, :3]


def all_pairs(body: Body, obstacles: Sequence[Obstacle]) -> list[Pair]:
    """Everything whose touching is a contact."""
    moving = [capsule for capsule in body.capsules if capsule.frame]
    return [
        *(Pair(capsule, obstacle) for capsule in moving for obstacle in obstacles),
        *(Pair(later, earlier) for earlier, later in body.self_pairs),
        *(Pair(capsule, None) for capsule in body.above_floor),
    ]


def bezier_point(first: Any, middle: Any, last: Any) -> Any:
    """The inner control point of the parabola through three evenly timed values."""
    return 2 * middle - (first + last) / 2


def _extents(thing: Obstacle | Capsule, normal: ca.SX) -> ca.SX:
    """Smooth values, of which the largest bounds how far it extends from its centre."""
    if isinstance(thing, Capsule):
        return ca.SX(thing.ends - thing.centre) @ normal + thing.radius
    half = thing.half_size
    if thing.shape == "sphere":
        return ca.SX(half[0])
    if thing.shape == "box":
        return ca.SX((BOX_CORNERS * half) @ thing.rotation.T) @ normal
    rim = ca.sqrt(half[0] ** 2 * ca.sumsqr(normal[:2]) + _DOME**2)
    return ca.vertcat(-half[2], half[2]) * normal[2] + rim
