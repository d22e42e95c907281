"""Where a camera is. A pose is the (4, 4) matrix from the cloud's frame to the world's."""

import re
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import AfterValidator

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.schema import Schema
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.quantities import Coordinate, Quaternion, check_radians, rotation_of
from hrl_abstraction.world.scenario import Scenario

_Turn = Annotated[float, AfterValidator(check_radians)]
_BEHIND, _BESIDE, _ABOVE = 0.5, 0.6, 0.4  # of the arm's reach


class Placement(Schema):
    """A position, and perhaps a turn."""

    position: tuple[Coordinate, Coordinate, Coordinate]
    rpy: tuple[_Turn, _Turn, _Turn] | None = None
    quaternion_xyzw: Quaternion | None = None

    @classmethod
    def of_text(cls, text: str, source: str) -> "Placement":
        """From 'x y z', 'x y z roll pitch yaw' or 'x y z qx qy qz qw', or an InputError."""
        numbers = re.findall(r"[^\s,\[\]()]+", text)
        if len(numbers) not in (3, 6, 7):
            raise InputError(
                f"{source}: has {len(numbers)} numbers; give x y z, and then roll pitch yaw or a "
                "quaternion's x y z w"
            )
        turn = {"rpy" if len(numbers) == 6 else "quaternion_xyzw": numbers[3:] or None}
        return cls.parse({"position": numbers[:3], **turn}, source)

    @property
    def is_turned(self) -> bool:
        return bool(self.rpy or self.quaternion_xyzw)

    @property
    def matrix(self) -> Floats:
        return pose_of(rotation_of(self.rpy, self.quaternion_xyzw), self.position)


def pose_of(rotation: Floats, position: ArrayLike) -> Floats:
    """The (4, 4) matrix."""
    return np.vstack([np.column_stack([rotation, position]), (0, 0, 0, 1)])


def simulated_pose(scenario: Scenario, placement: Placement | None) -> Floats:
    """One that is not turned looks at the target, and one that is not placed over the shoulder."""
    if not placement:
        return over_the_shoulder(scenario)
    if placement.is_turned:
        return placement.matrix
    return looking_at(placement.position, scenario.target_point)


def looking_at(position: ArrayLike, point: ArrayLike) -> Floats:
    """The pose of an upright optical frame: z looks ahead, x to the right and y down."""
    ahead = np.subtract(point, position, dtype=float)
    right = np.cross(ahead, [0, 0, 1]) if ahead[:2].any() else np.array([0.0, -1, 0])
    axes = np.column_stack([right, np.cross(ahead, right), ahead])
    if not ahead.any():
        raise InputError("the camera stands on the point that it looks at; move it")
    return pose_of(axes / np.linalg.norm(axes, axis=0), position)


def over_the_shoulder(scenario: Scenario) -> Floats:
    """An optical frame that looks down at the target from behind the base, and from beside it.

    It is on the side away from the hand at the start, which then hides less.
    """
    target, kinematics = scenario.target_point, kinematics_of(scenario.robot)
    bearing = np.arctan2(target[1], target[0])
    ahead, left, up = rotation_of((0, 0, bearing), None).T
    side = -left if kinematics.tips(scenario.start[None])[0] @ left > 0 else left
    offset = kinematics.reach * (_BESIDE * side - _BEHIND * ahead + _ABOVE * up)
    return looking_at(offset + target[2] * up, target)


def checked_pose(pose: ArrayLike) -> Floats:
    """As an array, or an InputError unless it is a rigid motion."""
    matrix = np.asarray(pose, float)
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all():
        raise InputError("the camera's pose must be a (4, 4) matrix of finite numbers")
    turn = matrix[:3, :3]
    is_turn = np.abs(turn.T @ turn - np.eye(3)).max() < 1e-2 and np.linalg.det(turn) > 0
    if not is_turn or np.abs(matrix[3] - (0, 0, 0, 1)).max() > 1e-6:
        raise InputError(
            "the camera's pose is no rigid motion; give a rotation, with the position in the "
            "last column"
        )
    return matrix
