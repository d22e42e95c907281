"""`hrl export`."""

import argparse
from pathlib import Path

from hrl_abstraction.cli import options


def register(commands: options.Commands) -> None:
    """Add the command."""
    summary = "write a controller as one ONNX graph, from positions and velocities to the command"
    parser = options.add_command(commands, "export", summary, _export)
    parser.add_argument("run", metavar="RUN", help="a run, a shipped policy's robot, or follower")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--scenario", metavar="FILE", help="Default: the run's own.")
    what.add_argument("--network", action="store_true", help="Only the policy's network.")
    parser.add_argument("--out", type=Path, default=Path("policy.onnx"), metavar="FILE")


def _export(given: argparse.Namespace) -> int:
    from hrl_abstraction.control.pilots import load_pilot, pilot_and_scenario
    from hrl_abstraction.experiments.reach.export import export_controller, export_network

    pilot, out = load_pilot(given.run), given.out.expanduser()
    if given.network or (pilot.policy and not (given.scenario or pilot.own_scenario)):
        difference = export_network(pilot, out).difference
        print(f"{out}: the network alone. Its actions are within {difference:.1e} of the policy's.")
        print("They are not commands: a graph that drives the arm takes --scenario FILE.")
        return 0
    pilot, scenario = pilot_and_scenario(pilot, given.scenario)
    done, robot = export_controller(pilot, scenario, out), scenario.robot
    print(
        f"{out}: the {pilot.name} in {scenario.name}. Call it every {scenario.control_period:g} s "
        f"for {robot.name}'s {robot.drive}s.\n"
        f"They are within {done.difference:.1e} of the controller's, as a share of their range."
    )
    print(f"In simulation it {f'fails: {done.failure}' if done.failure else 'succeeds'}.")
    return int(bool(done.failure))
