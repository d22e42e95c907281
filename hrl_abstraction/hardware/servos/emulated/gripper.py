"""A stand-in for the gripper's servo, which hears the same wire as the arm's."""

from hrl_abstraction.hardware.emulated_gripper import EmulatedGripper
from hrl_abstraction.hardware.servos.emulated.servos import STEP, EmulatedServos
from hrl_abstraction.hardware.servos.tables import Register
from hrl_abstraction.hardware.setup import Setup


class EmulatedGripperServo(EmulatedServos):
    """Of the same make as the arm's servos, and set as their first is, but for its range."""

    def __init__(self, setup: Setup, arms: EmulatedServos) -> None:
        assert setup.profile.gripper and setup.profile.gripper.id is not None
        self.MAKE, self.FRAMING, self._arms = arms.MAKE, arms.FRAMING, arms
        self.gripper, self._table = EmulatedGripper(setup, arms.arm), bytearray(256)
        self.tables, self.alarms = {setup.profile.gripper.id: self._table}, {}
        self.noise, self.goals_heard, self._heard = arms.noise, 0, b""
        for register, value in self._settings(0).items():
            register.put(self._table, value)

    def step(self) -> None:
        self._heard = b""
        if self.MAKE.TORQUE.get(self._table):
            self.gripper.goal = self.MAKE.GOAL.get(self._table)
            self.gripper.step(STEP)

    def _settings(self, slot: int) -> dict[Register, float]:
        whole = {self.MAKE.LEAST: 0, self.MAKE.MOST: self.MAKE.TOP_COUNT}
        return self._arms._settings(slot) | whole

    def _measure(self, slot: int, table: bytearray) -> None:
        self.MAKE.POSITION.put(table, self.gripper.position)
