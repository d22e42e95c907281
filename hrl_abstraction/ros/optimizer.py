"""The optimiser node: plans for the scene, publishes the plan, and tracks it on the bridge."""

import contextlib
import dataclasses
import sys
from functools import lru_cache
from pathlib import Path

import numpy as np
from rclpy.duration import Duration
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.compensation import compensated
from hrl_abstraction.control.controller import play
from hrl_abstraction.errors import HrlError, InputError, InterruptError
from hrl_abstraction.experiments.reach.optimize import report_optimization
from hrl_abstraction.experiments.reach.outcome import claim
from hrl_abstraction.experiments.report import announce
from hrl_abstraction.hardware.setup import load_setup
from hrl_abstraction.ros import messages
from hrl_abstraction.ros.link import ArmLink
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.recorder import Recorder
from hrl_abstraction.ros.runtime import HrlNode, run_node
from hrl_abstraction.ros.scene import KEEPS_RUNNING, Scene
from hrl_abstraction.trajopt.clearance import MARGIN
from hrl_abstraction.trajopt.motion import Motion
from hrl_abstraction.trajopt.optimizer import Result, optimize
from hrl_abstraction.trajopt.settings import OptimizeSettings
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.trajectory import Trajectory

_REAL_TIME_MARGINS = 3  # in real time a command can come late, so plans keep further off
_GUARD_SHARE = 0.8  # of a hardware profile's speed limit, so that the feedback can catch up
_OFF_PLAN = 0.3  # rad from its plan, at which the arm is no longer known to be clear
_START_TOLERANCE = 0.05  # rad between the arm and a plan's first pose
_STILL = 0.02  # the share of its cruise speed below which the arm is at rest
_SETTLING_SECONDS = 10.0


class OptimizerParameters(Experiment, OptimizeSettings):
    """An experiment's parameters, and the options of `hrl optimize`."""

    keep_running: bool = False

    def optimizing(self, scenario: Scenario, is_real_time: bool) -> OptimizeSettings:
        """The optimiser's settings among these, within what a real arm's guard lets through."""
        typed = self.model_dump(exclude_unset=True)
        if is_real_time:
            reach = kinematics_of(scenario.robot).reach
            typed.setdefault("margin", _REAL_TIME_MARGINS * MARGIN * reach)
        settings, robot = OptimizeSettings.among(typed), scenario.robot
        if self.is_simulated:
            return settings
        setup = load_setup(self.hardware, scenario)
        if setup.profile.is_replay:
            raise InputError(f"hardware: {setup.path.name}'s arm reports nothing; use mode:=run")
        guarded = _GUARD_SHARE * (setup.max_speed / robot.radian).min()
        fastest = min(float(guarded), settings.max_speed or robot.profile.cruise_speed)
        return settings.model_copy(update={"max_speed": fastest})


