"""`hrl compare`: a policy, the follower and the optimiser, on one plant and with one score."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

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


@dataclass(frozen=True)
class CompareSettings:
    """What to compare.

    Attributes:
        run: The policy's run folder or shipped name. If None, one is trained as `training` says.
    """

    run: str | Path | None = None
    training: TrainSettings = field(default_factory=TrainSettings)
    optimizing: OptimizeSettings = field(default_factory=OptimizeSettings)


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
    recorded = settings.optimizing.model_dump()
    if settings.run is None:
        recorded |= settings.training.resolved(scenario.robot).model_dump()
    elif settings.training.max_steps or settings.training.polish_steps is not None:
        raise InputError("run: a saved policy is not trained; leave out the run, or the steps")
    else:
        load_policy(settings.run).check_fits(scenario)
        recorded["policy"] = str(settings.run)
    with outcome.claim(out, f"compare-{scenario.name}", scenario, recorded) as folder:
        run = (
            settings.run
            or run_training(scenario, settings.training, folder / "training", quiet=quiet)[0]
        )
        contest = _Contest(scenario, plant or Simulator(scenario), folder)
        policy = contest.run_pilot(load_pilot(run))
        contest.run_pilot(FOLLOWER)
        contest.run_optimizer("optimizer", settings.optimizing)
        if policy["success"]:
            as_fast = {"max_mean_error": policy["mean_error"]}
            contest.run_optimizer(_MATCHED, settings.optimizing.model_copy(update=as_fast))
        return folder, contest.conclude()


def comparison_lines(summary: dict[str, Any]) -> list[str]:
    """A line of figures for each method, for a terminal."""
    shown = ("success", "failure", "mean_error", "energy", "time_to_target", "seconds")
    return [
        f"{name}: {report.summary_line({key: figures.get(key) for key in shown})}"
        for name, figures in summary["methods"].items()
    ]


class _Contest:
    """Gives each method a folder of its own, with its trajectory and summary."""

    def __init__(self, scenario: Scenario, plant: Plant, folder: Path) -> None:
        self._scenario, self._plant, self._folder = scenario, plant, folder
        self._began = time.perf_counter()
        self._figures: dict[str, dict[str, Any]] = {}
        self._trajectories: dict[str, Trajectory] = {}

    def run_pilot(self, pilot: Pilot) -> dict[str, Any]:
        scenario, name, began = self._scenario, pilot.kind, time.perf_counter()
        controller = pilot.controller(scenario, pilot.value_map(scenario))
        training = read_summary(pilot.run) if pilot.run and (pilot.run / SUMMARY).is_file() else {}
        figures = {
            "seconds": time.perf_counter() - began,
            "training_seconds": training.get("seconds"),
            "env_steps": training.get("env_steps"),
            "knows": outcome.prior_knowledge(pilot, scenario.robot),
        }
        [trajectory] = play(scenario, self._plant, controller)
        summary = outcome.record_motion(self._own_folder(name), scenario, trajectory, figures)
        self._trajectories[name], self._figures[name] = trajectory, summary
        return summary

    def run_optimizer(self, name: str, settings: OptimizeSettings) -> None:
        with deferred_interrupts():
            result = optimize(self._scenario, settings)
        if result.rehearsal and not result.failure:  # a failed plan never reaches the plant
            tracker = result.rehearsal.motion.tracker()
            [self._trajectories[name]] = play(self._scenario, self._plant, tracker)
        folder, trajectory = self._own_folder(name), self._trajectories.get(name)
        figures = record_optimization(folder, self._scenario, result, trajectory)
        self._figures[name] = figures | {"knows": KNOWS}

    def conclude(self) -> dict[str, Any]:
        methods, matched = self._figures, self._figures.get(_MATCHED, {})
        failed = [name for name in methods if name != _MATCHED and not methods[name]["success"]]
        has_ratio = matched.get("success") and matched["energy"] > 0
        summary = {
            "success": not failed,
            "failure": "; ".join(f"{name}: {methods[name]['failure']}" for name in failed) or None,
            "energy_ratio": methods["policy"]["energy"] / matched["energy"] if has_ratio else None,
            "seconds": time.perf_counter() - self._began,
            "methods": methods,
        }
        write_summary(self._folder, summary)
        rows = [
            (label, *(each.get(key) for each in methods.values())) for key, label in _ROWS.items()
        ]
        motions = {_LABELS[name]: motion for name, motion in self._trajectories.items()}
        blocks = [
            report.table(
                ["", *(_LABELS[name] for name in methods)],
                [row for row in rows if any(cell is not None for cell in row[1:])],
            ),
            report.paragraph(_verdict(summary["energy_ratio"])),
            *outcome.motion_blocks(self._scenario, motions),
        ]
        title = f"Policy, follower and optimiser on {self._scenario.name}"
        report.write_report(self._folder / report.REPORT, title, blocks)
        return summary

    def _own_folder(self, name: str) -> Path:
        (self._folder / name).mkdir()
        return self._folder / name


def _verdict(energy_ratio: Any) -> str:
    if energy_ratio is None:
        return "Energies are not compared, since that needs two successes at the same mean error."
    return (
        "Slower motion is always cheaper, so energies compare only at equal speed. The policy "
        f"spends {energy_ratio:.2f} times the least that the optimiser found within its mean error."
    )
