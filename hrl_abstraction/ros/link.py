"""The ROS link: a plant whose arm is behind a bridge node, simulated or real."""

from collections import deque
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sensor_msgs.msg import JointState, Joy, PointCloud2
from std_msgs.msg import String
from std_srvs.srv import Trigger

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.controller import Controller
from hrl_abstraction.errors import HrlError
from hrl_abstraction.hardware.profile import load_hardware
from hrl_abstraction.hardware.wires import wired
from hrl_abstraction.ros import messages
from hrl_abstraction.ros.batch_tables import StateTable, Table, joint_table
from hrl_abstraction.ros.hardware.identity import refuse_other_arm
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.runtime import HrlNode, spare_the_collector
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.scenario import Scenario

_RETRY_SECONDS = 0.5
_HOMING_SECONDS = 300.0  # a real arm's reset is a slow move
_BACKLOG = 1000  # states


class ArmLink:
    """One arm, on `joint_states`, `contacts`, `joint_commands` and `reset`.

    Every state is handed on in order, so a trajectory has no gaps. If the bridge runs in real
    time and is already further on, the command for an old state is not sent.

    A real arm takes a silence between commands for a fault, unless it was told to `hold`. A
    reset tells it so too, as does taking states without a command.

    Attributes:
        on_state: Called with each state that is handed on.
        on_drive: Called as a real arm gets its first command after a hold.
    """

    def __init__(self, node: HrlNode, scenario: Scenario, experiment: Experiment) -> None:
        self._node, self._robot, self._timeout = node, scenario.robot, experiment.step_timeout
        self._start, self._stamp = scenario.start, 0
        self._is_real, self._is_driving, self._guard = not experiment.is_simulated, False, ""
        self._halves = messages.ArmHalves(self._robot.joint_names)
        self._states: deque[tuple[int, ArmState]] = deque(maxlen=_BACKLOG)
        self.on_state: Callable[[ArmState], None] = lambda state: None
        self.on_drive: Callable[[], None] = lambda: None
        node.spin_quickly()
        node.listen(JointState, "joint_states", self._hear, messages.STREAM)
        node.listen(Joy, "contacts", self._hear, messages.STREAM)
        node.listen(String, "guard", self._hear_guard, messages.LATCHED)
        self._commands = node.create_publisher(JointState, "joint_commands", 1)
        self._reset: Any = node.create_client(Trigger, "reset")
        node.wait_for(
            lambda: (
                self._states
                and self._reset.service_is_ready()
                and self._commands.get_subscription_count()
            ),
            experiment.startup_timeout,
            "no bridge answered on joint_states, contacts, joint_commands and reset",
        )
        refuse_other_arm(
            node, wired(*load_hardware(experiment.hardware)) if self._is_real else None
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """However a block ends, the arm is told that no more commands will come."""
        self.hold()

    def reset(self, starts: Floats) -> ArmState:
        if not np.array_equal(starts, self._start[None]):
            raise HrlError("one arm behind a bridge starts only from the scenario's start pose")
        self.hold()
        answer = self._reset.call_async(Trigger.Request())
        self._node.wait_for(answer.done, _HOMING_SECONDS, "the bridge did not answer reset")
        if not answer.result().success:
            raise HrlError(f"the bridge refused to reset: {answer.result().message}")
        self._stamp = int(answer.result().message) - 1  # it names the episode's first state
        return self._await_state()

    def step(self, commands: Floats) -> ArmState:
        if self._is_real and not self._is_driving:
            spare_the_collector()
            self.skip_backlog()  # the states of a held arm answer no command
            self._await_state()
            self._is_driving = True
            self.on_drive()
        if not self._is_behind():
            self._send(commands[0])
        return self._await_state()

    def drive(self, controller: Controller, state: ArmState) -> ArmState:
        """One step. No time is spent on the command for a state that is already out of date."""
        self._node.catch_up()
        if self._is_behind() and (self._is_driving or not self._is_real):
            return self._await_state()
        return self.step(controller(state.positions, state.velocities))

    @property
    def stamp(self) -> int:
        """That of the state which was handed on last."""
        return self._stamp

    def hold(self) -> None:
        if self._is_driving:
            self._is_driving = False
            self._send(None)

    def next_state(self) -> ArmState:
        """The state after the last one, without sending a command."""
        self.hold()
        return self._await_state()

    def skip_backlog(self) -> ArmState:
        """The newest state, after a pause in which others have piled up."""
        self.hold()
        self._node.spin_until(lambda: False, 0.1)
        state = self.next_state()
        while self._is_behind():
            state = self.next_state()
        return state

    def fresh_state(self) -> ArmState:
        """A real-time bridge's state that has only just come, so that the answer is not late."""
        self.skip_backlog()
        return self.next_state()

    def _send(self, command: Floats | None) -> None:
        """Answer the last state. None asks for a hold."""
        message, names = JointState(), self._robot.joint_names
        if command is not None:
            message = messages.joint_message(names, self._stamp, **{self._robot.drive: command})
        self._commands.publish(message)

    def _await_state(self) -> ArmState:
        self._node.wait_for(
            lambda: self._is_behind() or self._guard.startswith("stopped"),
            self._timeout,
            "the bridge sent no joint_states",
        )
        if self._guard.startswith("stopped"):
            self._is_driving = False
            raise HrlError(f"the arm is {self._guard}")
        self._stamp, state = self._states.popleft()
        self.on_state(state)
        return state

    def _hear_guard(self, message: String) -> None:
        self._guard = message.data

    def _is_behind(self) -> bool:
        while self._states and self._states[0][0] <= self._stamp:
            self._states.popleft()
        return bool(self._states)

    def _hear(self, message: JointState | Joy) -> None:
        if state := self._halves.add(message):
            self._states.append((messages.stamp_of(message), state))


class BatchLink:
    """Any number of simulated arms in lock-step, on `batch/...`: one message each way per step."""

    def __init__(self, node: HrlNode, scenario: Scenario, experiment: Experiment) -> None:
        self._node, self._robot, self._timeout = node, scenario.robot, experiment.step_timeout
        self._stamp, self._step = 0, -1
        self._state: ArmState | None = None
        node.spin_quickly()
        node.listen(PointCloud2, "batch/joint_states", self._hear, messages.STREAM, raw=True)
        names, self._states = self._robot.joint_names, StateTable(self._robot.joint_names)
        self._commands = (
            node.create_publisher(PointCloud2, "batch/joint_commands", messages.STREAM),
            joint_table(self._robot.drive, names),
        )
        self._resets = (
            node.create_publisher(PointCloud2, "batch/reset", 1),
            joint_table("position", names),
        )
        # What is sent before both ends have matched is lost. So ask until one step comes back.
        for _ in range(round(experiment.startup_timeout / _RETRY_SECONDS)):
            self._send(self._resets, scenario.start[None])
            if node.spin_until(lambda: self._step == 0, _RETRY_SECONDS):
                self._send(self._commands, scenario.start[None])
                if node.spin_until(lambda: self._step == 1, _RETRY_SECONDS):
                    return
                self._step = -1
        raise HrlError(f"no bridge in lock-step answered on {node.get_namespace()}/batch/reset")

    def reset(self, starts: Floats) -> ArmState:
        self._send(self._resets, starts)
        return self._await_step(0)

    def step(self, commands: Floats) -> ArmState:
        self._send(self._commands, commands)
        return self._await_step(self._step + 1)

    def hold(self) -> None:
        """A bridge in lock-step waits by itself."""

    @property
    def stamp(self) -> int:
        """That of the newest state."""
        return self._stamp

    def _send(self, topic: tuple[Any, Table], values: Floats) -> None:
        (publisher, table), self._state = topic, None
        publisher.publish(table.write(values, self._stamp))

    def _await_step(self, step: int) -> ArmState:
        self._node.wait_for(
            lambda: self._state, self._timeout, "the bridge sent no batch/joint_states"
        )
        if self._step != step or self._state is None:
            raise HrlError("something else reset or drove the bridge in the middle of an episode")
        return self._state

    def _hear(self, message: bytes) -> None:
        self._state, self._stamp, self._step = self._states.read(message)
