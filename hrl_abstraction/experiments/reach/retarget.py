"""A benchmark's second target in a known scene, learned with what the first left."""

import dataclasses
import tempfile
from pathlib import Path

import numpy as np

from hrl_abstraction.abstraction.random_layouts import another_target
from hrl_abstraction.experiments.reach.train import run_training
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.world.goals.position import PositionGoal
from hrl_abstraction.world.scenario import Scenario


def run_second_target(scenario: Scenario, settings: TrainSettings, out: Path) -> None:
    """Train on the scenario, and go on with its map and policy to a random target.

    Only the second run is kept. An abstraction that is not learned has nothing to carry over.
    """
    target = another_target(scenario, np.random.default_rng([settings.seed, 3]))
    settings = settings.resolved(scenario.robot)
    with tempfile.TemporaryDirectory() as first:
        if settings.learns_map:
            run_training(scenario, settings, Path(first), quiet=True, draws=False)
            settings = settings.model_copy(update={"reuse": first})
        second = dataclasses.replace(scenario, goal=PositionGoal(target, scenario.tolerance))
        run_training(second, settings, out, quiet=True, draws=False)
