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
_SIGHT = 0.07  # how far beyond the margin things are seen, as a share of the reach
_PARTS, _POSES_PER_PART = 3, 4  # of an interval; a pair may get a wall in each part
_ROUTE_SHARE = 0.8  # of a pair's least gap on the route, which is the most that is asked of it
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


class Clearance:
    """The gap to keep between each piece of a link and each thing that it could touch.

    That is the margin, unless the (n, joints) `route` shows that the pair has less room.
    """

    def __init__(self, scenario: Scenario, route: Floats, margin: float | None) -> None:
        self._collider, self._radian = scenario.collider, scenario.robot.radian
        self._reach = kinematics_of(scenario.robot).reach
        self.margin = margin or MARGIN * self._reach
        pieces = self._collider.model.tree
        self._room = np.full((pieces, pieces + len(scenario.obstacles)), np.inf)
        gaps = self._gaps(route, self.margin)
        np.minimum.at(self._room.ravel(), self._pairs(gaps), _ROUTE_SHARE * gaps["metres"])

    def widen(self) -> None:
        """Ask for more from now on, even where the route had no more."""
        self._room += self.margin / 4
        self.margin *= 2

    def walls(self, motion: Motion, swelling: float = 0.0) -> Walls:
        """For each interval, those that the least move of the joints would run into.

        Args:
            swelling: Keep further off the floor and the obstacles, by this share of the reach.
        """
        per_interval, swollen = _PARTS * _POSES_PER_PART, swelling * self._reach
        poses = motion.poses(per_interval)[1:]
        gaps = self._gaps(poses, self.margin + swollen)
        pairs, slopes = self._pairs(gaps), gaps["slopes"][:, : poses.shape[1]]
        wanted = np.minimum(self._room.ravel()[pairs], self.margin) + swollen * gaps["is_scene"]
        spare = gaps["metres"] - _EXTRA * wanted
        intervals, samples = np.divmod(gaps["pose"], per_interval)
        least = (slopes * poses[gaps["pose"]]).sum(axis=1) - spare
        walls = np.column_stack([(samples + 1) / per_interval, least, slopes])

        # Tightest first: one for each pair in each part, and of those as many as there is room for.
        rows = np.argsort(spare / (np.linalg.norm(slopes * self._radian, axis=1) + 1e-9))
        rows = rows[_places((pairs * len(poses) + gaps["pose"] // _POSES_PER_PART)[rows]) == 0]
        rows = rows[_places(intervals[rows]) < WALLS]
        table = np.zeros((len(motion.accelerations), WALLS, walls.shape[1]))
        table[..., 1] = -self._reach  # a place that is left over holds a wall that is far away
        table[intervals[rows], _places(intervals[rows])] = walls[rows]
        shortfall = (wanted - gaps["metres"]).max(initial=0.0)
        return Walls(table, gaps["metres"].min(initial=np.inf), shortfall)

    def _gaps(self, poses: Floats, margin: float) -> np.ndarray:
        horizon = min(margin / SELF_SHARE + _SIGHT * self._reach, self._reach)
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
