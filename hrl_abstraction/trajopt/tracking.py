"""Execute a planned motion on any plant, with feedback."""

from collections.abc import Iterator

import numpy as np

from hrl_abstraction.trajopt.motion import Motion
from hrl_abstraction.world.drive import tracking_commands
from hrl_abstraction.world.plant import ArmState, Plant
from hrl_abstraction.world.trajectory import Trajectory, trajectories_of


def execute(motion: Motion, plant: Plant) -> Trajectory:
    """One whole episode from the scenario's start."""
    first = plant.reset(motion.scenario.start[None])
    return trajectories_of(motion.scenario, [first, *track(motion, plant, first)])[0]


def track(motion: Motion, plant: Plant, state: ArmState) -> Iterator[ArmState]:
    """Follow a motion from the plant's present state, yielding the state after each step."""
    scenario = motion.scenario
    for reference in zip(*motion.at(np.arange(scenario.steps)), strict=True):
        commands = tracking_commands(scenario.robot, state, scenario.control_period, *reference)
        state = plant.step(commands)
        yield state
