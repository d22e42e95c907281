"""An arm behind a ros2_control forward controller and a joint state broadcaster."""

import array
import math
import time
from collections import deque
from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any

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
from hrl_abstraction.ros.hardware.serialised import joints_in, stamp_in
from hrl_abstraction.ros.runtime import HrlNode

STATES = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)  # matches any publisher
_PREFLIGHT_STATES = 10
_TIMED_SECONDS, _RATE_TOLERANCE = 0.25, 0.05
_OTHER_CLOCK = 86_400.0  # s; stamps this far from wall time count from something else, like boot


class ForwardController:
    """Joint states are matched by name, and may come in parts from several publishers.

    Their stamps, and not their number, say which of them begin a control period.
    """

    due = math.inf
    MESSAGE: type = Float64MultiArray

    def __init__(self, node: HrlNode, setup: Setup) -> None:
        self._node, self._setup, self._names = node, setup, setup.profile.addresses
        self._parts: dict[str, list[float]] = {}
        self._stamps: dict[str, int] = {}
        self._reading: Reading | None = None
        self._repeats, self._hears_all, self._signs = 0, True, np.sign(setup.scale)
        self._efforts: list[Sequence[float]] = []
        self._ages: deque[float] = deque(maxlen=_PREFLIGHT_STATES)
        timed = max(_PREFLIGHT_STATES, round(_TIMED_SECONDS * setup.profile.rate))
        self._times: deque[float] = deque(maxlen=timed)
        ticks = round(setup.profile.rate * setup.period)
        self._next_at, self._least_gap = 0.0, setup.period * (1 - 0.5 / ticks) * (ticks > 1)
        topic, self._message = setup.profile.states_topic, Float64MultiArray()
        node.create_subscription(JointState, topic, self._hear, STATES, raw=True)
        topic = setup.profile.commands_topic
        self._commands: Any = node.create_publisher(self.MESSAGE, topic, COMMANDS)
        self._status = ControllerStatus(node, setup)
        node.spin_until(lambda: not self._timing_fault(), PATIENCE)  # a busy start may pass
        if fault := self._topic_fault() or self._timing_fault():
            raise DeviceError(f"{setup.path}: {fault}")
        await_subscriber(node, self._commands, f"{setup.path}: commands_topic")
        if fault := self._status.preflight_fault():
            raise DeviceError(f"{setup.path}: {fault}")
        self._hears_all = setup.profile.reports_efforts
        self.sent: deque[Sequence[float]] = deque(maxlen=100)

    def read(self) -> Reading | None:
        reading, self._reading = self._reading, None
        if reading and (fault := self._nan_fault(reading)):
            raise DeviceError(fault)
        return reading

    def write(self, command: Floats) -> None:
        values = array.array("d", self._setup.device_command(command).tolist())
        self._message.data = values
        self._commands.publish(self._message)
        self.sent.append(values)
        if fault := self._status.fault:  # only now, as the report may be out of date
            raise DeviceError(fault)

    def relax(self) -> None:
        """A forward controller has no switch."""

    def close(self) -> None:
        """The last command is repeated for ever, so it must not be lost as the process ends."""
        self._commands.wait_for_all_acked(Duration(seconds=0.5))

    def _hear(self, serialised: bytes) -> None:
        """Of a fast driver's messages, most are dropped after a look at their stamp alone."""
        setup, stamp = self._setup, stamp_in(serialised)
        age = (time.time_ns() - stamp) / 1e9
        age = age if abs(age) < _OTHER_CLOCK else 0.0
        measured_at = time.monotonic() - max(age, 0.0)
        is_due = measured_at >= self._next_at
        if not (is_due or self._hears_all):
            return
        if (values := self._joined(serialised, stamp)) is None:
            return
        self._ages.append(age)
        self._times.append(measured_at)
        self._efforts.append(values[2])
        if is_due:
            self._next_at = measured_at + self._least_gap
            efforts = self._mean_efforts() if setup.profile.reports_efforts else None
            positions, speeds = np.array(values[:2])
            speeds = speeds[setup.slots] / setup.scale
            self._reading = Reading(measured_at, setup.positions_from(positions), speeds, efforts)
            self._efforts.clear()

    def _joined(self, serialised: bytes, stamp: int) -> list[tuple[float, ...]] | None:
        """The positions, speeds and efforts, once every joint has been heard anew."""
        names, (positions, *others) = joints_in(serialised)
        padded = (chain(values, repeat(math.nan)) for values in others)
        for name, *values in zip(names, positions, *padded, strict=False):
            if stamp and stamp == self._stamps.get(name):  # a frozen state, sent again
                self._repeats += 1
            else:
                self._stamps[name], self._parts[name] = stamp, values
        if not all(name in self._parts for name in self._names):
            return None
        return list(zip(*map(self._parts.pop, self._names), strict=True))

    def _mean_efforts(self) -> Floats | None:
        mean = [sum(joint) / len(joint) for joint in zip(*self._efforts, strict=True)]
        return np.array(mean)[self._setup.slots] * self._signs if math.isfinite(sum(mean)) else None

    def _nan_fault(self, reading: Reading) -> str | None:
        for slot, position in zip(self._setup.slots, reading.positions.tolist(), strict=True):
            if not math.isfinite(position):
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
        ceased = f"states_topic: {topic} gave {len(self._times)} states, then none; see its driver"
        if len(self._times) < _PREFLIGHT_STATES:
            if self._repeats:
                return f"states_topic: the stamps on {topic} stand still; start the driver's clock"
            return ceased
        if abs(age := min(self._ages)) >= self._setup.timeout:
            return (
                f"states_topic: {topic} is stamped {abs(age):.2f} s {'ago' if age > 0 else 'ahead'}"
                "; synchronise the driver's clock with this computer's"
            )
        interval = float(np.median(np.diff(self._times)))
        if abs(interval * rate - 1) > _RATE_TOLERANCE:
            return f"rate: is {rate:g} Hz, and {topic} comes every {interval:.3g} s; correct it"
        return None if len(self._times) == self._times.maxlen else ceased
