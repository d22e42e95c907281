"""A stand-in for AX-12A servos: protocol 1.0 on a pseudo-terminal, with MuJoCo behind it."""

import os
import select
import struct
import time
import tty
from collections.abc import Callable
from contextlib import ExitStack, suppress

import numpy as np

from hrl_abstraction.hardware import ax12
from hrl_abstraction.hardware.emulated_arm import EmulatedArm
from hrl_abstraction.hardware.setup import Setup

_HEADER, _BROADCAST = b"\xff\xff", 0xFE
_PING, _READ, _WRITE, _SYNC_WRITE = 1, 2, 3, 0x83
_STEP = 0.005  # s
_LONGEST_CATCH_UP = 0.05  # s; after a longer stall, the rest of it is not simulated


class EmulatedBus:
    """An emulated profile's `port` becomes a link to the pseudo-terminal, until `close`.

    Attributes:
        tables: Each servo's control table, by id.
        alarms: The error byte that a servo's answers carry, by id.
        noise: Applied to everything on the wire, in both directions.
    """

    def __init__(self, setup: Setup) -> None:
        self.arm = EmulatedArm(setup, _STEP)
        self.tables = {servo: bytearray(ax12.TABLE_SIZE) for servo in setup.profile.addresses}
        self.alarms: dict[int, int] = {}
        self.noise: Callable[[bytes], bytes] = lambda data: data
        self._setup, self._heard = setup, b""
        self._aims, self._stepped_at = self.arm.readings.round(), time.monotonic()
        for table, count in zip(self.tables.values(), self._aims, strict=True):
            struct.pack_into("<H", table, ax12.MODEL_NUMBER, ax12.MODEL)
            struct.pack_into("<2H", table, ax12.ANGLE_LIMITS, 0, ax12.TOP_COUNT)
            struct.pack_into("<3H", table, ax12.GOAL_POSITION, int(count), 0, ax12.TOP_COUNT)
        self._is_powered, self.goals_heard_at = False, -np.inf
        self._open()

    def spin_once(self) -> None:
        """Answer what has come, waiting a few milliseconds for it, and move the arm on."""
        if select.select([self._wire], [], [], _STEP)[0]:
            self._heard += self.noise(os.read(self._wire, 4096))
        self._stepped_at = max(self._stepped_at, time.monotonic() - _LONGEST_CATCH_UP)
        while self._stepped_at + _STEP <= time.monotonic():
            self._stepped_at += _STEP
            self._step()
        while packet := self._next_packet():
            self._obey(packet[0], packet[2], packet[3:])

    def close(self) -> None:
        self._cleanup.close()

    def _open(self) -> None:
        assert self._setup.profile.emulated, "a real arm's port must not be replaced"
        port = self._setup.port
        with ExitStack() as cleanup:
            self._wire, terminal = os.openpty()
            for descriptor in (self._wire, terminal):
                cleanup.callback(os.close, descriptor)
            tty.setraw(terminal)
            os.set_blocking(self._wire, False)
            port.unlink(missing_ok=True)
            # Not by its name, which another terminal would get if this process were killed.
            port.symlink_to(f"/proc/{os.getpid()}/fd/{terminal}")
            cleanup.callback(port.unlink)
            self._cleanup = cleanup.pop_all()

    def _step(self) -> None:
        """Each servo aims at a point that runs to its goal at the moving speed."""
        rows = [struct.unpack_from("<B5x2H", t, ax12.TORQUE_ENABLE) for t in self.tables.values()]
        torque, goals, speeds = np.array(rows, float).T
        self._is_powered |= bool(torque.any())
        if not self._is_powered:  # gear friction holds a servo that has never been switched on
            return
        travel = np.where(speeds > 0, speeds, np.inf) * ax12.SPEED_UNIT / ax12.RADIANS_PER_COUNT
        aims = self._aims + np.clip(goals - self._aims, -travel * _STEP, travel * _STEP)
        self._aims = np.where(torque > 0, aims, self.arm.readings)
        self.arm.take(self._aims)
        self.arm.step()

    def _next_packet(self) -> bytes | None:
        """Id, length, instruction and parameters. Like a servo, it skips what is damaged."""
        while (start := self._heard.find(_HEADER)) >= 0:
            body = self._heard[start + 2 :]
            if len(body) < 2 or len(body) < body[1] + 2:
                if body[1:2] > b"\x40":  # no request is that long, so its length was damaged
                    self._heard = self._heard[start + 1 :]
                    continue
                return None
            packet, checksum = body[: body[1] + 1], body[body[1] + 1]
            if len(packet) >= 3 and checksum == _checksum(packet):
                self._heard = body[body[1] + 2 :]
                return packet
            self._heard = self._heard[start + 1 :]
        return None

    def _obey(self, servo: int, instruction: int, parameters: bytes) -> None:
        if servo == _BROADCAST and instruction == _SYNC_WRITE:
            address, size = parameters[:2]
            for first in range(2, len(parameters), size + 1):
                self._store(parameters[first], address, parameters[first + 1 : first + 1 + size])
        elif servo in self.tables and instruction == _READ:
            count = self.arm.readings[list(self.tables).index(servo)]
            count = int(np.clip(round(count), 0, ax12.TOP_COUNT))
            struct.pack_into("<H", self.tables[servo], ax12.PRESENT_POSITION, count)
            self._answer(servo, self.tables[servo][parameters[0] : sum(parameters[:2])])
        elif servo in self.tables and instruction in (_PING, _WRITE):
            if parameters:
                self._store(servo, parameters[0], parameters[1:])
            self._answer(servo, b"")

    def _store(self, servo: int, address: int, data: bytes) -> None:
        if servo in self.tables:
            self.tables[servo][address : address + len(data)] = data[: ax12.TABLE_SIZE - address]
            if address == ax12.GOAL_POSITION:
                self.goals_heard_at = time.monotonic()

    def _answer(self, servo: int, data: bytes | bytearray) -> None:
        packet = bytes([servo, len(data) + 2, self.alarms.get(servo, 0), *data])
        with suppress(BlockingIOError):  # nobody is reading
            os.write(self._wire, self.noise(_HEADER + packet + bytes([_checksum(packet)])))


def _checksum(packet: bytes) -> int:
    return ~sum(packet) & 0xFF
