"""The entry point of `hrl`."""

import importlib
import logging
import pkgutil
import sys
import threading
from collections.abc import Sequence

from hrl_abstraction import __version__
from hrl_abstraction.cli import commands as command_package
from hrl_abstraction.cli.options import Command
from hrl_abstraction.errors import HrlError, is_disk_fault, telling_disk_faults
from hrl_abstraction.extras import telling_missing_extras
from hrl_abstraction.interrupts import end_soon_after_interrupts
from hrl_abstraction.startup import start_quickly

_MAY_DRIVE_AN_ARM = {"hardware", "launch"}  # these take the time that it needs to stop


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. Exit status: 0 success, 1 ran but did not succeed, 2 bad input."""
    parser = Command(
        prog="hrl", description="Reinforcement learning guided by a coarse model of the task."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in pkgutil.iter_modules(command_package.__path__):
        importlib.import_module(f"{command_package.__name__}.{module.name}").register(commands)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("hrl_abstraction").setLevel(logging.INFO)
    if arguments is None:  # the process is ours alone
        threading.excepthook = _report_from_thread
        if not _MAY_DRIVE_AN_ARM.intersection(sys.argv[1:2]):
            start_quickly()
            exit_with = end_soon_after_interrupts()
            exit_with(status := _carry_out(parser, arguments))
            return status
    return _carry_out(parser, arguments)


def _carry_out(parser: Command, arguments: Sequence[str] | None) -> int:
    try:
        with telling_missing_extras(), telling_disk_faults():
            options = parser.parse_args(arguments)  # which imports, and may compile, its code
            return int(options.carry_out(options))
    except HrlError as error:
        print(f"hrl: {error}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        print("hrl: interrupted", file=sys.stderr)
        return 1


def _report_from_thread(failure: threading.ExceptHookArgs) -> None:
    if not is_disk_fault(failure.exc_value):  # TensorBoard's writer passes those on to its caller
        threading.__excepthook__(failure)
