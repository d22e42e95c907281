"""The tip at a point, with one of its axes given and the turn about that axis free."""

import math
from dataclasses import dataclass

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.goal import Condition, Goal
from hrl_abstraction.world.goals.position import tip_near
from hrl_abstraction.world.robot import METRES_PER_RADIAN


@dataclass(frozen=True, eq=False)
class AxisGoal(Goal):
    """The tip's unit vector `axis` is also less than `angle` radians from the world's `along`."""

    axis: Floats
    along: Floats
    angle: float

    def conditions(self) -> list[Condition]:
        in_world = np.kron(np.eye(3), np.append(self.axis, 0))
        chord = 2 * math.sin(self.angle / 2)
        scale = METRES_PER_RADIAN
        aimed = Condition(scale * in_world, scale * self.along, scale * chord)
        return [tip_near(self.point, self.tolerance), aimed]
