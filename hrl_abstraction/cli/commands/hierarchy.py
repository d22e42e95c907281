"""`hrl hierarchy`."""

import argparse

from hrl_abstraction.cli import options


def register(commands: options.Commands) -> None:
    """Add the command."""
    summary = "learn a task on a map, guided by coarser models of it"
    options.add_command(commands, "hierarchy", summary, _hierarchy, _declare)


def _declare(parser: argparse.ArgumentParser) -> None:
    from hrl_abstraction.files import shipped_names
    from hrl_abstraction.rooms.chain import HierarchySettings

    parser.epilog = f"The shipped tasks are {', '.join(shipped_names('config/tasks'))}."
    options.add_options(parser, HierarchySettings)
    options.add_out(parser, resume="keep the run in --out if it finished, or else repeat it")


def _hierarchy(given: argparse.Namespace) -> int:
    from hrl_abstraction.rooms.chain import HierarchySettings
    from hrl_abstraction.rooms.run import run_hierarchy

    settings = HierarchySettings.among(vars(given))
    return options.conclude(*run_hierarchy(settings, given.out, given.resume))
