"""The simulated camera on its topic."""

from collections.abc import Sequence

from sensor_msgs.msg import PointCloud2

from hrl_abstraction.arrays import Floats
from hrl_abstraction.cameras.simulated import RATE, SimulatedCamera
from hrl_abstraction.ros.cameras.clouds import cloud_message
from hrl_abstraction.ros.cameras.mount import Mount
from hrl_abstraction.ros.cameras.parameters import CameraParameters
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

_FRAME = "camera_optical_frame"


class CloudPublisher:
    """It publishes reliably, since a cloud is lost with any one of its many datagrams."""

    def __init__(self, node: HrlNode, parameters: CameraParameters, scenario: Scenario) -> None:
        width = parameters.camera_width
        self._camera = SimulatedCamera(width, width * 3 // 4, parameters.camera_noise)
        self._mount, self._number = Mount(parameters, scenario), -1
        self._publisher = node.create_publisher(PointCloud2, parameters.camera_topic, 1)

    def show(self, robot: Robot, obstacles: Sequence[Obstacle], joints: Floats, stamp: int) -> None:
        """Take a picture, if one is due and anyone listens."""
        number = int(stamp * RATE / 1e9)
        if number != self._number and self._publisher.get_subscription_count():
            self._number, pose = number, self._mount.pose(_FRAME, stamp, joints)
            points = self._camera.cloud(robot, obstacles, pose, joints)
            self._publisher.publish(cloud_message(points, stamp, _FRAME))
