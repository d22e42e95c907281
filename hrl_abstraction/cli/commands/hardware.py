"""`hrl hardware`: try a real arm's profile, stand in for the arm, and stop it."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING

from hrl_abstraction.cli import options
from hrl_abstraction.errors import InputError
from hrl_abstraction.extras import require

if TYPE_CHECKING:
    from hrl_abstraction.hardware.setup import Setup


def register(commands: options.Commands) -> None:
    """Add the commands."""
    summary = "check, emulate or stop a real arm"
    group = commands.add_parser("hardware", help=summary, description=summary)
    actions = group.add_subparsers(metavar="ACTION", required=True)
    check = options.add_command(actions, "check", "see that a profile matches its arm", _check)
    check.add_argument("--move", action="store_true", help="also try each joint, asking first")
    emulate = options.add_command(actions, "emulate", "stand in for a profile's arm", _emulate)
    for parser in (check, emulate):
        parser.add_argument("profile", metavar="PROFILE", help="a shipped name, or a YAML file")
        parser.add_argument(
            "--scenario", help="the robot and its surroundings (default: the profile's own)"
        )
    stop = options.add_command(actions, "stop", "bring the arm to a latched stop", _stop)
    clear = options.add_command(actions, "clear", "let a stopped arm move again", _clear)
    clear.add_argument("profile", nargs="?", metavar="PROFILE", help="needed if no bridge runs")
    for parser in (stop, clear):
        parser.add_argument("--namespace", default="hrl", help="the bridge's (default: hrl)")
    summary = "time the 100 Hz loop, and bring seeded faults on every stand-in"
    benchmark = options.add_command(actions, "benchmark", summary, _benchmark)
    for flag, parse, default, meaning in (
        ("--seconds", options.positive, 30, "of the loop to time"),
        ("--simulated", options.count, 1000, "faults in all, on a simulated clock"),
        ("--trials", options.count, 1, "of each fault on each stand-in, with real processes"),
    ):
        text = f"{meaning} (default: {default}; 0 leaves this out)"
        benchmark.add_argument(flag, type=_or_zero(parse), default=default, metavar="N", help=text)
    benchmark.add_argument(
        "--seed", type=options.whole_number, default=0, help="of the faults (default: 0)"
    )
    options.add_out(benchmark)


def _or_zero(parse: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        return 0 if float(text) == 0 else parse(text)

    return number


def _need_ros() -> None:
    require("rclpy")


def _setup(hardware: str, scenario: str | None) -> "Setup":
    _need_ros()
    from hrl_abstraction.ros.parameters import Experiment

    experiment = Experiment(hardware=hardware, scenario=scenario)
    return experiment.load_setup(experiment.load_scenario())


def _check(given: argparse.Namespace) -> int:
    setup = _setup(given.profile, given.scenario)
    from hrl_abstraction.ros.hardware.check import check_hardware

    return check_hardware(setup, given.move)


def _emulate(given: argparse.Namespace) -> int:
    from hrl_abstraction.hardware.profile import EMULATED

    setup = _setup(EMULATED + given.profile.removeprefix(EMULATED), given.scenario)
    from hrl_abstraction.ros.hardware.emulator import emulate

    emulate(setup)
    return 0


def _stop(given: argparse.Namespace) -> int:
    _need_ros()
    from hrl_abstraction.ros.hardware.remote import stop_bridge

    print(stop_bridge(given.namespace))
    return 0


def _clear(given: argparse.Namespace) -> int:
    _need_ros()
    from hrl_abstraction.ros.hardware.remote import clear_stop

    clear_stop(given.namespace, given.profile)
    print("cleared")
    return 0


def _benchmark(given: argparse.Namespace) -> int:
    if not (given.seconds or given.simulated or given.trials):
        raise InputError("--seconds, --simulated and --trials are all 0; give one a size")
    _need_ros()
    from hrl_abstraction.ros.hardware.benchmark.run import run_benchmark

    return run_benchmark(given.simulated, given.trials, given.seconds, given.seed, given.out)
