"""`hrl plan`: solve an abstraction and draw its value map."""

import time
from pathlib import Path
from typing import Any

from hrl_abstraction.abstraction.catalogue import DEFAULT_ABSTRACTION, plan
from hrl_abstraction.abstraction.value_map import VALUE_MAP_FILE
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach import outcome
from hrl_abstraction.experiments.reach.steps import run_step_plan
from hrl_abstraction.experiments.run_folder import write_summary
from hrl_abstraction.experiments.view.page import route_view
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.world.scenario import Scenario


def run_plan(
    scenario: Scenario, settings: TrainSettings, out: Path | None = None
) -> tuple[Path, dict[str, Any]]:
    """Solve the abstraction that training with these settings would use."""
    settings = settings.resolved(scenario.robot)
    if settings.abstraction is None:
        raise InputError(f"guidance: {settings.guidance} uses no map; give one that does")
    recorded = settings.model_dump(include={"abstraction", "cell_size"})
    if scenario.task and settings.abstraction == DEFAULT_ABSTRACTION:
        return run_step_plan(scenario, recorded, out)
    scenario.check_has_one_goal(settings.abstraction)
    began = time.perf_counter()
    value_map = plan(scenario, settings.abstraction, settings.cell_size)
    summary = {
        "success": True,
        "states": len(value_map.costs),
        "seconds": time.perf_counter() - began,
    }
    with outcome.claim(out, f"plan-{scenario.name}", scenario, recorded) as folder:
        value_map.save(folder / VALUE_MAP_FILE)
        write_summary(folder, summary)
        blocks, route = outcome.summary_blocks(summary), outcome.route_of(scenario, value_map)
        if route is not None and len(scenario.target) == 3:
            blocks += [
                report.heading("Route and value map"),
                route_view(scenario, [(scenario, route)], value_map),
            ]
        else:
            blocks += outcome.value_map_blocks(scenario, value_map)
        report.write_report(
            folder / report.REPORT, f"{scenario.name}: {settings.abstraction}", blocks
        )
    return folder, summary
