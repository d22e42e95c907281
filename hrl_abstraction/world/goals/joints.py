"""Every joint at a value."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.geometry.chain import POSE_SIZE
from hrl_abstraction.world.goal import Condition, Goal, GoalKeys
from hrl_abstraction.world.goals.pose import PoseGoal
from hrl_abstraction.world.goals.position import tip_pose
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.quantities import Coordinate, Length
from hrl_abstraction.world.robot import METRES_PER_RADIAN, Robot


@dataclass(frozen=True, eq=False)
class JointGoal(Goal):
    """No joint is as much as `tolerance`, in its own unit, from its value in `joints`.

    Attributes:
        scales: (joints,) the metres that one unit of each joint counts as.
    """

    joints: Floats
    scales: Floats

    @classmethod
    def of(cls, robot: Robot, joints: Floats, tolerance: float) -> Self:
        """The goal of these joint values."""
        kinematics = kinematics_of(robot)
        point = kinematics.tips(joints[None])[0, : kinematics.tip_axes]
        return cls(point, tolerance, joints, METRES_PER_RADIAN / robot.radian)

    def conditions(self) -> list[Condition]:
        picks = np.eye(POSE_SIZE + len(self.joints))[POSE_SIZE:]
        return [
            Condition(scale * pick[None], np.array([scale * value]), scale * self.tolerance)
            for pick, value, scale in zip(picks, self.joints, self.scales, strict=True)
        ]

    def as_keys(self) -> GoalKeys:
        return JointKeys(target_joints=self.joints.tolist(), tolerance=self.tolerance)

    def at(self, robot: Robot, point: Floats) -> Self:
        """As near to it as the joints get from their present values."""
        wanted = PoseGoal(point, 1e-3, tip_pose(robot, self.joints)[:, :3], angle=0.1)
        [joints] = kinematics_of(robot).reach_for(wanted.aim, self.joints[None])
        return self.moved_to(robot, joints.round(4))

    def moved_to(self, robot: Robot, pose: Floats) -> Self:
        return self.of(robot, pose, self.tolerance)

    def describe_miss(self, robot: Robot, pose: Floats) -> str:
        errors = np.abs(pose - self.joints)
        worst = errors.argmax()
        return f"with {robot.joint_names[worst]} {errors[worst]:.3f} {robot.units[worst]} off"


class JointKeys(GoalKeys):
    """`target_joints`, from the base on."""

    target_joints: tuple[Coordinate, ...]
    tolerance: Length

    def goal(self, robot: Robot) -> Goal:
        if len(self.target_joints) != robot.joint_count:
            raise InputError(
                f"target_joints: has {len(self.target_joints)} numbers; give one for each of "
                + ", ".join(robot.joint_names)
            )
        return JointGoal.of(robot, np.array(self.target_joints), self.tolerance)
