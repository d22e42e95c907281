"""A driver on ROS topics with its stand-in, less the topics, so that any clock can drive it."""

import math
from collections.abc import Callable

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.device import Reading
from hrl_abstraction.hardware.emulated_arm import EmulatedArm
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.hardware.trajectories import EmulatedTrajectories, Ramps
from hrl_abstraction.world.drive import sag


class DirectDriver:
    """A `Device`. As in the stand-in, a tick moves the arm under the last command heard.

    Attributes:
        here: The pose in the last state that reached the bridge, damaged or not.
    """

    due = math.inf

    def __init__(self, setup: Setup, clock: Callable[[], float]) -> None:
        self.arm = EmulatedArm(setup, 1 / setup.profile.rate)
        self._setup, self._clock, self._assumed = setup, clock, setup.scenario.start
        self._ramps, self.here = Ramps(setup), setup.scenario.start
        self._trajectories = EmulatedTrajectories(self.arm, 1 / setup.profile.rate)
        self._efforts = [self.arm.effort_readings]
        self._reading: Reading | None = self._measure()

    def step(self) -> None:
        """One tick of the driver's."""
        self._trajectories.step()  # which is only the arm's step, until one has come
        self._efforts.append(self.arm.effort_readings)
        if len(self._efforts) == round(self._setup.profile.rate * self._setup.period):
            self._reading = self._measure()

    def read(self) -> Reading | None:
        reading, self._reading = self._reading, None
        return reading

    def write(self, command: Floats) -> None:
        setup, self._assumed = self._setup, command
        if setup.profile.is_replay:
            command = command + sag(setup.robot, command[None])[0]
        if setup.profile.bus.takes_trajectories:
            self._trajectories.take(self._ramps.to(command, self.here, self._clock()))
        else:
            self.arm.take(setup.device_command(command))

    def relax(self) -> None:
        """A forward controller has no switch."""

    def close(self) -> None:
        """There is nothing to let go of."""

    def _measure(self) -> Reading:
        setup, arm, efforts, self._efforts = self._setup, self.arm, self._efforts, []
        if setup.profile.is_replay:
            return Reading(self._clock(), self._assumed, np.nan * self._assumed)
        mean = np.mean(efforts, axis=0)[setup.slots] * np.sign(setup.scale)
        return Reading(
            self._clock(),
            setup.positions_from(arm.readings),
            arm.speed_readings[setup.slots] / setup.scale,
            mean if setup.profile.reports_efforts else None,
        )
