"""`hrl evaluate`: run a saved policy or the follower, without learning."""

import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, PositiveInt

from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.pilots import Pilot, pilot_and_scenario
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach import outcome
from hrl_abstraction.experiments.reach.steps import simulate_steps
from hrl_abstraction.learning.progress import ROBUST_STARTS, moved_successes
from hrl_abstraction.options import Options, Seed
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import Trajectory, score


class EvaluateSettings(Options):
    """The options of `hrl evaluate`."""

    run: str
    """A run folder, a shipped policy's robot, follower or observer."""
    scenario: str | None = None
    """A layout; by default the run's own."""
    random_layouts: PositiveInt | None = None
    """Run it beside the follower on this many random layouts like the scenario."""
    throw: float | None = Field(default=None, gt=0, le=20)
    """Add a ball, aimed at this many m/s at where the hand would be halfway."""
    seed: Seed = 0


def run_evaluation(
    run: Pilot | str | Path,
    scenario_name: Scenario | str | Path | None = None,
    out: Path | None = None,
    seed: int = 0,
    draws: bool = True,
) -> tuple[Path, dict[str, Any]]:
    """Run a pilot from the start pose, and from moved starts for its success rate."""
    pilot, scenario = pilot_and_scenario(run, scenario_name)
    began, rng = time.perf_counter(), np.random.default_rng(seed)
    if scenario.task:
        trajectory, value_map, figures = simulate_steps(pilot, scenario, seed), None, {}
    else:
        plant, controller = Simulator(scenario, seed=seed), pilot.controller(scenario)
        value_map = controller.value_map
        [trajectory] = play(scenario, plant, controller)
        make = partial(pilot.controller, scenario, value_map)
        figures = {"success_rate": moved_successes(scenario, plant, make, rng) / ROBUST_STARTS}
        if scenario.movers and value_map:
            [blind] = play(scenario, plant, make().__call__)  # which cannot be shown the scene
            figures["success_if_blind"] = score(scenario, blind).success
    figures["seconds"] = time.perf_counter() - began
    recorded = {"policy": str(run), "seed": seed}
    with outcome.claim(out, f"evaluate-{scenario.name}", scenario, recorded) as folder:
        if not draws:
            return folder, outcome.record_motion(folder, scenario, trajectory, figures)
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
