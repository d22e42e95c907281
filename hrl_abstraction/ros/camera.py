"""The camera node: it turns clouds into obstacles, in a process that no control loop waits for."""

import sys
import time
from collections import deque
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState, PointCloud2
from std_srvs.srv import Trigger

from hrl_abstraction.arrays import Floats
from hrl_abstraction.cameras.history import History, NotYetError
from hrl_abstraction.cameras.seen import SeenScene
from hrl_abstraction.errors import InputError
from hrl_abstraction.ros import messages
from hrl_abstraction.ros.cameras.clouds import cloud_message, points_of
from hrl_abstraction.ros.cameras.feed import FeedWriter
from hrl_abstraction.ros.cameras.mount import Mount
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.runtime import HrlNode, run_node
from hrl_abstraction.startup import start_quickly

_MOST_WAITING = 8  # clouds, for the arm's state or TF to catch up with them
_MATCHING_PERIOD = 0.5  # s
_WALL_CLOCK = 10**18  # ns; a simulation never gets so far
_RELIABLE, _BEST_EFFORT = ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT


class Camera:
    """It works on the newest cloud for whose stamp the poses are known, and drops older ones."""

    def __init__(self, node: HrlNode, experiment: Experiment) -> None:
        self._node, self._experiment, scenario = node, experiment, experiment.load_scenario()
        self._mount = Mount(experiment, scenario)
        self._mount.listen(node)
        self._feed = FeedWriter(node)
        self._seen = SeenScene(scenario.robot, experiment.camera_settings)
        self._joints, self._waiting = History("joint_states"), deque[PointCloud2]()
        self._view = node.create_publisher(PointCloud2, "camera/view", messages.LATCHED)
        self._subscription: Any = None
        self._used = 0
        node.get_logger().info(f"the arm is held until a cloud comes on {experiment.camera_topic}")
        node.listen(JointState, "joint_states", self._hear_joints, messages.STREAM)
        node.create_service(Trigger, "camera/forget", self._serve_forget)
        node.create_timer(_MATCHING_PERIOD, self._match_publisher)
        self._match_publisher()

    def keep_up(self) -> None:
        """Answer the newest cloud that can be placed. If too many wait, refuse the oldest."""
        for index in reversed(range(len(self._waiting))):
            try:
                self._see(self._waiting[index])
            except InputError as error:
                may_wait = index > 0 or len(self._waiting) <= _MOST_WAITING
                if may_wait and isinstance(error, NotYetError):
                    continue
                self._node.status["fault"] = fault = f"{self._subscription.topic_name}: {error}"
                self._feed.send((), fault)
            for _ in range(index + 1):
                self._waiting.popleft()
            return

    def _see(self, cloud: PointCloud2) -> None:
        began, stamp, seen = time.perf_counter(), messages.stamp_of(cloud), self._seen
        joints, before = self._joints_at(stamp), seen.points
        points, pose = self._mount.locate(points_of(cloud), cloud.header.frame_id, stamp, joints)
        self._feed.send(seen.see(points, pose, joints))
        if seen.points is not before:
            self._view.publish(cloud_message(seen.points[None], stamp, messages.FRAME))
        self._used += 1
        self._node.status = {
            "clouds": self._used,
            "points": len(seen.points),
            "arm_pixels": seen.arm_pixels,
            "seconds_per_cloud": round(time.perf_counter() - began, 4),
        }

    def _joints_at(self, stamp: int) -> Floats:
        newest = self._joints.entries[-1][0] if self._joints.entries else stamp
        if self._experiment.is_simulated and stamp > _WALL_CLOCK:  # a real camera, on trial
            return self._joints.at(newest)
        if newest - stamp > 1e9 * self._experiment.camera_timeout:
            raise InputError(
                "the clouds are stamped over camera_timeout before the arm's state; stamp both by "
                "one clock, or lower the camera's resolution"
            )
        return self._joints.at(stamp)

    def _hear_joints(self, message: JointState) -> None:
        positions = messages.joint_values("position", self._seen.robot.joint_names, message)
        self._joints.add(messages.stamp_of(message), positions[0])

    def _serve_forget(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._seen.forget()
        response.success = True
        return response

    def _match_publisher(self) -> None:
        """Best effort hears any publisher, but loses a cloud with any one of its datagrams."""
        node, topic = self._node, self._experiment.camera_topic
        offers = node.get_publishers_info_by_topic(node.resolve_topic_name(topic))
        is_reliable = {each.qos_profile.reliability for each in offers} == {_RELIABLE}
        qos = QoSProfile(depth=1, reliability=_RELIABLE if is_reliable else _BEST_EFFORT)
        if self._subscription and self._subscription.qos_profile.reliability != qos.reliability:
            node.destroy_subscription(self._subscription)
            self._subscription = None
        if not self._subscription:
            self._subscription = node.listen(PointCloud2, topic, self._waiting.append, qos)


def _serve(node: HrlNode) -> int:
    experiment = node.read_parameters(Experiment)
    if not experiment.has_camera:
        raise InputError("camera: missing; give sim, or a topic")
    node.spin_quickly()
    return node.serve(Camera(node, experiment).keep_up)


def main() -> int:
    """Run the node."""
    start_quickly()
    return run_node("camera", _serve)


if __name__ == "__main__":
    sys.exit(main())
