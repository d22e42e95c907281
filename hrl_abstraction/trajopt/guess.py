"""The solver's first guess: a path timed to suit the limits, with knots where the arm moves."""

import numpy as np

from hrl_abstraction.abstraction.paths import between
from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.trajopt.motion import MOVING_INTERVALS, Motion, first_judged_step
from hrl_abstraction.trajopt.problem import speed_limit
from hrl_abstraction.trajopt.settings import OptimizeSettings, cost_weights
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.scenario import Scenario

_LATER_INTERVALS = 7
_FEWEST_STEPS, _PACES, _TIMED_POSES = 6, 24, 24
_CORNER_CUTTING = 0.5  # about the share of the guess's energy that the solution needs
_STRAIN = 2.0  # times a limit, up to which smoothing the corners will do


def timed(scenario: Scenario, path: Floats, settings: OptimizeSettings) -> Motion:
    """Follow evenly spaced poses at the pace that best suits the limits, and then the cost."""
    robot, period, judged = scenario.robot, scenario.control_period, first_judged_step(scenario)
    share, along = np.linspace(0, 1, _TIMED_POSES), np.linspace(0, 1, len(path))
    progress = share**2 * (6 - 8 * share + 3 * share**2)  # the cheapest way to be there early
    poses = between(progress, along, path)
    least = np.abs(np.diff(poses, axis=0) / speed_limit(robot, settings)).max(axis=1) / period
    steps = np.maximum(np.geomspace(judged, _FEWEST_STEPS, _PACES)[:, None] * share[1], least)
    steps *= np.minimum(1, judged / steps.sum(axis=1, keepdims=True))
    passed = np.append(0, steps[_best_pace(scenario, poses, steps * period, settings)].cumsum())
    knots = _knots(scenario, passed[-1])
    positions = between(np.interp(knots, passed, progress), along, path)
    velocities = np.gradient(positions, knots * period, axis=0)
    velocities[(knots == 0) | (knots >= passed[-1])] = 0  # they agree only roughly with positions
    return Motion(scenario, knots, positions, velocities)


def at_rest(scenario: Scenario) -> Motion:
    """The cold start: the arm stays where it is, and nothing is known of when it will arrive."""
    knots = _knots(scenario, scenario.steps / 2)
    positions = np.tile(scenario.start, (len(knots), 1))
    return Motion(scenario, knots, positions, 0 * positions)


def _best_pace(
    scenario: Scenario, poses: Floats, seconds: Floats, settings: OptimizeSettings
) -> int:
    """Which row of (paces, legs) seconds to take from each of the poses to the next."""
    robot, ends = scenario.robot, ((0, 0), (1, 1))
    legs = np.pad(np.diff(poses, axis=0) / seconds[..., None], (*ends, (0, 0)))
    padded = np.pad(seconds, ends)
    speeds, dwell = (legs[:, 1:] + legs[:, :-1]) / 2, (padded[:, 1:] + padded[:, :-1]) / 2
    accelerations = np.diff(legs, axis=1) / dwell[..., None]
    states = map(np.concatenate, np.broadcast_arrays(poses, speeds, accelerations))
    efforts = kinematics_of(robot).inverse_dynamics(*states).reshape(speeds.shape)
    loads, most = efforts / robot.effort_limit, robot.profile.max_acceleration or np.inf
    strain = np.maximum(abs(loads), abs(accelerations) / (most * robot.radian)).max(axis=(1, 2))
    error = dwell @ scenario.goal.errors(robot, poses)
    if settings.max_mean_error:
        cost = abs(error / scenario.duration - settings.max_mean_error)
    else:
        tuned, energy = cost_weights(scenario, OptimizeSettings()), np.square(loads).sum(axis=2)
        cost = tuned.error * error + tuned.energy * _CORNER_CUTTING * (energy * dwell).sum(axis=1)
    return int(np.lexsort([cost, np.maximum(strain, _STRAIN)])[0])


def _knots(scenario: Scenario, moving_steps: float) -> Ints:
    """Even knots while the arm moves, then ever sparser. All but short episodes get as many."""
    judged = first_judged_step(scenario)
    moving = np.linspace(0, min(moving_steps, 0.8 * judged), MOVING_INTERVALS, endpoint=False)
    later = moving[-1] + np.geomspace(moving[1], judged - moving[-1], _LATER_INTERVALS + 1)
    knots = np.round([*moving, *later]).astype(int)
    order = np.arange(len(knots))
    apart = np.maximum.accumulate(knots - order) + order
    return np.unique([*np.minimum(apart, judged), scenario.steps])
