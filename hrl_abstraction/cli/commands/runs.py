"""The commands that leave a run folder. Each is a class of settings and a function of them."""

import argparse
import os
import pkgutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hrl_abstraction.cli import options


@dataclass(frozen=True)
class RunCommand:
    """Its code is named, not imported, so that a command waits only for the libraries it uses.

    Attributes:
        settings: Its `Options`, as `module:name` within the package.
        function: Likewise. It takes the scenario, the settings and `out`, and gives the run
            folder and its summary.
        only: The settings that it offers, if not all.
        resume: The help of `--resume`, if the function also takes `resume`.
    """

    summary: str
    settings: str
    function: str
    takes_scenario: bool = True
    only: tuple[str, ...] = ()
    resume: str | None = None

    def declare(self, parser: argparse.ArgumentParser) -> None:
        """Add its arguments."""
        if self.takes_scenario:
            parser.add_argument("scenario", metavar="SCENARIO", help="a shipped name, or a file")
        options.add_options(parser, _load(self.settings), *self.only)
        options.add_out(parser, self.resume)

    def run(self, given: argparse.Namespace) -> int:
        """Run it, print its figures, and return its exit status."""
        from hrl_abstraction.experiments.report import announce
        from hrl_abstraction.world.scenario import load_scenario

        scenario = [load_scenario(given.scenario)] if self.takes_scenario else []
        settings = _load(self.settings).among(vars(given))
        resume = {"resume": given.resume} if self.resume else {}
        return announce(*_load(self.function)(*scenario, settings, out=given.out, **resume))


class InterfaceCommand(RunCommand):
    """Its function is one of the Python interface, and takes the settings as keywords."""

    def run(self, given: argparse.Namespace) -> int:
        from hrl_abstraction.experiments.report import announce

        names = {"scenario", "out", "resume", *_load(self.settings).model_fields}
        keywords = {k: v for k, v in vars(given).items() if k in names and v is not None}
        policy = [keywords.pop("run")] if "run" in keywords else []
        run = _load(self.function)(*policy, **keywords)
        return announce(given.out or Path(os.path.relpath(run)), run.summary)


COMMANDS = {
    "plan": RunCommand(
        "solve and draw a value map",
        "learning.settings:TrainSettings",
        "experiments.reach.plan:run_plan",
        only=("abstraction", "cell_size"),
    ),
    "train": InterfaceCommand(
        "teach an arm to reach its goal",
        "learning.settings:TrainSettings",
        "interface.commands:train",
        resume="continue the run in --out",
    ),
    "evaluate": InterfaceCommand(
        "run a saved policy, or the follower",
        "experiments.reach.evaluate:EvaluateSettings",
        "interface.commands:evaluate",
        takes_scenario=False,
    ),
    "adapt": InterfaceCommand(
        "fit an arm's dynamics from its own motion, for a policy or the follower",
        "experiments.reach.adapt:AdaptSettings",
        "interface.commands:adapt",
        takes_scenario=False,
    ),
    "optimize": InterfaceCommand(
        "find the best motion by trajectory optimisation",
        "trajopt.settings:OptimizeSettings",
        "interface.commands:optimize",
    ),
    "compare": RunCommand(
        "put a policy, the follower and the optimiser side by side",
        "experiments.reach.compare:CompareSettings",
        "experiments.reach.compare:run_comparison",
        only=("run", "max_steps", "polish_steps", "seed", "margin", "max_speed", "time_limit"),
    ),
    "hierarchy": RunCommand(
        "learn a task on a map, guided by coarser models of it",
        "rooms.chain:HierarchySettings",
        "rooms.run:run_hierarchy",
        takes_scenario=False,
        resume="keep the run in --out if it finished, or else repeat it",
    ),
    "star": RunCommand(
        "solve a maze while learning its abstraction (STAR and GARA)",
        "mazes.settings:StarSettings",
        "mazes.run:run_star",
        takes_scenario=False,
        resume="continue the run in --out",
    ),
    "benchmark": RunCommand(
        "run a suite of layouts x methods x seeds, and write one report",
        "sweeps.run:SweepSettings",
        "sweeps.run:run_suite",
        takes_scenario=False,
        resume="run only what --out still lacks",
    ),
    "timing": RunCommand(
        "time each job as a command, from Python and over ROS",
        "sweeps.timing.run:TimingSettings",
        "sweeps.timing.run:run_timing",
        takes_scenario=False,
    ),
}


def register(commands: options.Commands) -> None:
    """Add the commands."""
    for name, command in COMMANDS.items():
        options.add_command(commands, name, command.summary, command.run, command.declare)


def _load(name: str) -> Any:
    return pkgutil.resolve_name(f"hrl_abstraction.{name}")
