"""`hrl plan`, `train`, `evaluate` and `export`."""

import argparse
from pathlib import Path

from hrl_abstraction.cli import options


def register(commands: options.Commands) -> None:
    """Add the commands."""
    plan = options.add_command(commands, "plan", "solve and draw a scenario's value map", _plan)
    options.add_scenario(plan)
    _add_abstraction(plan, "joint-graph (default) or tip-grid")
    options.add_out(plan)

    train = options.add_command(commands, "train", "teach an arm to reach its target", _train)
    options.add_scenario(train)
    _add_abstraction(train, "joint-graph (default), tip-grid (default for rs, rhv, rhd) or learned")
    train.add_argument(
        "--reuse", metavar="RUN", help="begin with that run's learned map and policy"
    )
    guidances = ("none", "distance", "rs", "rhv", "rhd", "progress")
    _add_choice(train, "--guidance", guidances, "default: progress, or rhv on the tip grid")
    _add_choice(train, "--algo", ("ppo", "sac"), "default: ppo")
    _add_choice(train, "--preset", ("tuned", "paper"), "paper is one arm and SB3's defaults")
    _add_choice(train, "--stop", ("robust", "first-success"), "robust needs 19 of 20 moved starts")
    train.add_argument(
        "--max-steps", type=options.count, metavar="N",
        help="the budget (default: 500,000 for planar robots, else 1,000,000)",
    )  # fmt: skip
    train.add_argument(
        "--polish-steps", type=lambda text: 0 if text == "0" else options.count(text), metavar="N",
        help="steps spent on a better motion once the policy is robust; 0 for none",
    )  # fmt: skip
    _add_layouts(train, "learn one policy for any scene, on N random layouts like SCENARIO")
    train.add_argument("--resume", action="store_true", help="continue the run in --out")
    options.add_seed(train)
    train.set_defaults(seed=None)  # so that --resume can tell whether one was typed
    options.add_out(train)

    evaluate = options.add_command(commands, "evaluate", "run a saved policy", _evaluate)
    _add_run(evaluate)
    evaluate.add_argument("--scenario", help="another layout (default: the run's own)")
    _add_layouts(evaluate, "run it beside the follower on N random layouts like the scenario")
    options.add_seed(evaluate)
    options.add_out(evaluate)

    export = options.add_command(commands, "export", "write a saved policy as ONNX", _export)
    _add_run(export)
    export.add_argument("--out", type=Path, default=Path("policy.onnx"), metavar="FILE")


def _add_layouts(parser: argparse.ArgumentParser, note: str) -> None:
    parser.add_argument("--random-layouts", type=options.count, metavar="N", help=note)


def _add_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("policy", metavar="RUN", help="a run folder, or reacher3 or marrtino5")


def _add_choice(
    parser: argparse.ArgumentParser, flag: str, names: tuple[str, ...], note: str
) -> None:
    parser.add_argument(flag, type=str.lower, choices=names, help=note)


def _add_abstraction(parser: argparse.ArgumentParser, note: str) -> None:
    parser.add_argument("--abstraction", metavar="NAME", help=note)
    parser.add_argument(
        "--cell-size", type=options.positive, metavar="METRES",
        help="of the tip grid (default: the goal cell fits within the tolerance)",
    )  # fmt: skip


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
