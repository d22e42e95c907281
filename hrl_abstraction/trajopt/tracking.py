"""Execute a planned motion on any plant, with feedback."""

import numpy as np

from hrl_abstraction.trajopt.motion import Motion
from hrl_abstraction.world.drive import tracking_commands
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.plant import Plant
from hrl_abstraction.world.trajectory import Trajectory, trajectories_of


def execute(motion: Motion, plant: Plant) -> Trajectory:
    """One whole episode from the scenario's start."""
    scenario = motion.scenario
    robot, period, steps = scenario.robot, scenario.control_period, np.arange(scenario.steps)
    if servo := robot.profile.servo:
        # A goal acts after the delay and for a whole period, and pulls by its distance ahead.
        positions, *rates = motion.at(steps + servo.delay / period + 0.5)
        pull = kinematics_of(robot).inverse_dynamics(positions, *rates) / servo.gain
        references = zip(np.clip(positions + pull, robot.lower, robot.upper))
    else:
        references = zip(*motion.at(steps), strict=True)
    states = [plant.reset(scenario.start[None])]
    for reference in references:
        states.append(plant.step(tracking_commands(robot, states[-1], period, *reference)))
    return trajectories_of(scenario, states)[0]
