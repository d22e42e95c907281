"""Join a serial device to its stand-in within one process, so that any clock can drive both."""

import pkgutil
from collections.abc import Callable

from hrl_abstraction.hardware.servos.bus import ServoBus
from hrl_abstraction.hardware.servos.emulated.servos import EmulatedServos
from hrl_abstraction.hardware.setup import Setup


class DirectPort:
    """A `Port` on which every answer comes at once, or never."""

    def __init__(self, servos: EmulatedServos) -> None:
        self.is_using, self.patience, self.traffic = False, 0.0, 0
        self._servos, self._answers = servos, b""

    def clearPort(self) -> None:
        self._answers = b""

    def writePort(self, packet: list[int]) -> int:
        self._answers = self._servos.hear(bytes(packet))
        self.traffic += len(packet) + len(self._answers)
        return len(packet)

    def readPort(self, length: int) -> bytes:
        data = self._answers[: max(length, 0)]
        self._answers = self._answers[len(data) :]
        return data

    def setPacketTimeout(self, length: int) -> None:
        """There is nothing to wait for."""

    def isPacketTimeout(self) -> bool:
        return not self._answers

    def close(self) -> None:
        """There is nothing to let go of."""


def wired_directly(setup: Setup, clock: Callable[[], float]) -> tuple[EmulatedServos, ServoBus]:
    """A profile's stand-in, and its device once that has passed the preflight."""
    bus = setup.profile.bus
    servos = pkgutil.resolve_name(str(bus.emulator))(setup)
    return servos, bus.device_maker()(setup, DirectPort(servos), clock)
