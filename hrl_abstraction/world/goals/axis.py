"""The tip at a point, with one of its axes given and the turn about that axis free."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.schema import Schema
from hrl_abstraction.world.goal import Condition, Goal, GoalKeys
from hrl_abstraction.world.goals.position import PositionKeys, metres_away, tip_near, tip_pose
from hrl_abstraction.world.quantities import Angle, Direction
from hrl_abstraction.world.robot import METRES_PER_RADIAN, Robot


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

    def as_keys(self) -> GoalKeys:
        aim = Pointing(axis=self.axis.tolist(), along=self.along.tolist(), tolerance=self.angle)
        return AxisKeys(target=self.point.tolist(), tolerance=self.tolerance, orientation=aim)

    def describe_miss(self, robot: Robot, pose: Floats) -> str:
        tip = tip_pose(robot, pose)
        angle = np.arccos(np.clip(self.along @ tip[:, :3] @ self.axis, -1, 1))
        return f"{metres_away(self.point, tip)} and pointing {angle:.3f} rad off"

    def moved_to(self, robot: Robot, pose: Floats) -> Self:
        along = tip_pose(robot, pose)[:, :3] @ self.axis
        return replace(super().moved_to(robot, pose), along=along)

    def directions(self) -> tuple[Floats, Floats]:
        return self.axis[None], self.along[None]


class Pointing(Schema):
    """An `orientation` that points one axis of the tip along a direction of the world."""

    axis: Direction
    along: Direction
    tolerance: Angle


class AxisKeys(PositionKeys):
    """A `target`, and an `orientation` with `axis` and `along`."""

    orientation: Pointing

    def goal(self, robot: Robot) -> Goal:
        aim = self.orientation
        axis, along = np.array([aim.axis, aim.along])
        return AxisGoal(np.array(self.target), self.tolerance, axis, along, aim.tolerance)
