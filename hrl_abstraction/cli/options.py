"""Arguments and output that several commands share."""

import argparse
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_command(
    commands: Commands, name: str, summary: str, run: Callable[[argparse.Namespace], int]
) -> argparse.ArgumentParser:
    """Add a command. `run` imports what it needs when called, so that `hrl --help` is quick."""
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run)
    return parser


def add_scenario(parser: argparse.ArgumentParser) -> None:
    """Add the argument SCENARIO."""
    parser.add_argument("scenario", metavar="SCENARIO", help="a shipped name, or a YAML file")


def add_out(parser: argparse.ArgumentParser) -> None:
    """Add `--out`."""
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="the run folder (default: a new one in runs/)"
    )


def add_seed(parser: argparse.ArgumentParser) -> None:
    """Add `--seed`."""
    parser.add_argument(
        "--seed", type=_seed, default=0, metavar="N", help="fixes all chance (default: 0)"
    )


def count(text: str) -> int:
    """Parse a positive whole number as people type it: 150000, 150_000 or 1.5e5."""
    number = float(text)
    if not (number >= 1 and number.is_integer()):
        raise argparse.ArgumentTypeError(f"give a whole number above 0, not {text}")
    return int(number)


def positive(text: str) -> float:
    """Parse a finite number above 0."""
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"give a number above 0, not {text}")
    return float(text)


def conclude(folder: Path, summary: Mapping[str, Any]) -> int:
    """Print a run's figures and where its report is, and return its exit status."""
    from hrl_abstraction.experiments.report import announce

    return announce(folder, summary)


def _seed(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**31):
        raise argparse.ArgumentTypeError(f"give a whole number from 0 to {2**31 - 1}, not {text}")
    return int(text)
