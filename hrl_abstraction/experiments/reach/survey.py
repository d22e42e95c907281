"""`hrl evaluate --random-layouts`: a policy beside the follower, on unseen layouts."""

import itertools
import time
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hrl_abstraction.abstraction.random_layouts import random_layouts
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.follower import Follower
from hrl_abstraction.envs.reach import Controller, ReachTask
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach import outcome
from hrl_abstraction.experiments.reach.evaluate import policy_and_scenario
from hrl_abstraction.experiments.run_folder import claim_run_folder, write_summary
from hrl_abstraction.progress_bar import progress_bar
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Dynamics, Simulator
from hrl_abstraction.world.trajectory import score

GAINS = (10.0, 15.0, 20.0, 30.0, 45.0, 60.0)  # the follower's, per second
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
    """Run both on random layouts like the scenario, with nominal and with changed dynamics.

    The follower's gain is chosen afterwards: the one with the most successes over all dynamics.
    """
    policy, like = policy_and_scenario(run, scenario_name)
    if (policy.card.guidance, policy.card.abstraction) != ("progress", "joint-graph"):
        raise InputError(f"{run}: --random-layouts needs a policy that follows the joint graph")
    controllers: list[Controller] = [policy, *(Follower(like.robot, gain) for gain in GAINS)]
    changes, began = _changes(like), time.perf_counter()
    recorded = {
        "policy": str(run),
        "layouts": count,
        "seed": seed,
        **outcome.scenario_settings(like),
    }
    with claim_run_folder(out, f"survey-{like.robot.name}", recorded) as folder:
        # Training draws its layouts from another stream, whatever the seeds are.
        layouts = itertools.islice(random_layouts(like, np.random.default_rng([seed, 2])), count)
        results = np.empty((count, len(controllers), len(changes), 3))
        with progress_bar("layouts", count, unit="layout") as bar:
            for index, (layout, value_map) in enumerate(layouts):
                plant = Simulator(layout, _side_by_side(list(changes.values()), len(controllers)))
                results[index] = _play_all(
                    ReachTask(layout, plant, "progress", value_map), controllers, len(changes)
                )
                bar.update()
        totals = results.sum(axis=0)
        best = max(
            range(len(GAINS)), key=lambda g: (totals[1 + g, :, 0].sum(), -totals[1 + g, :, 1].sum())
        )
        rows = [
            Row(
                name,
                method,
                int(totals[arm, change, 0]),
                *(totals[arm, change, 1:] / count).tolist(),
            )
            for change, name in enumerate(changes)
            for arm, method in ((0, "policy"), (1 + best, f"follower, gain {GAINS[best]:g}"))
        ]
        summary = {
            "success": rows[0].successes >= REQUIRED_RATE * count,
            "success_rate": rows[0].successes / count,
            "mean_error": rows[0].mean_error,
            "energy": rows[0].energy,
            "seconds": time.perf_counter() - began,
            "table": [asdict(row) for row in rows],
        }
        like.save(folder)
        write_summary(folder, summary)
        header = ("dynamics", "method", f"successes of {count}", "mean error (m)", "energy")
        known = outcome.prior_knowledge("joint-graph", like.robot)
        blocks = [
            report.table(header, map(astuple, rows)),
            report.paragraph(
                f"Both know {known}. The follower has its best single gain of {GAINS}."
            ),
        ]
        report.write_report(folder / report.REPORT, f"Random layouts like {like.name}", blocks)
    return folder, summary


def _changes(like: Scenario) -> dict[str, Dynamics]:
    kinematics, delay = kinematics_of(like.robot), like.control_period
    payload = float(
        f"{_PAYLOAD_SHARE * kinematics.joint_inertias[0] / kinematics.levers[0] ** 2:.1g}"
    )
    return {
        "nominal": Dynamics(),
        f"payload of {payload:g} kg": Dynamics(payload=payload),
        f"friction of {_FRICTION:.0%}": Dynamics(friction=_FRICTION),
        "a step of delay": Dynamics(delay=delay),
        "all three": Dynamics(payload=payload, friction=_FRICTION, delay=delay),
    }


def _side_by_side(changes: Sequence[Dynamics], repeats: int) -> Dynamics:
    fields = [asdict(change) for change in changes]
    return Dynamics(**{name: np.tile([f[name] for f in fields], repeats) for name in fields[0]})


def _play_all(task: ReachTask, controllers: Sequence[Controller], arms_each: int) -> Floats:
    """(controllers, arms_each, 3) success, mean error and energy, from one batched episode."""

    def together(observations: Floats) -> Floats:
        shares = np.split(observations, len(controllers))
        return np.vstack([act(share) for act, share in zip(controllers, shares, strict=True)])

    starts = np.tile(task.scenario.start, (len(controllers) * arms_each, 1))
    scores = [score(task.scenario, trajectory) for trajectory in task.play(together, starts)]
    figures = [(result.success, result.mean_error, result.energy) for result in scores]
    return np.reshape(figures, (len(controllers), arms_each, 3))
