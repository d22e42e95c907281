"""`hrl hardware emulate`: stand-ins that speak a real arm's contracts, with MuJoCo behind them."""

import functools
import gc
import time
from contextlib import closing

import filelock
import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.duration import Duration
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from hrl_abstraction.errors import InputError
from hrl_abstraction.hardware.emulated_arm import EmulatedArm
from hrl_abstraction.hardware.emulated_bus import EmulatedBus
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.hardware.trajectories import EmulatedTrajectories, Points
from hrl_abstraction.hardware.true_motion import keeping_motion
from hrl_abstraction.hardware.wires import stand_in_lock
from hrl_abstraction.interrupts import deferred_interrupts, stop_requested
from hrl_abstraction.ros import messages
from hrl_abstraction.ros.hardware.controller_status import ACTIVITY
from hrl_abstraction.ros.hardware.emulated_fingers import serve_gripper
from hrl_abstraction.ros.runtime import HrlNode, tool_node


class EmulatedDriver:
    """A ros2_control controller with its broadcaster, or else a topic per joint and no feedback.

    It keeps to its last command for ever. Each tick is one step, so a stall pauses the arm.

    Attributes:
        is_active: If not, it still subscribes and broadcasts, but takes no command.
    """

    def __init__(self, node: HrlNode, setup: Setup) -> None:
        profile = setup.profile
        self.arm, self._setup = EmulatedArm(setup, 1 / profile.rate), setup
        self.is_active, self._name = True, node.get_name()
        self._trajectories = EmulatedTrajectories(self.arm, 1 / profile.rate)
        if profile.is_replay:
            self._goals = self.arm.readings
            for slot, topic in enumerate(profile.addresses):
                node.create_subscription(
                    Float64, topic, functools.partial(self._hear_goal, slot), 1
                )
        else:
            self._states = node.create_publisher(JointState, profile.states_topic, 10)
            kind = JointTrajectory if profile.bus.takes_trajectories else Float64MultiArray
            node.create_subscription(kind, profile.commands_topic, self.hear, 1)
            if not node.has_parameter("joints"):
                node.declare_parameter("joints", profile.addresses)
            self._reports = node.create_publisher(DiagnosticArray, "/diagnostics", 1)
            node.create_timer(1.0, self.report)
        if profile.gripper:
            self.gripper = serve_gripper(node, setup, self.arm)
        node.create_timer(1 / profile.rate, self._tick)

    def hear(self, message: JointTrajectory | Float64MultiArray) -> None:
        if isinstance(message, JointTrajectory):
            self._hear_trajectory(message)
        else:
            self._hear_array(message)

    def report(self) -> None:
        """What the controller manager puts in its diagnostics."""
        state = KeyValue(
            key=f"{self._name}.state", value="active" if self.is_active else "inactive"
        )
        status = DiagnosticStatus(name=f"controller_manager: {ACTIVITY}", values=[state])
        self._reports.publish(DiagnosticArray(status=[status]))

    def broadcast(self, message: JointState) -> None:
        self._states.publish(message)

    def _hear_array(self, message: Float64MultiArray) -> None:
        """As on Jazzy: an empty command or a NaN is dropped, and a wrong length deactivates it."""
        values = np.array(message.data)
        if len(values) and np.isfinite(values).all():
            self.is_active &= len(values) == self._setup.robot.joint_count
            if self.is_active:
                self.arm.take(values)

    def _hear_trajectory(self, message: JointTrajectory) -> None:
        """One that is not for exactly its joints is dropped, and the old motion goes on."""
        names, given, points = self._setup.profile.addresses, message.joint_names, message.points
        is_whole = all(len(point.positions) == len(names) for point in points)
        if not (self.is_active and points and is_whole and sorted(given) == sorted(names)):
            return
        order, stamp = [given.index(name) for name in names], messages.stamp_of(message)
        times = [Duration.from_msg(point.time_from_start).nanoseconds / 1e9 for point in points]
        positions, velocities = np.array([point.positions for point in points])[:, order], None
        if all(len(point.velocities) == len(names) for point in points):
            velocities = np.array([point.velocities for point in points])[:, order]
        lateness = (time.time_ns() - stamp) / 1e9 if stamp else 0.0
        self._trajectories.take(Points(np.array(times), positions, velocities), lateness)

    def _hear_goal(self, slot: int, message: Float64) -> None:
        self._goals[slot] = message.data
        self.arm.take(self._goals)

    def _tick(self) -> None:
        self._trajectories.step()  # which is only the arm's step, until one has come
        if not self._setup.profile.is_replay:
            arm, names = self.arm, self._setup.profile.addresses
            fields = {"position": arm.readings, "velocity": arm.speed_readings}
            unmeasured = np.full(len(names), np.nan)  # as the broadcaster fills them in
            efforts = arm.effort_readings if self._setup.profile.reports_efforts else unmeasured
            self.broadcast(messages.joint_message(names, time.time_ns(), **fields, effort=efforts))


def emulate(setup: Setup) -> None:
    """Stand in for an emulated profile's arm, at the scenario's start, until Ctrl-C."""
    if setup.profile.is_replay and setup.robot.drive != "position":
        raise InputError(
            f"{setup.scenario.source}: robot: has no servos to emulate; use one that has"
        )
    try:
        claim = stand_in_lock(setup.profile).acquire()
    except filelock.Timeout:
        raise InputError(f"{setup.path}: a stand-in for this arm is running; use it") from None
    gc.freeze()  # a full collection would stall the arm for long enough to stop it
    ready = f"emulating {setup.robot.name} for hardware:={setup.source}; Ctrl-C ends"
    with claim:
        (_serve_port if setup.profile.bus.has_port else _serve_topics)(setup, ready)


def _serve_port(setup: Setup, ready: str) -> None:
    with deferred_interrupts(), closing(EmulatedBus(setup)) as bus, keeping_motion(setup, bus.arm):
        print(ready, flush=True)
        while not stop_requested.is_set():
            bus.spin_once()


def _serve_topics(setup: Setup, ready: str) -> None:
    with tool_node("hrl_emulator") as node:
        node.spin_quickly()
        with keeping_motion(setup, EmulatedDriver(node, setup).arm):
            print(ready, flush=True)
            node.serve()
