"""Run Algorithm 1 on a task, into a run folder."""

import logging
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.experiments.revision import revise
from hrl_abstraction.experiments.run_folder import (
    SETTINGS,
    claim_run_folder,
    is_finished,
    read_settings,
    read_summary,
    write_summary,
)
from hrl_abstraction.interrupts import deferred_interrupts, stop_requested
from hrl_abstraction.learning.hierarchy import Env, Level, Policy, Score, evaluate, learn_hierarchy
from hrl_abstraction.rooms.chain import HierarchySettings, build_chain, recipes
from hrl_abstraction.rooms.curves import (
    SUCCESS_RATE,
    steps_to_success,
    write_curves,
)
from hrl_abstraction.rooms.page import assess_rooms, write_page
from hrl_abstraction.rooms.task import Task

POLICY = "policy.safetensors"
FINAL_EPISODES = 200
SECONDS_BETWEEN_LINES = 5.0

logger = logging.getLogger(__name__)


def run_hierarchy(
    settings: HierarchySettings, out: Path | None = None, resume: bool = False
) -> tuple[Path, dict[str, Any]]:
    """Learn a task, and return the run folder and its summary.

    With `resume`, a finished run in `out` is kept and an unfinished one is repeated from its seed.
    """
    task = Task.load(settings.task)
    record = {
        **settings.model_dump(mode="json"),
        "definition": task.model_dump(mode="json", exclude_none=True),
        "levels": {name: asdict(recipe) for name, recipe in recipes(task, settings).items()},
    }
    name = Path(settings.task).stem
    with claim_run_folder(out, name, record, resume) as folder, deferred_interrupts():
        if not is_finished(folder):  # so a complete repeat has nothing to be worse than
            revise(folder, partial(_learn, name, task, settings), lambda _: (), result=POLICY)
        return folder, read_summary(folder)


def read_run(folder: Path) -> tuple[HierarchySettings, Task]:
    """The settings of a run, and its task as it was then."""
    record, source = read_settings(folder), str(folder / SETTINGS)
    given = {key: record.get(key) for key in HierarchySettings.model_fields}
    return HierarchySettings.parse(given, source), Task.parse(record.get("definition"), source)


def load_policy(folder: Path) -> tuple[Policy, Env]:
    """A run's final unbiased policy, and a new ground environment to use it in."""
    settings, task = read_run(folder)
    ground = build_chain(task, settings)[-1]
    assert isinstance(ground, Level)
    env = ground.make_env()
    learner: Any = ground.make_learner(env, settings.seed)
    learner.restore(folder / POLICY)
    return learner, env


def _learn(name: str, task: Task, settings: HierarchySettings, folder: Path) -> dict[str, Any]:
    chain = build_chain(task, settings)
    ground = chain[-1]
    assert isinstance(ground, Level)
    began = time.perf_counter()
    invariant = settings.shaping == "return-invariant"
    results = learn_hierarchy(chain, settings.seed, invariant, _progress_printer())
    policy: Any = results[-1].policy
    policy.save(folder / POLICY)
    write_curves(folder, results)
    summary: dict[str, Any]
    if stop_requested.is_set():  # there is no time for tests or a report
        summary = {"success": False, "interrupted": True, "env_steps": results[-1].env_steps}
        write_summary(folder, summary)
        return summary
    with ground.make_env() as env:
        env.reset(seed=settings.seed)
        success_rate, episode_length = evaluate(policy, env, FINAL_EPISODES)
        route = _route(task, policy, env)
    seconds = time.perf_counter() - began
    assessment = assess_rooms(task)
    summary = {
        "success": success_rate >= SUCCESS_RATE,
        "env_steps": results[-1].env_steps,
        "steps_to_success": steps_to_success(results[-1].scores),
        "success_rate": success_rate,
        "episode_length": episode_length,
        "optimal_length": assessment.optimal_length if task.ground == "grid" else None,
        "seconds": seconds,
        "regions": len(task.plan.regions),
        "quality": assessment.figures,
    }
    write_page(folder, name, task, settings, summary, results, assessment, route)
    write_summary(folder, summary)
    return summary


def _route(task: Task, policy: Policy, env: Env) -> Floats:
    """The (column, row) positions of one episode on the ground level."""
    states, is_over = [env.reset()[0]], False
    while not is_over:
        state, _, ended, timed_out, _ = env.step(policy.best_action(states[-1]))
        states.append(state)
        is_over = ended or timed_out
    if task.ground == "drive":
        return np.array(states)[:, :2]
    return np.array(list(task.plan.cell_index), float)[np.array(states) // len(task.stages.stages)]


def _progress_printer() -> Callable[[str, Score], None]:
    last_line = time.monotonic()

    def show(level: str, score: Score) -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            logger.info(
                f"{level}: {score.env_steps:,} steps, {score.success_rate:.0%} completed, "
                f"mean length {score.episode_length:.1f}"
            )

    return show
