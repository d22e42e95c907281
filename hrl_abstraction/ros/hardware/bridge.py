"""A real arm behind the topics that the simulator's bridge serves, with the guard in between."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from hrl_abstraction.control.pilots import Pilot
from hrl_abstraction.errors import HrlError, InputError
from hrl_abstraction.hardware.guard import Guard, Mode
from hrl_abstraction.hardware.homing import Homing
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.interrupts import stop_requested
from hrl_abstraction.ros import messages
from hrl_abstraction.ros.arm_topics import ArmPublisher
from hrl_abstraction.ros.cameras.parameters import CameraParameters
from hrl_abstraction.ros.hardware.connect import connect
from hrl_abstraction.ros.hardware.controller import STATES
from hrl_abstraction.ros.hardware.fingers import fingers_of
from hrl_abstraction.ros.hardware.gripping import Gripping
from hrl_abstraction.ros.hardware.guard_scene import GuardScene
from hrl_abstraction.ros.hardware.identity import announce_arm
from hrl_abstraction.ros.hardware.joint_topics import start_pose_text
from hrl_abstraction.ros.hardware.remote import clearing
from hrl_abstraction.ros.hardware.reset_service import ResetService
from hrl_abstraction.ros.hardware.turn import turn
from hrl_abstraction.ros.live_pilot import LivePilot
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.ros.scene_keeper import SceneKeeper

_MAP_SECONDS = 10.0  # that a reset waits for the pilot's map


class HardwareBridge:
    """Slow work, like finding a way home, is done in a thread while the arm is held.

    Args:
        pilot: Runs in this process for as long as the learner asks for that on `autopilot`.
    """

    def __init__(
        self,
        node: HrlNode,
        setup: Setup,
        guard: Guard,
        pilot: Pilot | None,
        camera: CameraParameters,
    ) -> None:
        fingers = fingers_of(node, setup, guard.device)  # first, as its preflight runs callbacks
        self._node, self._setup, self._guard = node, setup, guard
        self._worker = ThreadPoolExecutor(1)
        self._homing: Homing | None = None
        self._away_at, self._shown, self._stamp = 0.0, "", 0
        self._shown_mode: Mode | None = None
        self._has_answered = False
        self._scene = SceneKeeper(node, setup.scenario, self._change_scene, camera=camera)
        self._guard_scene = GuardScene(guard, self._scene)
        self._change_scene()
        self._arm = None if setup.profile.is_replay else ArmPublisher(node, setup.scenario)
        self._status = node.create_publisher(String, "guard", messages.LATCHED)
        for qos in (messages.STREAM, messages.LATCHED, STATES):  # however it is published
            node.listen(Bool, "stop", self._hear_stop, qos)
        node.listen(JointState, "joint_commands", self._hear_command, STATES)
        self._autopilot = LivePilot(node, pilot, self._scene) if pilot else None
        if pilot:
            node.listen(Bool, "autopilot", self._hear_autopilot, STATES)
        node.create_service(Trigger, "clear_stop", self._serve_clear)
        self._reset = ResetService(node.get_namespace())
        self._gripping: Gripping | None = None
        if setup.scenario.task:
            self._gripping = Gripping(node.get_namespace(), setup, guard, self._scene, fingers)

    def spin_once(self) -> None:
        """Handle one event."""
        state = turn(self._node, self._guard, catches_up=self._has_answered)
        self._has_answered = bool(state)
        if state:
            self._stamp = max(time.time_ns(), self._stamp + 1)
            if self._arm:
                self._arm.scenario = self._scene.scenario
                self._arm.publish(state, self._stamp)
        self._guard_scene.update()
        if self._reset.is_asked:
            self._advance_reset(has_new_state=bool(state))
        elif self._gripping and (state or self._guard.mode == Mode.STOPPED):
            self._gripping.advance()
        if state or self._guard.mode != self._shown_mode:
            self._show()
            self._scene.feedback.watch(state, self._guard.reason)

    def close(self) -> None:
        self._reset.close()
        if self._gripping:
            self._gripping.close()
        self._guard_scene.close()
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _hear_command(self, message: JointState) -> None:
        if self._reset.is_asked or (self._gripping and self._gripping.is_busy):
            return
        if not message.name:
            self._guard.hold()
            return
        quantity, names = self._setup.profile.command, self._setup.robot.joint_names
        given = dict(zip(message.name, getattr(message, quantity), strict=False))
        for name in set(names) - given.keys():
            raise InputError(f"it has no {quantity} for {name}; is it for another robot?")
        stamp = messages.stamp_of(message)
        age = (time.time_ns() - stamp) / 1e9 if stamp else 0.0
        self._guard.command(np.array([given[name] for name in names]), age)

    def _hear_autopilot(self, message: Bool) -> None:
        if self._reset.is_asked:
            return
        if message.data and self._autopilot:
            self._guard.lend(self._autopilot)
        else:
            self._guard.hold()

    def _hear_stop(self, message: Bool) -> None:
        if message.data:
            self._guard.stop("asked for on the stop topic")

    def _serve_clear(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = self._guard.clear()
        response.message = "cleared" if response.success else "joint states are still missing"
        self._show()
        return response

    def _advance_reset(self, has_new_state: bool) -> None:
        """Open the gripper, home the arm, and name the next state as the first."""
        guard, now = self._guard, time.monotonic()
        if guard.mode == Mode.STOPPED:
            self._end_reset(False, f"the arm is stopped: {guard.reason}; {clearing(self._setup)}")
            return
        self._homing = self._homing or Homing(self._setup, guard, self._worker)
        try:
            if self._gripping and not self._gripping.is_ready:
                guard.hold()
                if has_new_state:
                    self._gripping.open_up()
            elif not self._homing.advance(self._scene.scenario):
                self._away_at = now
            elif self._is_pilot_ready() or now > self._away_at + _MAP_SECONDS:
                self._end_reset(True, str(self._stamp + 1))
        except HrlError as error:
            self._end_reset(False, str(error))

    def _is_pilot_ready(self) -> bool:
        """The map may reach this node seconds after the learner, and the episode would run on."""
        return not self._autopilot or self._autopilot.is_ready

    def _end_reset(self, success: bool, message: str) -> None:
        self._homing = None
        if self._autopilot:
            self._autopilot.restart()
        self._reset.answer(success, message)
        self._scene.feedback.restart()

    def _change_scene(self) -> None:
        self._guard_scene.update()  # at once, so that no command is followed after a fault

    def _show(self) -> None:
        guard = self._guard
        self._shown_mode = guard.mode
        text = f"{guard.mode}: {guard.reason}" if guard.reason else str(guard.mode)
        if self._scene.fault and not guard.reason:
            text = f"{Mode.HOLDING}: {self._scene.fault}"
        fault = {"fault": text} if guard.reason or self._scene.fault else {}
        kept = {key: value for key, value in self._node.status.items() if key != "fault"}
        self._node.status = kept | {"guard": str(guard.mode), **guard.helm.counts, **fault}
        if text != self._shown:
            self._shown = text
            self._status.publish(String(data=text))
            if guard.reason:
                self._node.get_logger().error(f"{text}; {clearing(self._setup)}")


def serve_hardware(node: HrlNode, experiment: Experiment) -> int:
    """Be the bridge to a real arm until told to stop."""
    setup = experiment.load_setup(experiment.load_scenario())
    if setup.profile.is_replay and not experiment.at_start:
        raise InputError(
            f"at_start: this arm reports nothing, so put it in the start pose "
            f"({start_pose_text(setup)}), and confirm that with at_start:=true"
        )
    if setup.profile.states_topic == node.resolve_topic_name("joint_states"):
        raise InputError(
            f"namespace: the bridge would publish on the driver's {setup.profile.states_topic}; "
            "give another with namespace:=NAME"
        )
    has_pilot = experiment.has_autopilot and not (setup.profile.is_replay or setup.scenario.task)
    pilot = experiment.load_pilot()[0] if has_pilot else None
    announce_arm(node, setup.profile)
    node.spin_quickly()
    sys.setswitchinterval(0.0005)  # so that no other thread keeps the loop waiting for long
    with (
        connect(node, setup) as guard,
        closing(HardwareBridge(node, setup, guard, pilot, experiment)) as bridge,
    ):
        while not stop_requested.is_set():
            bridge.spin_once()
        guard.park()  # before the wait for its threads
    return 0
