"""`hrl adapt --learn-steps`: reinforcement learning on the fitted model. The arm does not move."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from hrl_abstraction.control.pilots import Pilot, load_pilot
from hrl_abstraction.control.policy import POLICY_FILE, load_policy
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach.survey import survey, survey_table
from hrl_abstraction.experiments.reach.train import run_training
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.world.scenario import Scenario

_STEPS_PER_LAYOUT, _MOST_LAYOUTS, _MOST_TESTS = 5000, 2000, 40


def improve(
    fitted: Scenario, pilot: Pilot, steps: int, seed: int, folder: Path
) -> tuple[dict[str, Any], list[report.Block]]:
    """Train a policy for any scene, which becomes the run's unless it fails more than the pilot.

    Returns the figures and the report's section.
    """
    model, layouts = fitted.as_known(), min(1 + steps // _STEPS_PER_LAYOUT, _MOST_LAYOUTS)
    settings = TrainSettings(random_layouts=layouts, max_steps=steps, seed=seed)
    run, training = run_training(model, settings, folder / "training", draws=False)
    pilots = {replace(pilot, fit=model.robot.fit).name: pilot, "learned policy": load_pilot(run)}
    count = min(layouts, _MOST_TESTS)
    before, after = survey(model, pilots, {}, count, seed)
    if is_kept := after.successes >= before.successes:
        load_policy(run).save(folder / POLICY_FILE)
    verdict = "now drives the arm" if is_kept else "failed more often, and is only in training/"
    told = (
        f"A policy learned for {training['env_steps']:,} steps on the fitted model. It {verdict}."
    )
    figures = {
        "env_steps": training["env_steps"],
        "learned_policy_kept": is_kept,
        "table": [asdict(before), asdict(after)],
    }
    table = survey_table([before, after], count)
    return figures, [report.heading("What learning adds"), report.paragraph(told), table]
