"""`hrl optimize` and `hrl compare`."""

import argparse

from hrl_abstraction.cli import options
from hrl_abstraction.errors import InputError


def register(commands: options.Commands) -> None:
    """Add the commands."""
    summary = "find the best motion by trajectory optimisation"
    options.add_command(commands, "optimize", summary, _optimize, _declare_optimize)
    summary = "put a policy, the follower and the optimiser side by side"
    options.add_command(commands, "compare", summary, _compare, _declare_compare)


def _declare_optimize(parser: argparse.ArgumentParser) -> None:
    from hrl_abstraction.trajopt.settings import OptimizeSettings

    options.add_scenario(parser)
    options.add_options(parser, OptimizeSettings)
    options.add_out(parser)


def _declare_compare(parser: argparse.ArgumentParser) -> None:
    from hrl_abstraction.learning.settings import TrainSettings
    from hrl_abstraction.trajopt.settings import OptimizeSettings

    options.add_scenario(parser)
    parser.add_argument(
        "--run", dest="policy", metavar="RUN",
        help="a run folder, or reacher3 or marrtino5 (default: train a policy first)",
    )  # fmt: skip
    options.add_options(parser, TrainSettings, "max_steps", "polish_steps", "seed")
    options.add_options(parser, OptimizeSettings, "margin", "max_speed", "time_limit")
    options.add_out(parser)


def _optimize(given: argparse.Namespace) -> int:
    from hrl_abstraction.experiments.reach.optimize import run_optimization
    from hrl_abstraction.trajopt.settings import OptimizeSettings
    from hrl_abstraction.world.scenario import load_scenario

    if given.weights and given.max_mean_error:
        raise InputError("--weights: with --max-mean-error the cost is the energy; leave one out")
    settings = OptimizeSettings.among(vars(given))
    return options.conclude(*run_optimization(load_scenario(given.scenario), settings, given.out))


def _compare(given: argparse.Namespace) -> int:
    from hrl_abstraction.experiments.reach import compare
    from hrl_abstraction.learning.settings import TrainSettings
    from hrl_abstraction.trajopt.settings import OptimizeSettings
    from hrl_abstraction.world.scenario import load_scenario

    typed = vars(given)
    settings = compare.CompareSettings(
        given.policy, TrainSettings.among(typed), OptimizeSettings.among(typed)
    )
    folder, summary = compare.run_comparison(load_scenario(given.scenario), settings, given.out)
    print(*compare.comparison_lines(summary), sep="\n")
    return options.conclude(folder, summary)
