"""Plots of a value map, a learning curve and a trajectory's efforts."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import Collection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from hrl_abstraction.abstraction.value_map import SmoothValueMap, ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.experiments.reach.scene import arm_lines, scene_figure
from hrl_abstraction.experiments.report import COLOURS
from hrl_abstraction.learning.progress import Progress
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.trajectory import Trajectory

_PALETTE = "YlGnBu"


def value_map_figure(scenario: Scenario, value_map: ValueMap, tips: Floats) -> tuple[Figure, str]:
    """The map over the scene, each state at its tip, and a caption that says how to read it."""
    is_of_joints = value_map.coordinates == scenario.robot.joint_names
    downhill = [_way_down(scenario, value_map)] if is_of_joints else []
    figure, panels = scene_figure(scenario, downhill)
    values, order = value_map.values, np.argsort(value_map.values)
    if is_of_joints:
        way = arm_lines(scenario, downhill[0])
        for axes, view in panels:
            x, y = (tips[order] @ view.basis).T
            drawn: Collection = axes.scatter(x, y, 12, values[order], cmap=_PALETTE)
            for line in way[:: 1 + len(way) // 7] @ view.basis:
                axes.plot(*line.T, color="#333", alpha=0.3, linewidth=2)
            axes.plot(*(way[:, -1] @ view.basis).T, color="#333")
        caption = "Each dot is an abstract state, a whole pose, drawn where its tip is. "
        caption += "The line follows the map downhill from the start."
    else:
        size = value_map.extents[0, 0]
        for axes, view in panels:
            offsets = tips - scenario.target_point
            in_slice = np.flatnonzero(np.abs(offsets @ np.cross(*view.basis.T)) <= size / 2)
            square = size / 2 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
            cells = (tips[in_slice] @ view.basis)[:, None] + square
            drawn = PolyCollection(list(cells), array=values[in_slice], cmap=_PALETTE, zorder=1)
            axes.add_collection(drawn)
        caption = "The value of each cell of the tip grid, in a slice through the target."
    figure.set_figwidth(figure.get_figwidth() + 1)
    figure.colorbar(drawn, ax=[axes for axes, _ in panels], label="value", shrink=0.8)
    return figure, caption


def learning_figure(progress: Progress) -> Figure:
    """Each test's mean error and energy, and the training returns, against steps."""
    figure = Figure(figsize=(10, 3.1))
    figure.subplots_adjust(0.07, 0.17, 0.99, 0.9, wspace=0.3)
    error, energy, returns = figure.subplots(1, 3, sharex=True)
    trials = progress.trials
    steps = np.array([trial.steps for trial in trials])
    succeeded = np.array([trial.success for trial in trials])
    for axes, name, unit in ((error, "mean_error", " (m)"), (energy, "energy", "")):
        series = np.array([getattr(trial, name) for trial in trials])
        axes.plot(steps, series, ".-", color="#999", markersize=4)
        axes.plot(steps[succeeded], series[succeeded], "o", color="#2e9e4f", markersize=4)
        if progress.kept is not None:
            axes.plot(steps[progress.kept], series[progress.kept], "k*", markersize=11)
        axes.set(title=f"test: {name.replace('_', ' ')}{unit}", ylim=(0, None))
    returns.plot(steps, [t.task_return for t in trials], ".-", color=COLOURS[0], label="task")
    returns.plot(
        steps, [t.guidance_return for t in trials], ".-", color=COLOURS[1], label="guidance"
    )
    returns.set(title="training: return per episode")
    returns.legend(fontsize="small")
    for axes in (error, energy, returns):
        axes.set_xlabel("steps")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    return figure


def efforts_figure(scenario: Scenario, trajectories: Mapping[str, Trajectory]) -> Figure:
    """A panel per joint, with each named trajectory's effort against time."""
    figure, panels = joint_panels(scenario.robot)
    for joint, axes in enumerate(panels):
        for (name, trajectory), colour in zip(trajectories.items(), COLOURS, strict=False):
            efforts = trajectory.efforts[:-1, joint]  # the last row's never acts
            axes.stairs(efforts, trajectory.times, baseline=None, color=colour, lw=1.5, label=name)
    if len(trajectories) > 1:
        panels[0].legend(fontsize="small", ncols=len(trajectories))
    return figure


def joint_panels(robot: Robot) -> tuple[Figure, list[Axes]]:
    """A panel for each joint's effort against time."""
    figure = Figure(figsize=(10, 0.8 + 1.15 * robot.joint_count))
    figure.subplots_adjust(0.09, 0.5 / figure.get_figheight(), 0.99, 0.98, hspace=0.12)
    panels = list(figure.subplots(robot.joint_count, sharex=True, squeeze=False)[:, 0])
    for axes, name, radian in zip(panels, robot.joint_names, robot.radian, strict=True):
        unit = "N m" if radian == 1 else "N"
        axes.set_ylabel(f"{name}\n({unit})", fontsize="small", parse_math=False)
    panels[-1].set_xlabel("time (s)")
    return figure, panels


def _way_down(scenario: Scenario, value_map: ValueMap) -> Floats:
    poses = [scenario.start]
    while isinstance(value_map, SmoothValueMap) and len(poses) < 400:
        slope = value_map.descent(poses[-1][None])[1][0]
        if np.linalg.norm(slope) < 0.02:
            break
        poses.append(poses[-1] - 0.1 * slope * scenario.robot.radian)
    return np.array(poses)
