"""What every device on a serial port does: check its servos, and poll them once a period."""

import errno
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from types import ModuleType

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.hardware.device import DeviceError, Reading
from hrl_abstraction.hardware.servos.chain import TRIES, Chain, Packets
from hrl_abstraction.hardware.servos.port import BITS_PER_BYTE, Port, SerialPort
from hrl_abstraction.hardware.servos.tables import named_bits
from hrl_abstraction.hardware.setup import Setup

_SCANNED_IDS = range(20)  # each silent one costs the port's patience
_READING_SHARE = 0.5  # of a period; the guard gives a command the other half


class ServoBus(ABC):
    """A damaged answer is asked for again.

    Attributes:
        MAKE: The module with the servos' control table.
        POLLED: The addresses that are read in each period.
        reading_seconds: How long that took in the preflight.
    """

    MAKE: ModuleType
    POLLED: slice

    def __init__(
        self, setup: Setup, port: Port | None = None, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._setup, self._clock, port = setup, clock, port or _opened(setup)
        self._chain = Chain(port, self.packets(port), setup.profile.addresses)
        with ExitStack() as on_failure:
            on_failure.callback(port.close)
            for slot, servo in enumerate(self._chain.ids):
                if fault := next(self._faults(slot), None):
                    raise DeviceError(f"{setup.path}: joints[{slot}].id: servo {servo} {fault}")
            self.reading_seconds = self._timed_reading()
            on_failure.pop_all()
        port.patience = min(port.patience, setup.period)
        self.due = self._began = clock()
        self._alarm = ""
        self._unread: list[int] = []  # of the round of questions under way

    @staticmethod
    @abstractmethod
    def packets(port: Port) -> Packets:
        """The maker's SDK on this port."""

    @abstractmethod
    def write(self, command: Floats) -> None: ...

    def read(self) -> Reading | None:
        if alarm := self._alarm:  # apart from the reading, which the hold still needs
            self._alarm = ""
            raise DeviceError(alarm)
        now, period, chain = self._clock(), self._setup.period, self._chain
        if now < self.due:
            return None
        if not self._unread or now > self._began + period:
            self._unread, self._began = chain.ids, now
        try:
            self._unread = chain.poll(self._unread, self.POLLED)
        except DeviceError:
            self.due = now + period
            raise
        if self._unread:
            return None  # the guard gets a turn before they are asked again
        self.due = max(self.due, self._began - period / 2) + period
        for servo in chain.ids:
            if alarm := self._alarm_of(servo):
                self._alarm = f"servo {servo} reports that {alarm}"
        positions = self._setup.positions_from(chain.column(self.MAKE.POSITION))
        return Reading(self._began, positions, self._speeds())

    def chain_of(self, ids: list[int]) -> Chain:
        """Other servos on the same wire."""
        return self._chain.only(ids)

    def relax(self) -> None:
        self._chain.write({self.MAKE.TORQUE: 0})

    def close(self) -> None:
        self._chain.port.close()

    def _goals(self, command: Floats) -> Floats:
        """In counts. Some servos would ignore one beyond their limits."""
        ends = map(self._chain.column, (self.MAKE.LEAST, self.MAKE.MOST))
        return self._setup.device_command(command).clip(*ends)

    def _speed_limits(self, unit: Floats | float, most: Floats | float) -> Floats:
        """As a servo takes them. It takes 0 for no limit."""
        return (self._setup.in_device_order(self._setup.max_speed) // unit).clip(1, most)

    def _speeds(self) -> Floats:
        return np.full(len(self._chain.ids), np.nan)

    def _alarm_of(self, servo: int) -> str:
        return named_bits(self._chain.errors[servo], self.MAKE.ALARMS)

    @abstractmethod
    def _setting_faults(self, slot: int, table: bytearray) -> Iterator[str]:
        """What is wrong with the way that a servo of a known model is set, each with its cure."""

    def _faults(self, slot: int) -> Iterator[str]:
        chain, make, setup = self._chain, self.MAKE, self._setup
        servo, table = chain.ids[slot], chain.tables[chain.ids[slot]]
        if not any(chain.answers(servo, make.MODEL.span) for _ in range(TRIES)):
            found = [str(i) for i in _SCANNED_IDS if chain.answers(i, make.MODEL.span)]
            yield (
                f"does not answer (of ids under {len(_SCANNED_IDS)}, these do: "
                f"{', '.join(found) or 'none'}); check its id, power and baud_rate"
            )
        if (model := make.MODEL.get(table)) not in make.MODELS:
            known = ", ".join(make.MODELS.values())
            yield f"is model {model}; {setup.profile.interface} drives {known}"
        for register in make.SETTINGS:  # one by one, as the addresses between may be refused
            if not any(chain.answers(servo, register.span) for _ in range(TRIES)):
                yield "gives damaged answers; check its cable, and that no other servo has its id"
        if alarm := self._alarm_of(servo):
            yield f"reports that {alarm}; put that right, and switch its power off and on"
        yield from self._setting_faults(slot, table)
        least, most = make.LEAST.get(table), make.MOST.get(table)
        low, high = sorted(setup.readings_at(end)[slot] for end in (setup.lower, setup.upper))
        if round(low) < least or round(high) > most:
            yield (
                f"takes goals of {least} to {most}, and the joint's range is {low:.0f} to "
                f"{high:.0f}; narrow it with lower and upper"
            )

    def _timed_reading(self) -> float:
        """The quickest of several, since a busy computer is no fault of the bus."""
        chain, setup, rounds = self._chain, self._setup, [(math.inf, 0)]
        for _ in range(TRIES):
            began, traffic = self._clock(), chain.port.traffic
            if not chain.poll(chain.ids, self.POLLED):
                rounds.append((self._clock() - began, chain.port.traffic - traffic))
        seconds, traffic = min(rounds)
        if math.isinf(seconds):
            raise DeviceError(f"{setup.path}: port: no reading came whole; check the cables")
        if seconds > _READING_SHARE * setup.period:
            raise DeviceError(f"{setup.path}: {_slowness(setup, seconds, traffic)}")
        return seconds


def _slowness(setup: Setup, seconds: float, traffic: int) -> str:
    if BITS_PER_BYTE * traffic / setup.profile.baud_rate > seconds / 2:
        field, cure = "baud_rate", "set the servos and this field to a higher rate, such as 1000000"
    else:
        timer = f"/sys/bus/usb-serial/devices/{setup.port.resolve().name}/latency_timer"
        field, cure = "port", f"cut the USB adapter's latency with `echo 1 | sudo tee {timer}`"
    return (
        f"{field}: reading the servos takes {1000 * seconds:.0f} ms, over half of the "
        f"control_period of {1000 * setup.period:g} ms; {cure}, or train with a longer period"
    )


def _opened(setup: Setup) -> Port:
    try:
        return SerialPort(setup.port, setup.profile.baud_rate)
    except ValueError as error:
        raise InputError(f"{setup.path}: baud_rate: {error}; give the servos' own") from None
    except OSError as error:
        cure = "connect the bus, and close any other user of it"
        cure = "join the port's group, often dialout" if error.errno == errno.EACCES else cure
        cure = "start `hrl hardware emulate`" if setup.profile.emulated else cure
        raise DeviceError(f"{setup.path}: port: {error.strerror or error}; {cure}") from None
