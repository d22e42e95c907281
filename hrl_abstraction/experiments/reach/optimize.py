"""`hrl optimize`: solve for the best motion, and leave a run folder."""

from pathlib import Path
from typing import Any

from hrl_abstraction.control.controller import play
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach import outcome
from hrl_abstraction.experiments.run_folder import claim_run_folder, write_summary
from hrl_abstraction.interrupts import deferred_interrupts
from hrl_abstraction.trajopt.optimizer import Result, optimize
from hrl_abstraction.trajopt.settings import OptimizeSettings
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import Trajectory

KNOWS = "the target, the obstacles, and the arm's geometry and dynamics"


def run_optimization(
    scenario: Scenario, settings: OptimizeSettings, out: Path | None = None, draws: bool = True
) -> tuple[Path, dict[str, Any]]:
    """Optimise and execute in this process. Returns the run folder and its summary."""
    scenario.check_is_one_reach("the optimiser")
    recorded = settings.model_dump() | outcome.scenario_settings(scenario)
    with claim_run_folder(out, f"optimize-{scenario.name}", recorded) as folder:
        with deferred_interrupts():  # a solver's call cannot be broken off
            result = optimize(scenario, settings)
        trajectory = executed(scenario, result)
        return folder, report_optimization(folder, scenario, settings, result, trajectory, draws)


def executed(scenario: Scenario, result: Result) -> Trajectory | None:
    """The plan's motion on the scenario's plant, which may differ from the one it rehearsed on."""
    if result.rehearsal and scenario.mismatch:
        return play(scenario, Simulator(scenario), result.rehearsal.motion.controller())[0]
    return result.rehearsal.trajectory if result.rehearsal else None


def record_optimization(
    folder: Path, scenario: Scenario, result: Result, trajectory: Trajectory | None
) -> dict[str, Any]:
    """Write summary.json and, if the plan was executed, trajectory.csv."""
    figures: dict[str, Any] = (
        {"success": False, "failure": result.failure} if result.failure else {}
    )
    figures |= {
        "seconds": result.seconds,
        "cpu_seconds": result.cpu_seconds,
        "iterations": result.iterations,
    }
    if trajectory is None:
        write_summary(folder, figures)
        return figures
    return outcome.record_motion(folder, scenario, trajectory, figures)


def report_optimization(
    folder: Path,
    scenario: Scenario,
    settings: OptimizeSettings,
    result: Result,
    trajectory: Trajectory | None,
    draws: bool = True,
) -> dict[str, Any]:
    """Fill a claimed run folder, and return its summary."""
    scenario.save(folder)
    summary = record_optimization(folder, scenario, result, trajectory)
    if not draws:
        return summary
    blocks = [
        *outcome.summary_blocks(summary),
        report.paragraph(f"Known beforehand: {KNOWS}."),
        *(outcome.motion_blocks(scenario, {"optimiser": trajectory}) if trajectory else ()),
        report.heading("Settings"),
        report.facts(settings.model_dump()),
    ]
    report.write_report(folder / report.REPORT, f"The optimised motion on {scenario.name}", blocks)
    return summary
