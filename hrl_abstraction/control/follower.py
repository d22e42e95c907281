"""The follower: no learning, just a velocity loop down the value map's slope."""

from dataclasses import dataclass

import numpy as np

from hrl_abstraction.abstraction.margin import STOP_MARGIN
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.controller import arms_at
from hrl_abstraction.world.drive import action_commands, action_scale
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.scenario import Scenario

_GAIN = 30.0  # per second


@dataclass(frozen=True, eq=False)
class Follower:
    """A controller: acceleration = gain (-cruise speed x slope - velocity)."""

    scenario: Scenario
    value_map: ValueMap

    def __call__(self, positions: Floats, velocities: Floats) -> Floats:
        robot, arms = self.scenario.robot, arms_at(positions, velocities)
        actions = -self.value_map.descent(arms.positions)[1]
        to_stop = np.abs(np.where(actions > 0, robot.upper, robot.lower) - arms.positions)
        actions *= np.clip(to_stop / robot.radian / STOP_MARGIN, 0, 1)
        if not robot.profile.servo:
            wanted = actions * robot.profile.cruise_speed * robot.radian
            inertia = 1.0 if robot.profile.max_acceleration else kinematics_of(robot).joint_inertias
            actions = inertia * _GAIN * (wanted - arms.velocities) / action_scale(robot)
        return action_commands(robot, actions, arms).reshape(np.shape(positions))
