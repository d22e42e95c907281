"""`hrl evaluate`: run a saved policy, without learning."""

import time
from pathlib import Path
from typing import Any

import numpy as np

from hrl_abstraction.abstraction.catalogue import plan
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach import outcome
from hrl_abstraction.experiments.reach.learned_map import recalled_map
from hrl_abstraction.experiments.run_folder import claim_run_folder
from hrl_abstraction.learning.policy import Policy, load_policy
from hrl_abstraction.learning.progress import ROBUST_RADIANS, ROBUST_STARTS
from hrl_abstraction.world.plant import Plant
from hrl_abstraction.world.scenario import SAVED_SCENARIO, Scenario, load_scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import Trajectory, score


def policy_and_scenario(run: str | Path, scenario: str | Path | None) -> tuple[Policy, Scenario]:
    """A saved policy, and a scenario that it fits: the one named, or else its run's own."""
    policy = load_policy(run)
    own = policy.folder / SAVED_SCENARIO
    if not scenario and not own.is_file():
        raise InputError(f"{run}: this policy has no scenario of its own; name one with --scenario")
    loaded = load_scenario(scenario or own)
    policy.check_fits(loaded)
    return policy, loaded


def map_for(policy: Policy, scenario: Scenario) -> ValueMap | None:
    """The value map that the policy observes. Other guidance is only reward, and needs none."""
    card = policy.card
    if card.guidance != "progress" or card.abstraction is None:
        return None
    if card.abstraction == "learned":
        return recalled_map(policy.folder, scenario)
    return plan(scenario, card.abstraction, card.cell_size)


def policy_task(scenario: Scenario, plant: Plant, value_map: ValueMap | None) -> ReachTask:
    """The task that gives a policy its observations, with the map from `map_for`."""
    return ReachTask(scenario, plant, "progress" if value_map else "none", value_map)


def run_evaluation(
    run: str | Path, scenario_name: str | Path | None = None, out: Path | None = None, seed: int = 0
) -> tuple[Path, dict[str, Any]]:
    """Run a policy from the start pose, and from moved starts for its success rate."""
    policy, scenario = policy_and_scenario(run, scenario_name)
    began = time.perf_counter()
    task = policy_task(scenario, Simulator(scenario), map_for(policy, scenario))
    trajectory = task.play(policy, scenario.start[None])[0]
    starts = scenario.moved_starts(ROBUST_STARTS, ROBUST_RADIANS, np.random.default_rng(seed))
    successes = [score(scenario, moved).success for moved in task.play(policy, starts)]
    figures = {
        "success_rate": sum(successes) / len(successes),
        "seconds": time.perf_counter() - began,
    }
    recorded = {"policy": str(run), "seed": seed, **outcome.scenario_settings(scenario)}
    with claim_run_folder(out, f"evaluate-{scenario.name}", recorded) as folder:
        return folder, record_evaluation(folder, task, policy, trajectory, figures)


def record_evaluation(
    folder: Path, task: ReachTask, policy: Policy, trajectory: Trajectory, figures: dict[str, Any]
) -> dict[str, Any]:
    """Fill a claimed run folder with a saved policy's episode."""
    scenario = task.scenario
    scenario.save(folder)
    summary = outcome.record_motion(folder, scenario, trajectory, figures)
    known = outcome.prior_knowledge(policy.card.abstraction, scenario.robot)
    blocks = [
        *outcome.summary_blocks(summary),
        report.paragraph(f"Known beforehand: {known}."),
        *outcome.motion_blocks(scenario, {"policy": trajectory}),
        *outcome.value_map_blocks(scenario, task.value_map),
    ]
    report.write_report(folder / report.REPORT, f"A saved policy on {scenario.name}", blocks)
    return summary
