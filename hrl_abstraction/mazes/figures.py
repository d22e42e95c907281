"""Pictures of a partition in any number of dimensions, and of what an agent does with it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from hrl_abstraction.arrays import Floats
from hrl_abstraction.mazes.abstraction.reachability import share_inside
from hrl_abstraction.mazes.maze import Maze
from hrl_abstraction.mazes.star.agent import Agent
from hrl_abstraction.mazes.star.commander import Commander
from hrl_abstraction.mazes.star.episodes import Episodes
from hrl_abstraction.mazes.star.training import Progress

SNAPSHOTS = 4
PATHS_DRAWN = 5  # of each outcome
ENDS_DRAWN = 3000


def plot_growth(agent: Agent, progress: Progress) -> Figure:
    """The partition at its start, at its end and in between."""
    moments = np.unique(np.linspace(0, len(progress.growth) - 1, SNAPSHOTS).round().astype(int))
    figure, panels = _maze_panels(agent.maze, len(moments), width=2.6)
    for axes, moment in zip(panels, moments, strict=True):
        steps, boxes = progress.growth[moment]
        _draw_boxes(axes, agent.commander.partition.earlier(boxes).boxes)
        axes.set_title(f"{steps:,} steps: {boxes} {'box' if boxes == 1 else 'boxes'}", size=10)
    return figure


def plot_sides(agent: Agent) -> Figure:
    """Each axis beyond the floor's two, against each of those."""
    maze, commander = agent.maze, agent.commander
    ends = commander.moves.columns.get("end", maze.start[None])
    ends = ends[:: 1 + len(ends) // ENDS_DRAWN]
    further = len(maze.axes) - 2
    figure = Figure(figsize=(9, 0.4 + 1.7 * further), layout="constrained")
    panels = figure.subplots(further, 2, sharex="col", sharey="row", squeeze=False)
    for (row, across), axes in np.ndenumerate(panels):
        shown = [across, row + 2]
        axes.plot(*ends[:, shown].T, ".", ms=2, alpha=0.4)
        _draw_boxes(axes, commander.partition.boxes[..., shown])
        axes.set(xlabel=maze.axes[across], ylabel=maze.axes[row + 2])
        axes.label_outer()
    return figure


def plot_plan(agent: Agent, episodes: Episodes) -> Figure:
    """The Commander's choices, its graph, and what the robot then does."""
    maze, graph = agent.maze, agent.commander.graph
    partition = graph.partition
    figure, (choices, plan, paths) = _maze_panels(maze, 3, width=3.4)

    _draw_boxes(choices, partition.boxes)
    counts = _times_chosen(agent.commander)
    order = counts.argsort()  # where boxes overlap, the one chosen most is on top
    scale = PowerNorm(0.5, 0, max(counts.max(), 1))
    outlines = _outlines(partition.boxes[order])
    shading = PolyCollection(outlines, array=counts[order], cmap="YlOrBr", norm=scale)
    choices.add_collection(shading)
    figure.colorbar(shading, location="left", shrink=0.8)
    choices.set_title("Times chosen", size=10)

    _draw_boxes(plan, partition.boxes).set_alpha(0.3)
    tried = graph.arrivals + graph.failures > 0
    colours = np.where(graph.arrivals >= graph.failures, "tab:green", "tab:red")[tried]
    edges = partition.centres[graph.edges[tried], :2]
    plan.add_collection(LineCollection(list(edges), colors=colours.tolist(), linewidths=0.8))
    route = partition.centres[agent.commander.route()[1:], :2]
    plan.plot(*np.vstack([maze.start[:2], route, maze.goal[:2]]).T, ".-", lw=2)
    plan.set_title("Graph and planned route", size=10)

    positions = np.array(episodes.positions)
    for shown, colour in ((episodes.succeeded, "tab:blue"), (~episodes.succeeded, "tab:red")):
        for episode in np.flatnonzero(shown)[:PATHS_DRAWN]:
            paths.plot(*positions[:, episode].T, color=colour, lw=0.7)
    paths.set_title("Test episodes", size=10)
    return figure


def plot_success(agent: Agent, progress: Progress, final_rate: float) -> Figure:
    """The checks against the steps of training."""
    figure = Figure(figsize=(7, 3), layout="constrained")
    axes = figure.subplots()
    if agent.pretrained_steps:
        axes.axvspan(0, agent.pretrained_steps, color="0.9", label="pre-training")
    axes.plot(*np.reshape(progress.checks, (-1, 2)).T, ".-", label="checks")
    axes.plot(progress.env_steps, final_rate, "k*", ms=10, label="final test")
    axes.set(xlabel="environment steps", ylabel="success rate", xlim=(0, None), ylim=(-0.05, 1.05))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="best")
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
        for name, (x0, y0, x1, y1) in maze.landmarks().items():
            axes.fill_between([x0, x1], y0, y1, fc="none", ec="0.75", hatch="//", zorder=1.5)
            axes.text((x0 + x1) / 2, (y0 + y1) / 2, name, size=7, ha="center", va="center")
        axes.plot(*maze.start[:2], "o", color="tab:green", zorder=5, clip_on=False)
        axes.plot(*maze.goal[:2], "*", color="tab:purple", ms=12, zorder=5, clip_on=False)
        axes.set(xlim=maze.bounds[:, 0], ylim=maze.bounds[:, 1], aspect="equal")
        axes.tick_params(labelsize=8)
    return figure, panels


def _draw_boxes(axes: Axes, corners: Floats) -> PolyCollection:
    boxes = PolyCollection(_outlines(corners), fc="none", ec="k", lw=0.5, zorder=1.8)
    axes.add_collection(boxes)
    return boxes


def _outlines(boxes: Floats) -> list[Floats]:
    """On their first two axes."""
    return [box[[[0, 0], [1, 0], [1, 1], [0, 1]], [0, 1]] for box in boxes]
