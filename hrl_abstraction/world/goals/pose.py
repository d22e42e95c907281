"""The tip at a point, with its orientation given too."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from pydantic import model_validator
from scipy.spatial.transform import Rotation

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.chain import POSE_SIZE
from hrl_abstraction.schema import Schema
from hrl_abstraction.world.goal import Condition, Goal, GoalKeys
from hrl_abstraction.world.goals.position import PositionKeys, metres_away, tip_near, tip_pose
from hrl_abstraction.world.quantities import Angle, Quaternion, Rpy, quaternion_of, rotation_of
from hrl_abstraction.world.robot import METRES_PER_RADIAN, Robot


@dataclass(frozen=True, eq=False)
class PoseGoal(Goal):
    """The tip is also turned less than `angle` radians from a (3, 3) `rotation`.

    Attributes:
        stated: The same as a scenario gave it, since no matrix gives those digits back.
    """

    rotation: Floats
    angle: float
    stated: "Turn | None" = None

    def conditions(self) -> list[Condition]:
        # Rotation matrices that are an angle apart differ by sqrt(8) sin(angle / 2) in norm.
        scale = METRES_PER_RADIAN / math.sqrt(2)
        entries = np.delete(np.eye(POSE_SIZE), np.s_[3::4], axis=0)
        radius = 2 * METRES_PER_RADIAN * math.sin(self.angle / 2)
        turned = Condition(scale * entries, scale * self.rotation.ravel(), radius)
        return [tip_near(self.point, self.tolerance), turned]

    def as_keys(self) -> GoalKeys:
        turn = self.stated or Turn(
            quaternion_xyzw=quaternion_of(self.rotation), tolerance=self.angle
        )
        return PoseKeys(target=self.point.tolist(), tolerance=self.tolerance, orientation=turn)

    def describe_miss(self, robot: Robot, pose: Floats) -> str:
        tip = tip_pose(robot, pose)
        angle = Rotation.from_matrix(self.rotation.T @ tip[:, :3]).magnitude()
        return f"{metres_away(self.point, tip)} and turned {angle:.3f} rad off"

    def moved_to(self, robot: Robot, pose: Floats) -> Self:
        rotation = tip_pose(robot, pose)[:, :3]
        return replace(super().moved_to(robot, pose), rotation=rotation, stated=None)

    def directions(self) -> tuple[Floats, Floats]:
        return np.eye(3), self.rotation.T


class Turn(Schema):
    """An `orientation` that fixes all three axes of the tip."""

    quaternion_xyzw: Quaternion | None = None
    rpy: Rpy | None = None
    tolerance: Angle

    @model_validator(mode="after")
    def _check_one_is_given(self) -> Self:
        if (self.quaternion_xyzw is None) == (self.rpy is None):
            raise ValueError("give just one of quaternion_xyzw, rpy, or axis with along")
        return self


class PoseKeys(PositionKeys):
    """A `target`, and an `orientation` with `quaternion_xyzw` or `rpy`."""

    orientation: Turn

    def goal(self, robot: Robot) -> Goal:
        turn = self.orientation
        rotation = rotation_of(turn.rpy, turn.quaternion_xyzw)
        return PoseGoal(np.array(self.target), self.tolerance, rotation, turn.tolerance, turn)
