"""`hrl train`: plan, learn, and leave a run folder."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from hrl_abstraction.abstraction.catalogue import plan
from hrl_abstraction.abstraction.learned.boxes import refined_partition
from hrl_abstraction.abstraction.learned.explorer import Explorer
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.errors import HrlError
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach import outcome, plots
from hrl_abstraction.experiments.reach.free_space import free_space_blocks
from hrl_abstraction.experiments.reach.learned_map import training_explorer
from hrl_abstraction.experiments.run_folder import (
    SETTINGS,
    SUMMARY,
    claim_run_folder,
    read_settings,
)
from hrl_abstraction.interrupts import deferred_interrupts, stop_requested
from hrl_abstraction.learning.policy import load_policy
from hrl_abstraction.learning.progress import ROBUST_STARTS, Progress
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.stopwatch import Stopwatch
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Simulator


def training_settings(typed: Mapping[str, Any], resumed: Path | None = None) -> TrainSettings:
    """The settings among what a user typed (None where nothing), over those of a resumed run."""
    fields = read_settings(resumed) if resumed and (resumed / SETTINGS).exists() else {}
    fields |= {key: value for key, value in typed.items() if value is not None}
    return TrainSettings.parse(
        {key: fields.get(key) for key in TrainSettings.model_fields}, "options"
    )


def run_training(
    scenario: Scenario,
    settings: TrainSettings,
    out: Path | None = None,
    resume: bool = False,
    quiet: bool = False,
    draws: bool = True,
) -> tuple[Path, dict[str, Any]]:
    """Train in this process. Returns the run folder and its summary; `draws` adds a report."""
    settings = settings.resolved(scenario.robot)
    assert settings.guidance is not None
    stopwatch, value_map, explorer = Stopwatch("planning"), None, None
    if settings.abstraction == "learned":
        explorer = training_explorer(scenario, settings, out if resume else None)
    elif settings.abstraction:
        value_map = plan(scenario, settings.abstraction, settings.cell_size)
    stopwatch.switch("start-up")
    task = ReachTask(scenario, Simulator(scenario), settings.guidance, value_map)
    task.stopwatch = stopwatch
    return train_task(task, settings, out, resume, quiet, draws=draws, explorer=explorer)


def train_task(
    task: ReachTask,
    settings: TrainSettings,
    out: Path | None,
    resume: bool,
    quiet: bool = False,
    before_episode: Callable[[], None] = lambda: None,
    one_arm: bool = False,
    draws: bool = True,
    explorer: Explorer | None = None,
) -> tuple[Path, dict[str, Any]]:
    """Train on any plant, with resolved settings. Ctrl-C saves, and then raises an HrlError."""
    recorded = settings.model_dump() | outcome.scenario_settings(task.scenario)
    name, budgets = task.scenario.name, ("max_steps", "polish_steps")
    with deferred_interrupts(), claim_run_folder(out, name, recorded, resume, budgets) as folder:
        # torch takes seconds to import, so bad input is refused first.
        from hrl_abstraction.learning.any_scene import AnySceneTrainer
        from hrl_abstraction.learning.mapping import MappingTrainer
        from hrl_abstraction.learning.trainer import Trainer

        (folder / SUMMARY).unlink(missing_ok=True)  # a run that goes on is no longer finished
        task.scenario.save(folder)
        trainer: Trainer
        if settings.random_layouts:
            trainer = AnySceneTrainer(task, settings, folder)
        elif explorer:
            trainer = MappingTrainer(task, settings, folder, before_episode, one_arm, explorer)
        else:
            trainer = Trainer(task, settings, folder, before_episode, one_arm)
        progress = trainer.run(not quiet)
        task.scenario.save(folder)
        if stop_requested.is_set():
            raise HrlError(f"stopped and saved at step {progress.steps:,}; {folder} can be resumed")
        return folder, _conclude(task, settings, progress, folder, draws, explorer)


def _conclude(
    task: ReachTask,
    settings: TrainSettings,
    progress: Progress,
    folder: Path,
    draws: bool,
    explorer: Explorer | None,
) -> dict[str, Any]:
    scenario, first = task.scenario, progress.first_success
    task.stopwatch.switch("tests")
    trajectory = task.play(load_policy(folder), scenario.start[None])[0]
    moved = None if progress.kept is None else progress.trials[progress.kept].moved_successes
    figures = {
        "env_steps": progress.steps,
        "steps_to_success": first and first.steps,
        "seconds_to_success": first and first.seconds,
        "success_rate": None if moved is None else moved / ROBUST_STARTS,
        "regions": explorer and len(refined_partition(explorer.belief(scenario.tolerance))),
        "seconds": task.stopwatch.total(),
        "seconds_in": dict(task.stopwatch.seconds),
        "curve": [[trial.steps, trial.mean_error, trial.success] for trial in progress.trials],
    }
    summary = outcome.record_motion(folder, scenario, trajectory, figures)
    if not draws:
        return summary
    curve = "Green tests succeeded, and the star is the policy that was kept."
    blocks = [
        *outcome.summary_blocks(summary),
        *outcome.motion_blocks(scenario, {"policy": trajectory}),
        *outcome.value_map_blocks(scenario, task.value_map),
        *(free_space_blocks(scenario, explorer, trajectory.positions) if explorer else ()),
        report.heading("Learning"),
        report.picture(plots.learning_figure(progress), curve),
        report.heading("Settings"),
        report.facts(settings.model_dump()),
        report.paragraph(
            f"Known beforehand: {outcome.prior_knowledge(settings.abstraction, scenario.robot)}."
        ),
    ]
    report.write_report(folder / report.REPORT, f"Training on {scenario.name}", blocks)
    return summary
