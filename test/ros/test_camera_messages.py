"""Clouds as drivers lay them out, and the pose that they were taken from."""

import struct

import numpy as np
import pytest
from scipy.spatial.transform import RigidTransform, Rotation

from hrl_abstraction.cameras.history import NotYetError
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.models import fixed_frames
from hrl_abstraction.world.scenario import load_scenario

pytest.importorskip("rclpy", reason="no ROS 2 is installed")

from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from sensor_msgs.msg import PointCloud2, PointField

from hrl_abstraction.ros.cameras.clouds import points_of
from hrl_abstraction.ros.cameras.mount import Mount
from hrl_abstraction.ros.messages import header
from hrl_abstraction.ros.parameters import Experiment

POINTS = np.random.default_rng(0).uniform(-2, 2, (3, 5, 3)).astype(np.float32)
POINTS[1, 2] = np.nan
SHELF = load_scenario("arm7_shelf")
BASE = next(name for name in fixed_frames(SHELF.robot) if name != "world")
TYPES = {"f": PointField.FLOAT32, "d": PointField.FLOAT64, "H": PointField.UINT16}


def packed(fields, step, height=3, gap=0, order="<", **changes):
    """`fields` gives each name's offset and `struct` code."""
    rows = POINTS.reshape(height, -1, 3)
    row_step = step * rows.shape[1] + gap
    data = bytearray(b"\xff" * row_step * height)
    for row, column in np.ndindex(rows.shape[:2]):
        for axis, value in zip("xyz", rows[row, column], strict=True):
            offset, code = fields[axis]
            struct.pack_into(order + code, data, row * row_step + column * step + offset, value)
    keys = {
        "fields": [
            PointField(name=name, offset=offset, datatype=TYPES[code], count=1)
            for name, (offset, code) in fields.items()
        ],
        "height": height,
        "width": rows.shape[1],
        "point_step": step,
        "row_step": row_step,
        "is_bigendian": order == ">",
        "data": bytes(data),
    }
    return PointCloud2(**keys | changes)


XYZ = {"x": (0, "f"), "y": (4, "f"), "z": (8, "f")}


def fields_of(**layout):
    return [PointField(name=name, offset=at, datatype=kind) for name, (at, kind) in layout.items()]


@pytest.mark.parametrize(
    "cloud",
    [
        packed(XYZ, 16),
        packed(XYZ | {"rgb": (16, "f")}, 20, height=1),
        packed(XYZ | {"rgb": (16, "f")}, 32, gap=24),
        packed(XYZ | {"intensity": (12, "f"), "ring": (16, "H")}, 18),
        packed({"ring": (0, "H"), "z": (2, "d"), "x": (10, "f"), "y": (16, "d")}, 24),
        packed(XYZ, 12, order=">"),
        packed(XYZ, 16, row_step=16 * 15),
    ],
    ids=["padded", "one row", "padded rows", "odd step", "mixed", "big-endian", "wrong row_step"],
)
def test_a_layout_is_read(cloud):
    np.testing.assert_array_equal(points_of(cloud).reshape(POINTS.shape), POINTS)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"fields": []}, "must have x, y and z"),
        ({"fields": fields_of(x=(0, 4), y=(2, 4), z=(4, 4))}, "FLOAT32 or FLOAT64"),
        ({"fields": fields_of(x=(0, 7), y=(0, 7), z=(8, 7))}, "overlap"),
        ({"point_step": 8}, "pass the point_step"),
        ({"data": bytes(200)}, "200 bytes are not 3 rows"),
        ({"width": 4, "row_step": 64}, "240 bytes are not 3 rows"),
        ({"width": 6}, "each with 6 points"),
        ({"width": 2**32 - 1, "height": 2**32 - 1}, "the limit is 2,500,000"),
    ],
)
def test_a_layout_that_does_not_add_up_is_refused(changes, complaint):
    cloud = packed(XYZ, 16)
    for name, value in changes.items():
        setattr(cloud, name, value)
    with pytest.raises(InputError, match=complaint):
        points_of(cloud)


def mount(**parameters):
    return Mount(Experiment.parse({"camera": "points", **parameters}, "parameters"), SHELF)


def motion(seed):
    rng = np.random.default_rng(seed)
    return RigidTransform.from_components(rng.normal(size=3), Rotation.random(rng=rng))


