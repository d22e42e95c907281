"""Dynamixel X servos on protocol 2.0, by position or by current, under their bus watchdog."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.device import DeviceError, Reading
from hrl_abstraction.hardware.servos import xmodes
from hrl_abstraction.hardware.servos.bus import ServoBus
from hrl_abstraction.hardware.servos.port import Port
from hrl_abstraction.hardware.servos.tables import Register, named_bits, through, xseries
from hrl_abstraction.hardware.servos.xwatchdog import Watchdog
from hrl_abstraction.hardware.setup import Setup

_TOOL = "with DYNAMIXEL Wizard"


class DynamixelXBus(ServoBus):
    """The first command sets the servos' mode, and they are left holding their positions."""

    MAKE, POLLED = xseries, through(xseries.SPEED, xseries.POSITION)
    packets = staticmethod(xmodes.protocol2)

    def __init__(
        self, setup: Setup, port: Port | None = None, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._by_current = setup.profile.is_by_current
        self._silence = math.ceil(round(setup.timeout / xseries.WATCHDOG_UNIT, 6))
        self._is_engaged = self._was_engaged = False
        super().__init__(setup, port, clock)
        self._sound_at, self._watchdog = self.due, None
        self._caps: dict[int, int] = {}
        if self._by_current:
            self._units = np.array([self._effort_unit(slot) for slot in range(len(setup.slots))])
            self._most = setup.in_device_order(setup.robot.effort_limit) // self._units
            self._caps = dict(zip(self._chain.ids, map(int, self._most), strict=True))
        if setup.profile.if_bridge_dies == "watchdog" and port is None:  # it needs a real port
            baud_rate = setup.profile.baud_rate
            self._watchdog = Watchdog(setup.port, baud_rate, setup.timeout, self._caps)
            self._chain.on_write, self._watchdog.on_hold = self._watchdog.feed, self._note_hold

    def read(self) -> Reading | None:
        if self._is_taken_over or not (reading := super().read()):
            return None
        # Only a gap in the readings can hide a trip or a restart, so only then is it asked after.
        is_gap = reading.time - self._sound_at > 1.5 * self._setup.period
        if not (self._is_engaged and is_gap):
            self._sound_at = reading.time
        elif not self._chain.poll(self._chain.ids, xseries.WATCHDOG.span):
            self._sound_at = reading.time
            self._alarm = self._alarm or self._lapse()
        return reading

    def write(self, command: Floats) -> None:
        if self._is_taken_over:
            return
        goals = self._currents(command) if self._by_current else self._positions(command)
        if self._is_engaged:
            self._chain.write(goals)
        else:
            self._engage(goals)
        if self._watchdog and self._watchdog.has_died:  # only now, so that the stop reaches the arm
            raise DeviceError("the watchdog has died; start the bridge again")

    def relax(self) -> None:
        self._is_engaged = self._was_engaged = False
        super().relax()

    def hold(self) -> None:
        """Leave the arm to the servos, as the watchdog's process does."""
        with suppress(DeviceError):  # if they cannot be reached, their own watchdog stops them
            xmodes.hold(self._chain, self._caps)

    def close(self) -> None:
        """A bus watchdog left on would trip, and the next program's goals would be refused."""
        if self._watchdog:
            self._watchdog.close()
        if self._was_engaged:
            self.hold()
        super().close()

    @property
    def _is_taken_over(self) -> bool:
        return self._watchdog is not None and self._watchdog.has_the_bus

    def _note_hold(self) -> None:
        self._is_engaged, self._alarm = False, "the watchdog held the arm while the bridge hung"

    def _engage(self, goals: dict[Register, Floats | float]) -> None:
        self._was_engaged = True
        mode = xseries.BY_CURRENT if self._by_current else xseries.BY_POSITION
        xmodes.engage(self._chain, mode, goals)
        self._chain.ensure({xseries.WATCHDOG: self._silence})
        self._is_engaged = True

    def _positions(self, command: Floats) -> dict[Register, Floats | float]:
        speeds = self._speed_limits(xseries.SPEED_UNIT, self._chain.column(xseries.SPEED_LIMIT))
        goals = self._goals(command)
        return {xseries.ACCELERATION: 0, xseries.GOAL_SPEED: speeds, xseries.GOAL: goals}

    def _currents(self, command: Floats) -> dict[Register, Floats | float]:
        counts = self._setup.device_command(command) / self._units
        return {xseries.GOAL_CURRENT: counts.clip(-self._most, self._most)}

    def _effort_unit(self, slot: int) -> float:
        """N m for each count of current."""
        amperes = xseries.current_unit(self._chain.tables[self._chain.ids[slot]])
        return amperes * (self._setup.profile.joints[slot].torque_constant or 0.0)

    def _speeds(self) -> Floats:
        counts = self._chain.column(xseries.SPEED)[self._setup.slots]
        return counts * xseries.SPEED_UNIT * np.sign(self._setup.scale)

    def _alarm_of(self, servo: int) -> str:
        chain, table = self._chain, self._chain.tables[servo]
        if not chain.errors[servo] & xseries.ALERT:
            return ""
        if not xseries.HARDWARE_ERROR.get(table):
            chain.answers(servo, xseries.HARDWARE_ERROR.span)
        return named_bits(xseries.HARDWARE_ERROR.get(table), xseries.ALARMS) or "it has a fault"

    def _lapse(self) -> str:
        """Why a servo is no longer as the first command left it, if one is not."""
        for servo, table in self._chain.tables.items():
            if (watchdog := xseries.WATCHDOG.get(table)) != self._silence:
                self._is_engaged = False  # so the stop's first command takes them up again
                if watchdog == xseries.TRIPPED:
                    return f"servo {servo} was stopped by its bus watchdog"
                return f"servo {servo} has restarted, or held the arm while the bridge hung"
        return ""

    def _setting_faults(self, slot: int, table: bytearray) -> Iterator[str]:
        drive_mode, robot = xseries.DRIVE_MODE.get(table), self._setup.robot
        if (mode := xseries.MODE.get(table)) not in xseries.MODES:
            yield f"is in operating mode {mode}; set it to {xseries.BY_POSITION} {_TOOL}"
        if abs(offset := xseries.HOMING_OFFSET.get(table)) > xseries.MOST_OFFSET:
            yield f"has a homing offset of {offset}, which position mode ignores; clear it {_TOOL}"
        if drive_mode & xseries.TIMED:
            yield f"has a time-based profile, so it takes no speed limit; switch that off {_TOOL}"
        if not self._by_current:
            return
        if not xseries.current_unit(table):
            name = xseries.MODELS[xseries.MODEL.get(table)]
            yield f"is an {name}, which has no current mode; give command: position"
        if drive_mode & xseries.REVERSED:
            yield f"is in reverse mode, which currents may ignore; switch that off {_TOOL}"
        most = xseries.CURRENT_LIMIT.get(table) * self._effort_unit(slot)
        if (wanted := self._setup.in_device_order(robot.effort_limit)[slot]) > most:
            yield (
                f"gives {most:.3g} N m at its current limit, and {robot.name} may ask for "
                f"{wanted:g}; correct torque_constant, or lower the effort in the URDF"
            )
