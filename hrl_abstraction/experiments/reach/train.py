"""`hrl train`: plan, learn, and leave a run folder."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from hrl_abstraction.abstraction.catalogue import explorer_of, plan
from hrl_abstraction.abstraction.learned.boxes import refined_partition
from hrl_abstraction.abstraction.learned.explorer import Explorer
from hrl_abstraction.abstraction.value_map import VALUE_MAP_FILE
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.pilots import load_pilot
from hrl_abstraction.control.policy import POLICY_FILE
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.errors import InputError, InterruptError
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach import outcome
from hrl_abstraction.experiments.revision import latest_state, revise
from hrl_abstraction.experiments.run_folder import SETTINGS, SUMMARY, read_settings
from hrl_abstraction.interrupts import deferred_interrupts, stop_requested
from hrl_abstraction.learning.any_scene import random_scenes
from hrl_abstraction.learning.course import Course, Scenes
from hrl_abstraction.learning.custom import Custom
from hrl_abstraction.learning.progress import CHECKPOINT, ROBUST_STARTS, ROBUST_SUCCESSES, Progress
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.stopwatch import Stopwatch
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Simulator

_PRESET = Custom()


def training_settings(typed: Mapping[str, Any], resumed: Path | None = None) -> TrainSettings:
    """The settings among what a user typed (None where nothing), over those of a resumed run."""
    is_stored = resumed and (resumed / SETTINGS).exists()
    # Release 0.1.0 recorded no `actions`, and had only the robot's own.
    fields = {"actions": "own"} | read_settings(resumed) if resumed and is_stored else {}
    return TrainSettings.among(fields | {k: v for k, v in typed.items() if v is not None})


def training_explorer(
    scenario: Scenario, settings: TrainSettings, resumed: Path | None
) -> Explorer | None:
    """For an abstraction that is learned, the explorer that a run starts or goes on with."""
    state = latest_state(resumed) if resumed else None
    run = state if state and (state / CHECKPOINT).exists() else settings.reused_run
    return explorer_of(scenario, settings.abstraction, run)


def run_training(
    scenario: Scenario,
    settings: TrainSettings,
    out: Path | None = None,
    resume: bool = False,
    quiet: bool = False,
    draws: bool = True,
    custom: Custom = _PRESET,
) -> tuple[Path, dict[str, Any]]:
    """Train in this process. Returns the run folder and its summary; `draws` adds a report.

    A resumed run keeps the settings that are not given.
    """
    scenario.check_is_one_reach("training")
    resumed = out if resume else None
    settings = training_settings(settings.model_dump(exclude_unset=True), resumed)
    settings = custom.settings(settings).resolved(scenario.robot)
    assert settings.guidance is not None
    stopwatch, value_map, scenes = Stopwatch("planning"), None, None
    explorer = training_explorer(scenario, settings, resumed)
    if settings.abstraction and not explorer:
        value_map = plan(scenario, settings.abstraction, settings.cell_size, reuse=resumed)
    stopwatch.switch("start-up")
    task = ReachTask(scenario, Simulator(scenario), settings.guidance, value_map)
    task.stopwatch = stopwatch
    if settings.random_layouts:
        scenes = random_scenes(task, settings.random_layouts, settings.seed)
    return train_task(
        task, settings, out, resume, quiet, draws, explorer=explorer, scenes=scenes, custom=custom
    )


def train_task(
    task: ReachTask,
    settings: TrainSettings,
    out: Path | None,
    resume: bool = False,
    quiet: bool = False,
    draws: bool = True,
    *,
    explorer: Explorer | None = None,
    scenes: Scenes | None = None,
    one_arm: bool = False,
    warm_start: Path | None = None,
    custom: Custom = _PRESET,
) -> tuple[Path, dict[str, Any]]:
    """Train on any plant, with resolved settings. Ctrl-C saves, and then raises an error.

    `Course` explains the last five arguments.
    """
    if warm_start and not (warm_start / CHECKPOINT).is_file():
        raise InputError(f"run: {warm_start} has no {CHECKPOINT}; name a folder of `hrl train`")
    course = Course(task, scenes, explorer, one_arm, settings.reused_run or warm_start, custom)
    if custom:
        from hrl_abstraction.learning.rehearsal import check_learns_a_policy

        check_learns_a_policy(course, settings)
    recorded = settings.model_dump() | custom.record()
    claim = outcome.claim(out, task.scenario.name, task.scenario, recorded, resume)
    with deferred_interrupts(), claim as folder:
        return folder, revise(folder, partial(_train, course, settings, quiet, draws), _merit)


def _merit(summary: Mapping[str, Any]) -> tuple[bool, bool]:
    """Success, and then robustness. Among equals the loop has kept the better motion."""
    rate = summary.get("success_rate") or 0.0
    return summary["success"], rate >= ROBUST_SUCCESSES / ROBUST_STARTS


def _train(
    course: Course, settings: TrainSettings, quiet: bool, draws: bool, folder: Path
) -> dict[str, Any]:
    has_learned = (folder / POLICY_FILE).exists() or (folder / SUMMARY).exists()
    if has_learned and not (folder / CHECKPOINT).exists():
        raise InputError(f"{folder / CHECKPOINT}: missing; put it back, or choose another --out")
    from hrl_abstraction.learning.loop import train  # not before: torch takes seconds

    progress, task = train(course, settings, folder, shows_bar=not quiet), course.task
    task.scenario.save(folder)  # over ROS the scene, and with it the map, may have changed
    if task.value_map and not course.explorer:
        task.value_map.save(folder / VALUE_MAP_FILE)
    if stop_requested.is_set():
        raise InterruptError(
            f"stopped and saved at step {progress.steps:,}; {folder} can be resumed"
        )
    return _conclude(course, settings, progress, folder, draws)


def _conclude(
    course: Course, settings: TrainSettings, progress: Progress, folder: Path, draws: bool
) -> dict[str, Any]:
    task, explorer = course.task, course.explorer
    scenario, first, pilot = task.scenario, progress.first_success, load_pilot(folder)
    task.stopwatch.switch("tests")
    [trajectory] = play(scenario, task.plant, pilot.controller(scenario, task.value_map))
    moved = progress.kept_trial.moved_successes if progress.kept_trial else None
    regions = refined_partition(explorer.belief(scenario.tolerance)) if explorer else None
    figures = {
        "robot_seconds": progress.robot_seconds(scenario),
        "robot_seconds_to_success": first and progress.robot_seconds(scenario, until=first),
        "env_steps": progress.steps,
        "steps_to_success": first and first.steps,
        "seconds_to_success": first and first.seconds,
        "success_rate": None if moved is None else moved / ROBUST_STARTS,
        "regions": regions and len(regions),
        "seconds": task.stopwatch.total(),
        "seconds_in": dict(task.stopwatch.seconds),
        "curve": [[trial.steps, trial.mean_error, trial.success] for trial in progress.trials],
    }
    summary = outcome.record_motion(folder, scenario, trajectory, figures)
    if not draws:
        return summary
    # Every node imports this file, and Matplotlib is slow to import.
    from hrl_abstraction.experiments.reach import free_space, plots

    blocks = outcome.summary_blocks(summary)
    blocks += outcome.episode_blocks(scenario, task.value_map, pilot, trajectory)
    if explorer and regions:
        blocks += free_space.free_space_blocks(scenario, explorer, regions, trajectory.positions)
    curve = "Green tests succeeded, and the star is the policy that was kept."
    blocks += [
        report.heading("Learning"),
        report.picture(plots.learning_figure(progress), curve),
        report.heading("Settings"),
        report.facts(settings.model_dump() | course.custom.record()),
    ]
    report.write_report(folder / report.REPORT, f"Training on {scenario.name}", blocks)
    return summary
