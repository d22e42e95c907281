"""A serial port for the makers' SDKs to talk through, which gives its methods their names.

Their own ports spin while they wait, and wait up to 50 ms for a lost answer.
"""

import select
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

import serial

from hrl_abstraction.hardware.device import DeviceError

PATIENCE = 0.034  # s; twice the longest that a USB adapter holds bytes back, and a little
BITS_PER_BYTE = 10
_JAMMED_SECONDS = 1.0  # not less, as pyserial also counts a stall of this process against a write


class Port(Protocol):
    """What an SDK asks of a port.

    Attributes:
        patience: Seconds to wait for an answer, beyond those that its bytes take.
        traffic: How many bytes have passed, either way.
    """

    is_using: bool
    patience: float
    traffic: int

    def clearPort(self) -> None: ...
    def writePort(self, packet: list[int]) -> int: ...
    def readPort(self, length: int) -> bytes: ...
    def setPacketTimeout(self, length: int) -> None: ...
    def isPacketTimeout(self) -> bool: ...
    def close(self) -> None: ...


class SerialPort:
    """A real one. Opening it raises OSError, or ValueError for a rate that it does not have."""

    def __init__(self, path: Path, baud_rate: int, is_shared: bool = False) -> None:
        self.is_using, self.patience, self.traffic, self._deadline = False, PATIENCE, 0, 0.0
        self._serial = serial.Serial(
            str(path), baud_rate, timeout=0, write_timeout=_JAMMED_SECONDS, exclusive=not is_shared
        )
        # On Linux this takes an FTDI adapter's latency from 16 ms to 1 ms, with no need for root.
        with suppress(ValueError, NotImplementedError):
            self._serial.set_low_latency_mode(True)

    def clearPort(self) -> None:
        with self._faults():
            self._serial.reset_input_buffer()

    def writePort(self, packet: list[int]) -> int:
        self.traffic += len(packet)
        with self._faults():
            return self._serial.write(bytes(packet))

    def readPort(self, length: int) -> bytes:
        if length <= 0:
            return b""
        with self._faults():
            select.select([self._serial], [], [], max(self._deadline - time.monotonic(), 0.0))
            data = self._serial.read(length)
        self.traffic += len(data)
        return data

    def setPacketTimeout(self, length: int) -> None:
        on_the_wire = BITS_PER_BYTE * length / self._serial.baudrate
        self._deadline = time.monotonic() + on_the_wire + self.patience

    def isPacketTimeout(self) -> bool:
        return time.monotonic() > self._deadline

    def close(self) -> None:
        self._serial.close()

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, termios.error) as error:
            self.is_using = False
            raise DeviceError(f"the port {self._serial.port} failed: {error}") from None
