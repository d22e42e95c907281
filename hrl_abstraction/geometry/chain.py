"""The kinematics of an arm. Frame 0 is the world's, and frame i moves with axis i - 1.

An axis is a joint of the pose, or one that mimics it, perhaps on a side branch. Each frame comes
after its parent, and is laid so that it turns about, or slides along, its own z.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.compiled import (
    FLOAT,
    FLOATS_2D,
    FLOATS_3D,
    INT,
    Record,
    compiled,
    entry,
    inlined,
    table_of,
)
from hrl_abstraction.geometry.frames import (
    WORLD,
    Frame,
    Vector,
    composed,
    cross,
    frame_of,
    minus,
    plus,
    sine_and_cosine,
    times,
    vector_of,
)

MAX_JOINTS = 32
POSE_SIZE = 12
JOINT = np.dtype(
    [
        ("lower", "f8"),
        ("upper", "f8"),
        ("radian", "f8"),  # what counts as one radian of its motion
        ("wraps", "?"),  # whether a whole turn leaves every link where it was
    ],
    align=True,
)
AXIS_FIELDS: list[Any] = [
    ("placement", "f8", (4, 3)),  # its frame at the zero pose, in its parent's
    ("multiplier", "f8"),  # its motion, per unit of its joint's
    ("joint", "i4"),
    ("parent", "i4"),  # a frame
    ("slides", "?"),
]
AXIS = np.dtype(AXIS_FIELDS, align=True)


class Chain(NamedTuple):
    """Tables of `JOINT` and `AXIS`, and the tip's (4, 3) frame within frame number `tip_frame`."""

    joints: np.ndarray
    axes: np.ndarray
    tip: Floats
    tip_frame: int


CHAIN = types.NamedTuple([table_of(JOINT), table_of(AXIS), FLOATS_2D, INT], Chain)


@inlined
def next_frame(parent: Frame, axis: Record, joint_position: Any) -> Frame:
    """The frame that an axis moves, for one pose or for `Lanes` of them."""
    x, y, z, origin = composed(parent, frame_of(axis.placement))
    position = joint_position * axis.multiplier
    if axis.slides:
        return x, y, z, plus(origin, times(z, position))
    sine, cosine = sine_and_cosine(position)
    new_x = plus(times(x, cosine), times(y, sine))
    return new_x, minus(times(y, cosine), times(x, sine)), z, origin


@inlined
def point_speed(axis: Record, along: Vector, origin: Vector, point: Vector) -> Vector:
    """How a point beyond an axis moves, if the axis moves by the length of `along`, its z."""
    return along if axis.slides else cross(along, minus(point, origin))


@inlined
def _add_column(pose: Floats, column: int, vector: Vector) -> None:
    for row in range(3):
        pose[4 * row + column] += vector[row]


@inlined
def _write(frames: Floats, index: int, frame: Frame) -> None:
    for row in range(4):
        frames[index, row, 0], frames[index, row, 1], frames[index, row, 2] = frame[row]


@compiled
def place_frames(chain: Chain, pose: Floats, frames: Floats) -> None:
    """Fill (axes + 2, 4, 3) frames: the world's, each axis's and the tip's."""
    _write(frames, 0, WORLD)
    for index in range(len(chain.axes)):
        axis = chain.axes[index]
        _write(frames, index + 1, next_frame(frame_of(frames[axis.parent]), axis, pose[axis.joint]))
    tip = composed(frame_of(frames[chain.tip_frame]), frame_of(chain.tip))
    _write(frames, len(frames) - 1, tip)


@compiled
def tip_state(chain: Chain, pose: Floats, frames: Floats, state: Floats, slopes: Floats) -> None:
    """Fill the tip's (3, 4) pose by rows and then the joints, and their (joints, size) slopes."""
    place_frames(chain, pose, frames)
    tip = frame_of(frames[len(frames) - 1])
    for column in range(4):
        state[column], state[4 + column], state[8 + column] = tip[column]
    for index in range(len(pose)):
        state[POSE_SIZE + index] = pose[index]
        row = slopes[index]
        for column in range(len(row)):
            row[column] = 1.0 if column == POSE_SIZE + index else 0.0
    frame = chain.tip_frame
    while frame:
        axis = chain.axes[frame - 1]
        row, along = slopes[axis.joint], times(vector_of(frames[frame, 2]), axis.multiplier)
        _add_column(row, 3, point_speed(axis, along, vector_of(frames[frame, 3]), tip[3]))
        for column in range(0 if axis.slides else 3):
            _add_column(row, column, cross(along, tip[column]))
        frame = axis.parent


@entry(CHAIN, FLOATS_2D, FLOAT[:, :, :, ::1])
def frames_at(chain: Chain, poses: Floats, frames: Floats) -> None:
    """Fill (n, axes + 2, 4, 3) frames, as `place_frames` does for one pose."""
    for row in range(len(poses)):
        place_frames(chain, poses[row], frames[row])


@entry(CHAIN, FLOATS_2D, FLOATS_2D, FLOATS_3D)
def tip_states_at(chain: Chain, poses: Floats, states: Floats, slopes: Floats) -> None:
    """Fill a row of each for every pose, as `tip_state` does."""
    frames = np.empty((len(chain.axes) + 2, 4, 3))
    for row in range(len(poses)):
        tip_state(chain, poses[row], frames, states[row], slopes[row])
