"""`hrl star`."""

import argparse
from pathlib import Path

from hrl_abstraction.cli.options import Commands, add_command, add_out, add_seed, conclude, count


def register(commands: Commands) -> None:
    """Add the command."""
    parser = add_command(
        commands, "star", "solve a maze while learning its abstraction (STAR and GARA)", _run
    )
    parser.add_argument(
        "maze", metavar="MAZE", help="u_maze, four_rooms, two_paths, ant_maze, or a YAML file"
    )
    parser.add_argument(
        "--method",
        type=str.lower,
        choices=("star", "gara"),
        help="gara has no Tutor (default: star)",
    )
    parser.add_argument(
        "--commander",
        type=str.lower,
        choices=("planning", "learned"),
        help="shortest paths or Q-learning on the graph of boxes (default: planning)",
    )
    parser.add_argument(
        "--no-refinement", dest="refinement", action="store_false", help="never split a box"
    )
    parser.add_argument(
        "--boxes", type=count, metavar="N", help="to start from (default: 2, or 4 for the ant)"
    )
    parser.add_argument(
        "--max-steps",
        type=count,
        metavar="N",
        help="with pre-training (default: 200000, or 1000000 for the ant)",
    )
    parser.add_argument(
        "--controller",
        type=Path,
        metavar="RUN",
        help="use that run's pre-trained Controller; its steps still count",
    )
    parser.add_argument("--resume", action="store_true", help="continue the run in --out")
    add_seed(parser)
    add_out(parser)


def _run(options: argparse.Namespace) -> int:
    from hrl_abstraction.mazes.run import run_star
    from hrl_abstraction.mazes.settings import StarSettings

    fields = {name: getattr(options, name) for name in StarSettings.model_fields}
    return conclude(*run_star(StarSettings.parse(fields, "star"), options.out, options.resume))
