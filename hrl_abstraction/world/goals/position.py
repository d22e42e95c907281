"""The tip at a point, turned any way."""

from dataclasses import dataclass

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.goal import POSE_SIZE, Condition, Goal


@dataclass(frozen=True, eq=False)
class PositionGoal(Goal):
    """The tip is within `tolerance` metres of `point`."""

    def conditions(self) -> list[Condition]:
        return [tip_near(self.point, self.tolerance)]


def tip_near(point: Floats, tolerance: float) -> Condition:
    """The tip is within so many metres of a point, which may leave out z."""
    return Condition(np.eye(POSE_SIZE)[3::4][: len(point)], point, tolerance)
