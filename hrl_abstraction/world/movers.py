"""Contact with an obstacle that moves, exact in space and time.

To move an obstacle is to move the arm's base the other way. So the arm is put on three sliders,
and the kernel's sweeps and distances serve as they are.
"""

from functools import lru_cache

import numpy as np

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.geometry.chain import JOINT, MAX_JOINTS
from hrl_abstraction.geometry.model import LINK, Model
from hrl_abstraction.world.body import body_of
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import Robot

_SLIDERS = 3
_NEXT_AXIS = [[0, 1, 0], [0, 0, 1], [1, 0, 0], [0, 0, 0]]  # its z is its parent's x


class Mover(Collider):
    """One obstacle against the moving links. Its poses are those that `shifted` makes."""

    def __init__(self, robot: Robot, obstacle: Obstacle, name: str = "an obstacle") -> None:
        super().__init__(robot, [obstacle.at(0.0)], arm=_on_sliders(robot))
        self._name, self._rows = name, lambda poses: np.ascontiguousarray(poses, float)

    @staticmethod
    def shifted(poses: Floats, shifts: Floats) -> Floats:
        """(..., joints) poses, each with the obstacle moved by one of (..., 3) shifts."""
        return np.concatenate([poses, np.broadcast_to(shifts, (*poses.shape[:-1], 3))], axis=-1)

    def at_stop(self, poses: Floats) -> Bools:
        return np.zeros(poses.shape[:-1], bool)

    def obstacle_name(self, index: int) -> str:
        return self._name


@lru_cache(maxsize=8)
def _on_sliders(robot: Robot) -> Model:
    """The arm, carried along x, y and z by minus three more joints. No link meets another."""
    arm = body_of(robot).model
    if len(arm.joints) + _SLIDERS > MAX_JOINTS:
        raise InputError(
            f"robot: among moving obstacles, give it at most {MAX_JOINTS - _SLIDERS} joints"
        )
    sliders, links, solids = np.zeros(_SLIDERS, LINK), arm.links[1:].copy(), arm.solids.copy()
    sliders["placement"], sliders["multiplier"], sliders["slides"] = _NEXT_AXIS, -1, True
    sliders["joint"], sliders["parent"] = len(arm.joints) + np.arange(_SLIDERS), range(_SLIDERS)
    sliders["lineage"], sliders["lever"] = 2 ** np.arange(1, _SLIDERS + 1) * 2 - 1, 1
    sliders["span"] = np.inf  # a slide swings nothing that comes after it
    links["parent"] += _SLIDERS
    links["lineage"] = links["lineage"] << _SLIDERS | 2**_SLIDERS - 1
    solids["frame"] += _SLIDERS * (solids["frame"] > 0)
    return arm._replace(
        joints=np.concatenate([arm.joints, np.zeros(_SLIDERS, JOINT)], dtype=JOINT),
        links=np.concatenate([arm.links[:1], sliders, links], dtype=LINK),
        pairs=arm.pairs[:0],
        solids=solids,
    )
