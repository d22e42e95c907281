"""`hrl compare`: a policy, the follower and the optimiser, on one plant and with one score."""

import time
from pathlib import Path
from typing import Any, NamedTuple

from hrl_abstraction.control.controller import play
from hrl_abstraction.control.pilots import FOLLOWER, Pilot, load_pilot
from hrl_abstraction.control.policy import load_policy
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach import outcome
from hrl_abstraction.experiments.reach.optimize import KNOWS, record_optimization
from hrl_abstraction.experiments.reach.train import run_training
from hrl_abstraction.experiments.run_folder import SUMMARY, read_summary, write_summary
from hrl_abstraction.interrupts import deferred_interrupts
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.trajopt.optimizer import optimize
from hrl_abstraction.trajopt.settings import OptimizeSettings
from hrl_abstraction.world.plant import Plant
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import Trajectory

_MATCHED = "optimizer_matched"
_LABELS = {
    "policy": "policy",
    "follower": "follower",
    "optimizer": "optimiser",
    _MATCHED: "optimiser, as fast as the policy",
}
_ROWS = {
    "success": "success",
    "failure": "failure",
    "mean_error": "mean error (m)",
    "energy": "energy",
    "time_to_target": "time to target (s)",
    "clearance": "clearance (m)",
    "seconds": "planning (s)",
    "training_seconds": "training (s)",
    "env_steps": "training steps",
    "knows": "known beforehand",
}
_PRINTED = ("success", "failure", "mean_error", "energy", "time_to_target", "seconds")


class _Entry(NamedTuple):
    """One method's result. Its own folder holds the same."""

    figures: dict[str, Any]
    motion: Trajectory | None


class CompareSettings(TrainSettings, OptimizeSettings):
    """The options of `hrl compare`: those of training, those of optimising, and the policy."""

    run: str | None = None
    """A run folder, or a shipped policy's robot; by default a policy is trained first."""


def run_comparison(
    scenario: Scenario,
    settings: CompareSettings,
    out: Path | None = None,
    plant: Plant | None = None,
    quiet: bool = False,
) -> tuple[Path, dict[str, Any]]:
    """Run each method for an episode, by default in the simulator. Returns folder and summary.

    It succeeds if the policy, the follower and the optimiser all do.
    """
    scenario.check_is_one_reach("a comparison")
    training = TrainSettings.among(dict(settings))
    optimizing = OptimizeSettings.among(dict(settings))
    recorded = optimizing.model_dump()
    if settings.run is None:
        recorded |= training.resolved(scenario.robot).model_dump()
    elif training.max_steps or training.polish_steps is not None:
        raise InputError("run: a saved policy is not trained; leave out the run, or the steps")
    else:
        load_policy(settings.run).check_fits(scenario)
        recorded["policy"] = settings.run
    with outcome.claim(out, f"compare-{scenario.name}", scenario, recorded) as folder:
        run = settings.run or run_training(scenario, training, folder / "training", quiet=quiet)[0]
        plant, began = plant or Simulator(scenario), time.perf_counter()
        entries = {
            "policy": _run_pilot(scenario, load_pilot(run), plant, folder / "policy"),
            "follower": _run_pilot(scenario, FOLLOWER, plant, folder / "follower"),
            "optimizer": _run_optimizer(scenario, optimizing, plant, folder / "optimizer"),
        }
        if (policy := entries["policy"].figures)["success"]:
            as_fast = optimizing.model_copy(update={"max_mean_error": policy["mean_error"]})
            entries[_MATCHED] = _run_optimizer(scenario, as_fast, plant, folder / _MATCHED)
        summary = _conclude(scenario, entries, time.perf_counter() - began, folder)
    if not quiet:
        for name, (figures, _) in entries.items():
            print(f"{name}:", report.summary_line({key: figures.get(key) for key in _PRINTED}))
    return folder, summary


def _run_pilot(scenario: Scenario, pilot: Pilot, plant: Plant, folder: Path) -> _Entry:
    began, controller = time.perf_counter(), pilot.controller(scenario, pilot.value_map(scenario))
    training = read_summary(pilot.run) if pilot.run and (pilot.run / SUMMARY).is_file() else {}
    figures = {
        "seconds": time.perf_counter() - began,
        "training_seconds": training.get("seconds"),
        "env_steps": training.get("env_steps"),
        "knows": outcome.prior_knowledge(pilot, scenario.robot),
    }
    [motion] = play(scenario, plant, controller)
    folder.mkdir()
    return _Entry(outcome.record_motion(folder, scenario, motion, figures), motion)


def _run_optimizer(
    scenario: Scenario, settings: OptimizeSettings, plant: Plant, folder: Path
) -> _Entry:
    with deferred_interrupts():
        result, motion = optimize(scenario, settings), None
    if result.rehearsal and not result.failure:  # a failed plan never reaches the plant
        [motion] = play(scenario, plant, result.rehearsal.motion.controller())
    folder.mkdir()
    return _Entry(record_optimization(folder, scenario, result, motion) | {"knows": KNOWS}, motion)


def _conclude(
    scenario: Scenario, entries: dict[str, _Entry], seconds: float, folder: Path
) -> dict[str, Any]:
    methods = {name: entry.figures for name, entry in entries.items()}
    failed = [name for name in methods if name != _MATCHED and not methods[name]["success"]]
    matched = methods.get(_MATCHED, {})
    has_ratio = matched.get("success") and matched["energy"] > 0
    summary = {
        "success": not failed,
        "failure": "; ".join(f"{name}: {methods[name]['failure']}" for name in failed) or None,
        "energy_ratio": methods["policy"]["energy"] / matched["energy"] if has_ratio else None,
        "seconds": seconds,
        "methods": methods,
    }
    write_summary(folder, summary)
    rows = [(label, *(each.get(key) for each in methods.values())) for key, label in _ROWS.items()]
    filled = [row for row in rows if any(cell is not None for cell in row[1:])]
    motions = {_LABELS[name]: entry.motion for name, entry in entries.items() if entry.motion}
    blocks = [
        report.table(["", *(_LABELS[name] for name in methods)], filled),
        report.paragraph(_verdict(summary["energy_ratio"])),
        *outcome.motion_blocks(scenario, motions),
    ]
    title = f"Policy, follower and optimiser on {scenario.name}"
    report.write_report(folder / report.REPORT, title, blocks)
    return summary


def _verdict(energy_ratio: Any) -> str:
    if energy_ratio is None:
        return "Energies are not compared, since that needs two successes at the same mean error."
    return (
        "Slower motion is always cheaper, so energies compare only at equal speed. The policy "
        f"spends {energy_ratio:.2f} times the least that the optimiser found within its mean error."
    )
