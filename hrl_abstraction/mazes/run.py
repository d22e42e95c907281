"""Run STAR or GARA into a run folder."""

import io
import time
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hrl_abstraction.abstraction.partition import Partition
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.revision import revise
from hrl_abstraction.experiments.run_folder import SUMMARY, claim_run_folder, write_summary
from hrl_abstraction.files import write_atomically
from hrl_abstraction.mazes.abstraction.reachability import halve
from hrl_abstraction.mazes.ant_maze import AntMaze
from hrl_abstraction.mazes.point_maze import Layout, PointMaze
from hrl_abstraction.mazes.report import write_star_report
from hrl_abstraction.mazes.settings import StarSettings
from hrl_abstraction.mazes.star.agent import Agent
from hrl_abstraction.mazes.star.storage import (
    borrow_controller,
    drop_older_checkpoints,
    latest_checkpoint,
)
from hrl_abstraction.mazes.star.training import final_test, seed_networks, train
from hrl_abstraction.mazes.star.tuning import ANT, POINT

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
        if (spent := agent.controller.learner.num_timesteps) > max_steps:
            raise InputError(f"--max-steps: the Controller alone took {spent:,}; allow more")
    resolved = settings.model_dump(mode="json") | {
        "boxes": len(agent.commander.partition),
        "max_steps": max_steps,
        "layout": layout and layout.model_dump(mode="json"),
        "tuning": asdict(agent.tuning),
    }
    name = f"{settings.method}-{Path(settings.maze).stem}"
    # The maze's file may have moved: it is the layout that must be the same.
    with claim_run_folder(out, name, resolved, resume, ("max_steps", "maze")) as folder:
        summary = revise(folder, partial(_learn, agent, settings, max_steps), _merit)
        drop_older_checkpoints(folder)
    return folder, summary


def _merit(summary: Mapping[str, Any]) -> tuple[float]:
    return (summary["success_rate"],)


def _learn(agent: Agent, settings: StarSettings, max_steps: int, folder: Path) -> dict[str, Any]:
    if (folder / SUMMARY).exists() and not latest_checkpoint(folder):
        raise InputError(f"{folder}: its checkpoint is gone; put it back, or choose another --out")
    progress = train(agent, folder, settings.seed, max_steps, settings.refinement)
    began, cpu_began = time.monotonic(), time.process_time()
    episodes = final_test(agent, settings.seed)
    rate = float(episodes.succeeded.mean())
    success = rate >= agent.tuning.required_rate
    summary = {
        "success": success,
        "success_rate": rate,
        "env_steps": progress.env_steps,
        "steps_to_success": progress.env_steps if success else None,
        "pretraining_steps": agent.controller.learner.num_timesteps,
        "test_steps": progress.test_steps + int(episodes.lengths.sum()),
        "episode_length": float(episodes.lengths.mean()),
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
    graph = agent.commander.graph
    goal_boxes = graph.partition.locate(agent.maze.goal[None])
    solved = graph.value_map(goal_boxes, ("x", "y"), DISCOUNT ** (1 / agent.tuning.move_length))
    columns, text = solved.columns(), io.StringIO()
    rows = np.column_stack(list(columns.values()))
    np.savetxt(text, rows, "%.9g", ",", header=",".join(columns), comments="")
    write_atomically(path, text.getvalue())


def new_agent(settings: StarSettings, layout: Layout | None) -> Agent:
    """An untrained agent. Its boxes come from halving the largest, which ignores the walls."""
    maze, tuning = (PointMaze(layout), POINT) if layout else (AntMaze(), ANT)
    partition = Partition.whole(maze.bounds)
    while len(partition) < (settings.boxes or tuning.starting_boxes):
        partition = halve(partition, int(partition.extents.prod(axis=1).argmax()), smallest_side=0)
    seed_networks(settings.seed)
    return Agent(
        maze, tuning, partition, settings.method == "star", settings.commander == "learned"
    )
