"""`hrl episodes`."""

import argparse
from pathlib import Path

from hrl_abstraction.cli import options
from hrl_abstraction.extras import require


def register(commands: options.Commands) -> None:
    """Add the command."""
    summary = "list a live run's episodes, and finish those that it left unscored or undrawn"
    parser = options.add_command(commands, "episodes", summary, _episodes)
    parser.add_argument("run", metavar="RUN", type=Path, help="the folder of a run over ROS")
    parser.add_argument("--bag", action="store_true", help="also write them as an MCAP bag")


def _episodes(given: argparse.Namespace) -> int:
    from hrl_abstraction.experiments.live.results import finish_episodes

    run = given.run.expanduser()
    for library in ("rclpy", "rosbags") if given.bag else ():
        require(library)
    for line in finish_episodes(run):
        print(line, flush=True)
    if given.bag:
        from hrl_abstraction.ros.bag import write_bag

        print(f"bag: {write_bag(run)}")
    return 0
