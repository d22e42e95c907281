"""The report of a run of STAR or GARA."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from hrl_abstraction.abstraction.partition import Partition
from hrl_abstraction.arrays import Floats
from hrl_abstraction.experiments import report
from hrl_abstraction.mazes.abstraction.reachability import share_inside
from hrl_abstraction.mazes.maze import Maze
from hrl_abstraction.mazes.settings import StarSettings
from hrl_abstraction.mazes.star.agent import Agent, Episodes
from hrl_abstraction.mazes.star.commander import Commander
from hrl_abstraction.mazes.star.training import Progress

SNAPSHOTS = 4
PATHS_DRAWN = 10
_KNOWLEDGE = (
    "The agent knew the maze's outer bounds and its goal, and observed its own state. The walls "
    "are drawn here, but it never saw them. Reachability bounds hold for its learned model, not "
    "for the robot."
)


def write_star_report(
    folder: Path,
    settings: StarSettings,
    summary: Mapping[str, object],
    agent: Agent,
    progress: Progress,
    episodes: Episodes,
) -> None:
    """Write report.html for a finished run and its final test."""
    blocks = [
        report.facts(summary),
        report.paragraph(_KNOWLEDGE),
        report.heading("The partition"),
        report.picture(
            plot_growth(agent, progress),
            "The boxes as training went on. The dot is the start and the star is the goal.",
        ),
        report.heading("Choices and the plan"),
        report.picture(
            plot_plan(agent, episodes),
            "Left: how often the Commander chose each box in training; a choice of a box that "
            "was split later is shared among its parts by area. Middle: the edges that mostly "
            "worked (green) or mostly failed (red), and the cheapest route (blue). Right: final "
            "test episodes, failures first and in red.",
        ),
        report.heading("Success"),
        report.picture(
            _plot_success(agent, progress, float(episodes.succeeded.mean())),
            "Checks without exploration, and the final test on fresh episodes.",
        ),
        report.heading("Settings"),
        report.facts(settings.model_dump()),
    ]
    title = f"{settings.method.upper()} on {Path(settings.maze).stem}"
    report.write_report(folder / report.REPORT, title, blocks)


def plot_growth(agent: Agent, progress: Progress) -> Figure:
    """The partition at its start, at its end and in between."""
    moments = np.unique(np.linspace(0, len(progress.growth) - 1, SNAPSHOTS).round().astype(int))
    figure, panels = _maze_panels(agent.maze, len(moments), width=2.6)
    for axes, moment in zip(panels, moments, strict=True):
        steps, boxes = progress.growth[moment]
        _draw_boxes(axes, agent.commander.partition.earlier(boxes))
        axes.set_title(f"{steps:,} steps: {boxes} {'box' if boxes == 1 else 'boxes'}", size=10)
    return figure


def plot_plan(agent: Agent, episodes: Episodes) -> Figure:
    """The Commander's choices, its graph, and what the robot then does."""
    maze, graph = agent.maze, agent.commander.graph
    partition = graph.partition
    figure, (choices, plan, paths) = _maze_panels(maze, 3, width=3.4)

    _draw_boxes(choices, partition)
    counts = _times_chosen(agent.commander)
    scale = PowerNorm(0.5, 0, max(counts.max(), 1))
    shading = PolyCollection(_outlines(partition.boxes), array=counts, cmap="YlOrBr", norm=scale)
    choices.add_collection(shading)
    figure.colorbar(shading, location="left", shrink=0.8)
    choices.set_title("Times chosen", size=10)

    _draw_boxes(plan, partition).set_alpha(0.3)
    tried = graph.arrivals + graph.failures > 0
    colours = np.where(graph.arrivals >= graph.failures, "tab:green", "tab:red")[tried]
    edges = partition.centres[graph.edges[tried]]
    plan.add_collection(LineCollection(list(edges), colors=colours.tolist(), linewidths=0.8))
    route = graph.route(*partition.locate(np.array([maze.start, maze.goal])))
    plan.plot(*np.vstack([maze.start, partition.centres[route[1:]], maze.goal]).T, ".-", lw=2)
    plan.set_title("Graph and planned route", size=10)

    positions = np.array(episodes.positions)
    for episode in np.argsort(episodes.succeeded, kind="stable")[:PATHS_DRAWN]:
        colour = "tab:blue" if episodes.succeeded[episode] else "tab:red"
        paths.plot(*positions[:, episode].T, color=colour, lw=0.7)
    paths.set_title("Test episodes", size=10)
    return figure


def _plot_success(agent: Agent, progress: Progress, final_rate: float) -> Figure:
    figure = Figure(figsize=(7, 3), layout="constrained")
    axes = figure.subplots()
    axes.axvspan(0, agent.controller.learner.num_timesteps, color="0.9", label="pre-training")
    axes.plot(*np.reshape(progress.checks, (-1, 2)).T, ".-", label="checks")
    axes.plot(progress.env_steps, final_rate, "k*", ms=10, label="final test")
    axes.set(xlabel="environment steps", ylabel="success rate", xlim=(0, None), ylim=(-0.05, 1.05))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper left")
    return figure


def _times_chosen(commander: Commander) -> Floats:
    counts = np.zeros(len(commander.partition))
    if len(commander.moves):
        moves = commander.moves.columns
        targets, times = np.unique(moves["target"][~moves["to_goal"]], axis=0, return_counts=True)
        counts += times @ share_inside(targets[:, None], commander.partition.boxes)
    return counts


def _maze_panels(maze: Maze, count: int, width: float) -> tuple[Figure, list[Axes]]:
    size = np.ptp(maze.bounds, axis=0)
    height = width * np.clip(size[1] / size[0], 0.4, 1.5)
    figure = Figure(figsize=(count * width, height + 0.2), layout="constrained")
    panels = list(figure.subplots(1, count, squeeze=False)[0])
    for axes in panels:
        walls = _outlines(maze.walls.reshape(-1, 2, 2))
        axes.add_collection(PolyCollection(walls, color="0.6", linewidths=1.5, zorder=1.5))
        axes.plot(*maze.start, "o", color="tab:green", zorder=5, clip_on=False)
        axes.plot(*maze.goal, "*", color="tab:purple", ms=12, zorder=5, clip_on=False)
        axes.set(xlim=maze.bounds[:, 0], ylim=maze.bounds[:, 1], aspect="equal")
        axes.tick_params(labelsize=8)
    return figure, panels


def _draw_boxes(axes: Axes, partition: Partition) -> PolyCollection:
    boxes = PolyCollection(_outlines(partition.boxes), fc="none", ec="k", lw=0.5, zorder=1.8)
    axes.add_collection(boxes)
    return boxes


def _outlines(boxes: Floats) -> list[Floats]:
    return [np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)]) for (x0, y0), (x1, y1) in boxes]
