"""A sweep's pictures: its learning curves and its layouts."""

import math

import numpy as np
from matplotlib.figure import Figure

from hrl_abstraction.experiments.reach.scene import draw_scene
from hrl_abstraction.sweeps.tables import Results
from hrl_abstraction.world.scenario import SAVED_SCENARIO, load_scenario

_COLUMNS = 5
_MAX_LAYOUTS = 40


def curves_figure(results: Results) -> Figure:
    """The share of runs solved so far and, for arms, the median of the tests' mean error."""
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    solved, errors = figure.subplots(1, 2, sharex=True)
    budgets = [cell.budget for cells in results.cells.values() for cell in cells.values()]
    steps = np.geomspace(1000, max(2000, *budgets), 200)
    for method in results.cells:
        runs = results.by_method[method]
        needed = np.array([run.steps_to_success for run in runs])
        (line,) = solved.step(steps, (needed[:, None] <= steps).mean(axis=0), where="post")
        curves = [np.array(run.summary["curve"]) for run in runs if run.summary.get("curve")]
        if curves:  # a run that has stopped keeps its last error
            levels = [np.interp(steps, curve[:, 0], curve[:, 1]) for curve in curves]
            low, middle, high = np.percentile(levels, [25, 50, 75], axis=0)
            errors.plot(steps, middle, color=line.get_color())
            errors.fill_between(steps, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    solved.set(xscale="log", xlabel="steps", ylabel="share of runs solved", ylim=(-0.02, 1.02))
    for name in solved.legend(solved.lines, results.cells, fontsize="small").get_texts():
        name.set_parse_math(False)
    errors.set(
        xlabel="steps", ylabel="mean error (m): median and quartiles", visible=bool(errors.lines)
    )
    return figure


def layouts_figure(results: Results) -> Figure | None:
    """The table's first few scenarios from above, if it has any."""
    paths = {run.job.layout: run.folder / SAVED_SCENARIO for run in results.runs}
    shown = [(name, path) for name, path in paths.items() if path.exists()][:_MAX_LAYOUTS]
    if not shown:
        return None
    rows = math.ceil(len(shown) / _COLUMNS)
    figure = Figure(figsize=(10, 2.2 * rows), layout="constrained")
    for index, (name, path) in enumerate(shown, start=1):
        axes = figure.add_subplot(rows, _COLUMNS, index, xticks=[], yticks=[])
        draw_scene(axes, load_scenario(path))
        axes.set_title(name, fontsize="small", parse_math=False)
    return figure
