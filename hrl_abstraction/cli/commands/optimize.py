"""`hrl optimize` and `hrl compare`."""

import argparse

from hrl_abstraction.cli import options


def register(commands: options.Commands) -> None:
    """Add the commands."""
    optimize = options.add_command(
        commands, "optimize", "find the best motion by trajectory optimisation", _optimize
    )
    options.add_scenario(optimize)
    cost = optimize.add_mutually_exclusive_group()
    cost.add_argument(
        "--weights", type=str.lower, choices=("tuned", "paper"), help="of the cost (default: tuned)"
    )
    cost.add_argument(
        "--max-mean-error", type=options.positive, metavar="METRES",
        help="find the least energy within this mean error",
    )  # fmt: skip
    optimize.add_argument(
        "--guess", type=str.lower, choices=("route", "cold"),
        help="start from the joint graph's route (default), or from the arm at rest",
    )  # fmt: skip
    optimize.add_argument(
        "--solver", type=str.lower, choices=("fatrop", "ipopt"),
        help="default: fatrop, or ipopt when many obstacles are near",
    )  # fmt: skip
    _add_limits(optimize)

    compare = options.add_command(
        commands, "compare", "put a policy, the follower and the optimiser side by side", _compare
    )
    options.add_scenario(compare)
    compare.add_argument(
        "--run", dest="policy", metavar="RUN",
        help="a run folder, or reacher3 or marrtino5 (default: train a policy first)",
    )  # fmt: skip
    compare.add_argument("--max-steps", type=options.count, metavar="N", help="as for train")
    compare.add_argument(
        "--polish-steps", type=lambda text: 0 if text == "0" else options.count(text), metavar="N",
        help="as for train",
    )  # fmt: skip
    options.add_seed(compare)
    _add_limits(compare)


def _add_limits(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--margin", type=options.positive, metavar="METRES",
        help="the gap that the optimiser keeps (default: 1%% of the robot's reach)",
    )  # fmt: skip
    parser.add_argument(
        "--max-speed", type=options.positive, metavar="RAD_PER_S",
        help="the optimiser's limit for every joint (default: the robot's own)",
    )  # fmt: skip
    parser.add_argument(
        "--time-limit", type=options.positive, metavar="SECONDS",
        help="after which the optimiser gives up (default: 120)",
    )  # fmt: skip
    options.add_out(parser)


def _optimize(given: argparse.Namespace) -> int:
    from hrl_abstraction.experiments.reach.optimize import run_optimization
    from hrl_abstraction.trajopt.settings import optimize_settings
    from hrl_abstraction.world.scenario import load_scenario

    settings = optimize_settings(vars(given))
    return options.conclude(*run_optimization(load_scenario(given.scenario), settings, given.out))


def _compare(given: argparse.Namespace) -> int:
    from hrl_abstraction.experiments.reach import compare
    from hrl_abstraction.experiments.reach.train import training_settings
    from hrl_abstraction.trajopt.settings import optimize_settings
    from hrl_abstraction.world.scenario import load_scenario

    typed = vars(given)
    settings = compare.CompareSettings(
        given.policy, training_settings(typed), optimize_settings(typed)
    )
    folder, summary = compare.run_comparison(load_scenario(given.scenario), settings, given.out)
    print(*compare.comparison_lines(summary), sep="\n")
    return options.conclude(folder, summary)
