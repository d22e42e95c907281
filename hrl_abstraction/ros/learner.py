"""The learner node: trains a policy, or runs a saved one, on whatever arm the bridge serves."""

import sys
import time
from pathlib import Path

from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.errors import InterruptError
from hrl_abstraction.experiments.reach import outcome
from hrl_abstraction.experiments.reach.evaluate import policy_task, record_evaluation
from hrl_abstraction.experiments.reach.learned_map import training_explorer
from hrl_abstraction.experiments.reach.train import train_task
from hrl_abstraction.experiments.reach.warm_start import warm_start
from hrl_abstraction.experiments.report import announce
from hrl_abstraction.experiments.run_folder import claim_run_folder
from hrl_abstraction.learning.policy import Policy
from hrl_abstraction.ros.exploring import RemoteExplorer
from hrl_abstraction.ros.hardware.replay import replay
from hrl_abstraction.ros.link import ArmLink, BatchLink
from hrl_abstraction.ros.map_listener import MapListener
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.runtime import HrlNode, run_node
from hrl_abstraction.ros.scene import Scene
from hrl_abstraction.stopwatch import Stopwatch
from hrl_abstraction.world.drive import action_commands, tracking_commands
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.trajectory import trajectories_of


class _HoldingStopwatch(Stopwatch):
    """The trainer tells its stopwatch what it turns to, and the arm is held for any slow work."""

    def __init__(self, link: ArmLink) -> None:
        super().__init__("start-up")
        self._link = link

    def switch(self, activity: str) -> str:
        if activity not in ("physics", "observation", "inference"):
            self._link.hold()
        return super().switch(activity)


def _train(node: HrlNode, experiment: Experiment) -> int:
    scene = Scene(node, experiment.load_scenario())
    settings, maps = experiment.training(scene.scenario), MapListener(node, scene)
    assert settings.guidance is not None
    one_arm, out, resume = experiment.trains_one_arm(settings), experiment.out, experiment.resume
    link = (ArmLink if one_arm else BatchLink)(node, scene.scenario, experiment)
    task = ReachTask(scene.scenario, link, settings.guidance)
    explorer = None
    if settings.abstraction == "learned":
        local = training_explorer(scene.scenario, settings, out if resume else None)
        explorer = RemoteExplorer(local, node, maps, lambda: link.stamp, experiment.startup_timeout)

    def follow_the_scene() -> None:
        is_new = task.scenario is not scene.scenario or task.value_map is None
        if settings.abstraction and (is_new or not explorer):  # the trainer asks for learned maps
            task.value_map = maps.wait(experiment.startup_timeout)
        task.scenario = scene.scenario

    follow_the_scene()
    task.stopwatch = _HoldingStopwatch(link) if isinstance(link, ArmLink) else Stopwatch("start-up")
    task.stopwatch.seconds["planning"] = maps.planning_seconds
    node.status["mode"] = "train"
    if experiment.run and not resume:
        run = Path(experiment.run).expanduser()
        out, resume = warm_start(run, task.scenario, settings, out), True
    return announce(
        *train_task(
            task, settings, out, resume, False, follow_the_scene, one_arm, explorer=explorer
        )
    )


class _Pilot:
    """Flies a saved policy through changes of scene, holding still while it has no map."""

    def __init__(self, node: HrlNode, experiment: Experiment, policy: Policy, scene: Scene) -> None:
        self._node, self._policy, self._scene = node, policy, scene
        self._maps = MapListener(node, scene) if policy.card.guidance == "progress" else None
        value_map = self._maps.wait(experiment.startup_timeout) if self._maps else None
        self.link = ArmLink(node, scene.scenario, experiment)
        self.task = policy_task(scene.scenario, self.link, value_map)
        self._first_scene, self._held = scene.id, scene.scenario.start[None]

    def step(self, state: ArmState) -> ArmState:
        scenario = self._scene.scenario
        value_map = self._maps.current if self._maps else None
        # A policy that observes no map knows nothing of obstacles but what it was trained among.
        can_go = value_map is not None if self._maps else self._scene.id == self._first_scene
        self._node.status["holding"] = not can_go
        if not can_go:
            return self.link.step(
                tracking_commands(scenario.robot, state, scenario.control_period, self._held)
            )
        self.task.scenario, self.task.value_map, self._held = scenario, value_map, state.positions
        actions = self._policy(self.task.observe(state))
        return self.link.step(action_commands(scenario.robot, actions, state))


def _run(node: HrlNode, experiment: Experiment) -> int:
    policy, scenario = experiment.load_policy()
    setup = None if experiment.is_simulated else experiment.load_setup(scenario)
    if setup and setup.profile.is_replay:
        return replay(node, experiment, policy, setup)
    pilot = _Pilot(node, experiment, policy, Scene(node, scenario))
    recorded = {"policy": experiment.run or scenario.robot.name, "hardware": experiment.hardware}
    recorded |= outcome.scenario_settings(scenario)
    with claim_run_folder(experiment.out, f"run-{scenario.name}", recorded) as folder:
        states, began = [pilot.link.reset(scenario.start[None])], time.perf_counter()
        for _ in range(scenario.steps):
            states.append(pilot.step(states[-1]))
        figures = {"seconds": time.perf_counter() - began}
        trajectory = trajectories_of(scenario, states)[0]
        # While the report is drawn no commands go out, so the bridge holds the arm.
        status = announce(
            folder, record_evaluation(folder, pilot.task, policy, trajectory, figures)
        )
    if experiment.keep_running:
        node.get_logger().info("publish on target or obstacles to move the arm; Ctrl-C ends")
        try:
            state = pilot.link.skip_backlog()
            while True:
                state = pilot.step(state)
        except InterruptError:
            pass
    return status


def _work(node: HrlNode) -> int:
    experiment = node.read_parameters(Experiment)
    if not experiment.is_simulated:  # a misfit with the arm is the first thing to tell
        experiment.load_setup(experiment.load_scenario())
    return (_train if experiment.resolved_mode == "train" else _run)(node, experiment)


def main() -> int:
    """Run the node."""
    return run_node("learner", _work)


if __name__ == "__main__":
    sys.exit(main())
