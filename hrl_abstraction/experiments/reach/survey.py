"""`hrl evaluate --random-layouts`: a policy beside the follower, on unseen layouts."""

import itertools
import time
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hrl_abstraction.abstraction.random_layouts import random_layouts
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.pilots import FOLLOWER, pilot_and_scenario
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach import outcome
from hrl_abstraction.experiments.run_folder import write_summary
from hrl_abstraction.progress_bar import progress_bar
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.mismatch import Mismatch
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import score

REQUIRED_RATE = 0.9
_FRICTION = 0.03  # of full effort
_PAYLOAD_SHARE = 0.5  # of the first joint's inertia, added by the payload at full reach


@dataclass(frozen=True)
class Row:
    """One method under one kind of dynamics. Error and energy are means over all layouts."""

    dynamics: str
    method: str
    successes: int
    mean_error: float
    energy: float


def run_survey(
    run: str | Path, scenario_name: str | Path | None, count: int, out: Path | None, seed: int = 0
) -> tuple[Path, dict[str, Any]]:
    """Run both on random layouts like the scenario, with its mismatch or else with several."""
    named, like = pilot_and_scenario(run, scenario_name)
    if not (named.needs_map and named.abstraction == FOLLOWER.abstraction):
        raise InputError(f"{run}: --random-layouts needs a policy that follows the joint graph")
    pilots, changes = list(dict.fromkeys([named, FOLLOWER])), _changes(like)
    recorded = {"policy": str(run), "layouts": count, "seed": seed}
    with outcome.claim(out, f"survey-{like.robot.name}", like, recorded) as folder:
        # Training draws its layouts from another stream, whatever the seeds are.
        layouts = itertools.islice(random_layouts(like, np.random.default_rng([seed, 2])), count)
        totals, began = np.zeros((len(pilots), len(changes), 3)), time.perf_counter()
        with progress_bar("layouts", count, unit="layout") as bar:
            for layout, value_map in layouts:
                plant = Simulator(layout, () if like.mismatch else list(changes.values()), seed)
                for pilot, total in zip(pilots, totals, strict=True):
                    first = plant.reset(np.tile(layout.start, (len(changes), 1)))
                    motions = play(layout, plant, pilot.controller(layout, value_map), first)
                    scores = [score(layout, motion) for motion in motions]
                    total += [(each.success, each.mean_error, each.energy) for each in scores]
                bar.update()
        rows = [
            Row(name, pilot.kind, int(total[index, 0]), *(total[index, 1:] / count).tolist())
            for index, name in enumerate(changes)
            for pilot, total in zip(pilots, totals, strict=True)
        ]
        summary = {
            "success": rows[0].successes >= REQUIRED_RATE * count,
            "success_rate": rows[0].successes / count,
            "mean_error": rows[0].mean_error,
            "energy": rows[0].energy,
            "seconds": time.perf_counter() - began,
            "table": [asdict(row) for row in rows],
        }
        write_summary(folder, summary)
        header = ("dynamics", "method", f"successes of {count}", "mean error (m)", "energy")
        blocks = [report.table(header, map(astuple, rows))]
        for pilot in pilots:
            known = outcome.prior_knowledge(pilot, like.robot)
            blocks.append(report.paragraph(f"The {pilot.kind} knows {known}."))
        report.write_report(folder / report.REPORT, f"Random layouts like {like.name}", blocks)
    return folder, summary


def _changes(like: Scenario) -> dict[str, Mismatch]:
    if like.mismatch:
        return {"the scenario's mismatch": like.mismatch}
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
