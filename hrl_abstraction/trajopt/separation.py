"""Keep two things apart for a whole interval, by a plane that the solver places between them.

Over an interval each end of a capsule moves along a curve that is nearly a parabola, and a parabola
stays within its three Bezier points. So a plane with those points on one side and the other thing
on the other proves the whole link clear, at the knots and between them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import casadi as ca
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.trajopt.capsules import BOX_CORNERS, Body, Capsule
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import Scenario

PLANE_SIZE = 4  # a normal no longer than 1, and an offset
_ALONG = np.linspace(0, 1, 13)[:, None]  # where on a segment distances are sampled
_DOME = 0.002  # m added to a cylinder's flat ends, which makes its support function smooth


@dataclass(frozen=True)
class Pair:
    """A capsule, and an obstacle, another capsule or the floor (None) that it must not touch."""

    capsule: Capsule
    other: Obstacle | Capsule | None

    @property
    def radii(self) -> float:
        """How much of the distance between their cores is solid."""
        return self.capsule.radius + (self.other.radius if isinstance(self.other, Capsule) else 0)

    def gaps(self, segments: dict[Capsule, Floats]) -> Floats:
        """(n,) metres between their surfaces, from `Body.segments`."""
        return self._distance(segments)(_sampled(segments[self.capsule])).min(axis=1) - self.radii

    def planes(self, segments: dict[Capsule, Floats]) -> Floats:
        """(n, 4) planes halfway across each gap, facing the capsule: a guess for the solver."""
        distance, points = self._distance(segments), _sampled(segments[self.capsule])
        distances = distance(points)
        nearest = points[np.arange(len(points)), distances.argmin(axis=1)]
        normals = distance(nearest[:, None] + 1e-6 * np.eye(3)) - distance(nearest[:, None])
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12)
        behind = self.radii + (distances.min(axis=1) - self.radii) / 2
        offsets = (normals * (nearest - self._pivot)).sum(axis=1) - behind
        return np.column_stack([normals, offsets])

    def room(self, swept: Callable[[Capsule], ca.SX], plane: ca.SX, gap: ca.SX) -> ca.SX:
        """Lengths that, if none is negative, prove them `gap` apart while they sweep these points."""
        points = swept(self.capsule)
        if self.other is None:
            return points[2, :].T - self.radii - gap
        normal, offset = plane[:3], plane[3] + ca.dot(plane[:3], self._pivot)
        if isinstance(self.other, Capsule):
            extents = swept(self.other).T @ normal
        else:
            extents = _extents(self.other, normal)
        ahead = points.T @ normal - offset - self.radii - gap
        return ca.vertcat(ahead, offset - extents, self.capsule.radius * (1 - ca.sumsqr(normal)))

    @property
    def _pivot(self) -> Floats:
        """Offsets are measured from here, so that turning a plane hardly shifts it."""
        return self.other.centre if isinstance(self.other, Obstacle) else np.zeros(3)

    def _distance(self, segments: dict[Capsule, Floats]) -> Callable[[Floats], Floats]:
        """From (n, points, 3) to the other's core."""
        if isinstance(self.other, Capsule):
            ends = segments[self.other]
            return lambda points: _segment_distance(ends, points)
        return self.other.distance if self.other else lambda points: points[..., 2]


def all_pairs(body: Body, scenario: Scenario) -> list[Pair]:
    """Everything whose touching is a contact."""
    moving = [capsule for capsule in body.capsules if capsule.frame]
    return [
        *(Pair(capsule, obstacle) for capsule in moving for obstacle in scenario.obstacles),
        *(Pair(first, second) for first, second in body.self_pairs),
        *(Pair(capsule, None) for capsule in body.above_floor),
    ]


def bezier_point(first: Any, middle: Any, last: Any) -> Any:
    """The inner control point of the parabola through three evenly timed values."""
    return 2 * middle - (first + last) / 2


def _extents(obstacle: Obstacle, normal: ca.SX) -> ca.SX:
    """Smooth values, the largest of which is how far the obstacle extends along a normal."""
    centre, half = obstacle.centre, obstacle.half_size
    if obstacle.shape == "sphere":
        return ca.dot(normal, centre) + half[0]
    if obstacle.shape == "box":
        return ca.SX((BOX_CORNERS * half) @ obstacle.rotation.T + centre) @ normal
    ends = centre + np.outer([-1, 1], [0, 0, half[2]])
    return ca.SX(ends) @ normal + ca.sqrt(half[0] ** 2 * ca.sumsqr(normal[:2]) + _DOME**2)


def _sampled(ends: Floats) -> Floats:
    return ends[:, :1] + _ALONG * (ends[:, 1:] - ends[:, :1])


def _segment_distance(ends: Floats, points: Floats) -> Floats:
    span, offsets = ends[:, 1:] - ends[:, :1], points - ends[:, :1]
    share = (offsets * span).sum(axis=2) / np.maximum(np.square(span).sum(axis=2), 1e-18)
    return np.linalg.norm(offsets - np.clip(share, 0, 1)[..., None] * span, axis=2)
