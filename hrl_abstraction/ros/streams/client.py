"""A user's node beside a simulated live run."""

import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from visualization_msgs.msg import Marker, MarkerArray

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import HrlError
from hrl_abstraction.ros import markers, messages
from hrl_abstraction.ros.feedback import FEEDBACK
from hrl_abstraction.ros.geometry import point_messages
from hrl_abstraction.ros.runtime import HrlNode, tool_node
from hrl_abstraction.ros.scene import GOAL, PROGRESS
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import Scenario

RATE, NOISE = 30.0, 0.001  # Hz; m, the deviation of each coordinate
_PATIENCE = 120.0  # s


class Client:
    """Whenever it waits, it streams a noisy obstacle that is out of the arm's way.

    Attributes:
        on_tick: Called at the stream's rate.
        on_pose, on_command: Called with each.
        on_delay: Called with the age of each target as the pilot says that it has acted on it.
    """

    def __init__(self, node: HrlNode, scenario: Scenario, launcher: psutil.Popen) -> None:
        self._node, self.scenario, self._launcher = node, scenario, launcher
        self.rng, self.pose, self._due = np.random.default_rng(0), scenario.start[None], 0.0
        self._stamp, self._state, self._stamps = 0, "", dict[int, int]()
        self.on_tick: Callable[[], None] = lambda: None
        self.on_pose: Callable[[Floats], None] = lambda pose: None
        self.on_command: Callable[[Floats], None] = lambda command: None
        self.on_delay: Callable[[float], None] = lambda seconds: None
        node.spin_quickly()
        self._targets = node.create_publisher(PointStamped, "target", messages.LATCHED)
        self._obstacles = node.create_publisher(MarkerArray, "obstacles", FEEDBACK)
        node.listen(JointState, "joint_states", self._hear_state, messages.STREAM)
        node.listen(JointState, "joint_commands", self._hear_command, messages.STREAM)
        node.listen(DiagnosticArray, "feedback", self._hear_feedback, FEEDBACK)
        node.listen(String, GOAL, self._hear_order, messages.STREAM)
        node.listen(String, PROGRESS, self._hear_progress, messages.STREAM)

    def send_target(self, point: Floats) -> None:
        self._stamp, self._state = time.time_ns(), "sent"
        header = messages.header(self._stamp)
        self._targets.publish(PointStamped(header=header, point=point_messages(point)[0]))

    def send_obstacle(self, obstacle: Obstacle) -> None:
        message = markers.obstacles_message([obstacle], 0)
        self._obstacles.publish(MarkerArray(markers=message.markers[1:]))

    def remove_obstacle(self, obstacle: Obstacle) -> None:
        marker = Marker(ns=obstacle.name, action=Marker.DELETE)
        self._obstacles.publish(MarkerArray(markers=[marker]))

    def run_until(self, is_done: Callable[[], object], seconds: float) -> bool:
        """Say whether the condition came to hold in time."""
        deadline, reach = time.monotonic() + seconds, kinematics_of(self.scenario.robot).reach
        while not is_done() and (now := time.monotonic()) < deadline:
            if now >= self._due:
                self._due = max(self._due + 1 / RATE, now)
                if self._launcher.poll() is not None:
                    raise HrlError("the nodes have ended")
                place = self.rng.normal([-2 * reach, 0, reach], NOISE).tolist()
                self.send_obstacle(
                    Obstacle(name="far", shape="sphere", position=place, radius=0.05)
                )
                self.on_tick()
            self._node.spin_until(is_done, min(self._due, deadline) - time.monotonic())
        return bool(is_done())

    def await_state(self, state: str) -> None:
        """Wait until `feedback` says this of the last target."""
        if not self.run_until(lambda: self._state == state, self.scenario.duration + 10):
            raise HrlError(f"a target is {self._state}, and should be {state}")

    def processes(self) -> dict[str, psutil.Process]:
        """The run's, by their module's name."""
        return {
            word.rpartition(".")[2]: process
            for process in self._launcher.children(recursive=True)
            for word in process.cmdline()
            if word.startswith("hrl_abstraction.ros.")
        }

    def _hear_state(self, message: JointState) -> None:
        self.pose = messages.joint_values("position", self.scenario.robot.joint_names, message)
        self.on_pose(self.pose)

    def _hear_command(self, message: JointState) -> None:
        robot = self.scenario.robot
        if message.name:
            self.on_command(messages.joint_values(robot.drive, robot.joint_names, message)[0])

    def _hear_feedback(self, message: DiagnosticArray) -> None:
        if messages.stamp_of(message) == self._stamp:
            self._state = message.status[0].message

    def _hear_order(self, message: String) -> None:
        number, stamp = messages.json_fields(message.data.split("\n")[0], number=int, stamp=int)
        self._stamps = {older: it for older, it in self._stamps.items() if older > number - 100}
        self._stamps[number] = stamp

    def _hear_progress(self, message: String) -> None:
        if stamp := self._stamps.pop(messages.json_fields(message.data, number=int)[0], 0):
            self.on_delay((time.time_ns() - stamp) / 1e9)


@contextmanager
def live_run(scenario: Scenario, pilot: str, out: Path) -> Iterator[Client]:
    """Start the nodes in a namespace of their own, and wait until they have reached their goal."""
    namespace = f"/streams_{uuid.uuid4().hex[:8]}"
    given = {"scenario": scenario.source, "run": pilot, "out": out, "namespace": namespace}
    command = [sys.executable, "-m", "hrl_abstraction", "launch", "reacher.launch.xml"]
    command += [f"{name}:={value}" for name, value in given.items()]
    with tool_node("client", ["--ros-args", "-r", f"__ns:={namespace}"]) as node:
        launcher = psutil.Popen(command, stdout=subprocess.DEVNULL)
        try:
            client = Client(node, scenario, launcher)
            node.wait_for(
                lambda: (out / "report.html").exists() or launcher.poll() is not None,
                _PATIENCE + scenario.duration,
                "the first episode did not end",
            )
            yield client
        finally:
            if launcher.poll() is None:
                launcher.terminate()
            launcher.wait()
