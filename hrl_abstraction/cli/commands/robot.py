"""`hrl robot import`."""

import argparse
from collections.abc import Callable
from pathlib import Path

from hrl_abstraction.cli import options


def register(commands: options.Commands) -> None:
    """Add the command."""
    summary = "bring your own arm"
    group = commands.add_parser("robot", help=summary, description=summary)
    actions = group.add_subparsers(metavar="ACTION", required=True)
    summary = "write a profile and a first scenario for an unedited URDF, xacro or MJCF"
    parser = options.add_command(actions, "import", summary, _import)
    parser.add_argument("description", type=Path, metavar="FILE", help="a URDF, xacro or MJCF")
    parser.add_argument("--tip", required=True, metavar="LINK", help="what must reach the target")
    parser.add_argument("--out", required=True, type=Path, metavar="PROFILE.yaml")
    parser.add_argument("--srdf", type=Path, metavar="FILE", help="MoveIt's disabled contacts")
    parser.add_argument("--limits", type=Path, metavar="FILE", help="MoveIt's joint_limits.yaml")
    parser.add_argument(
        "--servo",
        action="append",
        default=[],
        metavar="[JOINT=]NAME",
        help="the arm takes positions: stiff for an industrial one, or a servo such as sts3215",
    )
    for flag, form, kind, meaning in (
        ("--hold", "JOINT=POSITION", float, "keep a joint still, in rad or m"),
        ("--package", "NAME=FOLDER", lambda f: Path(f).expanduser(), "where a package is"),
        ("--arg", "NAME=VALUE", str, "set a xacro argument"),
    ):
        parser.add_argument(
            flag, action="append", default=[], type=_pair(form, kind), metavar=form, help=meaning
        )


def _pair(form: str, kind: Callable[[str], object]) -> Callable[[str], tuple[str, object]]:
    def parse(text: str) -> tuple[str, object]:
        try:
            name, value = text.split("=", 1)
            return name.removesuffix(":"), kind(value)  # ROS users type name:=value
        except ValueError:
            raise argparse.ArgumentTypeError(f"write '{text}' as {form}") from None

    return parse


def _import(given: argparse.Namespace) -> int:
    from hrl_abstraction.experiments.robot.run import ImportOptions, import_robot

    hold, packages, arguments = map(dict, (given.hold, given.package, given.arg))
    servos = dict(text.rpartition("=")[::2] for text in given.servo)
    chosen = ImportOptions(given.tip, hold, packages, arguments, given.srdf, given.limits, servos)
    scenario, notes = import_robot(given.description, given.out, chosen)
    print(*notes, f"wrote {given.out}; try `hrl train {scenario}`", sep="\n")
    return 0
