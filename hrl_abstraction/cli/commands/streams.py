"""`hrl streams`."""

import argparse
from pathlib import Path

from hrl_abstraction.cli import options
from hrl_abstraction.errors import InputError
from hrl_abstraction.extras import require


def register(commands: options.Commands) -> None:
    """Add the command."""
    summary = "time the ROS nodes as they follow a streamed target and obstacles"
    parser = options.add_command(commands, "streams", summary, _streams)
    parser.add_argument("scenario", metavar="SCENARIO", help="a shipped name, or a file")
    parser.add_argument("--run", default="follower", help="the pilot (default: follower)")
    parser.add_argument(
        "--seconds", type=options.positive, default=30.0, help="of following (default: 30)"
    )
    parser.add_argument(
        "--trials", type=options.whole_number, default=20, metavar="N",
        help="of each reaction that is timed (default: 20)",
    )  # fmt: skip
    parser.add_argument("--out", type=Path, metavar="DIR", help="keep the run's episodes here")


def _streams(given: argparse.Namespace) -> int:
    require("rclpy")
    require("psutil")
    if given.trials < 0:
        raise InputError(f"--trials: is {given.trials}; give 0 or more")
    from hrl_abstraction.ros.streams.run import measure_streams

    for line in measure_streams(given.scenario, given.run, given.seconds, given.trials, given.out):
        print(line, flush=True)
    return 0
