"""`hrl hierarchy`."""

import argparse

from hrl_abstraction.cli.options import Commands, add_command, add_out, add_seed, conclude, count
from hrl_abstraction.files import shipped_names


def register(commands: Commands) -> None:
    """Add the command."""
    parser = add_command(
        commands, "hierarchy", "learn a task on a map, guided by coarser models of it", _run
    )
    names = ", ".join(shipped_names("config/tasks"))
    parser.add_argument("task", metavar="TASK", help=f"a task file, or one of: {names}")
    parser.add_argument(
        "--learner",
        type=str.lower,
        choices=("q-learning", "delayed-q"),
        default="q-learning",
        help="the grid's learner; continuous driving uses Dueling DQN (default: q-learning)",
    )
    parser.add_argument(
        "--shaping",
        type=str.lower,
        choices=("potential", "return-invariant", "none"),
        default="potential",
        help="how a level guides the next; none learns the ground alone (default: potential)",
    )
    parser.add_argument(
        "--plan",
        type=str.lower,
        choices=("rooms", "grid"),
        action="append",
        default=[],
        help="solve this upper level from its model instead of learning it; may be repeated",
    )
    parser.add_argument(
        "--max-steps", type=count, metavar="N", help="of all levels together (default: the task's)"
    )
    add_seed(parser)
    add_out(parser)
    parser.add_argument(
        "--resume",
        action="store_true",
        help="keep the run in --out if it finished, or else repeat it from its seed",
    )


def _run(options: argparse.Namespace) -> int:
    from hrl_abstraction.rooms.chain import HierarchySettings
    from hrl_abstraction.rooms.run import run_hierarchy

    given = {name: getattr(options, name) for name in HierarchySettings.model_fields}
    settings = HierarchySettings.parse(given, "hrl hierarchy")
    return conclude(*run_hierarchy(settings, options.out, options.resume))
