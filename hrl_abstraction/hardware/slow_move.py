"""One slow move of the bridge's own, such as homing."""

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.device import DeviceError, Reading
from hrl_abstraction.hardware.paths import slowed
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.world.robot import Robot

_ARRIVED = 0.01  # rad
_AT_REST = 0.15  # rad/s
_ASTRAY = 0.2  # rad from the path, at which the arm counts as blocked
_HELD_BACK = 0.05  # rad behind it, at which the aim waits for an arm that the guard brakes
_SETTLING_SECONDS = 4.0
_TRIM_RATE = 3.0  # per second


class SlowMove:
    """It goes on by a pose for each reading, so a stalled computer does not make it hurry.

    Attributes:
        aim: Where to steer: the last pose is trimmed for what the model gets wrong, such as weight.
        is_braked: Set it if the guard had no room for the last command. The aim then waits.
        waited: For how many seconds it has.
    """

    def __init__(self, setup: Setup, path: Floats) -> None:
        self._setup, self._poses = setup, slowed(path, setup.homing_speed, setup.period)
        self._steps, self.aim, self.speeds = 0, self._poses[0], 0 * path[0]
        self.is_braked, self.waited = False, 0.0

    def advance(self, arm: Reading) -> bool:
        """Move the aim on, and say whether the arm has arrived. Raises DeviceError if it cannot."""
        robot, period, last = self._setup.robot, self._setup.period, len(self._poses) - 1
        pose, following = (self._poses[min(self._steps + i, last)] for i in (0, 1))
        miss = np.abs(pose - arm.positions) / robot.radian
        if self.is_braked and (miss.max() > _HELD_BACK or self._steps > last):
            self.speeds, self.waited = 0 * pose, self.waited + period
            if self.waited > _SETTLING_SECONDS:
                raise DeviceError("the scene leaves a slow move no room; clear the arm's way")
            return self._steps > last and has_arrived(robot, arm, pose)
        self.waited = 0.0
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
        return has_arrived(robot, arm, pose)


def has_arrived(robot: Robot, arm: Reading, poses: Floats) -> bool:
    """Whether the arm rests at a pose, or at all of several."""
    is_near = (np.abs(poses - arm.positions) < _ARRIVED * robot.radian).all()
    return bool(is_near and (np.abs(arm.velocities) < _AT_REST * robot.radian).all())
