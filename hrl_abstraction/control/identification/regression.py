"""An arm's motion as linear equations in its dynamics, by Pinocchio's regressor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pinocchio
from scipy.ndimage import convolve1d, gaussian_filter1d

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.models import pinocchio_model
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

LINK_TERMS = 10  # mass, first moment and inertia, in Pinocchio's order
SMOOTHING = 2.5  # rows; the standard deviation of the filter that both sides pass
_LONGEST_DELAY, _LONGEST_PERIODS = 0.1, 3  # the longer of the two is looked for
_STICKING = 0.03  # of the cruise speed; a slower joint's friction has no known direction


@dataclass(frozen=True)
class Stretch:
    """An unbroken motion: (steps + 1, joints) measured positions, and the commands between them."""

    positions: Floats
    commands: Floats


@dataclass(frozen=True)
class Equations:
    """`regressor @ terms = efforts` at each row, for the right delay.

    The terms are each link's `LINK_TERMS`, then each joint's armature, damping and friction.

    Attributes:
        regressor: (rows, joints, terms).
        efforts: (delays, rows, joints), for a delay of 0, 1, 2... physics steps.
        weights: (rows, joints) from 1 to 0 where the joint stood still. They are in both sides.
    """

    regressor: Floats
    efforts: Floats
    weights: Floats

    def __len__(self) -> int:
        return len(self.regressor)

    def __getitem__(self, rows: np.ndarray) -> "Equations":
        return Equations(self.regressor[rows], self.efforts[:, rows], self.weights[rows])

    @staticmethod
    def joined(parts: Sequence["Equations"]) -> "Equations":
        return Equations(
            np.concatenate([part.regressor for part in parts]),
            np.concatenate([part.efforts for part in parts], axis=1),
            np.concatenate([part.weights for part in parts]),
        )


def link_terms(robot: Robot) -> Floats:
    """(links, `LINK_TERMS`) as the robot's URDF has them."""
    return np.array([each.toDynamicParameters() for each in pinocchio_model(robot).inertias][1:])


def regressor(robot: Robot, poses: Floats, speeds: Floats, accelerations: Floats) -> Floats:
    """(n, joints, terms) at (n, joints) states."""
    model, coupling = pinocchio_model(robot), robot.coupling
    data, order = model.createData(), [coupling.names.index(name) for name in model.names[1:]]
    states = coupling.positions(poses), coupling.speeds(speeds), coupling.speeds(accelerations)
    links = np.empty((len(poses), model.nv, model.nv * LINK_TERMS))
    for row, state in enumerate(np.stack(states, axis=1)[..., order]):
        links[row] = pinocchio.computeJointTorqueRegressor(model, data, *state)
    ways = np.tanh(3 * speeds / _sticking_speed(robot))
    drives = [np.eye(robot.joint_count) * each[..., None] for each in (accelerations, speeds, ways)]
    return np.concatenate([coupling.matrix[:, order] @ links, *drives], axis=2)


def equations_of(scenario: Scenario, stretch: Stretch) -> Equations:
    """A row for each step but the first few, in which earlier commands may still act."""
    robot, period, substeps = scenario.robot.nominal, scenario.control_period, scenario.substeps
    skipped = _longest_delay(scenario) + 1
    rows = np.arange(skipped, len(stretch.commands))
    before, poses, after = (stretch.positions[rows + shift] for shift in (-1, 0, 1))
    speeds, bends = (after - before) / (2 * period), after - 2 * poses + before
    # A second difference is the mean acceleration under a triangle two periods wide.
    triangle = np.convolve(*np.ones((2, substeps))) / substeps**2
    sent = convolve1d(np.repeat(stretch.commands, substeps, axis=0), triangle, axis=0)
    efforts = sent[rows * substeps - np.arange((skipped - 1) * substeps + 1)[:, None]]
    if servo := robot.profile.servo:
        efforts = servo.gain * (efforts - poses - bends / 12)
    factors = regressor(robot, poses, speeds, bends / period**2)
    held = (link_terms(robot) - link_terms(robot.bare)).ravel()
    efforts -= factors[..., : held.size] @ held + robot.stiffness * poses
    sliding = np.square(gaussian_filter1d(speeds, 1.0, axis=0) / _sticking_speed(robot))
    weights = sliding / (1 + sliding)
    return Equations(
        _smoothed(factors * weights[..., None], 0),
        _smoothed(efforts * weights, 1),
        _smoothed(weights, 0),
    )


def lag_between(scenario: Scenario, sent: Floats, acted: Floats) -> float:
    """Seconds by which the efforts that acted trail those sent, though some were changed."""
    substeps, longest = scenario.substeps, _longest_delay(scenario)
    fine = np.repeat(sent, substeps, axis=0)
    lags = np.arange(longest * substeps + 1)
    trailing = [np.roll(fine, lag, 0).reshape(len(sent), substeps, -1).mean(axis=1) for lag in lags]
    misses = np.abs(trailing - acted)[:, longest:] / scenario.robot.effort_limit
    return float(lags[misses.sum(axis=(1, 2)).argmin()] * scenario.control_period / substeps)


def _longest_delay(scenario: Scenario) -> int:
    return max(round(_LONGEST_DELAY / scenario.control_period), _LONGEST_PERIODS)


def _smoothed(values: Floats, axis: int) -> Floats:
    """Being linear, it keeps the equations true, and takes the noise out of the accelerations."""
    return gaussian_filter1d(values, SMOOTHING, axis=axis, mode="constant")


def _sticking_speed(robot: Robot) -> Floats:
    return _STICKING * robot.profile.cruise_speed * robot.radian