class Optimizer:
    """While it sends no commands, as when it plans, the bridge holds the arm."""

    def __init__(self, node: HrlNode, parameters: OptimizerParameters) -> None:
        self._node, self._parameters, scenario = node, parameters, parameters.load_scenario()
        self._settings = parameters.optimizing(scenario, is_real_time=True)
        self._plans = node.create_publisher(JointTrajectory, "joint_trajectory", messages.LATCHED)
        self._scene = Scene(node, scenario)
        self._link = ArmLink(node, scenario, parameters)
        self._folder = Path()
        self._link.skip_backlog()  # by now the latched scene has come too
        self._planned_for: int | None = self._scene.id
        self._order = self._scene.order

    def run_episode(self) -> int:
        """Plan from the start pose. Only if that succeeds is the arm reset, and the plan run."""
        scenario, trajectory = self._scene.scenario, None
        scenario.check()
        recorded = self._settings.model_dump() | {"hardware": self._parameters.hardware}
        with claim(self._parameters.out, f"optimize-{scenario.name}", scenario, recorded) as folder:
            result = self._plan(scenario)
            if result.rehearsal and not result.failure:
                self._link.reset(scenario.start[None])
                trajectory = self._execute(result.rehearsal.motion)
            summary = report_optimization(folder, scenario, self._settings, result, trajectory)
        self._folder = folder
        return announce(folder, summary)

    def follow_the_scene(self) -> None:
        """After each change of target or obstacles, plan from where the arm is, and go."""
        about = {"driver": "optimiser", "knows": "the target, the obstacles and the arm's model"}
        bag = self._parameters.bag
        with Recorder(self._node, self._scene, self._folder, about, bag, 2) as recorder, self._link:
            self._link.skip_backlog()
            self._link.on_state = recorder.add
            self._follow()

    def _follow(self) -> None:
        while True:
            self._link.next_state()
            scene = self._scene
            if scene.fault or scene.order.is_cancelled:
                self._planned_for = None  # so that it goes on afterwards
                continue
            if (scene.id, scene.order) == (self._planned_for, self._order):
                continue
            start = self._resting_pose()
            scenario = dataclasses.replace(self._scene.scenario, start=start, source="new scene")
            result = self._plan(scenario)
            if result.rehearsal and not result.failure:
                self._execute(result.rehearsal.motion)

    def _plan(self, scenario: Scenario) -> Result:
        self._planned_for, self._order = self._scene.id, self._scene.order
        self._scene.report("planning")
        if not self._parameters.is_simulated:  # the real arm's range may be narrower
            setup = load_setup(self._parameters.hardware, scenario)
            robot = _with_range(scenario.robot, tuple(setup.lower), tuple(setup.upper))
            scenario = dataclasses.replace(scenario, robot=robot)
        result = optimize(scenario, self._settings)
        self._node.status = {"planning_seconds": result.seconds}
        if result.rehearsal and not result.failure:
            self._plans.publish(plan_message(result.rehearsal.motion))
            self._scene.report("moving")
        else:
            self._scene.report("failed", str(result.failure))
            self._node.status["fault"] = result.failure
            self._node.get_logger().error(f"{result.failure}; the arm stays where it is")
        return result

    def _execute(self, motion: Motion) -> Trajectory:
        """It ends early at a contact, far off the plan, or if the scene changes."""
        scenario, tracker, first = motion.scenario, motion.tracker(), self._link.fresh_state()

        def off_plan(state: ArmState) -> float:
            offsets = state.positions - tracker.positions[tracker.row]
            return float(np.abs(offsets / scenario.robot.radian).max())

        def gives_up(state: ArmState) -> bool:
            faults = {
                "the arm touched something": state.contacts.any(),
                "the scene has changed": self._scene.id != self._planned_for,
                "the scene is not understood": self._scene.fault,
                "the goal was cancelled": self._scene.order.is_cancelled,
                "the arm is far off it; try a lower max_speed": off_plan(state) > _OFF_PLAN,
            }
            if fault := next(filter(faults.get, faults), None):
                self._node.get_logger().error(f"gave up the plan: {fault}")
            return fault is not None

        if (off := off_plan(first)) > _START_TOLERANCE:
            raise HrlError(f"the arm is {off:.2f} rad from its plan's start; is it driven?")
        return play(scenario, self._link, compensated(scenario, tracker), first, gives_up)[0]

    def _resting_pose(self) -> Floats:
        scenario, state = self._scene.scenario, self._link.skip_backlog()
        still = _STILL * scenario.robot.profile.cruise_speed * scenario.robot.radian
        for _ in range(round(_SETTLING_SECONDS / scenario.control_period)):
            if (np.abs(state.velocities) < still).all():
                return state.positions[0]
            state = self._link.next_state()
        raise HrlError(f"the arm did not come to rest in {_SETTLING_SECONDS:g} s; is it driven?")


@lru_cache(maxsize=1)
def _with_range(robot: Robot, lower: tuple[float, ...], upper: tuple[float, ...]) -> Robot:
    """The same object for each scene, since the optimiser builds its problem once for a robot."""
    return dataclasses.replace(robot, lower=np.array(lower), upper=np.array(upper))


def plan_message(motion: Motion) -> JointTrajectory:
    """A point per control step. Its stamp of 0 tells a trajectory controller to start at once."""
    scenario, steps = motion.scenario, np.arange(motion.scenario.steps + 1)
    points = [
        JointTrajectoryPoint(
            positions=positions.tolist(),
            velocities=velocities.tolist(),
            accelerations=accelerations.tolist(),
            time_from_start=Duration(
                nanoseconds=round(step * scenario.control_period * 1e9)
            ).to_msg(),
        )
        for step, positions, velocities, accelerations in zip(steps, *motion.at(steps), strict=True)
    ]
    names = list(scenario.robot.joint_names)
    return JointTrajectory(header=messages.header(0), joint_names=names, points=points)


def _work(node: HrlNode) -> int:
    parameters = node.read_parameters(OptimizerParameters)
    optimizer = Optimizer(node, parameters)
    status = optimizer.run_episode()
    if parameters.keep_running:
        node.get_logger().info(KEEPS_RUNNING)
        with contextlib.suppress(InterruptError):
            optimizer.follow_the_scene()
    return status


def main() -> int:
    """Run the node."""
    return run_node("optimizer", _work)


if __name__ == "__main__":
    sys.exit(main())
