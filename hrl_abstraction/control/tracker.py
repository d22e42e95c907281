"""The tracker: a controller that follows a motion planned in time."""

from dataclasses import dataclass

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.controller import arms_at
from hrl_abstraction.world.drive import tracking_commands
from hrl_abstraction.world.scenario import Scenario


@dataclass(eq=False)
class Tracker:
    """Arrays are (rows, joints), with a row for each control step. The last row goes on for ever.

    Attributes:
        row: The one that the next call follows.
        stiffness: Scales the feedback's bandwidth.
    """

    scenario: Scenario
    positions: Floats
    velocities: Floats
    accelerations: Floats
    row: int = 0
    stiffness: float = 1.0

    def __call__(self, positions: Floats, velocities: Floats) -> Floats:
        robot, period = self.scenario.robot, self.scenario.control_period
        wanted = np.array([self.positions[self.row], self.velocities[self.row]])
        pushes = self.accelerations[self.row]
        self.row = min(self.row + 1, len(self.positions) - 1)
        # An effort is held for a whole period, so it is worked out for the middle of that.
        ahead = np.array([wanted[1], pushes]) * (0.0 if robot.profile.servo else period / 2)
        arms = arms_at(positions + ahead[0], velocities + ahead[1])
        poses, speeds = wanted + ahead
        commands = tracking_commands(robot, arms, period, poses, speeds, pushes, self.stiffness)
        return commands.reshape(np.shape(positions))
