"""The functions that leave a run folder or a file. Each imports only the libraries that it uses.

A run that misses its goal is returned, with `success` false. Bad input raises an InputError.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from hrl_abstraction.control.pilots import Pilot, pilot_and_scenario
from hrl_abstraction.control.policy import Policy
from hrl_abstraction.errors import InputError, telling_disk_faults
from hrl_abstraction.extras import telling_missing_extras
from hrl_abstraction.interface import keywords
from hrl_abstraction.interface.arms import PathLike, expanded
from hrl_abstraction.interface.run import Run, load_run
from hrl_abstraction.interrupts import own_stop
from hrl_abstraction.options import Options
from hrl_abstraction.world.scenario import Scenario, load_scenario

if TYPE_CHECKING:
    from hrl_abstraction.experiments.reach.export import Export

Settings = TypeVar("Settings", bound=Options)


def train(
    scenario: Scenario | PathLike,
    *,
    resume: bool = False,
    quiet: bool = False,
    report: bool = True,
    algorithm: type | None = None,
    algorithm_options: Mapping[str, Any] | None = None,
    **options: Unpack[keywords.TrainKeywords],
) -> Run:
    """Teach an arm to reach its goal. Ctrl-C saves the run, and then has its usual effect.

    Args:
        resume: Continue the run in `out`, with its settings where none are given.
        quiet: Show no progress bar.
        report: Draw report.html.
        algorithm: A Stable-Baselines3 class, such as `TD3`, to learn with at its own defaults.
        algorithm_options: Arguments for that class, or in place of those of the `preset`.
        options: Those of `hrl train`, as `TrainSettings` documents them.
    """
    from hrl_abstraction.experiments.reach.train import run_training
    from hrl_abstraction.learning.custom import Custom
    from hrl_abstraction.learning.settings import TrainSettings

    custom = Custom(algorithm, algorithm_options or {})
    with _call("train", TrainSettings, options) as (settings, out):
        done = run_training(_checked(scenario), settings, out, resume, quiet, report, custom)
    return load_run(done[0])


@telling_missing_extras()
def optimize(
    scenario: Scenario | PathLike,
    *,
    report: bool = True,
    **options: Unpack[keywords.OptimizeKeywords],
) -> Run:
    """Find the best motion by trajectory optimisation, and execute it in the simulator.

    Args:
        report: Draw report.html.
        options: Those of `hrl optimize`, as `OptimizeSettings` documents them.
    """
    from hrl_abstraction.experiments.reach.optimize import run_optimization
    from hrl_abstraction.trajopt.settings import OptimizeSettings

    with _call("optimize", OptimizeSettings, options) as (settings, out):
        if settings.model_fields_set >= {"weights", "max_mean_error"}:
            problem = "with --max-mean-error the cost is the energy; leave one out"
            raise InputError(f"--weights: {problem}")
        return load_run(run_optimization(_checked(scenario), settings, out, report)[0])


def evaluate(
    policy: Policy | Pilot | PathLike,
    scenario: Scenario | PathLike | None = None,
    *,
    report: bool = True,
    **options: Unpack[keywords.EvaluateKeywords],
) -> Run:
    """Run a policy or the follower in the simulator, and score it.

    Args:
        policy: What `load_policy` takes or gives.
        scenario: By default, that of the policy's run.
        report: Draw the motion in report.html.
        options: Those of `hrl evaluate`, as `EvaluateSettings` documents them.
    """
    from hrl_abstraction.experiments.reach.evaluate import EvaluateSettings, run_evaluation
    from hrl_abstraction.experiments.reach.survey import run_survey
    from hrl_abstraction.experiments.reach.throws import with_throw

    pilot, loaded = pilot_and_scenario(policy, scenario and _checked(scenario))
    with _call("evaluate", EvaluateSettings, options, run=str(pilot)) as (settings, out):
        if settings.throw:
            loaded = with_throw(loaded, pilot, settings.throw, settings.seed)
        if count := settings.random_layouts:
            return load_run(run_survey(pilot, loaded, count, out, settings.seed)[0])
        return load_run(run_evaluation(pilot, loaded, out, settings.seed, report)[0])


@telling_missing_extras()
def adapt(
    policy: Policy | Pilot | PathLike,
    scenario: Scenario | PathLike | None = None,
    **options: Unpack[keywords.AdaptKeywords],
) -> Run:
    """Fit the dynamics of a scenario's simulated arm. The new run's `policy` drives that arm.

    Args:
        policy: What `load_policy` takes or gives. It is left as it is.
        scenario: By default, that of the policy's run.
        options: Those of `hrl adapt`, as `AdaptSettings` documents them.
    """
    from hrl_abstraction.experiments.reach.adapt import AdaptSettings, adapt_on
    from hrl_abstraction.world.simulator import Simulator

    pilot, loaded = pilot_and_scenario(policy, scenario and _checked(scenario))
    with _call("adapt", AdaptSettings, options, run=str(pilot)) as (settings, out):
        plant = Simulator(loaded, seed=settings.seed)
        return load_run(adapt_on(plant, loaded, pilot, settings, out)[0])


def export(
    policy: Policy | Pilot | PathLike,
    scenario: Scenario | PathLike | None = None,
    *,
    out: PathLike = "policy.onnx",
) -> "Export":
    """Write a controller as one ONNX graph, from positions and velocities to the command.

    Args:
        policy: What `load_policy` takes or gives.
        scenario: By default, that of the policy's run.
    """
    from hrl_abstraction.experiments.reach.export import export_controller

    pilot, loaded = pilot_and_scenario(policy, scenario and _checked(scenario))
    return export_controller(pilot, loaded, expanded(out))


@contextmanager
def _call(
    name: str, kind: type[Settings], options: Mapping[str, Any], **fixed: str
) -> Iterator[tuple[Settings, Path | None]]:
    """Gives the checked settings and the folder."""
    fields: dict[str, Any] = {**options, **fixed}
    out, cancel = fields.pop("out", None), fields.pop("cancel", None)
    settings = kind.parse(fields, name)
    with own_stop(cancel), telling_disk_faults():
        yield settings, None if out is None else expanded(out)


def _checked(scenario: Scenario | PathLike) -> Scenario:
    if not isinstance(scenario, Scenario):
        return load_scenario(scenario)
    scenario.check()  # `dataclasses.replace` does not
    return scenario
