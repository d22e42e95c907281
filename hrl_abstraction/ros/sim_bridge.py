"""MuJoCo behind the topics: in lock-step for training, or in real time."""

import time
from dataclasses import replace
from itertools import count

import numpy as np
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState, PointCloud2
from std_srvs.srv import Trigger

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.ros import messages
from hrl_abstraction.ros.arm_topics import ArmPublisher
from hrl_abstraction.ros.batch_tables import StateTable, joint_table
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.ros.scene import FINISH_STEP
from hrl_abstraction.ros.scene_keeper import SceneKeeper
from hrl_abstraction.ros.step_keeper import StepKeeper
from hrl_abstraction.world.drive import tracking_commands
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.window import Window

MAX_ARMS = 4096
_SETTLING_SECONDS = 2.0
_PATIENCE = 0.3  # s that simulated time waits for a driver that answers each state by its stamp
_IDLE_PERIOD = 0.5  # s between repeats of a state that waits for its command, for late listeners


class SimBridge:
    """Simulated time starts at 0. Every step, and every reset, adds a control period.

    Obstacles that have a velocity wait for the first reset, and start again at each.
    """

    def __init__(self, node: HrlNode, experiment: Experiment) -> None:
        self._node, scenario = node, experiment.load_world()
        self._robot, self._period = scenario.robot, scenario.control_period
        self._is_lock_step = experiment.resolved_mode in ("train", "adapt")
        self._command_timeout = max(experiment.command_timeout, 3 * self._period)
        node.spin_quickly()
        self._simulator, self._solid = Simulator(scenario), _standing(scenario.obstacles)
        self._window = Window(self._simulator.model) if experiment.viewer else None
        self._is_watched = False
        self._has_begun, self._changed_at, self._compilations = False, 0.0, count(1)
        self._stamp, self._is_batch, self._published_at = 0, False, 0.0
        self._marked = scenario.obstacles
        self._scene = SceneKeeper(node, scenario, self._change_scene, self._seconds, experiment)
        self._camera = None
        if experiment.simulates_camera:
            from hrl_abstraction.ros.cameras.simulated import CloudPublisher  # loads its kernel

            self._camera = CloudPublisher(node, experiment, scenario)
        self._arm = ArmPublisher(node, scenario)
        self._clock = node.create_publisher(Clock, "clock", 1)
        node.listen(JointState, "joint_commands", self._hear_command, messages.STREAM)
        node.create_service(Trigger, "reset", self._serve_reset)
        node.create_service(Trigger, FINISH_STEP, self._serve_step)
        if self._is_lock_step:
            self._batch = node.create_publisher(PointCloud2, "batch/joint_states", messages.STREAM)
            names = self._robot.joint_names
            self._states, self._starts = StateTable(names), joint_table("position", names)
            self._commands = joint_table(self._robot.drive, names)
            for name, hear in ("joint_commands", self._hear_commands), ("reset", self._hear_starts):
                node.listen(PointCloud2, f"batch/{name}", hear, messages.STREAM, raw=True)
            self._timer = node.create_timer(_IDLE_PERIOD, self._repeat_state)
        else:
            self._timer = node.create_timer(self._period, self._tick)
        self._reset(scenario.start[None], is_batch=False)
        self._steps = StepKeeper(scenario, self._scene) if scenario.task else None
        self._change_scene()

    def _seconds(self) -> float:
        """Simulated time, which between two steps passes as the wall's does."""
        return self._stamp / 1e9 + min(time.monotonic() - self._published_at, self._period)

    def _serve_reset(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._has_begun = True
        if self._steps and self._steps.done:
            self._steps.restart()
        self._change_scene()
        self._reset(self._scene.scenario.start[None], is_batch=False)
        self._scene.feedback.restart()
        response.success, response.message = True, str(self._stamp)
        return response

    def _serve_step(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        try:
            if not self._steps:
                raise InputError("the scenario has no steps")
            [pose] = (self._state.noiseless or self._state).positions
            self._steps.finish(self._steps.after_step(pose))
        except InputError as error:
            return Trigger.Response(success=False, message=str(error))
        self._commanded_at, response.success = -np.inf, True  # that was for another weight
        return response

    def _hear_starts(self, message: bytes) -> None:
        starts = self._starts.read(message)[0]
        if not 1 <= len(starts) <= MAX_ARMS:
            raise InputError(f"it starts {len(starts):,} arms; send 1 to {MAX_ARMS:,}")
        self._reset(starts, is_batch=True)

    def _reset(self, starts: Floats, is_batch: bool) -> None:
        self._is_batch, self._held = is_batch, starts
        self._command, self._commanded_at, self._answered = starts, -np.inf, 0
        if not self._is_lock_step:  # the first command gets a whole period
            self._timer.reset()
        self._ticked_at = time.monotonic()
        self._step = -1
        self._advance(self._simulator.reset(starts))

    def _hear_command(self, message: JointState) -> None:
        command = messages.joint_values(self._robot.drive, self._robot.joint_names, message)
        if self._is_lock_step:
            self._answer(command, messages.stamp_of(message))
        else:
            self._command, self._commanded_at = command, time.monotonic()
            self._answered = messages.stamp_of(message)

    def _hear_commands(self, message: bytes) -> None:
        self._answer(*self._commands.read(message))

    def _answer(self, commands: Floats, stamp: int) -> None:
        if stamp != self._stamp:
            raise InputError("in lock-step a command must carry the stamp of the newest state")
        if len(commands) != len(self._state.positions):
            raise InputError(f"it is for {len(commands)} of {len(self._state.positions)} arms")
        self._advance(self._simulator.step(commands))

    def _tick(self) -> None:
        """Without fresh commands or a known scene, the arm is held where they ended."""
        if (now := time.monotonic()) < self._ticked_at + self._period / 2:
            return  # ticks that a busy computer has put off would come too fast to be answered
        if 0 < self._answered < self._stamp and now < self._commanded_at + _PATIENCE:
            return  # an effort that was meant for an earlier state can throw the arm
        self._ticked_at = now
        is_fresh = now - self._commanded_at < self._command_timeout
        is_fresh = is_fresh and not self._scene.fault
        if is_fresh:
            self._advance(self._simulator.step(self._command))
            self._held = self._state.positions
        else:
            holding = tracking_commands(self._robot, self._state, self._period, self._held)
            self._advance(self._simulator.step(holding))
        self._node.status["holding"] = not is_fresh
        self._scene.feedback.watch(self._state)
        if self._camera:
            world = self._simulator.scenario.obstacles_at(self._step * self._period)
            self._camera.show(self._robot, world, self._state.positions[0], self._stamp)
        if self._stamp > (self._changed_at + _SETTLING_SECONDS) * 1e9:
            self._changed_at = np.inf
            self._build_in(_standing(self._marked))

    def _advance(self, state: ArmState) -> None:
        self._state, self._stamp = state, self._stamp + round(self._period * 1e9)
        self._step, self._published_at = self._step + 1, time.monotonic()
        if self._has_begun:  # before the state, so that its answer knows where the obstacles are
            self._scene.move_to(self._step * self._period)
        if self._is_batch:
            self._batch.publish(self._states.write(state, self._stamp, self._step))
            if not self._is_watched:
                return
        self._arm.publish(state, self._stamp)
        if self._clock.get_subscription_count():
            self._clock.publish(Clock(clock=messages.header(self._stamp).stamp))
        if self._window:
            scenario = self._scene.scenario
            loose = [each for each in scenario.obstacles if each not in self._solid]
            self._window.show(state.positions[0], scenario, loose)
        self._note_status()

    def _note_status(self) -> None:
        arms = len(self._state.positions)
        self._node.status |= {"arms": arms, "simulated_seconds": self._stamp / 1e9}

    def _repeat_state(self) -> None:
        """It also looks for anyone who watches a batch, which is too slow to ask at each step."""
        self._is_watched = bool(
            self._arm.is_heard or self._clock.get_subscription_count() or self._window
        )
        self._note_status()
        if time.monotonic() > self._published_at + _IDLE_PERIOD:
            self._arm.publish(self._state, self._stamp)

    def _change_scene(self) -> None:
        """Contacts are found with every obstacle at once. MuJoCo only pushes back.

        Its model takes long to compile, so in real time an obstacle that changes is left out of
        it, until the scene has settled.
        """
        if self._scene.fault:
            return
        self._marked = obstacles = self._scene.marked
        if not self._has_begun:
            obstacles = tuple(each.at(0.0) for each in obstacles)
        robot, simulated = self._scene.scenario.robot, self._simulator.scenario
        if obstacles == simulated.obstacles and robot is simulated.robot:
            return
        self._simulator.scenario = replace(simulated, robot=robot, obstacles=obstacles)
        self._changed_at, present = self._stamp / 1e9, {*map(id, obstacles)}
        kept = tuple(each for each in self._solid if id(each) in present)
        self._build_in(_standing(self._marked) if self._is_lock_step else kept)

    def _build_in(self, solid: tuple[Obstacle, ...]) -> None:
        scenario = self._simulator.scenario
        if solid == self._solid and scenario.robot is self._robot:
            return
        self._solid, self._robot, self._arm.scenario = solid, scenario.robot, scenario
        self._simulator = Simulator(replace(scenario, obstacles=solid))
        self._simulator.scenario = scenario
        seconds = self._step * self._period
        self._simulator.reset(self._state.positions, self._state.velocities, seconds)
        self._node.status["compilations"] = next(self._compilations)
        if self._window:
            self._window.close()
            self._window = Window(self._simulator.model)

    def close(self) -> None:
        """Close the window, if there is one."""
        if self._window:
            self._window.close()


def _standing(obstacles: tuple[Obstacle, ...]) -> tuple[Obstacle, ...]:
    return tuple(each for each in obstacles if not each.velocity)
