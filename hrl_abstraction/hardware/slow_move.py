"""One slow move of the bridge's own, such as homing."""

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.device import DeviceError, Reading
from hrl_abstraction.hardware.paths import slowed
from hrl_abstraction.hardware.setup import Setup

_ARRIVED = 0.01  # rad
_AT_REST = 0.15  # rad/s
_ASTRAY = 0.2  # rad from the path, at which the arm counts as blocked
_SETTLING_SECONDS = 4.0
_TRIM_RATE = 3.0  # per second


class SlowMove:
    """It goes on by a pose for each reading, so a stalled computer does not make it hurry.

    Attributes:
        aim: Where to steer: the last pose is trimmed for what the model gets wrong, such as weight.
    """

    def __init__(self, setup: Setup, path: Floats) -> None:
        self._setup, self._poses = setup, slowed(path, setup.homing_speed, setup.period)
        self._steps, self.aim, self.speeds = 0, self._poses[0], 0 * path[0]

    def advance(self, arm: Reading) -> bool:
        """Move the aim on, and say whether the arm has arrived. Raises DeviceError if it cannot."""
        robot, period, last = self._setup.robot, self._setup.period, len(self._poses) - 1
        pose, following = (self._poses[min(self._steps + i, last)] for i in (0, 1))
        miss = np.abs(pose - arm.positions) / robot.radian
        is_overdue = (self._steps - last) * period > _SETTLING_SECONDS
        if miss.max() > _ASTRAY or is_overdue:
            raise DeviceError(
                f"{robot.joint_names[miss.argmax()]} is {miss.max():.2f} rad from where it was "
                "sent; see whether it is blocked, unpowered or out of order in the profile"
            )
        self._steps += 1
        self.speeds = (following - pose) / period
        if self._steps <= last + 1:
            self.aim = pose
            return False
        trim = self.aim - pose + _TRIM_RATE * period * (pose - arm.positions)
        self.aim = pose + np.clip(trim, -_ASTRAY / 2 * robot.radian, _ASTRAY / 2 * robot.radian)
        is_still = (np.abs(arm.velocities) < _AT_REST * robot.radian).all()
        return bool(miss.max() < _ARRIVED and is_still)
