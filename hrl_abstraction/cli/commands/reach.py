"""`hrl plan`, `train`, `evaluate` and `export`."""

import argparse
from pathlib import Path

from hrl_abstraction.cli import options

_POLICIES = "a run folder, or reacher3 or marrtino5"


def register(commands: options.Commands) -> None:
    """Add the commands."""
    options.add_command(commands, "plan", "solve and draw a value map", _plan, _declare_plan)
    options.add_command(commands, "train", "teach an arm to reach its goal", _train, _declare_train)

    summary = "run a saved policy, or the follower"
    evaluate = options.add_command(commands, "evaluate", summary, _evaluate)
    evaluate.add_argument("policy", metavar="RUN", help=f"{_POLICIES}; or follower")
    evaluate.add_argument("--scenario", help="a layout (default: the run's own)")
    evaluate.add_argument(
        "--random-layouts", type=options.count, metavar="N",
        help="run it beside the follower on N random layouts like the scenario",
    )  # fmt: skip
    options.add_seed(evaluate)
    options.add_out(evaluate)

    export = options.add_command(commands, "export", "write a saved policy as ONNX", _export)
    export.add_argument("policy", metavar="RUN", help=_POLICIES)
    export.add_argument("--out", type=Path, default=Path("policy.onnx"), metavar="FILE")


def _declare_plan(parser: argparse.ArgumentParser) -> None:
    from hrl_abstraction.learning.settings import TrainSettings

    options.add_scenario(parser)
    options.add_options(parser, TrainSettings, "abstraction", "cell_size")
    options.add_out(parser)


def _declare_train(parser: argparse.ArgumentParser) -> None:
    from hrl_abstraction.learning.settings import TrainSettings

    options.add_scenario(parser)
    options.add_options(parser, TrainSettings)
    options.add_out(parser, resume="continue the run in --out")


def _plan(given: argparse.Namespace) -> int:
    from hrl_abstraction.experiments.reach.plan import run_plan
    from hrl_abstraction.experiments.reach.train import training_settings
    from hrl_abstraction.world.scenario import load_scenario

    settings = training_settings(vars(given))
    return options.conclude(*run_plan(load_scenario(given.scenario), settings, given.out))


def _train(given: argparse.Namespace) -> int:
    from hrl_abstraction.experiments.reach.train import run_training, training_settings
    from hrl_abstraction.world.scenario import load_scenario

    scenario = load_scenario(given.scenario)
    settings = training_settings(vars(given), given.out if given.resume else None)
    return options.conclude(*run_training(scenario, settings, given.out, given.resume))


def _evaluate(given: argparse.Namespace) -> int:
    from hrl_abstraction.experiments.reach.evaluate import run_evaluation
    from hrl_abstraction.experiments.reach.survey import run_survey

    if given.random_layouts:
        run = run_survey(given.policy, given.scenario, given.random_layouts, given.out, given.seed)
    else:
        run = run_evaluation(given.policy, given.scenario, given.out, given.seed)
    return options.conclude(*run)


def _export(given: argparse.Namespace) -> int:
    from hrl_abstraction.control.policy import load_policy
    from hrl_abstraction.learning.onnx_export import export_onnx

    difference = export_onnx(load_policy(given.policy), given.out)
    print(f"{given.out}: its actions are within {difference:.1e} of the policy's")
    return 0
