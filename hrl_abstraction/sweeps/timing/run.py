"""Choose the two inputs, time everything on each, and write the table."""

import importlib.util
import logging
import os
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from hrl_abstraction.abstraction.random_layouts import random_layouts
from hrl_abstraction.control.pilots import load_pilot
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.run_folder import claim_run_folder, write_summary
from hrl_abstraction.extras import require
from hrl_abstraction.files import write_atomically
from hrl_abstraction.options import Options, Seed
from hrl_abstraction.sweeps.timing.jobs import Bench, Seconds
from hrl_abstraction.sweeps.timing.steps import time_steps
from hrl_abstraction.world.scenario import SAVED_SCENARIO, Scenario, load_scenario
from hrl_abstraction.world.scenes.generator import generate_scene

Times = dict[str, dict[str, Seconds]]
"""By input, and then by way."""
_WAYS = ("command", "Python", "ROS")
# A label, a job in Python, and the job and way that its time is divided by.
_RATIOS = (
    ("A policy's step, in MuJoCo's", "policy's step", "MuJoCo's step", "Python"),
    ("The follower's step, in MuJoCo's", "follower's step", "MuJoCo's step", "Python"),
    ("Vector speed, of the trainer's", "trainer's stepping", "vector environment's step", "Python"),
    ("Training speed over ROS, of one process's", "training step", "training step", "ROS"),
)
_UNTUNED = 10_000  # added to the seed, past any that a setting was chosen on
_log = logging.getLogger(__name__)


class TimingSettings(Options):
    """The options of `hrl timing`."""

    small: str | None = Field(default=None, title="SCENARIO")
    """By default a random layout for reacher3."""
    large: str | None = Field(default=None, title="SCENARIO")
    """By default a generated cage for arm7."""
    steps: int | None = Field(default=None, ge=100)
    """Cut each training short after this many."""
    seed: Seed = 0


def run_timing(settings: TimingSettings, out: Path | None = None) -> tuple[Path, dict[str, Any]]:
    """One thing at a time. The nodes are left out where there is no rclpy."""
    require("casadi")
    importlib.import_module("hrl_abstraction.experiments.reach.optimize")  # so that no call does
    inputs, times = _inputs(settings), Times()
    with claim_run_folder(out, "timing", settings.model_dump()) as folder:
        for size, scenario in inputs.items():
            scenario.save(runs := folder.resolve() / size)
            budget = {"max_steps": settings.steps} if settings.steps else {}
            bench = Bench(runs / SAVED_SCENARIO, runs, budget)
            ways = {"Python": bench.by_call, "command": bench.by_command}
            ways |= {"ROS": bench.by_nodes} if importlib.util.find_spec("rclpy") else {}
            times[size] = {}
            for way, measure in ways.items():
                _log.info("timing the %s input: %s", size, way)
                times[size][way] = measure()
            times[size]["Python"] |= time_steps(scenario, load_pilot(runs / "python-train"))
        summary = {"success": True, "cores": os.cpu_count(), "times": times}
        write_summary(folder, summary)
        tables = [_times_table(times), _ratios_table(times)]
        text = "\n".join(_markdown(*table) for table in tables)
        write_atomically(folder / "tables.md", text)
        told = ", ".join(f"{size} is {each.name}" for size, each in inputs.items())
        blocks = [report.paragraph(f"Of the inputs, {told}."), *(report.table(*t) for t in tables)]
        report.write_report(folder / report.REPORT, "Timing", blocks)
    print(text)
    return folder, summary


def _inputs(settings: TimingSettings) -> dict[str, Scenario]:
    seed = settings.seed + _UNTUNED
    layouts = random_layouts(load_scenario("reacher3_trap01"), np.random.default_rng(seed))
    small = load_scenario(settings.small) if settings.small else next(layouts)[0]
    large = load_scenario(settings.large) if settings.large else generate_scene("cage", seed=seed)
    return {"small": small, "large": large}


def _times_table(times: Times) -> tuple[list[str], list[list[str]]]:
    columns = [(size, way) for size in times for way in _WAYS if way in times[size]]
    rows = [
        [job[0].upper() + job[1:], *(_duration(times[size][way].get(job)) for size, way in columns)]
        for job in times["small"]["Python"]
    ]
    return ["", *(f"{size.title()}: {way}" for size, way in columns)], rows


def _ratios_table(times: Times) -> tuple[list[str], list[list[str]]]:
    rows = [
        [label, *(f"{each['Python'][job] / each[way][other]:.2f}" for each in times.values())]
        for label, job, other, way in _RATIOS
        if way in times["small"]
    ]
    return ["", *map(str.title, times)], rows


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    unit, scale = ("s", 1) if seconds >= 0.1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.2g}'):g} {unit}"


def _markdown(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
