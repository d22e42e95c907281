"""The kinematics of a chain of joints. Frame 0 is the world's, and frame i moves with joint i - 1.

Each frame is laid so that its joint turns about, or slides along, its own z.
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
        ("placement", "f8", (4, 3)),  # its frame at position 0, in the frame before
        ("lower", "f8"),
        ("upper", "f8"),
        ("radian", "f8"),  # what counts as one radian of its motion
        ("slides", "?"),
    ],
    align=True,
)


class Chain(NamedTuple):
    """A table of `JOINT`s, and the tip's (4, 3) frame within the frame numbered `tip_frame`."""

    joints: np.ndarray
    tip: Floats
    tip_frame: int


CHAIN = types.NamedTuple([table_of(JOINT), FLOATS_2D, INT], Chain)


@inlined
def next_frame(before: Frame, joint: Record, position: Any) -> Frame:
    """The frame that a joint moves, for one pose or for `Lanes` of them."""
    x, y, z, origin = composed(before, frame_of(joint.placement))
    if joint.slides:
        return x, y, z, plus(origin, times(z, position))
    sine, cosine = sine_and_cosine(position)
    new_x = plus(times(x, cosine), times(y, sine))
    return new_x, minus(times(y, cosine), times(x, sine)), z, origin


@inlined
def point_speed(joint: Record, axis: Vector, origin: Vector, point: Vector) -> Vector:
    """How a point beyond a joint moves, per unit of the joint's motion."""
    return axis if joint.slides else cross(axis, minus(point, origin))


@inlined
def _write(frames: Floats, index: int, frame: Frame) -> None:
    for row in range(4):
        frames[index, row, 0], frames[index, row, 1], frames[index, row, 2] = frame[row]


@compiled
def place_frames(chain: Chain, pose: Floats, frames: Floats) -> None:
    """Fill (joints + 2, 4, 3) frames: the world's, each joint's and the tip's."""
    _write(frames, 0, WORLD)
    frame = frame_of(frames[0])
    for index in range(len(pose)):
        frame = next_frame(frame, chain.joints[index], pose[index])
        _write(frames, index + 1, frame)
    _write(frames, len(pose) + 1, composed(frame_of(frames[chain.tip_frame]), frame_of(chain.tip)))


@compiled
def tip_state(chain: Chain, pose: Floats, frames: Floats, state: Floats, slopes: Floats) -> None:
    """Fill the tip's (3, 4) pose by rows and then the joints, and their (joints, size) slopes."""
    place_frames(chain, pose, frames)
    tip = frame_of(frames[len(pose) + 1])
    for column in range(4):
        state[column], state[4 + column], state[8 + column] = tip[column]
    for index in range(len(pose)):
        state[POSE_SIZE + index] = pose[index]
        row, joint = slopes[index], chain.joints[index]
        for column in range(len(row)):
            row[column] = 1.0 if column == POSE_SIZE + index else 0.0
        if index < chain.tip_frame:
            axis, origin = vector_of(frames[index + 1, 2]), vector_of(frames[index + 1, 3])
            row[3], row[7], row[11] = point_speed(joint, axis, origin, tip[3])
            for column in range(0 if joint.slides else 3):
                row[column], row[4 + column], row[8 + column] = cross(axis, tip[column])


@entry(CHAIN, FLOATS_2D, FLOAT[:, :, :, ::1])
def frames_at(chain: Chain, poses: Floats, frames: Floats) -> None:
    """Fill (n, joints + 2, 4, 3) frames, as `place_frames` does for one pose."""
    for row in range(len(poses)):
        place_frames(chain, poses[row], frames[row])


@entry(CHAIN, FLOATS_2D, FLOATS_2D, FLOATS_3D)
def tip_states_at(chain: Chain, poses: Floats, states: Floats, slopes: Floats) -> None:
    """Fill a row of each for every pose, as `tip_state` does."""
    frames = np.empty((poses.shape[1] + 2, 4, 3))
    for row in range(len(poses)):
        tip_state(chain, poses[row], frames, states[row], slopes[row])
