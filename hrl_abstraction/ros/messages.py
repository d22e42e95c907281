"""Convert to and from standard messages. Every number passes through `float` here.

rclpy sends an int or a NumPy float32 in a float64 field as garbage.
"""

import array
import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState, Joy, PointCloud2, PointField
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.plant import ArmState

FRAME = "world"
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
STREAM = QoSProfile(depth=100)
QUANTITIES = ("position", "velocity", "effort")
_FIELD_TYPES = {PointField.FLOAT32: "<f4", PointField.FLOAT64: "<f8"}


def header(nanoseconds: int) -> Header:
    """A header in the world frame."""
    seconds, rest = divmod(nanoseconds, 10**9)
    return Header(stamp=Time(sec=seconds, nanosec=rest), frame_id=FRAME)


def stamp_of(message: JointState | JointTrajectory | Joy | PointCloud2) -> int:
    """A message's stamp in nanoseconds."""
    return int(message.header.stamp.sec * 10**9 + message.header.stamp.nanosec)


def unpacked(message: bytes, kind: type, most_bytes: int) -> Any:
    """A message from its bytes, or an InputError. One that is too large is not even read."""
    if len(message) > most_bytes:
        raise InputError(f"it has {len(message):,} bytes, over {most_bytes:,}; send less")
    try:
        return deserialize_message(message, kind)
    except RuntimeError:
        raise InputError(f"it is no {kind.__name__}; use the same ROS 2 release") from None


def json_fields(text: str, **types: Callable[[Any], Any]) -> list[Any]:
    """The named fields of a JSON object, each as its type, or an InputError."""
    try:
        fields = json.loads(text)
        return [kind(fields[name]) for name, kind in types.items()]
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        raise InputError(f"it must be JSON with {', '.join(types)}") from None


def table_message(
    columns: Mapping[str, Floats], stamp: int, datatype: int = PointField.FLOAT64
) -> PointCloud2:
    """Named columns of equal length as a cloud with a point per row."""
    rows = np.column_stack(list(columns.values())).astype(_FIELD_TYPES[datatype])
    row_bytes = rows.itemsize * len(columns)
    return PointCloud2(
        header=header(stamp),
        height=1,
        width=len(rows),
        fields=_fields(tuple(columns), datatype, rows.itemsize),
        point_step=row_bytes,
        row_step=row_bytes * len(rows),
        data=array.array("B", rows.tobytes()),
    )


def table_of(cloud: PointCloud2) -> dict[str, Floats]:
    """A cloud's fields as named float64 columns."""
    points = points_of(cloud)
    return {field.name: points[field.name].astype(float) for field in cloud.fields}


def points_of(cloud: PointCloud2) -> np.ndarray:
    """Its data as a structured array."""
    try:
        layout = {
            "names": [field.name for field in cloud.fields],
            "formats": [_FIELD_TYPES[field.datatype] for field in cloud.fields],
            "offsets": [field.offset for field in cloud.fields],
            "itemsize": cloud.point_step,
        }
        rows: np.ndarray = np.frombuffer(cloud.data, np.dtype(layout))  # type: ignore[call-overload]
    except (KeyError, ValueError):
        raise InputError("its fields must be FLOAT32 or FLOAT64, and fit its data") from None
    return rows


def joint_message(joint_names: Sequence[str], stamp: int, **quantities: Floats) -> JointState:
    """One arm's `position`, `velocity` or `effort`, each a (joints,) array."""
    fields = {name: values.astype(float).tolist() for name, values in quantities.items()}
    return JointState(header=header(stamp), name=list(joint_names), **fields)


def joint_values(quantity: str, joint_names: Sequence[str], message: JointState) -> Floats:
    """A (1, joints) array of one quantity, matched by name. Other joints are passed over."""
    given = dict(zip(message.name, getattr(message, quantity), strict=False))
    try:
        return finite(np.array([[given[name] for name in joint_names]]))
    except KeyError as missing:
        raise InputError(f"it has no {quantity} for {missing}; is it for another robot?") from None


def arm_messages(joint_names: Sequence[str], state: ArmState, stamp: int) -> tuple[JointState, Joy]:
    """The first arm's state, and its contact as a bumper button, which unlike a Bool is stamped."""
    joints = joint_message(
        joint_names,
        stamp,
        position=state.positions[0],
        velocity=state.velocities[0],
        effort=state.efforts[0],
    )
    return joints, Joy(header=joints.header, buttons=[int(state.contacts[0])])


class ArmHalves:
    """Pairs `joint_states` with `contacts` by their stamp, whichever comes first."""

    def __init__(self, joint_names: Sequence[str]) -> None:
        self._joint_names = joint_names
        self._waiting: dict[int, dict[type, JointState | Joy]] = {}

    def add(self, message: JointState | Joy) -> ArmState | None:
        """The state that this message completes, if any. Older halves are then forgotten."""
        stamp = stamp_of(message)
        halves = self._waiting.setdefault(stamp, {})
        halves[type(message)] = message
        if len(halves) < 2:
            return None
        self._waiting = {later: h for later, h in self._waiting.items() if later > stamp}
        names, joints = self._joint_names, halves[JointState]
        positions, velocities, efforts = (joint_values(q, names, joints) for q in QUANTITIES)
        return ArmState(positions, velocities, efforts, np.array([any(halves[Joy].buttons)]))


@cache
def _fields(names: tuple[str, ...], datatype: int, size: int) -> list[PointField]:
    return [
        PointField(name=name, offset=index * size, datatype=datatype, count=1)
        for index, name in enumerate(names)
    ]


def finite(values: Floats) -> Floats:
    """The same values, or an InputError."""
    if not np.isfinite(values).all():
        raise InputError("it holds NaN or infinity; send finite numbers")
    return values
