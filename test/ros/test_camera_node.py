"""A camera on topics: in simulation, and as a driver beside a stand-in arm under the guard."""
# ruff: noqa: F811

import dataclasses
import json
import time
import uuid

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="no ROS 2 is installed")

from geometry_msgs.msg import Point, PointStamped
from hardware_stage import stage  # noqa: F401
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from hrl_abstraction.cameras.poses import looking_at
from hrl_abstraction.cameras.simulated import SimulatedCamera
from hrl_abstraction.ros.cameras.clouds import cloud_message, points_of
from hrl_abstraction.ros.markers import obstacles_message
from hrl_abstraction.ros.messages import LATCHED
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.quantities import quaternion_of
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.scene_lines import ObstacleLines

pytestmark = pytest.mark.xdist_group("real_time")
POLES = load_scenario("marrtino_servo_poles")


def patient_parameters(stage):
    """Clouds that fit shared memory's segment, and a time-out that a busy computer keeps."""
    parameters = {"camera_width": 160, "camera_timeout": 2.0}
    (stage.folder / "nodes.yaml").write_text(json.dumps({"/**": {"ros__parameters": parameters}}))
    return "params_file:=nodes.yaml"


def test_a_simulated_world_is_known_by_the_camera_alone_and_whole(stage):
    node, space, scenes, views = stage.node, f"/t{uuid.uuid4().hex}", [], []
    node.create_subscription(String, f"{space}/scene/obstacles", scenes.append, LATCHED)
    node.create_subscription(PointCloud2, f"{space}/camera/view", views.append, LATCHED)
    changes = node.create_publisher(MarkerArray, f"{space}/obstacles", LATCHED)
    arguments = "scenario:=marrtino_servo_poles", "camera:=sim", f"namespace:={space}"
    stage.set_up("emulated_position", POLES)  # which stays idle
    launcher = stage.hrl("launch", "bridge.launch.xml", *arguments, patient_parameters(stage))

    def known():
        return [ObstacleLines(()).read(each.data.split("\n")[1:]) for each in scenes]

    def is_known(*obstacles):
        """Whether the points are all on these, and as the camera node has them."""
        if not (views and scenes and known()[-1]):
            return False
        points = known()[-1][0].solid.file.elements
        gaps, owners = Collider(POLES.robot, obstacles).cell_gaps(points)
        is_whole = np.array_equal(points_of(views[-1])[0], points)
        return is_whole and np.abs(gaps).max() < 0.005 and len(set(owners)) == len(obstacles)

    stage.wait(lambda: is_known(*POLES.obstacles), launcher)
    ball = Obstacle(shape="sphere", position=(0.3, -0.1, 0.1), radius=0.04)
    changes.publish(obstacles_message([ball], 0))  # in place of all
    stage.wait(lambda: is_known(ball), launcher)
    assert {obstacle.name for each in known() for obstacle in each} == {"camera"}

    forgetting = node.create_client(Trigger, f"{space}/camera/forget")
    stage.wait(forgetting.service_is_ready, launcher)
    shown = len(views)
    stage.wait(forgetting.call_async(Trigger.Request()).done, launcher)
    stage.wait(lambda: len(views) > shown and is_known(ball), launcher)


def test_a_guarded_arm_goes_round_what_is_seen_and_only_while_it_is(stage):
    rig = stage.set_up("emulated_position", dataclasses.replace(POLES, obstacles=()))
    pose, camera = looking_at((0.8, 0.1, 0.5), (0.1, 0, 0.2)), SimulatedCamera(160, 120)
    numbers = [*pose[:3, 3].tolist(), *quaternion_of(pose[:3, :3])]
    topic, state = f"{rig.namespace}/driver/points", {"driver": "silent"}
    clouds = stage.node.create_publisher(PointCloud2, topic, qos_profile_sensor_data)
    targets = stage.node.create_publisher(PointStamped, f"{rig.namespace}/target", LATCHED)
    poses = []

    def take_picture():
        poses.append(stage.arm.motion[0].copy())
        stamp = time.time_ns() - (10**10 if state["driver"] == "late" else 0)
        points = camera.cloud(POLES.robot, POLES.obstacles, pose, poses[-1])
        message = cloud_message(points, stamp, "optical")
        message.height += state["driver"] == "broken"
        if state["driver"] != "silent":
            clouds.publish(message)

    def assert_held(reason):
        stage.wait(lambda: reason in (rig.remote.status or "") and rig.speed < 0.01, launcher)
        rig.run_until(lambda: False, 0.4)  # a servo that has overshot comes back
        before = stage.arm.motion[0].copy()
        rig.run_until(lambda: False, 0.3)
        assert stage.arm.motion[0] == pytest.approx(before, abs=0.01)

    def miss(target):
        return np.linalg.norm(POLES.tips(stage.arm.motion[0][None])[0] - target)

    stage.node.create_timer(1 / 15, take_picture)
    arguments = "run:=follower", f"camera:={topic}", f"camera_pose:={numbers}", "out:=out"
    launcher = stage.launch(*arguments, patient_parameters(stage))
    assert_held("camera: no cloud has come")
    state["driver"] = "good"
    stage.wait(lambda: rig.speed > 0.2, launcher)
    for state["driver"], reason in (("broken", "are not 121 rows"), ("late", "one clock")):
        assert_held(reason)
    assert miss(POLES.target) > POLES.tolerance
    state["driver"] = "good"
    stage.wait(lambda: miss(POLES.target) < POLES.tolerance, launcher)
    assert Collider(POLES.robot, POLES.obstacles).touches(np.array([[poses[0], poses[-1]]]))[0]
    assert not POLES.collider.touches(np.array([poses]))[0]

    state["driver"] = "silent"
    stage.wait(lambda: "no cloud on" in rig.remote.status, launcher)
    x, y, z = POLES.tips(POLES.start[None])[0].tolist()
    targets.publish(PointStamped(point=Point(x=x, y=y, z=z)))
    assert_held("camera: no cloud on")
