"""AX-12A servos on a serial port, through the maker's SDK."""

import struct
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager

import dynamixel_sdk as sdk
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.hardware import ax12
from hrl_abstraction.hardware.device import DeviceError, Reading
from hrl_abstraction.hardware.setup import Setup

_PREFLIGHT_TRIES = 10
_SCANNED_IDS = range(20)  # each silent one costs the SDK's 34 ms


class DynamixelBus:
    """Polls the positions once a period. A damaged answer is asked for again."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._ids = setup, setup.profile.addresses
        self._packets, self._port = sdk.PacketHandler(1.0), sdk.PortHandler(str(setup.port))
        speeds = setup.in_device_order(setup.max_speed) / ax12.SPEED_UNIT
        self._speeds = np.clip(speeds, 1, ax12.TOP_COUNT).astype(int).tolist()
        self._alarm = ""
        self._open()
        try:
            for slot in range(len(self._ids)):
                self._check_servo(slot)
        except DeviceError:
            self.close()
            raise
        self.due = self._began = time.monotonic()
        self._counts: list[int] = []  # of the round of questions under way

    def read(self) -> Reading | None:
        if alarm := self._alarm:  # apart from the reading, which the hold still needs
            self._alarm = ""
            raise DeviceError(alarm)
        now, period = time.monotonic(), self._setup.period
        if now < self.due:
            return None
        if not self._counts or now > self._began + period:
            self._counts, self._began = [], now
        for servo in self._ids[len(self._counts) :]:
            words = self._read_words(servo, ax12.PRESENT_POSITION, 1, tries=1)
            if words is None or words[0] > ax12.TOP_COUNT:
                return None  # the guard gets a turn before this servo is asked again
            self._counts += words
        counts, self._counts = np.array(self._counts, float), []
        self.due = max(self.due, self._began - period / 2) + period
        return Reading(
            self._began, self._setup.positions_from(counts), np.full_like(counts, np.nan)
        )

    def write(self, command: Floats) -> None:
        """The speed limit goes with every goal, since a servo forgets it in a power dip."""
        goals = np.clip(self._setup.device_command(command).round(), 0, ax12.TOP_COUNT)
        pairs = zip(goals.astype(int).tolist(), self._speeds, strict=True)
        self._write_all(ax12.GOAL_POSITION, [struct.pack("<2H", *pair) for pair in pairs])
        # Only now, or the servos would make for whatever goal they had before.
        self._write_all(ax12.TORQUE_ENABLE, [b"\1"] * len(self._ids))

    def relax(self) -> None:
        self._write_all(ax12.TORQUE_ENABLE, [b"\0"] * len(self._ids))

    def close(self) -> None:
        self._port.closePort()

    def _open(self) -> None:
        path, baud_rate = self._setup.path, self._setup.profile.baud_rate
        try:
            if not self._port.setBaudRate(baud_rate):  # which opens the port
                raise InputError(
                    f"{path}: baud_rate: {baud_rate} is not a standard rate; correct it"
                )
            self._port.ser.exclusive = True
        except OSError as error:
            cure = "connect the bus, and close any other user of it"
            cure = "start `hrl hardware emulate`" if self._setup.profile.emulated else cure
            raise DeviceError(f"{path}: port: {error.strerror or error}; {cure}") from None
        self._port.ser.timeout = 0.002  # at the SDK's 0 it spins while it waits
        self._port.ser.write_timeout = self._setup.period

    def _check_servo(self, slot: int) -> None:
        servo = self._ids[slot]
        where = f"{self._setup.path}: joints[{slot}].id: servo {servo}"
        words = self._read_words(servo, ax12.MODEL_NUMBER, 5, _PREFLIGHT_TRIES)
        if words is None:
            found = [str(i) for i in _SCANNED_IDS if self._read_words(i, ax12.MODEL_NUMBER, 1, 1)]
            raise DeviceError(
                f"{where} does not answer (of ids under {len(_SCANNED_IDS)}, these do: "
                f"{', '.join(found) or 'none'}); check its id, power and baud_rate"
            )
        model, least, most = words[0], *words[ax12.ANGLE_LIMITS // 2 :]
        if model != ax12.MODEL:
            raise DeviceError(f"{where} is model {model}; only the AX-12A, {ax12.MODEL}, is known")
        if least == most == 0:
            raise DeviceError(f"{where} is in wheel mode; give it angle limits")
        ends = [
            self._setup.readings_at(end)[slot] for end in (self._setup.lower, self._setup.upper)
        ]
        if round(min(ends)) < least or round(max(ends)) > most:
            raise DeviceError(
                f"{where} takes goals of {least} to {most}, and the joint's range is "
                f"{min(ends):.0f} to {max(ends):.0f}; narrow it with lower and upper"
            )
        if self._alarm:
            raise DeviceError(f"{self._setup.path}: {self._alarm}; put that right")
        if self._read_words(servo, ax12.TORQUE_LIMIT, 1, _PREFLIGHT_TRIES) == [0]:
            raise DeviceError(f"{where} has a torque limit of 0; switch its power off and on")

    def _read_words(self, servo: int, address: int, count: int, tries: int) -> list[int] | None:
        for _ in range(tries):
            with self._port_faults():
                data, result, error = self._packets.readTxRx(self._port, servo, address, 2 * count)
            refused = error & (sdk.ERRBIT_CHECKSUM | sdk.ERRBIT_INSTRUCTION)
            if result == sdk.COMM_SUCCESS and len(data) == 2 * count and not refused:
                for bit in filter(error.__and__, ax12.ALARMS):
                    self._alarm = f"servo {servo} reports that {ax12.ALARMS[bit]}"
                return list(struct.unpack(f"<{count}H", bytes(data)))
        return None

    def _write_all(self, address: int, values: list[bytes]) -> None:
        data = b"".join(bytes([i]) + value for i, value in zip(self._ids, values, strict=True))
        with self._port_faults():
            self._packets.syncWriteTxOnly(
                self._port, address, len(values[0]), list(data), len(data)
            )

    @contextmanager
    def _port_faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, termios.error) as error:
            self._port.is_using, self.due = False, time.monotonic() + self._setup.period
            raise DeviceError(f"the port {self._setup.port} failed: {error}") from None
