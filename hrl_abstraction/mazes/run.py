"""Run STAR or GARA into a run folder."""

import io
import time
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.revision import revise
from hrl_abstraction.experiments.run_folder import (
    SETTINGS,
    SUMMARY,
    claim_run_folder,
    read_settings,
    write_summary,
)
from hrl_abstraction.files import write_atomically
from hrl_abstraction.mazes.presets import new_agent
from hrl_abstraction.mazes.report import write_star_report
from hrl_abstraction.mazes.settings import StarSettings
from hrl_abstraction.mazes.star.agent import Agent
from hrl_abstraction.mazes.star.storage import (
    borrow_controller,
    drop_older_checkpoints,
    latest_checkpoint,
)
from hrl_abstraction.mazes.star.training import Schedule, final_test, train

VALUE_MAP = "value_map.csv"
DISCOUNT = 0.9  # of the value map, per move length


def run_star(
    settings: StarSettings, out: Path | None = None, resume: bool = False
) -> tuple[Path, dict[str, Any]]:
    """Train, test and report. Returns the run folder and its summary."""
    layout = settings.read_layout()
    agent = new_agent(settings, layout)
    max_steps = settings.max_steps or agent.tuning.max_steps
    if settings.controller and not (resume and out and latest_checkpoint(out)):
        borrow_controller(settings.controller, agent)
        if (spent := agent.pretrained_steps) > max_steps:
            raise InputError(f"--max-steps: the Controller alone took {spent:,}; allow more")
    resolved = settings.model_dump(mode="json") | {
        "boxes": len(agent.commander.partition),
        "max_steps": max_steps,
        "layout": layout and layout.model_dump(mode="json"),
        "tuning": asdict(agent.tuning),
    }
    # A maze's file may have moved: it is the layout that must be the same.
    may_change = ["max_steps", "stop", *(["maze"] if layout else [])]
    if resume and out and (out / SETTINGS).exists():
        may_change += _as_good_as_stored(settings, read_settings(out))
    schedule = Schedule(settings.seed, max_steps, stops_early=settings.stop == "first-success")
    name = f"{settings.method}-{Path(settings.maze).stem}"
    with claim_run_folder(out, name, resolved, resume, may_change) as folder:
        # At a fixed budget the last agent counts, even if an earlier one did better.
        figure = "success_rate" if schedule.stops_early else "env_steps"
        work = partial(_learn, agent, settings, schedule)
        summary = revise(folder, work, lambda summary: (summary[figure],))
        drop_older_checkpoints(folder)
    return folder, summary


def _as_good_as_stored(settings: StarSettings, stored: Mapping[str, Any]) -> list[str]:
    """A task's name in another case, and options that a run is older than, at their defaults."""
    newer = {name: field for name, field in StarSettings.model_fields.items() if name not in stored}
    same = [name for name, field in newer.items() if getattr(settings, name) == field.default]
    return same + ["maze"] * (str(stored.get("maze")).lower() == settings.maze.lower())


def _learn(
    agent: Agent, settings: StarSettings, schedule: Schedule, folder: Path
) -> dict[str, Any]:
    if (folder / SUMMARY).exists() and not latest_checkpoint(folder):
        raise InputError(f"{folder}: its checkpoint is gone; put it back, or choose another --out")
    progress = train(agent, folder, schedule)
    began, cpu_began = time.monotonic(), time.process_time()
    episodes = final_test(agent, settings.seed)
    rate = float(episodes.succeeded.mean())
    success = rate >= agent.tuning.required_rate
    # Checks that decide when to stop steer training, so they are experience too.
    counted_steps = progress.env_steps + schedule.stops_early * progress.test_steps
    summary = {
        "success": success,
        "success_rate": rate,
        "success_rate_at_last_step": float(episodes.at_goal.mean()),
        "env_steps": progress.env_steps,
        "counted_steps": counted_steps,
        "steps_to_success": counted_steps if success else None,
        "pretraining_steps": agent.pretrained_steps,
        "test_steps": progress.test_steps + int(episodes.lengths.sum()),
        "episode_length": float(episodes.steps_to_goal.mean()),
        "regions": len(agent.commander.partition),
        "reachability_cuts": progress.reachability_cuts,
        "seconds": progress.seconds + time.monotonic() - began,
        "cpu_seconds": progress.cpu_seconds + time.process_time() - cpu_began,
    }
    _write_value_map(folder / VALUE_MAP, agent)
    write_star_report(folder, settings, summary, agent, progress, episodes)
    write_summary(folder, summary)
    return summary


def _write_value_map(path: Path, agent: Agent) -> None:
    graph, maze = agent.commander.graph, agent.maze
    centres = graph.partition.centres
    goal_boxes = np.unique(
        agent.commander.locate(centres, np.tile(maze.goal, (len(centres), 1)))[1]
    )
    solved = graph.value_map(goal_boxes, maze.axes, DISCOUNT ** (1 / agent.tuning.move_length))
    columns, text = solved.columns(), io.StringIO()
    rows = np.column_stack(list(columns.values()))
    np.savetxt(text, rows, "%.9g", ",", header=",".join(columns), comments="")
    write_atomically(path, text.getvalue())
