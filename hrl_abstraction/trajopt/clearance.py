"""The kernel's gaps along a motion, made linear in the joints so that a solver can keep them."""

from dataclasses import dataclass

import numpy as np

from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.geometry.screening import SELF_SHARE
from hrl_abstraction.trajopt.motion import Motion
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.scenario import Scenario

WALLS = 20  # for each interval
MARGIN = 0.01  # the default gap, as a share of the robot's reach
_SIGHT, _FAR_SIGHT = 0.07, 0.3  # how far beyond the margin things are seen, as shares of the reach
_PARTS, _POSES_PER_PART = 3, 4  # of an interval; a pair may get a wall in each part
_ROUTE_SHARE = 0.8  # of a pair's least gap on the route, which is the most that is asked of it
_LEANING = 0.1  # of the margin, within which a motion leans on a wall
_EXTRA = 1.05  # a wall stands a little further off than it must, as the true one is curved


@dataclass(frozen=True)
class Walls:
    """Half-spaces `slopes @ pose >= least`, each for the pose at a share of an interval's time.

    Attributes:
        table: (intervals, `WALLS`, 2 + joints): the share, the least in metres, and the slopes.
        nearest: The least gap of the motion that they were measured on, in metres.
        shortfall: The most metres by which that motion is nearer to something than it should be.
    """

    table: Floats
    nearest: float
    shortfall: float

    def spare(self, motion: Motion) -> Floats:
        """The metres by which a motion on the same knots is inside each."""
        shares, least, slopes = self.table[..., 0], self.table[..., 1], self.table[..., 2:]
        steps = motion.knots[:-1, None] + shares * np.diff(motion.knots)[:, None]
        return (slopes * motion.at(steps.ravel())[0].reshape(slopes.shape)).sum(axis=2) - least


class Clearance:
    """The gap to keep between each piece of a link and each thing that it could touch.

    That is the margin, unless the (n, joints) `route` shows that the pair has less room.
    A start that `is_cold` takes longer steps, so it looks further.
    """

    def __init__(
        self, scenario: Scenario, route: Floats, margin: float | None, is_cold: bool = False
    ) -> None:
        self._collider, self._radian = scenario.collider, scenario.robot.radian
        self._reach = kinematics_of(scenario.robot).reach
        self.margin = margin or MARGIN * self._reach
        self._sight = (_FAR_SIGHT if is_cold else _SIGHT) * self._reach
        pieces = self._collider.model.tree
        self._room = np.full((pieces, pieces + len(scenario.obstacles)), np.inf)
        gaps = self._gaps(route, self.margin)
        np.minimum.at(self._room.ravel(), self._pairs(gaps), _ROUTE_SHARE * gaps["metres"])

    def widen(self) -> None:
        """Ask for more from now on, even where the route had no more."""
        self._room += self.margin / 4
        self.margin *= 2

    def walls(self, motion: Motion, swelling: float = 0.0, earlier: Walls | None = None) -> Walls:
        """For each interval, those that the least move of the joints would run into.

        Args:
            swelling: Keep further off the floor and the obstacles, by this share of the reach.
            earlier: Those that the motion was found within. Between two near faces, or in a hollow
                mesh, leaving one means meeting another. So where it came too near, those that it
                leans on stay.
        """
        per_interval, swollen = _PARTS * _POSES_PER_PART, swelling * self._reach
        poses = motion.poses(per_interval)[1:]
        gaps = self._gaps(poses, self.margin + swollen)
        pairs, slopes = self._pairs(gaps), gaps["slopes"][:, : poses.shape[1]]
        wanted = np.minimum(self._room.ravel()[pairs], self.margin) + swollen * gaps["is_scene"]
        spare = gaps["metres"] - _EXTRA * wanted
        intervals, samples = np.divmod(gaps["pose"], per_interval)
        shortfalls = np.zeros(len(motion.knots) - 1)
        np.maximum.at(shortfalls, intervals, wanted - gaps["metres"])

        # Tightest first, and one for each pair in each part.
        rows = np.argsort(spare / (np.linalg.norm(slopes * self._radian, axis=1) + 1e-9))
        rows = rows[_places((pairs * len(poses) + gaps["pose"] // _POSES_PER_PART)[rows]) == 0]
        least = (slopes * poses[gaps["pose"]]).sum(axis=1) - spare
        walls = np.column_stack([(samples + 1) / per_interval, least, slopes])[rows]
        intervals, crossed = intervals[rows], (spare[rows] < 0).sum()
        if earlier:
            stay = (shortfalls[:, None] > 0) & (earlier.spare(motion) < _LEANING * self.margin)
            walls = np.insert(walls, crossed, earlier.table[stay], axis=0)
            intervals = np.insert(intervals, crossed, stay.nonzero()[0])
        table, places = np.zeros((len(shortfalls), WALLS, walls.shape[1])), _places(intervals)
        table[..., 1] = -self._reach  # a place that is left over holds a wall that is far away
        table[intervals[places < WALLS], places[places < WALLS]] = walls[places < WALLS]
        return Walls(table, gaps["metres"].min(initial=np.inf), shortfalls.max())

    def _gaps(self, poses: Floats, margin: float) -> np.ndarray:
        horizon = min(margin / SELF_SHARE + self._sight, self._reach)
        return self._collider.gaps(poses, horizon)

    def _pairs(self, gaps: np.ndarray) -> Ints:
        """A number for each gap's pair. All the parts of a mesh or a cloud are one thing."""
        model, others = self._collider.model, gaps["other"]
        things = np.where(others < model.tree, others, model.tree + model.solids["owner"][others])
        return np.ravel_multi_index((gaps["piece"], things), self._room.shape)


def _places(groups: Ints) -> Ints:
    """For each entry, how many of its group come before it."""
    order, places = np.argsort(groups, kind="stable"), np.empty_like(groups)
    places[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return places
