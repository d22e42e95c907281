"""The clouds of the `batch/...` topics as bytes. rclpy's conversion takes longer than a step.

One message differs from the last only in its stamp and its numbers. So rclpy converts the first
of each layout, and the rest are cut and joined at the same places.
"""

import struct
from collections.abc import Sequence

import numpy as np
from rclpy.serialization import serialize_message
from sensor_msgs.msg import PointCloud2

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.ros import messages
from hrl_abstraction.world.plant import ArmState

_MAX_BYTES = 10_000_000
_STAMP = slice(4, 12)  # after the four bytes that name the encoding


class Table:
    """Writes and reads clouds with a point per arm, as (arms, columns) arrays.

    A cloud that is read may have its fields in any order and precision, and others beside them.
    """

    def __init__(self, columns: Sequence[str]) -> None:
        self._columns = list(columns)
        self._frames: dict[int, tuple[bytes, bytes, bytes]] = {}
        self._size, self._layout = 0, b""

    def write(self, rows: Floats, stamp: int) -> bytes:
        if len(rows) not in self._frames:
            cloud = messages.table_message(dict(zip(self._columns, rows.T, strict=True)), 0)
            data = _data_in(whole := serialize_message(cloud), cloud)
            self._frames[len(rows)] = whole[:4], whole[_STAMP.stop : data.start], whole[data.stop :]
        encoding, layout, end = self._frames[len(rows)]
        time = struct.pack("<iI", *divmod(stamp, 10**9))
        return b"".join([encoding, time, layout, np.asarray(rows, "<f8").tobytes(), end])

    def read(self, message: bytes) -> tuple[Floats, int]:
        """The rows and the stamp, or an InputError."""
        if len(message) != self._size or not message.startswith(self._layout, _STAMP.stop):
            self._learn_layout(message)
        points = np.frombuffer(message, self._point, self._count, _STAMP.stop + len(self._layout))
        rows = points.astype(self._wanted).view(float).reshape(-1, len(self._columns))
        seconds, rest = struct.unpack("<iI", message[_STAMP])
        return messages.finite(rows), seconds * 10**9 + rest

    def _learn_layout(self, message: bytes) -> None:
        cloud = messages.unpacked(message, PointCloud2, _MAX_BYTES)
        points = messages.points_of(cloud)
        for name in self._columns:
            if name not in (points.dtype.names or ()):
                raise InputError(f"it has no field '{name}'; is it for another robot?")
        self._point, self._count = points.dtype[self._columns], len(points)
        self._wanted = np.dtype([(name, float) for name in self._columns])
        self._size = len(message)
        self._layout = message[_STAMP.stop : _data_in(message, cloud).start]


class StateTable:
    """Every arm's state and contact. `step` is 0 after a reset."""

    def __init__(self, joint_names: Sequence[str]) -> None:
        columns = [f"{each}_{name}" for each in messages.QUANTITIES for name in joint_names]
        self._table, self._joints = Table([*columns, "contact", "step"]), len(joint_names)

    def write(self, state: ArmState, stamp: int, step: int) -> bytes:
        rows = np.empty((len(state.contacts), 3 * self._joints + 2))
        rows[:, :-2] = np.concatenate([state.positions, state.velocities, state.efforts], axis=1)
        rows[:, -2], rows[:, -1] = state.contacts, step
        return self._table.write(rows, stamp)

    def read(self, message: bytes) -> tuple[ArmState, int, int]:
        """What `write` was given."""
        rows, stamp = self._table.read(message)
        if not len(rows):
            raise InputError("it has no arms")
        parts = rows[:, :-2].reshape(len(rows), 3, self._joints).swapaxes(0, 1).copy()
        return ArmState(parts[0], parts[1], parts[2], rows[:, -2] != 0), stamp, int(rows[0, -1])


def joint_table(quantity: str, joint_names: Sequence[str]) -> Table:
    """With columns such as `effort_joint0`."""
    return Table([f"{quantity}_{name}" for name in joint_names])


def _data_in(message: bytes, cloud: PointCloud2) -> slice:
    """The data follow their length, and are the last thing but one."""
    start = message.rindex(struct.pack("<I", len(cloud.data)) + bytes(cloud.data)) + 4
    return slice(start, start + len(cloud.data))
