"""Points and poses to and from messages."""

import numpy as np
from geometry_msgs.msg import Point, Pose, Quaternion
from std_msgs.msg import Header

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.ros.messages import FRAME
from hrl_abstraction.world.quantities import quaternion_of


def point_messages(points: Floats) -> list[Point]:
    """One for each of (..., 3) points."""
    return [Point(x=x, y=y, z=z) for x, y, z in points.astype(float).reshape(-1, 3).tolist()]


def pose_message(position: Floats, rotation: Floats | None = None) -> Pose:
    """Of a (3,) position and a (3, 3) matrix."""
    x, y, z, w = quaternion_of(np.eye(3) if rotation is None else rotation)
    return Pose(position=point_messages(position)[0], orientation=Quaternion(x=x, y=y, z=z, w=w))


def xyz(point: Point) -> list[float]:
    """A point's numbers, or a vector's."""
    return [point.x, point.y, point.z]


def xyzw(turn: Quaternion) -> list[float]:
    """A quaternion's numbers."""
    return [turn.x, turn.y, turn.z, turn.w]


def check_frame(header: Header) -> None:
    """Raise an InputError unless it is the world's, since only clouds are placed by TF."""
    if (frame := header.frame_id) not in ("", FRAME):
        raise InputError(f"frame_id: is '{frame}'; transform it to '{FRAME}', the URDF's root")
