"""A device: the wire to one arm, in the model's joint order and units."""

from dataclasses import dataclass
from typing import Protocol

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import HrlError


class DeviceError(HrlError):
    """The arm, or the way to it, has a fault that must stop it."""


@dataclass(frozen=True)
class Reading:
    """The joints at one moment.

    Attributes:
        time: When they were measured, on `time.monotonic`.
        velocities: NaN where the device measures none.
        efforts: All that the motors exerted, on average since the reading before, if it is known.
    """

    time: float
    positions: Floats
    velocities: Floats
    efforts: Floats | None = None


class Device(Protocol):
    """Making one is the preflight check: it moves nothing, and raises if anything is missing."""

    @property
    def due(self) -> float:
        """When to call `read` next, on `time.monotonic`; infinite if readings come as messages."""

    def read(self) -> Reading | None:
        """A new reading, once in each period. Raises DeviceError."""

    def write(self, command: Floats) -> None:
        """Send efforts or goal positions. Raises DeviceError."""

    def relax(self) -> None:
        """Switch the motors off, if the device can."""

    def close(self) -> None:
        """Let go, leaving the last command in force."""
