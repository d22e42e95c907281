"""How well a fit predicts motion that it has not seen, and whether that is well enough."""

from dataclasses import dataclass

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.identification.estimate import Estimate, estimate, first_guess
from hrl_abstraction.control.identification.regression import SMOOTHING, Equations, regressor
from hrl_abstraction.world.kinematics import random_poses
from hrl_abstraction.world.scenario import Scenario

FOLDS = 4
_GAP = 3 * SMOOTHING  # rows beside a fold, which the filter has mixed with it
_LEAST_MOVING = 0.5  # s, for each joint
_MOST_ERROR, _MOST_UNCERTAINTY = 0.2, 0.25  # of a joint's effort
_NEGLIGIBLE = 0.005  # of its limit
_BRISK_SECONDS, _BRISK_STATES = 0.3, 200  # in which a brisk motion reaches the cruise speed


@dataclass(frozen=True)
class Check:
    """Efforts are (rows, joints), and are filtered and weighted as the equations are.

    Attributes:
        predicted: Each fold's, by a fit to the others alone.
        nominal: By the robot's files, given the delay.
        moving: (joints,) the seconds in which each moved.
        uncertainty: (joints,) of the fit's efforts in brisk motions anywhere, as a share of those.
    """

    measured: Floats
    predicted: Floats
    nominal: Floats
    weights: Floats
    moving: Floats
    uncertainty: Floats

    def size(self, efforts: Floats) -> Floats:
        """(joints,) their root mean square while each joint moved."""
        return _size(efforts, self.weights)


def check_fit(scenario: Scenario, found: Estimate, equations: Equations) -> Check:
    """Fit anew without each part of the motion in turn, and predict that part."""
    robot, rows = scenario.robot.nominal, np.arange(len(equations))
    measured, predicted = np.zeros((2, *equations.weights.shape))
    for fold in np.array_split(rows, FOLDS):
        others = equations[(rows < fold[0] - _GAP) | (rows > fold[-1] + _GAP)]
        blind = estimate(found.unknowns, others, robot.effort_limit)
        measured[fold] = equations.efforts[blind.late, fold]
        predicted[fold] = equations.regressor[fold] @ blind.terms
    rng, cruise = np.random.default_rng(0), robot.profile.cruise_speed * robot.radian
    speeds, changes = cruise * rng.uniform(-1, 1, (2, _BRISK_STATES, robot.joint_count))
    poses = random_poses(robot, _BRISK_STATES, rng)
    brisk = regressor(robot, poses, speeds, changes / _BRISK_SECONDS)
    return Check(
        measured,
        predicted,
        nominal=equations.regressor @ first_guess(found.unknowns, robot.effort_limit).terms,
        weights=equations.weights,
        moving=scenario.control_period * np.square(equations.weights).sum(axis=0),
        uncertainty=found.uncertainty(brisk) / np.sqrt(np.square(brisk @ found.terms).mean(axis=0)),
    )


def explains(found: Estimate, equations: Equations, effort_limit: Floats) -> bool:
    """Whether a fit suits even its own motion. One that does not is no model to go on with."""
    measured, weights = equations.efforts[found.late], equations.weights
    errors = _error_shares(measured, equations.regressor @ found.terms, weights, effort_limit)
    return found.late < len(equations.efforts) - 1 and bool(errors.max() <= _MOST_ERROR)


def doubt_of(scenario: Scenario, found: Estimate, equations: Equations, check: Check) -> str | None:
    """Why the fit is not to be trusted, with the cure, or None."""
    names, more = scenario.robot.joint_names, "give it more seconds, or more room"
    if check.moving[joint := check.moving.argmin()] < _LEAST_MOVING:
        return f"{names[joint]} moved for only {check.moving[joint]:.1f} s; {more}"
    if found.late == len(equations.efforts) - 1:
        seconds = found.late * scenario.control_period / scenario.substeps
        return f"commands take {seconds:g} s or more to act, which is all that can be fitted"
    limit = scenario.robot.effort_limit
    errors = _error_shares(check.measured, check.predicted, check.weights, limit)
    if errors[joint := errors.argmax()] > _MOST_ERROR:
        return (
            f"{names[joint]}'s effort is predicted {errors[joint]:.0%} wrong; give it more "
            "seconds, and see that nothing drags on the arm and that its states come on time"
        )
    if (share := check.uncertainty[joint := check.uncertainty.argmax()]) > _MOST_UNCERTAINTY:
        return f"{names[joint]}'s effort in a brisk motion is uncertain by {share:.0%}; {more}"
    return None


def _error_shares(measured: Floats, predicted: Floats, weights: Floats, limit: Floats) -> Floats:
    efforts = np.maximum(_size(measured, weights), _NEGLIGIBLE / _MOST_ERROR * limit)
    return _size(measured - predicted, weights) / efforts


def _size(efforts: Floats, weights: Floats) -> Floats:
    return np.sqrt(np.square(efforts).sum(axis=0) / (np.square(weights).sum(axis=0) + 1e-12))
