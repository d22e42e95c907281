"""The solver's first guess: a path given a pace, with knots where the arm will be moving."""

import numpy as np

from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.trajopt.motion import Motion, first_judged_step
from hrl_abstraction.trajopt.settings import OptimizeSettings
from hrl_abstraction.trajopt.stage import speed_limit
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.scenario import Scenario

_MOVING_INTERVALS = 24
_GROWTH = 1.5  # of each interval over the one before, once the arm should have arrived
_FEWEST_STEPS = 6
_CORNER_CUTTING = 0.5  # about the share of the guess's energy that the solution needs


def paced(scenario: Scenario, path: Floats, settings: OptimizeSettings) -> Motion:
    """Follow evenly spaced poses at the pace that best suits the limits, and then the cost."""
    robot, kinematics = scenario.robot, kinematics_of(scenario.robot)
    fastest = speed_limit(robot, settings)

    def unfitness(motion: Motion) -> tuple[float, float]:
        speeds, accelerations = motion.velocities[:-1], motion.accelerations
        efforts = kinematics.inverse_dynamics(motion.positions[:-1], speeds, accelerations)
        load, error = efforts / robot.effort_limit, motion.error_so_far()[-1]
        most = (robot.profile.max_acceleration or np.inf) * robot.radian
        strain = np.abs(np.hstack([load, 2 * speeds / fastest, accelerations / most])).max()
        if settings.max_mean_error:
            return max(strain, 2.0), abs(error - settings.max_mean_error)
        energy = np.square(load).sum(axis=1) @ np.diff(motion.times)
        cost = error * scenario.duration / kinematics.reach + _CORNER_CUTTING * energy
        return max(strain, 2.0), cost  # up to twice a limit, smoothing the corners will do

    paces = np.geomspace(first_judged_step(scenario), _FEWEST_STEPS, 24)
    return min((_along(scenario, path, steps) for steps in paces), key=unfitness)


def at_rest(scenario: Scenario) -> Motion:
    """The cold start: the arm stays where it is, and nothing is known of when it will arrive."""
    return _along(scenario, np.tile(scenario.start, (2, 1)), scenario.steps / 2)


def _knots(scenario: Scenario, moving_steps: float) -> Ints:
    """Even knots while the arm moves, then ever sparser, so a long episode costs little more."""
    judged, stride = first_judged_step(scenario), max(1.0, moving_steps / _MOVING_INTERVALS)
    knots = [0.0]
    while knots[-1] + 1.5 * stride < judged:
        knots.append(knots[-1] + stride)
        if knots[-1] > moving_steps:
            stride = max(stride, min(stride * _GROWTH, scenario.steps / 10))
    return np.unique(np.round([*knots, judged, scenario.steps]).astype(int))


def _along(scenario: Scenario, path: Floats, moving_steps: float) -> Motion:
    """From rest to rest, and then staying. Speeds and positions agree only roughly."""
    knots = _knots(scenario, moving_steps)
    share = np.minimum(knots / moving_steps, 1.0)
    progress = share**2 * (6 - 8 * share + 3 * share**2)  # the cheapest way to be there early
    along = np.linspace(0, 1, len(path))
    positions = np.column_stack([np.interp(progress, along, joint) for joint in path.T])
    times = knots * scenario.control_period
    velocities = np.gradient(positions, times, axis=0)
    velocities[(share == 0) | (share == 1)] = 0
    accelerations = np.diff(velocities, axis=0) / np.diff(times)[:, None]
    return Motion(scenario, knots, positions, velocities, accelerations)
