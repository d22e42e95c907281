"""A stand-in for Dynamixel X servos, with their modes, their lock and their bus watchdog."""

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.servos.emulated.frames import PROTOCOL_2
from hrl_abstraction.hardware.servos.emulated.servos import STEP, EmulatedServos
from hrl_abstraction.hardware.servos.tables import Register, xseries
from hrl_abstraction.hardware.setup import Setup

_GOALS = range(100, 120)  # the addresses that a tripped watchdog locks
_UNDEFINED = {
    *range(14, 20),
    *range(28, 31),
    *range(40, 44),
    66,
    67,
    *range(71, 76),
    *range(92, 98),
    99,
}
_ACCESS_ERROR = 7
_FULL_EFFORT = 0.1  # rad from its goal, at which a servo asks for its joint's effort limit


class EmulatedX(EmulatedServos):
    """XM540-W270s, at first in position mode.

    The manual says only that the watchdog stops a servo. By current, this one takes that at its
    worst, as no current at all.
    """

    MAKE, FRAMING = xseries, PROTOCOL_2

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._silence = 0.0

    def step(self) -> None:
        self._silence += STEP
        for slot, table in enumerate(self.tables.values()):
            allowed = xseries.WATCHDOG.get(table) * xseries.WATCHDOG_UNIT
            if xseries.TORQUE.get(table) and 0 < allowed < self._silence:
                xseries.WATCHDOG.put(table, xseries.TRIPPED)
                xseries.GOAL.put(table, self._aims[slot])
                xseries.GOAL_CURRENT.put(table, 0)
        super().step()

    def _settings(self, slot: int) -> dict[Register, float]:
        limits = {xseries.CURRENT_LIMIT: 2047, xseries.SPEED_LIMIT: 128, xseries.MOST: 4095}
        return {xseries.MODEL: 1120, xseries.MODE: xseries.BY_POSITION, **limits}

    def _obey(self, servo: int, instruction: int, data: bytes) -> list[bytes]:
        self._silence = 0.0
        return super()._obey(servo, instruction, data)

    def _answer(self, servo: int, address: int, size: int) -> bytes:
        if _UNDEFINED.isdisjoint(range(address, address + size)):
            return super()._answer(servo, address, size)
        return self.FRAMING.answer(servo, _ACCESS_ERROR, b"")

    def _store(self, servo: int, address: int, data: bytes) -> None:
        table = self.tables[servo]
        mode, is_tripped = xseries.MODE.get(table), xseries.WATCHDOG.get(table) == xseries.TRIPPED
        if address < xseries.TORQUE.address and xseries.TORQUE.get(table):
            return
        if is_tripped and (
            address in _GOALS or (address == xseries.WATCHDOG.address and any(data))
        ):
            return
        super()._store(servo, address, data)
        self.goals_heard += address == xseries.GOAL_CURRENT.address
        if xseries.MODE.get(table) != mode:
            xseries.GOAL_CURRENT.put(table, xseries.CURRENT_LIMIT.get(table))
            xseries.GOAL_SPEED.put(table, 0)
            slot = list(self.tables).index(servo)
            self._aims[slot] = self.arm.readings[slot]

    def _measure(self, slot: int, table: bytearray) -> None:
        super()._measure(slot, table)
        speed = self.arm.speed_readings[slot] * xseries.RADIANS_PER_COUNT
        xseries.SPEED.put(table, speed / xseries.SPEED_UNIT)

    def _command(self) -> Floats:
        setup, arm = self._setup, self.arm
        if setup.profile.command == "position":
            return self._aims
        # This arm's model has no servos, so the position modes are worked out here.
        stall, top = map(setup.in_device_order, (setup.robot.effort_limit, setup.robot.speed_limit))
        miss, speeds = xseries.RADIANS_PER_COUNT * np.array(
            [self._aims - arm.readings, arm.speed_readings]
        )
        holding = stall * (miss / _FULL_EFFORT - speeds / top)
        amperes = self.column(xseries.GOAL_CURRENT) * [
            *map(xseries.current_unit, self.tables.values())
        ]
        driven = amperes * [joint.torque_constant for joint in setup.profile.joints]
        modes = self.column(xseries.MODE)
        most = np.where(modes == xseries.BY_CAPPED_POSITION, np.abs(driven), np.inf)
        efforts = np.where(modes == xseries.BY_CURRENT, driven, holding.clip(-most, most))
        return efforts * (self.column(xseries.TORQUE) > 0)
