"""`hrl evaluate` and `hrl plan` for a scenario with steps."""

import time
from pathlib import Path
from typing import Any

from hrl_abstraction.abstraction.step_routes import plan_task
from hrl_abstraction.control.pilots import Pilot
from hrl_abstraction.control.steps import StepController, play_steps
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach import outcome
from hrl_abstraction.experiments.run_folder import write_summary
from hrl_abstraction.experiments.view.page import route_view
from hrl_abstraction.world.grasping_simulator import GraspingSimulator
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.trajectory import Trajectory


def simulate_steps(pilot: Pilot, scenario: Scenario, seed: int = 0) -> Trajectory:
    """One episode in this process, in which no time passes for the gripper or the planner."""
    plant, controller = GraspingSimulator(scenario, seed), StepController(pilot, scenario)

    def look(seconds: float) -> None:
        if scenario.movers:
            controller.set_obstacles(plant.scenario.obstacles_at(seconds))

    return play_steps(scenario, plant, controller, plant.grip, look)


def run_step_plan(
    scenario: Scenario, recorded: dict[str, Any], out: Path | None
) -> tuple[Path, dict[str, Any]]:
    """Plan all steps, and keep the map of each as value_map_N.npz."""
    began, legs = time.perf_counter(), plan_task(scenario.as_known())
    states = sum(len(leg.value_map.costs) for leg in legs)
    summary = {"success": True, "states": states, "seconds": time.perf_counter() - began}
    with outcome.claim(out, f"plan-{scenario.name}", scenario, recorded) as folder:
        for index, leg in enumerate(legs):
            leg.value_map.save(folder / f"value_map_{index}.npz")
        write_summary(folder, summary)
        rows = [
            (index, step.deed, leg.value_map.costs[0], len(leg.value_map.costs))
            for index, (step, leg) in enumerate(zip(scenario.task, legs, strict=True))
        ]
        blocks = outcome.summary_blocks(summary)
        blocks += [report.table(("step", "does", "cost", "states"), rows), report.heading("Route")]
        blocks += [route_view(scenario, [(leg.scenario, leg.value_map.route) for leg in legs])]
        report.write_report(folder / report.REPORT, f"{scenario.name}: its steps", blocks)
    return folder, summary
