"""Where a cloud was taken from: by the parameters, or else by TF."""

from typing import Any

import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy

from hrl_abstraction.arrays import Floats
from hrl_abstraction.cameras.history import FrameTree
from hrl_abstraction.cameras.poses import pose_of, simulated_pose
from hrl_abstraction.errors import InputError
from hrl_abstraction.ros.cameras.parameters import CameraParameters
from hrl_abstraction.ros.geometry import xyz, xyzw
from hrl_abstraction.ros.messages import FRAME, LATCHED, stamp_of
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.models import fixed_frames
from hrl_abstraction.world.scenario import Scenario

_MOVING = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
_STATIC = QoSProfile(depth=100, durability=LATCHED.durability)


class Mount:
    """Poses are (4, 4) matrices to the world."""

    def __init__(self, parameters: CameraParameters, scenario: Scenario) -> None:
        self._robot, placement = scenario.robot, parameters.camera_placement
        self._is_on_tip, self._tree = parameters.camera_mount == "tip", FrameTree()
        self._fixed = {name: it.as_matrix() for name, it in fixed_frames(self._robot).items()}
        self._fixed[FRAME] = self._fixed.pop(FRAME)  # last, as TF's world need not be the URDF's
        self._given: Floats | None = None
        self._is_unturned = False
        if parameters.simulates_camera:
            self._given = simulated_pose(scenario, placement)
        elif placement:
            self._given, self._is_unturned = placement.matrix, not placement.is_turned

    def listen(self, node: HrlNode) -> None:
        """To TF, unless the parameters say where the camera is."""
        if self._given is not None:
            return
        try:
            from tf2_msgs.msg import TFMessage
        except ImportError:
            raise InputError(
                "camera_pose: missing, and TF is not installed; give the pose of the clouds' frame "
                "as camera_pose:='x y z roll pitch yaw'"
            ) from None
        hear = self.hear_transforms
        node.listen(TFMessage, "/tf", lambda it: hear(it.transforms, is_static=False), _MOVING)
        node.listen(
            TFMessage, "/tf_static", lambda it: hear(it.transforms, is_static=True), _STATIC
        )

    def pose(self, frame: str, stamp: int, joints: Floats) -> Floats:
        """Of the camera's own frame. Raises a NotYetError while TF does not say."""
        tip = kinematics_of(self._robot).frames(joints[None])[0, -1]
        tip = pose_of(tip[:, :3], tip[:, 3])
        if self._given is not None:
            return tip @ self._given if self._is_on_tip else self._given
        *links, world = self._fixed.items()
        return self._tree.pose(frame, stamp, dict([*links, (self._robot.profile.tip, tip), world]))

    def locate(
        self, points: Floats, frame: str, stamp: int, joints: Floats
    ) -> tuple[Floats, Floats]:
        """A cloud's points in a frame at the camera, and the pose of that frame."""
        frame = frame.lstrip("/")
        if frame not in self._fixed:
            if self._is_unturned:
                raise InputError(
                    f"camera_pose: has no turn, which '{frame}' needs; add its roll, pitch and yaw"
                )
            return points, self.pose(frame, stamp, joints)
        if self._given is None:
            raise InputError(
                f"frame_id: is '{frame}', which does not say where the rays began; send the cloud "
                "in the camera's own frame, or give the camera's position as camera_pose"
            )
        pose, position = self._fixed[frame], self.pose(frame, stamp, joints)[:3, 3]
        origin = (position - pose[:3, 3]) @ pose[:3, :3]
        return points - origin.astype(np.float32), pose_of(pose[:3, :3], position)

    def hear_transforms(self, transforms: list[Any], is_static: bool) -> None:
        """Of a `TFMessage`."""
        for each in transforms:
            parent, child = each.header.frame_id.lstrip("/"), each.child_frame_id.lstrip("/")
            numbers = np.array([*xyz(each.transform.translation), *xyzw(each.transform.rotation)])
            self._tree.add(parent, child, numbers, None if is_static else stamp_of(each))
