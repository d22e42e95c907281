"""`hrl evaluate`: run a saved policy or the follower, without learning."""

import time
from pathlib import Path
from typing import Any

import numpy as np

from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.pilots import Pilot, load_pilot
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach import outcome
from hrl_abstraction.learning.progress import ROBUST_STARTS, moved_successes
from hrl_abstraction.world.scenario import Scenario, load_scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import Trajectory


def pilot_and_scenario(run: str | Path, scenario: str | Path | None) -> tuple[Pilot, Scenario]:
    """A pilot, and a scenario that it fits: the one named, or else its run's own."""
    pilot = load_pilot(run)
    if not (scenario := scenario or pilot.own_scenario):
        raise InputError(f"{run}: has no scenario of its own; name one with --scenario")
    loaded = load_scenario(scenario)
    pilot.check_fits(loaded)
    return pilot, loaded


def run_evaluation(
    run: str | Path, scenario_name: str | Path | None = None, out: Path | None = None, seed: int = 0
) -> tuple[Path, dict[str, Any]]:
    """Run a pilot from the start pose, and from moved starts for its success rate."""
    pilot, scenario = pilot_and_scenario(run, scenario_name)
    began, rng = time.perf_counter(), np.random.default_rng(seed)
    plant, value_map = Simulator(scenario), pilot.value_map(scenario)
    [trajectory] = play(scenario, plant, pilot.controller(scenario, value_map))
    moved = moved_successes(scenario, plant, pilot.controller(scenario, value_map), rng)
    figures = {"success_rate": moved / ROBUST_STARTS, "seconds": time.perf_counter() - began}
    recorded = {"policy": str(run), "seed": seed}
    with outcome.claim(out, f"evaluate-{scenario.name}", scenario, recorded) as folder:
        return folder, record_evaluation(folder, scenario, value_map, pilot, trajectory, figures)


def record_evaluation(
    folder: Path,
    scenario: Scenario,
    value_map: ValueMap | None,
    pilot: Pilot,
    trajectory: Trajectory,
    figures: dict[str, Any],
) -> dict[str, Any]:
    """Fill a claimed run folder with a pilot's episode."""
    summary = outcome.record_motion(folder, scenario, trajectory, figures)
    blocks = outcome.summary_blocks(summary)
    blocks += outcome.episode_blocks(scenario, value_map, pilot, trajectory)
    report.write_report(folder / report.REPORT, f"The {pilot.kind} on {scenario.name}", blocks)
    return summary
