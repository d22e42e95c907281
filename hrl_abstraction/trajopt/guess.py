"""The solver's first guess: a path given a pace, with knots where the arm will be moving."""

import numpy as np

from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.trajopt.motion import Motion, first_judged_step
from hrl_abstraction.trajopt.problem import speed_limit
from hrl_abstraction.trajopt.settings import OptimizeSettings, cost_weights
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.scenario import Scenario

_MOVING_INTERVALS, _LATER_INTERVALS = 22, 7
_FEWEST_STEPS, _TIMED_POSES = 6, 100
_CORNER_CUTTING = 0.5  # about the share of the guess's energy that the solution needs


def paced(scenario: Scenario, path: Floats, settings: OptimizeSettings) -> Motion:
    """Follow evenly spaced poses at the pace that best suits the limits, and then the cost."""
    robot, kinematics = scenario.robot, kinematics_of(scenario.robot)
    fastest, tuned = speed_limit(robot, settings), cost_weights(scenario, OptimizeSettings())

    def unfitness(motion: Motion) -> tuple[float, float]:
        speeds, accelerations = motion.velocities[:-1], motion.accelerations
        efforts = kinematics.inverse_dynamics(motion.positions[:-1], speeds, accelerations)
        load, error = efforts / robot.effort_limit, motion.error_so_far()[-1]
        most = (robot.profile.max_acceleration or np.inf) * robot.radian
        strain = np.abs(np.hstack([load, speeds / fastest, accelerations / most])).max()
        if settings.max_mean_error:
            return max(strain, 2.0), abs(error / scenario.duration - settings.max_mean_error)
        energy = np.square(load).sum(axis=1) @ np.diff(motion.times)
        cost = tuned.error * error + tuned.energy * _CORNER_CUTTING * energy
        return max(strain, 2.0), cost  # up to twice a limit, smoothing the corners will do

    paces = np.geomspace(first_judged_step(scenario), _FEWEST_STEPS, 24)
    return min((_along(scenario, path, steps, fastest) for steps in paces), key=unfitness)


def at_rest(scenario: Scenario) -> Motion:
    """The cold start: the arm stays where it is, and nothing is known of when it will arrive."""
    return _along(scenario, np.tile(scenario.start, (2, 1)), scenario.steps / 2, np.inf)


def _knots(scenario: Scenario, moving_steps: float) -> Ints:
    """Even knots while the arm moves, then ever sparser. All but short episodes get as many."""
    judged = first_judged_step(scenario)
    moving = np.linspace(0, min(moving_steps, 0.8 * judged), _MOVING_INTERVALS, endpoint=False)
    later = moving[-1] + np.geomspace(moving[1], judged - moving[-1], _LATER_INTERVALS + 1)
    knots = np.round([*moving, *later]).astype(int)
    order = np.arange(len(knots))
    apart = np.maximum.accumulate(knots - order) + order
    return np.unique([*np.minimum(apart, judged), scenario.steps])


def _along(scenario: Scenario, path: Floats, steps: float, fastest: Floats | float) -> Motion:
    """From rest to rest, and then staying. Speeds and positions agree only roughly.

    It takes so many control steps, or more where a joint would be too fast.
    """
    share = np.linspace(0, 1, _TIMED_POSES)
    progress = share**2 * (6 - 8 * share + 3 * share**2)  # the cheapest way to be there early
    poses = _between(progress, np.linspace(0, 1, len(path)), path)
    least = np.abs(np.diff(poses, axis=0) / fastest).max(axis=1) / scenario.control_period
    passed = np.append(0, np.maximum(steps * share[1], least).cumsum())
    passed *= min(1, first_judged_step(scenario) / passed[-1])
    knots = _knots(scenario, passed[-1])
    positions = _between(knots, passed, poses)
    times = knots * scenario.control_period
    velocities = np.gradient(positions, times, axis=0)
    velocities[(knots == 0) | (knots >= passed[-1])] = 0
    accelerations = np.diff(velocities, axis=0) / np.diff(times)[:, None]
    return Motion(scenario, knots, positions, velocities, accelerations)


def _between(wanted: Floats | Ints, given: Floats, poses: Floats) -> Floats:
    return np.column_stack([np.interp(wanted, given, joint) for joint in poses.T])
