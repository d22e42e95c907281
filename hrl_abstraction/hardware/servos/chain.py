"""The servos on one wire: read and write their registers, through their maker's SDK."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.device import DeviceError
from hrl_abstraction.hardware.servos.port import Port
from hrl_abstraction.hardware.servos.tables import Register

TRIES = 10  # of a question that must be answered
_SUCCESS = 0

Answer = tuple[list[int], int, int]
"""The data, the SDK's result and the servo's error byte."""


@dataclass(frozen=True)
class Packets:
    """An SDK's functions, bound to a port.

    Attributes:
        read: From an id, an address and a size.
        write_all: From an address, a size, the ids each with its data, and their length.
        read_all: If the servos have it, in two steps. The question is from an address, a size,
            the ids and their number, and each answer from an id and the size.
    """

    read: Callable[[int, int, int], Answer]
    write_all: Callable[[int, int, list[int], int], object]
    read_all: tuple[Callable[..., object], Callable[[int, int], Answer]] | None = None


class Chain:
    """Arrays are in the order of `ids`.

    Attributes:
        tables: What was last read of each servo's control table, by id.
        errors: The error byte of each servo's last answer.
        on_write: Called before each packet that sets a register.
    """

    def __init__(self, port: Port, packets: Packets, ids: Sequence[int]) -> None:
        self.port, self.ids, self._packets = port, list(ids), packets
        self.tables = {servo: bytearray(256) for servo in ids}
        self.errors = dict.fromkeys(ids, 0)
        self.on_write: Callable[[], None] = lambda: None

    def only(self, ids: Sequence[int]) -> "Chain":
        return Chain(self.port, self._packets, ids)

    def column(self, register: Register) -> Floats:
        return np.array([register.get(table) for table in self.tables.values()], float)

    def answers(self, servo: int, span: slice) -> bool:
        """Read a part of one servo's table, and say whether a sound answer came."""
        return self._keep(servo, span, self._packets.read(servo, span.start, _size(span)))

    def poll(self, servos: Sequence[int], span: slice) -> list[int]:
        """Read a part of these servos' tables, in one packet if they can. Returns those left."""
        if self._packets.read_all is None:
            left = list(servos)
            while left and self.answers(left[0], span):
                del left[0]
            return left
        size, (ask, next_answer) = _size(span), self._packets.read_all
        ask(span.start, size, list(servos), len(servos))
        self.port.setPacketTimeout((size + 11) * len(servos))  # Feetech's SDK sets none
        return [servo for servo in servos if not self._keep(servo, span, next_answer(servo, size))]

    def fetch(self, span: slice) -> None:
        """Read a part of every table, or raise DeviceError."""
        left = self.ids
        for _ in range(TRIES):
            if not (left := self.poll(left, span)):
                return
        raise DeviceError(f"servo {left[0]} does not answer")

    def write(self, values: Mapping[Register, Floats | float]) -> None:
        """Set adjoining registers of every servo in one packet, which none answers."""
        first, size = next(iter(values)), sum(register.size for register in values)
        rows = np.column_stack(np.broadcast_arrays(self.ids, *values.values())).tolist()
        data = b"".join(
            bytes([int(servo)]) + b"".join(map(Register.encode, values, row))
            for servo, *row in rows
        )
        self.on_write()
        self._packets.write_all(first.address, size, list(data), len(data))

    def ensure(self, values: Mapping[Register, Floats | float]) -> None:
        """Write until the last of the registers reads back, or raise DeviceError."""
        last = list(values)[-1]
        for _ in range(TRIES):
            self.write(values)
            silent = self.poll(self.ids, last.span)
            wrong = silent or np.extract(self.column(last) != np.round(values[last]), self.ids)
            if not len(wrong):
                return
        raise DeviceError(f"servo {wrong[0]} does not take a write to its address {last.address}")

    def _keep(self, servo: int, span: slice, answer: Answer) -> bool:
        data, result, error = answer
        is_sound = result == _SUCCESS and len(data) == _size(span)
        if is_sound and servo in self.tables:
            self.tables[servo][span], self.errors[servo] = bytes(data), error
        return is_sound


def _size(span: slice) -> int:
    return span.stop - span.start
