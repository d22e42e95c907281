"""An arm behind a ros2_control forward controller and a joint state broadcaster."""

import math
import time
from collections import deque

import numpy as np
from rclpy.duration import Duration
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import suggest
from hrl_abstraction.hardware.device import DeviceError, Reading
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.ros.hardware.controller_status import ControllerStatus
from hrl_abstraction.ros.hardware.preflight import COMMANDS, PATIENCE, await_subscriber, check_type
from hrl_abstraction.ros.messages import stamp_of
from hrl_abstraction.ros.runtime import HrlNode

STATES = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)  # matches any publisher
_PREFLIGHT_STATES = 10
_OTHER_CLOCK = 86_400.0  # s; stamps this far from wall time count from something else, like boot


class ForwardController:
    """Joint states are matched by name, and may come in parts from several publishers."""

    due = math.inf
    MESSAGE: type = Float64MultiArray

    def __init__(self, node: HrlNode, setup: Setup) -> None:
        self._node, self._setup, self._names = node, setup, setup.profile.addresses
        self._parts: dict[str, tuple[float, float]] = {}
        self._stamps: dict[str, int] = {}
        self._reading: Reading | None = None
        self._states, self._repeats = 0, 0
        self._ages: deque[float] = deque(maxlen=_PREFLIGHT_STATES)
        self._times: deque[float] = deque(maxlen=_PREFLIGHT_STATES)
        self._states_per_period = round(setup.profile.rate * setup.period)
        node.create_subscription(JointState, setup.profile.states_topic, self._hear, STATES)
        self._commands = node.create_publisher(self.MESSAGE, setup.profile.commands_topic, COMMANDS)
        self._status = ControllerStatus(node, setup)
        node.spin_until(lambda: not self._timing_fault(), PATIENCE)  # a busy start may pass
        if fault := self._topic_fault() or self._timing_fault():
            raise DeviceError(f"{setup.path}: {fault}")
        await_subscriber(node, self._commands, f"{setup.path}: commands_topic")
        if fault := self._status.preflight_fault():
            raise DeviceError(f"{setup.path}: {fault}")
        self.sent: deque[list[float]] = deque(maxlen=100)

    def read(self) -> Reading | None:
        reading, self._reading = self._reading, None
        if reading and (fault := self._nan_fault(reading)):
            raise DeviceError(fault)
        return reading

    def write(self, command: Floats) -> None:
        self.sent.append(self._setup.device_command(command).astype(float).tolist())
        self._commands.publish(Float64MultiArray(data=self.sent[-1]))
        if fault := self._status.fault:  # only now, as the report may be out of date
            raise DeviceError(fault)

    def relax(self) -> None:
        """A forward controller has no switch."""

    def close(self) -> None:
        """The last command is repeated for ever, so it must not be lost as the process ends."""
        self._commands.wait_for_all_acked(Duration(seconds=0.5))

    def _hear(self, message: JointState) -> None:
        now, stamp = time.monotonic(), stamp_of(message)
        speeds = dict(zip(message.name, message.velocity, strict=False))
        for name, position in zip(message.name, message.position, strict=False):
            if stamp and stamp == self._stamps.get(name):  # a frozen state, sent again
                self._repeats += 1
            else:
                self._stamps[name], self._parts[name] = stamp, (position, speeds.get(name, np.nan))
        if not all(name in self._parts for name in self._names):
            return
        positions, velocities = np.array([self._parts.pop(name) for name in self._names]).T
        age = (time.time_ns() - stamp) / 1e9
        age = age if abs(age) < _OTHER_CLOCK else 0.0
        self._ages.append(age)
        self._times.append(now - max(age, 0.0))
        self._states += 1
        if self._states % self._states_per_period == 0 or not np.isfinite(positions).all():
            setup = self._setup
            self._reading = Reading(
                self._times[-1],
                setup.positions_from(positions),
                velocities[setup.slots] / setup.scale,
            )

    def _nan_fault(self, reading: Reading) -> str | None:
        for slot in self._setup.slots[~np.isfinite(reading.positions)]:
            return f"the position of {self._names[slot]} is NaN or infinite"
        return None

    def _topic_fault(self) -> str | None:
        node, topic = self._node, self._setup.profile.states_topic
        if node.get_parameter("use_sim_time").value and not node.count_publishers("/clock"):
            return "use_sim_time is set, and nothing publishes /clock; unset it"
        if not self._stamps:
            for peer in node.get_publishers_info_by_topic(topic):
                check_type(peer, JointState, f"{self._setup.path}: states_topic: {topic}")
                return f"states_topic: no positions come on {topic}; activate the broadcaster"
            cure = "the driver in this ROS_DOMAIN_ID (on another host, set HRL_OPEN_DISCOVERY=1)"
            cure = "`hrl hardware emulate`" if self._setup.profile.emulated else cure
            return f"states_topic: nothing publishes {topic}; start {cure}"
        for slot, name in enumerate(self._names):
            if name not in self._stamps:
                return (
                    f"joints[{slot}].name: {topic} has no '{name}'; {suggest(name, self._stamps)}"
                )
        fault = self._reading and self._nan_fault(self._reading)
        return f"states_topic: {fault}; activate the hardware" if fault else None

    def _timing_fault(self) -> str | None:
        topic, rate = self._setup.profile.states_topic, self._setup.profile.rate
        if self._states < _PREFLIGHT_STATES:
            if self._repeats:
                return f"states_topic: the stamps on {topic} stand still; start the driver's clock"
            return f"states_topic: {topic} gave {self._states} states, then none; see its driver"
        if abs(age := min(self._ages)) >= self._setup.timeout:
            return (
                f"states_topic: {topic} is stamped {abs(age):.2f} s {'ago' if age > 0 else 'ahead'}"
                "; synchronise the driver's clock with this computer's"
            )
        interval = float(np.median(np.diff(self._times)))
        if not 0.6 < interval * rate < 1.6:
            return f"rate: is {rate:g} Hz, and {topic} comes every {interval:.3f} s; correct it"
        return None
