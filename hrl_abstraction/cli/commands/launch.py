"""`hrl launch`."""

import argparse

from hrl_abstraction.cli import options


def register(commands: options.Commands) -> None:
    """Add the command."""
    summary = "run a launch file where `ros2 launch` is not installed"
    parser = options.add_command(commands, "launch", summary, _launch)
    parser.add_argument("file", metavar="FILE", help="such as reacher.launch.xml")
    parser.add_argument("arguments", nargs="*", type=_argument, metavar="name:=value")


def _argument(text: str) -> tuple[str, str]:
    name, separator, value = text.partition(":=")
    if not separator:
        raise argparse.ArgumentTypeError(f"write '{text}' as name:=value")
    return name, value


def _launch(given: argparse.Namespace) -> int:
    from hrl_abstraction.ros.launcher import launch

    return launch(given.file, dict(given.arguments))