def transform(parent, child, pose, seconds=0, sign=1):
    message = TransformStamped(header=header(seconds * 10**9), child_frame_id=child)
    (x, y, z), turn = pose.translation.tolist(), (sign * pose.rotation.as_quat()).tolist()
    rotation = Quaternion(**dict(zip("xyzw", turn, strict=True)))
    message.transform = Transform(translation=Vector3(x=x, y=y, z=z), rotation=rotation)
    message.header.frame_id = parent
    return message


def in_world(mount, frame, seconds=0):
    points, pose = mount.locate(POINTS[0], frame, seconds * 10**9, SHELF.start)
    return RigidTransform.from_matrix(pose).apply(points), pose[:3, 3]


def test_tf_leads_to_the_arms_base_whichever_way_its_transforms_point():
    tf, (stand, base, optical, elsewhere) = mount(), map(motion, range(4))
    tf.hear_transforms([transform("link", "/optical", optical)], is_static=True)
    with pytest.raises(NotYetError, match=f"TF does not join 'optical' to any of {BASE}"):
        in_world(tf, "optical")
    tf.hear_transforms([transform("table", "link", stand), transform("table", BASE, base)], True)
    tf.hear_transforms([transform("world", "table", elsewhere, seconds=99)], is_static=False)
    expected = fixed_frames(SHELF.robot)[BASE] * base.inv() * stand * optical
    assert in_world(tf, "optical")[0] == pytest.approx(expected.apply(POINTS[0]))


def test_a_moving_frame_is_taken_at_the_clouds_stamp():
    def at(seconds):
        turn = Rotation.from_euler("z", 0.1 * seconds)
        return RigidTransform.from_components([seconds, 0, 1], turn)

    tf = mount()
    for seconds, sign in ((10, 1), (12, -1)):
        tf.hear_transforms([transform("world", "optical", at(seconds), seconds, sign)], False)
    assert in_world(tf, "optical", 11)[0] == pytest.approx(at(11).apply(POINTS[0]))
    with pytest.raises(NotYetError, match="known only for earlier times"):
        in_world(tf, "optical", 13)


def test_a_camera_on_the_tip_moves_with_it_by_tf_or_by_parameter():
    offset, tf = motion(0), mount()
    tf.hear_transforms([transform(SHELF.robot.profile.tip, "optical", offset)], is_static=True)
    numbers = [*offset.translation.tolist(), *offset.rotation.as_euler("xyz").tolist()]
    tip = kinematics_of(SHELF.robot).frames(SHELF.start[None])[0, -1]
    for each in (tf, mount(camera_mount="tip", camera_pose=str(numbers))):
        expected = offset.apply(POINTS[0]) @ tip[:, :3].T + tip[:, 3]
        assert in_world(each, "optical")[0] == pytest.approx(expected)


def test_a_cloud_in_the_worlds_frame_needs_the_cameras_position():
    points, origin = in_world(mount(camera_pose="1 2 3"), "world")
    assert points == pytest.approx(POINTS[0], abs=1e-6)
    assert origin == pytest.approx([1, 2, 3])
    with pytest.raises(InputError, match="where the rays began"):
        in_world(mount(), "world")
    with pytest.raises(InputError, match="has no turn"):
        in_world(mount(camera_pose="1 2 3"), "optical")


@pytest.mark.parametrize(
    ("parameters", "complaint"),
    [
        ({"camera": "/a /b"}, "camera: is '/a /b'"),
        ({"camera_pose": "1 2"}, "camera_pose: has 2 numbers"),
        ({"camera_pose": "1 2 3 -90 0 -90"}, "camera_pose: rpy.0.: .* in degrees"),
        ({"camera_pose": "1 2 nan"}, "camera_pose: position.2."),
        ({"camera_pose": "1 2 3", "camera": "none"}, "camera: missing"),
        ({"camera_mount": "tip"}, "on the tip it needs a position and a turn"),
        ({"camera_spacing": 10.0}, "camera_spacing: should be less"),
        ({"mode": "train"}, "use mode:=run"),
        ({"camera": "SIM", "hardware": "so101"}, "sim sees only a simulated arm"),
    ],
)
def test_a_bad_parameter_is_named(parameters, complaint):
    with pytest.raises(InputError, match=complaint):
        mount(**parameters)
