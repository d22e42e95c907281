"""The likeliest dynamics, given the equations of a motion and the robot's own files."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.identification.regression import SMOOTHING, Equations
from hrl_abstraction.control.identification.unknowns import Unknowns

_ROWS_PER_SAMPLE = 2 * np.sqrt(np.pi) * SMOOTHING  # that the filter makes alike
_FIRST_SCATTER, _LEAST_SCATTER = 0.01, 3e-4  # of the effort limits
_PASSES = 3


@dataclass(frozen=True, eq=False)
class Estimate:
    """The unknowns' likeliest values.

    Attributes:
        late: The delay, in physics steps.
        precision: The inverse of the values' covariance.
        scatter: (joints,) the root mean square of the efforts that it leaves unexplained.
    """

    unknowns: Unknowns
    values: Floats
    late: int
    precision: Floats
    scatter: Floats

    @property
    def terms(self) -> Floats:
        return self.unknowns.terms(self.values)

    def precision_with(self, regressor: Floats) -> Floats:
        """What it would be after a motion with this (rows, joints, terms) regressor."""
        rows = _weighted(regressor, self.scatter) @ self.unknowns.slopes(self.values)
        return self.precision + rows.T @ rows

    def uncertainty(self, regressor: Floats) -> Floats:
        """(joints,) the standard deviation of the efforts that it predicts in a motion."""
        rows = regressor @ self.unknowns.slopes(self.values)
        return np.sqrt((rows @ np.linalg.inv(self.precision) * rows).sum(axis=2).mean(axis=0))


def first_guess(unknowns: Unknowns, effort_limit: Floats) -> Estimate:
    """Before any motion: the robot's files."""
    count = len(unknowns.least)
    return Estimate(unknowns, np.zeros(count), 0, np.eye(count), _FIRST_SCATTER * effort_limit)


def estimate(unknowns: Unknowns, equations: Equations, effort_limit: Floats) -> Estimate:
    """Find the delay, the unknowns and each joint's scatter in turn, a few times over."""
    found = first_guess(unknowns, effort_limit)
    for _ in range(_PASSES if len(equations) else 0):
        values, late, precision = _solve(found, equations)
        errors = equations.efforts[late] - equations.regressor @ unknowns.terms(values)
        # A few rows are fitted too well to show their scatter, so the first guess counts as one.
        squares = np.square(errors).sum(axis=0) + np.square(_FIRST_SCATTER * effort_limit)
        scatter = np.sqrt(squares / (np.square(equations.weights).sum(axis=0) + 1))
        scatter = np.maximum(scatter, _LEAST_SCATTER * effort_limit)
        found = Estimate(unknowns, values, late, precision, scatter)
    return found


def _solve(guess: Estimate, equations: Equations) -> tuple[Floats, int, Floats]:
    unknowns, prior = guess.unknowns, np.eye(len(guess.values))
    rows = _weighted(equations.regressor, guess.scatter)
    efforts = _weighted(np.moveaxis(equations.efforts, 0, -1), guess.scatter)
    # With the terms linear in the unknowns, one solve tries every delay.
    slopes = rows @ unknowns.slopes(guess.values)
    wanted = efforts - (rows @ guess.terms - slopes @ guess.values)[:, None]
    best = np.linalg.solve(slopes.T @ slopes + prior, slopes.T @ wanted)
    late = int((wanted * (wanted - slopes @ best)).sum(axis=0).argmin())
    # The triangle of a QR decomposition gives the same sum of squares as all of the rows.
    few = np.asarray(np.linalg.qr(np.column_stack([rows, efforts[:, late]]), mode="r"))
    solution = least_squares(
        lambda values: np.append(few[:, :-1] @ unknowns.terms(values) - few[:, -1], values),
        np.maximum(guess.values, unknowns.least + 0.01),
        lambda values: np.vstack([few[:, :-1] @ unknowns.slopes(values), prior]),
        bounds=(unknowns.least, np.inf),
        ftol=1e-4,
    )
    return solution.x, late, solution.jac.T @ solution.jac


def _weighted(table: Floats, scatter: Floats) -> Floats:
    """(rows, joints, columns) as (rows * joints, columns), in standard deviations."""
    return (table / (scatter[:, None] * np.sqrt(_ROWS_PER_SAMPLE))).reshape(-1, table.shape[2])
