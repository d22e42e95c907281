"""The follower: no learning, just a velocity loop down the value map's slope."""

from dataclasses import dataclass

import numpy as np

from hrl_abstraction.abstraction.margin import STOP_MARGIN
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.observation import Observer
from hrl_abstraction.world.drive import action_scale
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot


@dataclass(frozen=True, eq=False)
class Follower:
    """A controller on `progress` observations: acceleration = gain (-speed slope - velocity).

    Attributes:
        gain: Per second. It is multiplied by each joint's nominal inertia, so on the paper's arms,
            where that is 1 kg m^2, it is also in N m per rad/s.
        speed: Rad/s on a full slope; by default the robot's cruise speed.
    """

    robot: Robot
    gain: float = 30.0
    speed: float | None = None

    def __call__(self, observations: Floats) -> Floats:
        robot, columns = self.robot, Observer(self.robot, sees_slope=True).columns
        cruise = robot.profile.cruise_speed
        wanted = -(self.speed or cruise) / cruise * observations[:, columns("slope")]
        half_range = (robot.upper - robot.lower) / 2 / robot.radian
        to_stop = (1 - np.sign(wanted) * observations[:, columns("position")]) * half_range
        wanted *= np.clip(to_stop / STOP_MARGIN, 0, 1)
        if robot.profile.servo:
            return np.clip(wanted, -1, 1)
        acceleration = (
            self.gain * cruise * robot.radian * (wanted - observations[:, columns("speed")])
        )
        inertia = 1.0 if robot.profile.max_acceleration else kinematics_of(robot).joint_inertias
        return np.clip(inertia * acceleration / action_scale(robot), -1, 1)
