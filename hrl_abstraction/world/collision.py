"""Clearance of poses, and contact along swept motion, for many at once."""

from collections.abc import Sequence

import mujoco
import numpy as np
from mujoco.batch import Batch

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.world.kinematics import CHUNK, kinematics_of, load_chunks
from hrl_abstraction.world.models import SCENE, mujoco_spec
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import Robot

RESOLUTION = 0.004  # m between the poses checked near a surface; it can miss a 0.2 mm graze
_FOUND_AND_DISTANCE, _NEAREST = 0b1001, 1  # a MuJoCo contact sensor's data and reduction


class Collider:
    """A robot's geometry among obstacles. Poses are (n, joints) arrays. Not thread-safe.

    Args:
        horizon: Clearances are exact up to this many metres, and read as this beyond.
    """

    def __init__(self, robot: Robot, obstacles: Sequence[Obstacle], horizon: float = 0.04) -> None:
        self.robot, self.horizon = robot, horizon
        self._levers = kinematics_of(robot).levers
        spec = mujoco_spec(robot, obstacles)
        for geom in spec.geoms:
            geom.gap, geom.condim = horizon / 2, 1
        nearest = {
            "type": mujoco.mjtSensor.mjSENS_CONTACT,
            "intprm": [_FOUND_AND_DISTANCE, _NEAREST, 1],
        }
        spec.add_sensor(**nearest)
        spec.add_sensor(**nearest, objtype=mujoco.mjtObj.mjOBJ_XBODY, objname=SCENE)
        # Only distances are wanted, so contact forces get the least work that MuJoCo allows.
        spec.option.iterations = 0
        spec.option.solver = mujoco.mjtSolver.mjSOL_CG
        off = mujoco.mjtDisableBit
        for part in ("LIMIT", "ACTUATION", "WARMSTART", "ISLAND", "MULTICCD", "FRICTIONLOSS"):
            spec.option.disableflags |= int(getattr(off, f"mjDSBL_{part}"))
        self.model = spec.compile()
        self._batch = Batch(self.model, CHUNK, nthread=1)
        self._sensed = self._batch.bind("sensordata")

    def clearances(self, poses: Floats) -> Floats:
        """(n, 2) metres, negative for overlap: to anything, and to floor and obstacles alone."""
        sensed = np.empty((len(poses), 4))
        for ids, rows in load_chunks(self._batch, poses):
            self._batch.forward(ids)
            sensed[rows] = self._sensed[: len(ids)]
        return np.where(sensed[:, ::2] > 0, sensed[:, 1::2], self.horizon)

    def clearance(self, poses: Floats) -> Floats:
        """(n,) metres from a link to an obstacle, the floor or a link that is not its neighbour."""
        return self.clearances(poses)[:, 0]

    def at_stop(self, poses: Floats) -> Bools:
        """Which of (..., joints) poses have a joint at or past its limit."""
        return np.asarray(((poses <= self.robot.lower) | (poses >= self.robot.upper)).any(axis=-1))

    def touches(self, paths: Floats, resolution: float = RESOLUTION) -> Bools:
        """Which of (n, corners, joints) paths meet a joint stop, or touch anything on the way."""
        count, corners, joints = paths.shape
        clear = self.clearance(paths.reshape(-1, joints)).reshape(count, corners)
        touched = np.asarray(((clear <= 0) | self.at_stop(paths)).any(axis=1))
        travel = np.abs(paths[:, 1:] - paths[:, :-1]) @ self._levers
        path, corner = np.nonzero((clear[:, :-1] + clear[:, 1:] < travel) & ~touched[:, None])
        if len(path):
            ends = (path[:, None], corner[:, None] + np.arange(2))
            touched[path[self.blocked(paths[ends], clear[ends], resolution)]] = True
        return touched

    def blocked(self, moves: Floats, clear: Floats, resolution: float = RESOLUTION) -> Bools:
        """Which (n, 2, joints) straight moves touch anything, given their ends' (n, 2) clearances.

        A stretch is free if its ends' clearances add up to more than any point can travel in it.
        The other stretches are halved, until they are shorter than the resolution.
        """
        blocked = np.zeros(len(moves), dtype=bool)
        owner = np.arange(len(moves))
        travel = np.abs(moves[:, 1] - moves[:, 0]) @ self._levers
        while True:
            unsure = (travel > np.maximum(clear.sum(axis=1), resolution)) & ~blocked[owner]
            if not unsure.any():
                return blocked
            moves, clear, owner, travel = (
                moves[unsure],
                clear[unsure],
                owner[unsure],
                travel[unsure],
            )
            middles = moves.mean(axis=1)
            middle_clear = self.clearance(middles)
            blocked[owner[middle_clear <= 0]] = True
            moves, clear = _halves(moves, middles), _halves(clear, middle_clear)
            owner, travel = owner.repeat(2), travel.repeat(2) / 2


def _halves(ends: Floats, middles: Floats) -> Floats:
    halves = ends.repeat(2, axis=0)
    halves[0::2, 1] = halves[1::2, 0] = middles
    return halves
