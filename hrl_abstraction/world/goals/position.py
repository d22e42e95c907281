"""The tip at a point, turned any way."""

from dataclasses import dataclass

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.chain import POSE_SIZE
from hrl_abstraction.world.goal import Condition, Goal, GoalKeys
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.quantities import Coordinate, Length
from hrl_abstraction.world.robot import Robot


@dataclass(frozen=True, eq=False)
class PositionGoal(Goal):
    """The tip is within `tolerance` metres of `point`."""

    def conditions(self) -> list[Condition]:
        return [tip_near(self.point, self.tolerance)]

    def as_keys(self) -> GoalKeys:
        return PositionKeys(target=self.point.tolist(), tolerance=self.tolerance)


class PositionKeys(GoalKeys):
    """A `target` alone."""

    target: tuple[Coordinate, ...]
    tolerance: Length

    def goal(self, robot: Robot) -> Goal:
        return PositionGoal(np.array(self.target), self.tolerance)


def tip_near(point: Floats, tolerance: float) -> Condition:
    """The tip is within so many metres of a point, which may leave out z."""
    return Condition(np.eye(POSE_SIZE)[3::4][: len(point)], point, tolerance)


def tip_pose(robot: Robot, pose: Floats) -> Floats:
    """The tip's (3, 4) pose, at one pose of the joints."""
    return kinematics_of(robot).tip_states(pose[None])[0, :POSE_SIZE].reshape(3, 4)


def metres_away(point: Floats, tip: Floats) -> str:
    """In words, how far the tip's (3, 4) pose is from a point."""
    return f"{np.linalg.norm(tip[: len(point), 3] - point):.3f} m away"
