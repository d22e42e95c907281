"""Where a camera is. A pose is the (4, 4) matrix from the cloud's frame to the world's."""

import numpy as np
from numpy.typing import ArrayLike

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.scenario import Scenario

_BEHIND, _BESIDE, _ABOVE = 0.5, 0.6, 0.4  # of the arm's reach


def looking_at(position: ArrayLike, point: ArrayLike) -> Floats:
    """The pose of an upright optical frame: z looks ahead, x to the right and y down."""
    ahead = np.subtract(point, position, dtype=float)
    right = np.cross(ahead, [0, 0, 1]) if ahead[:2].any() else np.array([0.0, -1, 0])
    axes = np.column_stack([right, np.cross(ahead, right), ahead])
    if not ahead.any():
        raise InputError("the camera stands on the point that it looks at; move it")
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = axes / np.linalg.norm(axes, axis=0), position
    return pose


def over_the_shoulder(scenario: Scenario) -> Floats:
    """A pose behind the arm and beside it, from which an optical frame looks down at the target."""
    target, reach = scenario.target_point, kinematics_of(scenario.robot).reach
    bearing = np.arctan2(target[1], target[0])
    x, y = np.cos(bearing), np.sin(bearing)
    offset = np.array([-_BEHIND * x - _BESIDE * y, -_BEHIND * y + _BESIDE * x, _ABOVE])
    return looking_at(reach * offset + [0, 0, target[2]], target)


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
