"""`hrl star`."""

import argparse

from hrl_abstraction.cli import options


def register(commands: options.Commands) -> None:
    """Add the command."""
    summary = "solve a maze while learning its abstraction (STAR and GARA)"
    options.add_command(commands, "star", summary, _star, _declare)


def _declare(parser: argparse.ArgumentParser) -> None:
    from hrl_abstraction.mazes.settings import StarSettings

    options.add_options(parser, StarSettings)
    options.add_out(parser, resume="continue the run in --out")


def _star(given: argparse.Namespace) -> int:
    from hrl_abstraction.mazes.run import run_star
    from hrl_abstraction.mazes.settings import StarSettings

    return options.conclude(*run_star(StarSettings.among(vars(given)), given.out, given.resume))
