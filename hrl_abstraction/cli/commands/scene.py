"""`hrl scene`."""

import argparse
from pathlib import Path

from hrl_abstraction.cli import options


def register(commands: options.Commands) -> None:
    """Add the command."""
    summary = "make up a shelf, table, bin or cage for an arm to reach into, or a can to move"
    options.add_command(commands, "scene", summary, _scene, _declare)


def _declare(parser: argparse.ArgumentParser) -> None:
    from hrl_abstraction.experiments.scenes import SceneOptions

    options.add_options(parser, SceneOptions)
    parser.add_argument(
        "--out", required=True, type=Path, metavar="FILE|DIR", help="a new YAML file, or a folder"
    )


def _scene(given: argparse.Namespace) -> int:
    from hrl_abstraction.experiments.scenes import SceneOptions, write_scenes

    paths = write_scenes(SceneOptions.among(vars(given)), given.out)
    written = paths[0] if len(paths) == 1 else f"{len(paths)} scenes to {given.out}"
    print(f"wrote {written}; try `hrl evaluate follower --scenario {paths[0]}`")
    return 0
