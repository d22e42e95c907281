"""The learner node: trains, runs or adapts a policy or the follower, on the bridge's arm."""

import contextlib
import sys

from hrl_abstraction.abstraction.value_map import VALUE_MAP_FILE
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.errors import HrlError, InterruptError
from hrl_abstraction.experiments.live.journal import episode_folder
from hrl_abstraction.experiments.reach.outcome import prior_knowledge
from hrl_abstraction.experiments.reach.train import train_task, training_explorer
from hrl_abstraction.experiments.report import announce
from hrl_abstraction.experiments.run_folder import SUMMARY, read_summary
from hrl_abstraction.extras import require
from hrl_abstraction.hardware.true_motion import ring_of
from hrl_abstraction.ros.autopilot import link_for
from hrl_abstraction.ros.cameras.feed import await_camera
from hrl_abstraction.ros.exploring import RemoteExplorer
from hrl_abstraction.ros.link import ArmLink, BatchLink
from hrl_abstraction.ros.live_pilot import LivePilot
from hrl_abstraction.ros.map_listener import MapListener
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.recorder import Recorder
from hrl_abstraction.ros.runtime import HrlNode, run_node, spare_the_collector
from hrl_abstraction.ros.scene import KEEPS_RUNNING, Scene
from hrl_abstraction.ros.steps import run_steps
from hrl_abstraction.startup import start_quickly
from hrl_abstraction.stopwatch import Stopwatch


def _train(node: HrlNode, experiment: Experiment) -> int:
    scene, patience = Scene(node, experiment.load_scenario()), experiment.startup_timeout
    settings, maps = experiment.training(scene.scenario), MapListener(node, scene)
    assert settings.guidance is not None
    one_arm = experiment.trains_one_arm(settings)
    link = (ArmLink if one_arm else BatchLink)(node, scene.scenario, experiment)
    task = ReachTask(scene.scenario, link, settings.guidance)
    local = training_explorer(scene.scenario, settings, experiment.resumed)
    explorer = RemoteExplorer(local, node, maps, lambda: link.stamp, patience) if local else None

    def present_scene(*_: object) -> ReachTask:
        is_new = task.scenario is not scene.scenario or task.value_map is None
        if settings.abstraction and (is_new or not explorer):  # the loop asks for learned maps
            task.value_map = maps.wait(patience)
        task.scenario = scene.scenario
        return task

    present_scene()
    task.stopwatch = Stopwatch("start-up")
    task.stopwatch.seconds["planning"] = maps.planning_seconds
    node.status["mode"] = "train"
    folder, summary = train_task(
        task, settings, experiment.out, experiment.resume, explorer=explorer,
        scenes=present_scene, one_arm=one_arm, warm_start=experiment.warm_start,
    )  # fmt: skip
    return announce(folder, summary)


def _run(node: HrlNode, experiment: Experiment) -> int:
    pilot, scenario = experiment.load_pilot()
    setup = None if experiment.is_simulated else experiment.load_setup(scenario)
    if setup and setup.profile.is_replay:
        from hrl_abstraction.ros.hardware.replay import replay  # compiles the guard's kernel

        return replay(node, experiment, pilot, setup)
    if scenario.task:
        return run_steps(node, experiment, pilot, scenario)
    scene = Scene(node, scenario)
    live = LivePilot(node, pilot, scene)
    if experiment.has_camera:
        await_camera(node, scene, experiment.startup_timeout)
    live.await_map(experiment.startup_timeout)
    link, controller = link_for(node, scenario, experiment, live)
    about = {"driver": pilot.kind, "knows": prior_knowledge(pilot, scenario.robot)}
    with experiment.claim_folder("run", scenario) as folder:
        if live.value_map:
            episode_folder(folder, 1).mkdir(parents=True)
            live.value_map.save(episode_folder(folder, 1) / VALUE_MAP_FILE)
        ring = ring_of(setup) if setup and setup.profile.emulated else None
        with Recorder(node, scene, folder, about, experiment.bag, ring=ring) as recorder, link:
            link.on_drive = recorder.note_drive
            live.restart()
            spare_the_collector()
            recorder.add(state := link.reset(scenario.start[None]))
            for _ in range(scenario.steps):
                recorder.add(state := link.drive(controller, state))
            if experiment.keep_running:
                node.get_logger().info(KEEPS_RUNNING)
                with contextlib.suppress(InterruptError):
                    while True:
                        recorder.add(state := link.drive(controller, state))
    if not (folder / SUMMARY).exists():
        raise HrlError(f"{folder}: the run was not scored; run `hrl episodes {folder}`")
    return 0 if read_summary(folder)["success"] else 1


def _work(node: HrlNode) -> int:
    experiment = node.read_parameters(Experiment)
    if not experiment.is_simulated:  # a misfit with the arm is the first thing to tell
        experiment.load_setup(experiment.load_scenario())
    if experiment.mode == "adapt":
        require("pinocchio")
        from hrl_abstraction.ros.adapting import adapt  # Pinocchio is slow to import

        return adapt(node, experiment)
    return (_train if experiment.resolved_mode == "train" else _run)(node, experiment)


def main() -> int:
    """Run the node."""
    start_quickly()
    return run_node("learner", _work)


if __name__ == "__main__":
    sys.exit(main())
