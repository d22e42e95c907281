"""The paper's measures over seeds, with 95% confidence intervals, and its own figures."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import stats

from hrl_abstraction.arrays import Floats
from hrl_abstraction.files import share_folder

_RESAMPLES = 2000


@dataclass(frozen=True)
class Cell:
    """One method on one layout.

    Attributes:
        steps: Each finished run's steps to success; NaN if it failed. Crashes are not among them.
    """

    steps: Floats
    budget: int

    @property
    def solved(self) -> Floats:
        return self.steps[~np.isnan(self.steps)]

    @property
    def success_rate(self) -> float:
        return len(self.solved) / len(self.steps)

    @property
    def mean_steps(self) -> float | None:
        return float(self.solved.mean()) if len(self.solved) else None

    @property
    def deviation(self) -> float | None:
        """Of the successful runs, dividing by n as the paper does."""
        return float(self.solved.std()) if len(self.solved) else None

    @property
    def score(self) -> float:
        return float(overall_score(self.success_rate, self.mean_steps or 0.0, self.budget))

    def success_interval(self) -> tuple[float, float]:
        """Wilson's."""
        low, high = stats.binomtest(len(self.solved), len(self.steps)).proportion_ci(
            method="wilson"
        )
        return float(low), float(high)


def overall_score(success_rate: Floats | float, mean_steps: Floats | float, budget: int) -> Floats:
    """The harmonic mean of the success rate and of the share of the budget left at success."""
    efficiency = np.maximum((budget - np.asarray(mean_steps)) / budget, 0.0)
    return 2 * efficiency * success_rate / np.maximum(efficiency + success_rate, 1e-12)


def score_interval(cells: Sequence[Cell]) -> tuple[float, float]:
    """For the mean score of these cells, by resampling the seeds of each."""
    rng, total = np.random.default_rng(0), np.zeros(_RESAMPLES)
    for cell in cells:
        drawn = rng.choice(cell.steps, (_RESAMPLES, len(cell.steps)))
        solved = (~np.isnan(drawn)).sum(axis=1)
        mean_steps = np.nansum(drawn, axis=1) / np.maximum(solved, 1)
        total += overall_score(solved / len(cell.steps), mean_steps, cell.budget)
    low, high = np.percentile(total / len(cells), [2.5, 97.5])
    return float(low), float(high)


@cache
def published_rows() -> list[dict[str, str]]:
    """Tables 2 to 7 of Cipollone et al. (2025): a row per robot, layout and method."""
    with (share_folder() / "config" / "cipollone2025_tables.csv").open(newline="") as stream:
        return list(csv.DictReader(stream))


def published_mean(robot: str | None, method: str, column: str) -> float | None:
    """A column's mean over the paper's layouts, or None if the paper lacks that method."""
    rows = [
        row for row in published_rows() if (row["robot"], row["method"]) == (robot, method.lower())
    ]
    return float(np.mean([float(row[column]) for row in rows])) if rows else None
