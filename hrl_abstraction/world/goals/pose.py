"""The tip at a point, with its orientation given too."""

import math
from dataclasses import dataclass

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.goal import POSE_SIZE, Condition, Goal
from hrl_abstraction.world.goals.position import tip_near
from hrl_abstraction.world.robot import METRES_PER_RADIAN


@dataclass(frozen=True, eq=False)
class PoseGoal(Goal):
    """The tip is also turned less than `angle` radians from a (3, 3) `rotation`."""

    rotation: Floats
    angle: float

    def conditions(self) -> list[Condition]:
        # Rotation matrices that are an angle apart differ by sqrt(8) sin(angle / 2) in norm.
        scale = METRES_PER_RADIAN / math.sqrt(2)
        entries = np.delete(np.eye(POSE_SIZE), np.s_[3::4], axis=0)
        radius = 2 * METRES_PER_RADIAN * math.sin(self.angle / 2)
        turned = Condition(scale * entries, scale * self.rotation.ravel(), radius)
        return [tip_near(self.point, self.tolerance), turned]
