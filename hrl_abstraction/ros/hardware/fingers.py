"""A gripper behind a ros2_control controller. Its position comes in the joint states."""

import math
import time
from abc import ABC, abstractmethod
from typing import Any

from rclpy.action import ActionClient
from rclpy.duration import Duration
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from hrl_abstraction.errors import InputError
from hrl_abstraction.hardware.device import Device, DeviceError
from hrl_abstraction.hardware.gripper import Fingers
from hrl_abstraction.hardware.servos.bus import ServoBus
from hrl_abstraction.hardware.servos.fingers import ServoFingers
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.ros.hardware.controller import STATES
from hrl_abstraction.ros.hardware.preflight import COMMANDS, PATIENCE, await_subscriber
from hrl_abstraction.ros.hardware.serialised import joints_in
from hrl_abstraction.ros.runtime import HrlNode

GRIPPER_MESSAGES = {"ros2_control": Float64MultiArray, "joint_trajectory": JointTrajectory}
_STROKE_SECONDS = 1.0  # of a trajectory


def fingers_of(node: HrlNode, setup: Setup, device: Device) -> Fingers | None:
    """Those of the profile's gripper, if the scenario has a use for one."""
    if not ((gripper := setup.profile.gripper) and setup.scenario.uses_gripper):
        return None
    if gripper.interface != "servo":
        is_topic = gripper.interface in GRIPPER_MESSAGES
        return (_TopicFingers if is_topic else _ActionFingers)(node, setup)
    if not isinstance(device, ServoBus):
        raise InputError(f"{setup.path}: gripper.interface: the arm has no servo bus; give another")
    return ServoFingers(device, setup)


class _ControlledFingers(ABC):
    """A position is seldom repeated, since a controller would begin its motion again."""

    def __init__(self, node: HrlNode, setup: Setup) -> None:
        assert setup.profile.gripper
        self._profile, self._name = setup.profile.gripper, str(setup.profile.gripper.name)
        self._topic = str(self._profile.topic)
        self._state: bytes | None = None
        self._sent, self._sent_at = math.nan, -math.inf
        topic = self._profile.states_topic or setup.profile.states_topic
        node.create_subscription(JointState, topic, self._hear, STATES, raw=True)
        if not node.spin_until(lambda: self.read() is not None, PATIENCE):
            raise DeviceError(
                f"{setup.path}: gripper.name: {topic} gives no position of '{self._name}'; "
                "correct it, or give the gripper's own states_topic"
            )

    def send(self, position: float) -> None:
        if position != self._sent or time.monotonic() > self._sent_at + _STROKE_SECONDS:
            self._command(position)
            self._sent, self._sent_at = position, time.monotonic()

    def read(self) -> float | None:
        state, self._state = self._state, None
        if state is None:
            return None
        names, (positions, *_) = joints_in(state)
        position = dict(zip(names, positions, strict=False)).get(self._name, math.nan)
        return position if math.isfinite(position) else None

    @abstractmethod
    def _command(self, position: float) -> None: ...

    def _hear(self, serialised: bytes) -> None:
        if self._name.encode() in serialised:  # it is unpacked only when it is asked for
            self._state = serialised


class _TopicFingers(_ControlledFingers):
    def __init__(self, node: HrlNode, setup: Setup) -> None:
        super().__init__(node, setup)
        self._kind = GRIPPER_MESSAGES[self._profile.interface]
        self._commands: Any = node.create_publisher(self._kind, self._topic, COMMANDS)
        await_subscriber(node, self._commands, f"{setup.path}: gripper.topic")

    def _command(self, position: float) -> None:
        if self._kind is Float64MultiArray:
            self._commands.publish(Float64MultiArray(data=[position]))
            return
        seconds = Duration(seconds=_STROKE_SECONDS).to_msg()
        point = JointTrajectoryPoint(positions=[position], time_from_start=seconds)
        self._commands.publish(JointTrajectory(joint_names=[self._name], points=[point]))


class _ActionFingers(_ControlledFingers):
    """No result is asked for: by default a controller aborts a goal that stalls on an object."""

    def __init__(self, node: HrlNode, setup: Setup) -> None:
        try:
            from control_msgs import action
        except ImportError:
            raise InputError(
                f"{setup.path}: gripper.interface: needs control_msgs, which the wheels lack; "
                "source a ROS 2 that has it, or put the gripper behind a forward controller"
            ) from None
        super().__init__(node, setup)
        self._is_parallel = self._profile.interface == "parallel_gripper_command"
        self._kind = action.ParallelGripperCommand if self._is_parallel else action.GripperCommand
        self._client: Any = ActionClient(node, self._kind, self._topic)
        if not node.spin_until(self._client.server_is_ready, PATIENCE):
            raise DeviceError(
                f"{setup.path}: gripper.topic: nothing serves {self._topic}; "
                "activate the gripper's controller"
            )

    def _command(self, position: float) -> None:
        goal, effort = self._kind.Goal(), self._profile.max_effort
        if self._is_parallel:
            efforts = [effort] if effort else []
            goal.command = JointState(name=[self._name], position=[position], effort=efforts)
        else:
            goal.command.position, goal.command.max_effort = position, effort
        self._client.send_goal_async(goal)
