"""`hrl adapt`: move an arm gently, fit its dynamics, and leave a run that drives it."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, PositiveInt

from hrl_abstraction.abstraction.catalogue import explorer_of
from hrl_abstraction.abstraction.learned.experience import EXPERIENCE_FILE
from hrl_abstraction.control.identification.excitation import Bounds, gentle_bounds
from hrl_abstraction.control.identification.probing import Probe
from hrl_abstraction.control.identification.regression import Equations
from hrl_abstraction.control.identification.trust import Check, check_fit, doubt_of
from hrl_abstraction.control.pilots import OBSERVER, Pilot
from hrl_abstraction.control.policy import POLICY_FILE, Policy
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach import outcome
from hrl_abstraction.experiments.reach.fit_report import fit_blocks
from hrl_abstraction.experiments.reach.improve import improve
from hrl_abstraction.experiments.reach.survey import check_suits_any_scene
from hrl_abstraction.experiments.run_folder import write_summary
from hrl_abstraction.files import write_atomically
from hrl_abstraction.options import Options, Seed
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.plant import Plant
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.trajectory import TRAJECTORY_FILE, least_clearance, trajectories_of

_LONGEST_PERIOD = 0.1  # s
_LEAST_ROOM = 0.005  # of the reach


class AdaptSettings(Options):
    """The options of `hrl adapt`."""

    run: str
    """A run folder, a shipped policy's robot, or follower. It is only read."""
    scenario: str | None = None
    """The arm to fit, and the scene to move it in; by default the run's own."""
    seconds: float = Field(default=15.0, ge=2, le=120)
    """The longest that the arm may move, from 2 to 120."""
    learn_steps: PositiveInt | None = None
    """Then train a policy for any scene on the fitted model, in simulation, for this many steps."""
    seed: Seed = 0


def adapt_on(
    plant: Plant,
    scenario: Scenario,
    pilot: Pilot,
    settings: AdaptSettings,
    out: Path | None,
    guarded: Bounds | None = None,
) -> tuple[Path, dict[str, Any]]:
    """Adapt a pilot to a plant, within what any guard allows. Returns the folder and summary."""
    scenario.check_is_one_reach("adapting")
    _check(scenario, pilot, out)
    if settings.learn_steps:
        check_suits_any_scene(pilot, f"{settings.run}: --learn-steps")
    recorded = {
        "policy": settings.run if pilot.policy else pilot.kind,
        "seconds": settings.seconds,
        "learn_steps": settings.learn_steps,
        "seed": settings.seed,
        "guarded": bool(guarded),
    }
    with outcome.claim(out, f"adapt-{scenario.robot.name}", scenario, recorded) as folder:
        began, rng = time.perf_counter(), np.random.default_rng(settings.seed)
        moved = Probe(scenario.as_known(pilot.fit), plant, is_guarded=bool(guarded))
        moved.run(settings.seconds, gentle_bounds(scenario.robot, guarded), rng)
        doubt, check = _judge(scenario, moved)
        fitted = scenario.with_fit(moved.fit.model_copy(update={"doubt": doubt}))
        fitted.save(folder)
        if pilot.policy:
            _copy_policy(pilot.policy, folder)
        [motion] = trajectories_of(scenario, moved.states)
        motion.write_csv(folder / TRAJECTORY_FILE)
        summary = {
            "success": not doubt,
            "failure": doubt and f"the fit is not to be trusted: {doubt}",
            "robot_seconds": round(float(motion.times[-1]) + moved.homing_seconds, 9),
            "contacts": int(motion.contacts.sum()),
            "clearance": least_clearance(scenario, motion),
            "payload": moved.found.unknowns.payload(moved.found.values),
            "delay": moved.fit.delay,
            **_error_figures(scenario, check),
            "seconds": time.perf_counter() - began,
        }
        blocks = fit_blocks(fitted, check, motion)
        _conclude(folder, scenario, summary, blocks)  # first, so that no failure loses the fit
        if settings.learn_steps and not doubt:
            figures, told = improve(fitted, pilot, settings.learn_steps, settings.seed, folder)
            summary |= figures | {"seconds": time.perf_counter() - began}
            _conclude(folder, scenario, summary, [*told, *blocks])
    return folder, summary


def _conclude(
    folder: Path, scenario: Scenario, summary: dict[str, Any], blocks: list[report.Block]
) -> None:
    write_summary(folder, summary)
    blocks = [*outcome.summary_blocks(summary), *blocks]
    report.write_report(folder / report.REPORT, f"Fitting {scenario.robot.name}", blocks)


def _check(scenario: Scenario, pilot: Pilot, out: Path | None) -> None:
    if pilot is OBSERVER:
        raise InputError("run: the observer uses no fit; adapt the follower")
    if scenario.control_period > _LONGEST_PERIOD:
        raise InputError(
            f"{scenario.source}: control_period: too long to see the arm's dynamics; "
            f"make it {_LONGEST_PERIOD} or less"
        )
    if out and (own := pilot.own_scenario) and out.resolve().is_relative_to(own.resolve().parent):
        raise InputError(f"--out: is within {pilot.run}, which is left as it is; choose another")
    least = _LEAST_ROOM * kinematics_of(scenario.robot).reach
    if scenario.collider.least_clearance(scenario.start[None], least) < least:
        raise InputError(
            f"{scenario.source}: start: an arm whose model is wrong sags at first; "
            f"leave it {1000 * least:.0f} mm from the floor and every obstacle"
        )
    explorer_of(scenario, pilot.abstraction, pilot.run)  # a learned map holds in one scene only


def _judge(scenario: Scenario, moved: Probe) -> tuple[str | None, Check | None]:
    if not moved.equations:
        return moved.fault, None
    equations = Equations.joined(moved.equations)
    check = check_fit(scenario, moved.found, equations)
    return moved.fault or doubt_of(scenario, moved.found, equations, check), check


def _error_figures(scenario: Scenario, check: Check | None) -> Mapping[str, float]:
    """The worst joint's, as shares of its effort limit."""
    if not check:
        return {}
    predictions = {"effort_error": check.predicted, "nominal_error": check.nominal}
    return {
        name: float((check.size(efforts - check.measured) / scenario.robot.effort_limit).max())
        for name, efforts in predictions.items()
    }


def _copy_policy(policy: Policy, folder: Path) -> None:
    if (experience := policy.folder / EXPERIENCE_FILE).is_file():
        write_atomically(folder / EXPERIENCE_FILE, experience.read_bytes())
    policy.save(folder / POLICY_FILE)
