"""What every stand-in for a chain of servos does: answer packets, and steer for its goals."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from types import ModuleType

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.emulated_arm import EmulatedArm
from hrl_abstraction.hardware.servos.emulated.frames import Framing
from hrl_abstraction.hardware.servos.tables import Register
from hrl_abstraction.hardware.setup import Setup

STEP = 0.005  # s
_BROADCAST = 0xFE
_PING, _READ, _WRITE, _SYNC_READ, _SYNC_WRITE = 1, 2, 3, 0x82, 0x83


class EmulatedServos(ABC):
    """Time passes only in `step`.

    Attributes:
        MAKE: The module with their control table.
        tables: Each servo's, by id.
        alarms: The error byte that a servo's answers carry, by id.
        noise: Applied to everything on the wire, in both directions.
        goals_heard: How many writes have set a goal.
    """

    MAKE: ModuleType
    FRAMING: Framing
    HAS_SYNC_READ: bool = True

    def __init__(self, setup: Setup) -> None:
        self.arm, self._setup = EmulatedArm(setup, STEP), setup
        self.tables = {servo: bytearray(256) for servo in setup.profile.addresses}
        self.alarms: dict[int, int] = {}
        self.noise: Callable[[bytes], bytes] = lambda data: data
        self.goals_heard, self._heard, self._is_powered = 0, b"", False
        self._aims = self.arm.readings
        for slot, table in enumerate(self.tables.values()):
            for register, value in self._settings(slot).items():
                register.put(table, value)

    def hear(self, data: bytes) -> bytes:
        """Take bytes from the wire, and give the answers. What is damaged is skipped."""
        requests, self._heard = self.FRAMING.requests(self._heard + self.noise(data))
        answers = [answer for it in requests for answer in self._obey(it[0], it[1], it[2:])]
        return b"".join(map(self.noise, answers))

    def step(self) -> None:
        """Let `STEP` seconds pass."""
        self._heard = b""  # a servo gives up on a packet that pauses
        torque = self.column(self.MAKE.TORQUE) > 0
        self._is_powered |= bool(torque.any())
        if not self._is_powered:  # gear friction holds a servo that has never been switched on
            return
        # Each aims at a point that runs to its goal at the speed limit.
        speeds = self._speed_limits() / self.MAKE.RADIANS_PER_COUNT
        travel = STEP * np.where(speeds > 0, speeds, np.inf)
        aims = self._aims + np.clip(self.column(self.MAKE.GOAL) - self._aims, -travel, travel)
        self._aims = np.where(torque, aims, self.arm.readings)
        self.arm.take(self._command())
        self.arm.step()

    def column(self, register: Register) -> Floats:
        return np.array([register.get(table) for table in self.tables.values()], float)

    @abstractmethod
    def _settings(self, slot: int) -> dict[Register, float]:
        """What a servo's table holds when it is switched on, besides zeros."""

    def _speed_limits(self) -> Floats:
        """In rad/s, or 0 for none."""
        return self.column(self.MAKE.GOAL_SPEED) * self.MAKE.SPEED_UNIT

    def _command(self) -> Floats:
        return self._aims

    def _measure(self, slot: int, table: bytearray) -> None:
        self.MAKE.POSITION.put(table, np.clip(self.arm.readings[slot], 0, self.MAKE.TOP_COUNT))

    def _store(self, servo: int, address: int, data: bytes) -> None:
        self.tables[servo][address : address + len(data)] = data[: 256 - address]
        self.goals_heard += address <= self.MAKE.GOAL.address < address + len(data)

    def _obey(self, servo: int, instruction: int, data: bytes) -> list[bytes]:
        address, data = self.FRAMING.number(data)
        size, rest = self.FRAMING.number(data)
        if servo == _BROADCAST and instruction == _SYNC_WRITE:
            for first in range(0, len(rest), size + 1):
                if rest[first] in self.tables:
                    self._store(rest[first], address, rest[first + 1 : first + 1 + size])
        elif servo == _BROADCAST and instruction == _SYNC_READ and self.HAS_SYNC_READ:
            return [self._answer(each, address, size) for each in rest if each in self.tables]
        elif servo in self.tables and instruction == _READ:
            return [self._answer(servo, address, size)]
        elif servo in self.tables and instruction in (_PING, _WRITE):
            self._store(servo, address, data)
            return [self._answer(servo, 0, 0)]
        return []

    def _answer(self, servo: int, address: int, size: int) -> bytes:
        self._measure(list(self.tables).index(servo), table := self.tables[servo])
        data = bytes(table[address : address + size])
        return self.FRAMING.answer(servo, self.alarms.get(servo, 0), data)
