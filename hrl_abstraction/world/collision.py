"""Distances at poses, and contact along swept motion, for many at once."""

import threading
from collections.abc import Sequence

import numpy as np

from hrl_abstraction.arrays import Bools, Floats, Ints
from hrl_abstraction.geometry.gaps import GAP, measure_cells, measure_gaps
from hrl_abstraction.geometry.model import Model, Work, among, work_for
from hrl_abstraction.geometry.pieces import joined
from hrl_abstraction.geometry.sweeps import sweep_moves
from hrl_abstraction.world.body import body_of
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import HELD, Robot

GRAZE = 5e-5  # m; a motion that comes this near may count as touching, so that none is missed
_CHUNK = 256  # poses whose gaps are held at once


class Collider:
    """A robot's geometry among obstacles. Poses are (n, joints) arrays.

    Args:
        horizon: Distances to the scene are exact up to this many metres, and read as this beyond.
            Between links, `SELF_SHARE` of it is the limit.
        arm: In place of the robot's own body.
    """

    def __init__(
        self,
        robot: Robot,
        obstacles: Sequence[Obstacle],
        horizon: float = 0.04,
        arm: Model | None = None,
    ) -> None:
        self.robot, self.obstacles, self.horizon = robot, obstacles, horizon
        # One that moves is a `Mover`'s business, but keeps its number.
        standing = [joined(()) if each.velocity else each.pieces for each in obstacles]
        self.model = among(arm or body_of(robot).model, standing)
        self._rows, self._scratch = kinematics_of(robot).rows, _Scratch(self.model)

    @property
    def tables(self) -> tuple[Model, Work]:
        """The model and this thread's scratch space, as the kernel's functions take them."""
        return self.model, self._scratch.work

    def gaps(self, poses: Floats, horizon: float | None = None) -> np.ndarray:
        """A table of `geometry.gaps.GAP`: what is near, with its distance and gradient.

        Of a mesh, a cloud or a clump of small obstacles, only the nearest part is sure to be there.
        """
        return self._measure(poses, horizon or self.horizon).copy()

    def clearances(self, poses: Floats, horizon: float | None = None) -> Floats:
        """(n, 2) metres, negative for overlap: to anything, and to floor and obstacles alone."""
        horizon = horizon or self.horizon
        nearest = np.full((len(poses), 2), horizon)
        for first in range(0, len(poses), _CHUNK):
            gaps = self._measure(poses[first : first + _CHUNK], horizon)
            np.minimum.at(nearest[first:], (gaps["pose"], 1 * gaps["is_scene"]), gaps["metres"])
        nearest[:, 0] = nearest.min(axis=1)
        nearest[~np.isfinite(poses).all(axis=1)] = -np.inf
        return nearest

    def clearance(self, poses: Floats) -> Floats:
        """(n,) metres from a link to an obstacle, the floor or a link that is not its neighbour."""
        return self.clearances(poses)[:, 0]

    def least_clearance(self, poses: Floats, limit: float) -> float:
        """The fewest metres from any of the poses to the floor or an obstacle, up to a limit."""
        horizon = min(self.horizon, limit)
        while (least := self.clearances(poses, horizon)[:, 1].min()) >= horizon and horizon < limit:
            horizon = min(2 * horizon, limit)  # a wide one is slow where much is near
        return float(least)

    def at_stop(self, poses: Floats) -> Bools:
        """Which of (..., joints) poses have a joint at or past its limit, or not a number."""
        return np.asarray(~((poses > self.robot.lower) & (poses < self.robot.upper)).all(axis=-1))

    def touches(self, paths: Floats) -> Bools:
        """Which of (n, corners, joints) paths meet a joint stop, or touch anything on the way."""
        count, corners, joints = paths.shape
        legs = max(corners - 1, 1)
        starts, ends = paths[:, :legs].reshape(-1, joints), paths[:, -legs:].reshape(-1, joints)
        stopped = self.at_stop(paths).any(axis=1).repeat(legs)
        return np.asarray(self.blocked(starts, ends, known=stopped).reshape(count, legs).any(1))

    def blocked(self, starts: Floats, ends: Floats, known: Bools | bool = False) -> Bools:
        """Which straight moves touch anything, whatever the joints' limits.

        Args:
            known: Moves that count as blocked without a look.
        """
        blocked = np.asarray(~np.isfinite(ends - starts).all(axis=1) | known)
        sweep_moves(*self.tables, self._rows(starts), self._rows(ends), GRAZE, blocked)
        return blocked

    def contact_at(self, pose: Floats, within: float = 0.0) -> str | None:
        """What touches what at one pose, in words: the deepest contact, or a joint at its stop."""
        gaps = self._measure(pose[None], self.horizon)
        if len(gaps) and (gap := gaps[gaps["metres"].argmin()])["metres"] <= within:
            return f"{self.solid_name(gap['piece'])} touches {self.solid_name(gap['other'])}"
        if not self.at_stop(pose):
            return None
        stopped = np.flatnonzero((pose <= self.robot.lower) | (pose >= self.robot.upper))
        return next((f"{self.robot.joint_names[joint]} is at its stop" for joint in stopped), None)

    def first_contact(self, path: Floats) -> str | None:
        """What touches what first along a (corners, joints) path, in words."""
        for _ in range(4):  # close in on it
            legs = np.stack([path[: max(len(path) - 1, 1)], path[min(1, len(path) - 1) :]], axis=1)
            if not (touched := self.touches(legs)).any():
                break
            first, last = legs[touched.argmax()]
            path = np.linspace(first, last, 33)
        return next(filter(None, (self.contact_at(pose, 2 * GRAZE) for pose in path[::-1])), None)

    def cell_gaps(self, centres: Floats, half_cell: Floats | float = 0.0) -> tuple[Floats, Ints]:
        """From upright cells, or points, to the obstacles: metres, and the nearest one's index.

        Beyond the horizon they are the horizon and -1.
        """
        gaps, owners = np.full(len(centres), self.horizon), np.full(len(centres), -1)
        centres = np.array(centres, float, order="C").reshape(len(gaps), 3)
        measure_cells(self.model, centres, np.full(3, half_cell, float), gaps, owners)
        return gaps, owners

    def obstacle_name(self, index: int) -> str:
        """As messages call it."""
        return self.obstacles[index].called(index)

    def solid_name(self, row: int) -> str:
        """The link or obstacle that a gap's `piece` or `other` is part of."""
        if row < self.model.tree:
            name, held = body_of(self.robot).names[row], self.robot.holding
            return f"'{held.name}'" if name == HELD and held and held.name else name
        return self.obstacle_name(self.model.solids[row]["owner"])

    def _measure(self, poses: Floats, horizon: float) -> np.ndarray:
        poses, scratch = self._rows(poses), self._scratch
        while (count := measure_gaps(*self.tables, poses, horizon, scratch.gaps)) < 0:
            scratch.gaps = np.empty(4 * len(scratch.gaps), GAP)
        return scratch.gaps[:count]


class _Scratch(threading.local):
    """Each thread gets its own, since the kernel runs without the interpreter's lock."""

    def __init__(self, model: Model) -> None:
        self.work, self.gaps = work_for(model), np.empty(1024, GAP)
