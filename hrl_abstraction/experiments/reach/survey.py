"""`hrl evaluate --random-layouts`: a policy beside the follower, on unseen layouts."""

import time
from collections.abc import Mapping
from dataclasses import asdict, astuple, dataclass
from itertools import islice, product
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from hrl_abstraction.abstraction.random_layouts import random_layouts
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.pilots import FOLLOWER, OBSERVER, Pilot, pilot_and_scenario
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach import outcome
from hrl_abstraction.experiments.run_folder import write_summary
from hrl_abstraction.progress_bar import progress_bar
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.mismatch import Mismatch
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import Score, score

REQUIRED_RATE = 0.9
_FRICTION = 0.03  # of full effort
_PAYLOAD_SHARE = 0.5  # of the first joint's inertia, added by the payload at full reach


@dataclass(frozen=True)
class Row:
    """One method under one kind of dynamics. Error and energy are means over all layouts.

    Attributes:
        time_to_target: The median of the successes, in seconds.
    """

    dynamics: str
    method: str
    successes: int
    mean_error: float
    energy: float
    time_to_target: float | None


def run_survey(
    run: Pilot | str | Path,
    layout: Scenario | str | Path | None,
    count: int,
    out: Path | None,
    seed: int = 0,
) -> tuple[Path, dict[str, Any]]:
    """Run both on random layouts like the scenario, with its mismatch or else with several."""
    named, like = pilot_and_scenario(run, layout)
    like.check_is_one_reach("--random-layouts")
    check_suits_any_scene(named, f"{run}: --random-layouts")
    pilots = {pilot.name: pilot for pilot in (named, FOLLOWER)}
    pilots |= {OBSERVER.name: OBSERVER} if like.mismatch else {}
    recorded = {"policy": str(run), "layouts": count, "seed": seed}
    with outcome.claim(out, f"survey-{like.robot.name}", like, recorded) as folder:
        began = time.perf_counter()
        rows = survey(like, pilots, {} if like.mismatch else _changes(like), count, seed)
        summary = {
            "success": rows[0].successes >= REQUIRED_RATE * count,
            "success_rate": rows[0].successes / count,
            "mean_error": rows[0].mean_error,
            "energy": rows[0].energy,
            "seconds": time.perf_counter() - began,
            "table": [asdict(row) for row in rows],
        }
        write_summary(folder, summary)
        blocks = [survey_table(rows, count)]
        for name, pilot in pilots.items():
            known = outcome.prior_knowledge(pilot, like.robot)
            blocks.append(report.paragraph(f"The {name} knows {known}."))
        report.write_report(folder / report.REPORT, f"Random layouts like {like.name}", blocks)
    return folder, summary


def check_suits_any_scene(pilot: Pilot, option: str) -> None:
    """Raise an InputError for a pilot that knows only the scene it was trained in."""
    if not (pilot.needs_map and pilot.abstraction == FOLLOWER.abstraction):
        raise InputError(f"{option} needs a policy that follows the joint graph")


def survey(
    like: Scenario,
    pilots: Mapping[str, Pilot],
    changes: Mapping[str, Mismatch],
    count: int,
    seed: int,
) -> list[Row]:
    """Each pilot on the same layouts, under each change, or with none on the scenario's plant."""
    kinds = list(changes) or ["with the mismatch" if like.mismatch else "as modelled"]
    scores: dict[tuple[str, str], list[Score]] = {key: [] for key in product(kinds, pilots)}
    # Training draws its layouts from another stream, whatever the seeds are.
    layouts = islice(random_layouts(like, np.random.default_rng([seed, 2])), count)
    with progress_bar("layouts", count, unit="layout") as bar:
        for layout, value_map in layouts:
            plant = Simulator(layout, list(changes.values()), seed)
            for name, pilot in pilots.items():
                first = plant.reset(np.tile(layout.start, (len(kinds), 1)))
                motions = play(layout, plant, pilot.controller(layout, value_map), first)
                for kind, motion in zip(kinds, motions, strict=True):
                    scores[kind, name].append(score(layout, motion))
            bar.update()
    return [_row(*key, each) for key, each in scores.items()]


def survey_table(rows: list[Row], count: int) -> report.Block:
    """The rows for a report."""
    figures = f"successes of {count}", "mean error (m)", "energy", "median time to target (s)"
    return report.table(("dynamics", "method", *figures), map(astuple, rows))


def _row(dynamics: str, method: str, scores: list[Score]) -> Row:
    times = [each.time_to_target or 0.0 for each in scores if each.success]
    error, energy = np.mean([(each.mean_error, each.energy) for each in scores], axis=0).tolist()
    return Row(dynamics, method, len(times), error, energy, median(times) if times else None)


def _changes(like: Scenario) -> dict[str, Mismatch]:
    kinematics, delay = kinematics_of(like.robot), like.control_period
    payload = float(
        f"{_PAYLOAD_SHARE * kinematics.joint_inertias[0] / kinematics.levers[0] ** 2:.1g}"
    )
    return {
        "nominal": Mismatch(),
        f"payload of {payload:g} kg": Mismatch(payload=payload),
        f"friction of {_FRICTION:.0%}": Mismatch(friction=(_FRICTION,)),
        "a step of delay": Mismatch(delay=delay),
        "all three": Mismatch(payload=payload, friction=(_FRICTION,), delay=delay),
    }
