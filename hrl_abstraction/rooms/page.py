"""The report of one run: how it learned, and how good its rooms are as an abstraction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from scipy import ndimage

from hrl_abstraction.abstraction.mdp import value_iteration
from hrl_abstraction.abstraction.quality import assess, expected_length
from hrl_abstraction.arrays import Floats
from hrl_abstraction.experiments import report
from hrl_abstraction.learning.hierarchy import LevelResult
from hrl_abstraction.rooms.chain import (
    HierarchySettings,
    default_recipe,
    grid_to_rooms,
    recipes,
)
from hrl_abstraction.rooms.task import Task

_MEASURES = {
    "value_approximation": "Value approximation nu: 0 if each door leads to cells of equal value",
    "abstract_similarity": "Abstract similarity epsilon of the optimal and biased-optimal policies",
    "exploration_loss": "Exploration loss of the biased-optimal policy",
    "loss_bound": "Theorem 1's bound on the exploration loss",
    "obeying_loss": "Loss of obeying the rooms, in the worst state",
    "obeying_loss_at_start": "Loss of obeying the rooms, at the start",
    "start_value": "Optimal value of the start, for scale",
}


@dataclass(frozen=True)
class Assessment:
    """What the exact models of the rooms and the grid say, with no learning.

    Attributes:
        figures: The abstraction's measures, by name.
        cell_losses: (cells,) the loss of obeying in each cell's worst stage; NaN if out of reach.
        optimal_length: The mean length of the optimal policy's episodes on the grid.
    """

    figures: dict[str, float]
    cell_losses: Floats
    optimal_length: float


def assess_rooms(task: Task) -> Assessment:
    """Measure a task's rooms as an abstraction of its grid."""
    recipe = default_recipe(task, "grid")
    grid, start = task.model("grid", recipe.discount)
    rooms, _ = task.model("rooms", default_recipe(task, "rooms").discount)
    quality = assess(grid, rooms, grid_to_rooms(task), start)
    values = value_iteration(grid)
    figures = {
        "value_approximation": quality.value_approximation,
        "abstract_similarity": quality.abstract_similarity,
        "exploration_loss": quality.exploration_loss,
        "loss_bound": quality.loss_bound,
        "obeying_loss": float(np.nanmax(quality.obeying_losses)),
        "obeying_loss_at_start": float(quality.obeying_losses[start]),
        "start_value": float(values[start]),
    }
    by_cell = quality.obeying_losses.reshape(len(task.plan.region_at), -1)
    optimal = grid.action_values(values).argmax(axis=1)
    length = expected_length(grid, optimal, start, recipe.episode_limit)
    return Assessment(figures, np.fmax.reduce(by_cell, axis=1), length)


def write_page(
    folder: Path,
    name: str,
    task: Task,
    settings: HierarchySettings,
    summary: Mapping[str, Any],
    results: Sequence[LevelResult],
    assessment: Assessment,
    route: Floats,
) -> None:
    """Write report.html."""
    learners = {"rooms": "q-learning", "grid": settings.learner, "drive": "Dueling DQN"}
    levels = [
        (level, recipe.steps, learners[level] if recipe.steps else "value iteration on its model")
        for level, recipe in recipes(task, settings).items()
    ]
    blocks = [
        report.facts({key: value for key, value in summary.items() if key != "quality"}),
        report.heading("Learning"),
        report.facts({"shaping": settings.shaping, "seed": settings.seed}),
        report.table(("Level", "Budget", "Solved by"), levels),
        report.picture(
            draw_learning(results, summary["optimal_length"]),
            "Tests of each level's unbiased policy, with exploration off. A learner knows the "
            "values of the level above, and only what it experiences of its own.",
        ),
        report.heading("The rooms as an abstraction of the grid"),
        report.facts({_MEASURES[key]: value for key, value in assessment.figures.items()}),
        report.paragraph(
            "These come from the exact models, not from learning. Solved exactly, shaping keeps "
            "the optimal policies, so even wrong rooms have no exploration loss. The loss of "
            "obeying tells abstractions apart: it is the value lost if a room can be left only "
            "for the room that the abstract policy names."
        ),
        report.picture(
            draw_map(task, assessment.cell_losses, route),
            "The loss of obeying in each cell, in its worst stage. Where it is high, the rooms "
            "point the wrong way: correct the graph, or split large regions. The line is an "
            "episode of the final policy, from the dot.",
        ),
    ]
    report.write_report(folder / report.REPORT, f"Algorithm 1 on {name}", blocks)


def draw_learning(results: Sequence[LevelResult], optimal_length: float | None) -> Figure:
    """Episode length and success against steps, a line per level."""
    figure = Figure(figsize=(9, 3.2))
    figure.subplots_adjust(left=0.07, right=0.98, bottom=0.16, top=0.95, wspace=0.22)
    lengths, rates = figure.subplots(1, 2)
    for result in (result for result in results if result.scores):
        steps, rate, length = np.transpose(result.scores)
        lengths.plot(steps, length)
        rates.plot(steps, rate, label=result.name)
    if optimal_length is not None:
        lengths.axhline(optimal_length, color="0.4", linestyle=":")
        rates.plot([], [], color="0.4", linestyle=":", label="optimal length")
    lengths.set(ylabel="episode length", ylim=(0, None))
    rates.set(ylabel="share of episodes completed", ylim=(-0.03, 1.03))
    for axes in (lengths, rates):
        axes.set_xlabel("steps, all levels")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    if rates.lines:
        rates.legend(loc="lower right", frameon=False)
    return figure


def draw_map(task: Task, cell_losses: Floats, route: Floats) -> Figure:
    """The map, shaded by a loss for each free cell, with a route of (column, row) points."""
    marks = np.array([list(row) for row in task.plan.rows])
    free = marks != "#"
    shades = np.full(marks.shape, np.nan)
    shades[free] = np.nan_to_num(cell_losses)
    figure = Figure(figsize=(8, np.clip(7 * len(marks) / len(marks.T), 2, 7)), layout="compressed")
    axes = figure.subplots()
    colours = colormaps["OrRd"].with_extremes(bad="0.3")
    # A floor on the scale keeps a trifling loss from looking alarming.
    image = axes.imshow(shades, colours, vmin=0, vmax=max(0.1, np.nanmax(shades)))
    figure.colorbar(image, label="loss of obeying", fraction=0.04, pad=0.02)
    label_box = {"boxstyle": "circle,pad=0.15", "facecolor": "white", "linewidth": 0}
    for letter in task.plan.regions:
        depth = ndimage.distance_transform_edt(np.pad(marks == letter, 1))[1:-1, 1:-1]
        row, column = np.unravel_index(depth.argmax(), depth.shape)
        axes.text(float(column), float(row), letter, ha="center", va="center", bbox=label_box)
    rows, columns = np.nonzero((marks[:, 1:] != marks[:, :-1]) & free[:, 1:] & free[:, :-1])
    axes.vlines(columns + 0.5, rows - 0.5, rows + 0.5, color="0.3", linewidth=0.7)
    rows, columns = np.nonzero((marks[1:] != marks[:-1]) & free[1:] & free[:-1])
    axes.hlines(rows + 0.5, columns - 0.5, columns + 0.5, color="0.3", linewidth=0.7)
    axes.plot(*route.T, "o-", markevery=[0], color="tab:blue", markeredgecolor="white")
    axes.locator_params(integer=True)
    return figure
