"""`hrl camera`."""

import argparse

from hrl_abstraction.cli import options


def register(commands: options.Commands) -> None:
    """Add the command."""
    summary = "reach goals among obstacles that are known only through a simulated depth camera"
    options.add_command(commands, "camera", summary, _camera, _declare)


def _declare(parser: argparse.ArgumentParser) -> None:
    from hrl_abstraction.experiments.reach.through_camera import CameraTrial

    parser.add_argument("scenarios", nargs="+", metavar="SCENARIO", help="shipped names or paths")
    options.add_options(parser, CameraTrial)
    options.add_out(parser)


def _camera(given: argparse.Namespace) -> int:
    from hrl_abstraction.experiments.reach.through_camera import CameraTrial, run_trials
    from hrl_abstraction.experiments.report import announce

    return announce(*run_trials(given.scenarios, CameraTrial.among(vars(given)), given.out))
