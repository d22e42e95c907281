"""Draw a scenario, and arms moving in it, as flat views: no display or OpenGL is needed."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from PIL import Image

from hrl_abstraction.arrays import Floats
from hrl_abstraction.experiments.reach.carried import (
    at_each_goal,
    displacements,
    stretches_of,
    unladen,
)
from hrl_abstraction.experiments.reach.solids import draw_pieces, outline_of
from hrl_abstraction.experiments.report import COLOURS
from hrl_abstraction.world.goals.position import tip_pose
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.trajectory import Trajectory

_OBSTACLE, _TARGET, _START = "#b5483d", "#2e9e4f", "#aaa"
_MAX_FRAMES = 40
_SLOW_MOTION = 3.0


@dataclass(frozen=True)
class View:
    """A parallel projection: `basis` is (3, 2), and takes world points to the page."""

    title: str
    basis: Floats
    labels: tuple[str, str]


TOP = View("from above", np.eye(3)[:, :2], ("x (m)", "y (m)"))


def views_of(scenario: Scenario) -> list[View]:
    """From above and, unless the robot is planar, from the side of the way to the target."""
    if len(scenario.target) == 2:
        return [TOP]
    bearing = np.arctan2(scenario.target[1], scenario.target[0])
    basis = np.array([[np.cos(bearing), 0], [np.sin(bearing), 0], [0, 1]])
    return [TOP, View("from the side", basis, ("towards the target (m)", "z (m)"))]


def scene_figure(
    scenario: Scenario, paths: Iterable[Floats] = ()
) -> tuple[Figure, list[tuple[Axes, View]]]:
    """A figure with the scene in each of its views, closed in on any (n, joints) paths."""
    views = views_of(scenario)
    figure = Figure(figsize=(4.6 * len(views), 4.4))
    figure.subplots_adjust(0.16 / len(views), 0.12, 0.97, 0.93, wspace=0.25)
    panels = list(zip(figure.subplots(1, len(views), squeeze=False)[0], views, strict=True))
    swept = [arm_lines(scenario, poses).reshape(-1, 3) for poses in paths]
    for axes, view in panels:
        draw_scene(axes, scenario, view)
        if swept and len(views) > 1:
            _close_in(axes, np.vstack([*swept, scenario.target_point]), view)
        axes.set(xlabel=view.labels[0], ylabel=view.labels[1], title=view.title)
    return figure, panels


def draw_scene(axes: Axes, scenario: Scenario, view: View = TOP) -> None:
    """Obstacles in red, the goal in green, the start pose in grey."""
    kinematics = kinematics_of(scenario.robot)
    for obstacle in scenario.obstacles:
        draw_pieces(axes, obstacle.pieces, view.basis, _OBSTACLE)
        if obstacle.velocity:
            way = [obstacle.centre, obstacle.at(scenario.duration).centre] @ view.basis
            axes.plot(*way.T, "--", color=_OBSTACLE, linewidth=1)
    centre = scenario.target_point @ view.basis
    for aimed in at_each_goal(scenario):
        _draw_goal(axes, aimed, view)
    _draw_held(axes, scenario, scenario.start, view, _START)
    start = arm_lines(scenario, scenario.start[None])[0] @ view.basis
    if scenario.robot.radian[0] == 1:  # the base, up to the first hinge
        axes.plot(*np.transpose([(0, 0), start[0]]), color=_START, linewidth=7, zorder=2)
    axes.plot(*start.T, "o-", color=_START, linewidth=3, markersize=5, zorder=2)
    middle, half = kinematics.workspace.mean(axis=0) @ view.basis, 1.15 * kinematics.reach
    low, high = np.minimum(middle - half, centre), np.maximum(middle + half, centre)
    if scenario.robot.profile.floor and view is not TOP:
        axes.axhspan(-1000, 0, color="#e6e6e6")
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")


def arm_lines(scenario: Scenario, poses: Floats) -> Floats:
    """(n, points, 3) the line through each pose's hinges to its tip."""
    kinematics = kinematics_of(scenario.robot)
    turns = [not kinematics.chain.axes["slides"][frame - 1] for frame in kinematics.to_tip]
    return kinematics.skeleton(poses)[:, [*turns, True]]


def paths_figure(
    scenario: Scenario, paths: Mapping[str, Floats], left: Sequence[Scenario] = ()
) -> Figure:
    """Each named (n, joints) path as the line of its tip, with a few poses on the way.

    Args:
        left: The scene as each path leaves it, if it moves things.
    """
    figure, panels = scene_figure(scenario, paths.values())
    for (name, poses), colour, end in zip(
        paths.items(), COLOURS, left or repeat(scenario), strict=False
    ):
        lines = arm_lines(scenario, poses)
        travelled = np.append(0, np.linalg.norm(np.diff(poses, axis=0), axis=1).cumsum())
        shown = np.searchsorted(travelled, np.linspace(0, travelled[-1], 7)[1:-1])
        for axes, view in panels:
            for line in lines[shown] @ view.basis if len(paths) == 1 else ():
                axes.plot(*line.T, color=colour, alpha=0.25, linewidth=3)
            axes.plot(*(lines[-1] @ view.basis).T, "o-", color=colour, linewidth=3, zorder=4)
            axes.plot(*(lines[:, -1] @ view.basis).T, color=colour, label=name, zorder=4)
            _draw_held(axes, end, poses[-1], view, colour)
            for moved in set(end.obstacles) - set(scenario.obstacles):
                draw_pieces(axes, moved.pieces, view.basis, colour)
    if len(paths) > 1:
        panels[0][0].legend(fontsize="small")
    return figure


def animation(scenario: Scenario, trajectories: Mapping[str, Trajectory]) -> bytes:
    """A GIF of the named trajectories in slow motion, until the last of them comes to rest."""
    fixed = tuple(each for each in scenario.obstacles if each not in scenario.graspable)
    paths = [each.positions for each in trajectories.values()]
    figure, panels = scene_figure(replace(scenario, obstacles=fixed), paths)
    movers, things = [], []
    for (name, trajectory), colour in zip(trajectories.items(), COLOURS, strict=False):
        lines = arm_lines(scenario, trajectory.positions)
        for axes, view in panels:
            (trail,) = axes.plot([], [], color=colour, linewidth=1, animated=True, label=name)
            (arm,) = axes.plot([], [], "o-", color=colour, linewidth=4, markersize=7, animated=True)
            movers.append((lines @ view.basis, trail, arm))
            for index, moves in displacements(scenario, stretches_of(scenario, trajectory)).items():
                [patch] = axes.fill([], [], color=colour, alpha=0.6, animated=True)
                things.append((unladen(scenario).obstacles[index].pieces, moves, view, patch))
    if len(trajectories) > 1:
        for handle in panels[0][0].legend(fontsize="small").get_lines():
            handle.set_animated(False)
    clock = figure.text(0.01, 0.96, "", animated=True, family="monospace")
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    background, frames = canvas.copy_from_bbox(figure.bbox), []
    paths = [*(lines for lines, _, _ in movers), *(moves for _, moves, _, _ in things)]
    rows = _moving_rows(paths, scenario.tolerance / 10)
    for row in rows:
        canvas.restore_region(background)
        for lines, trail, arm in movers:
            trail.set_data(*lines[: row + 1, -1].T)
            arm.set_data(*lines[min(row, len(lines) - 1)].T)
            figure.draw_artist(trail)
            figure.draw_artist(arm)
        for pieces, moves, view, patch in things:
            patch.set_xy(outline_of(pieces.placed(moves[min(row, len(moves) - 1)]), view.basis)[0])
            figure.draw_artist(patch)
        clock.set_text(f"{row * scenario.control_period:.2f} s")
        figure.draw_artist(clock)
        frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))
    return _encode_gif(frames, _SLOW_MOTION * rows.step * scenario.control_period)


def _draw_goal(axes: Axes, scenario: Scenario, view: View) -> None:
    """The tolerance round the target, and an arrow for each axis of the tip that is given."""
    centre, length = scenario.target_point @ view.basis, 0.2 * kinematics_of(scenario.robot).reach
    axes.add_patch(Circle(tuple(centre), scenario.tolerance, color=_TARGET, alpha=0.55, zorder=3))
    axes.plot(*centre, "+", color=_TARGET, markersize=9, zorder=5)  # for a fine tolerance
    for in_tip, in_world in zip(*scenario.goal.directions(), strict=True):
        along = in_world @ view.basis
        if np.linalg.norm(along) > 0.3:  # or it points out of the page
            name = "xyz"[in_tip.argmax()] if in_tip.max() == 1 else ""
            arrow = {"arrowstyle": "<|-", "color": _TARGET, "shrinkA": 0, "shrinkB": 0}
            style: dict[str, Any] = {"color": _TARGET, "ha": "center", "va": "center", "zorder": 5}
            axes.annotate(
                name, tuple(centre), tuple(centre + length * along), arrowprops=arrow, **style
            )


def _draw_held(axes: Axes, scenario: Scenario, pose: Floats, view: View, colour: str) -> None:
    if held := scenario.robot.holding:
        draw_pieces(axes, held.pieces.placed(tip_pose(scenario.robot, pose)), view.basis, colour)


def _close_in(axes: Axes, points: Floats, view: View) -> None:
    """Show a square round (n, 3) points, with room for what is near them."""
    low, high = points.min(axis=0), points.max(axis=0)
    (x, y), half = (low + high) / 2 @ view.basis, 0.85 * (high - low).max()
    axes.set(xlim=(x - half, x + half), ylim=(y - half, y + half))


def _moving_rows(motions: Sequence[Floats], still: float) -> range:
    moving = (np.abs(lines - lines[-1]).max(axis=(1, 2)) > still for lines in motions)
    last = int(max(np.flatnonzero(rows).max(initial=0) for rows in moving)) + 1
    stride = 1 + last // _MAX_FRAMES
    return range(0, last + stride, stride)


def _encode_gif(frames: list[Image.Image], seconds_each: float) -> bytes:
    palette, gif = frames[-1].quantize(64, Image.Quantize.FASTOCTREE), io.BytesIO()
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [max(20, round(1000 * seconds_each))] * len(rest) + [1200]
    first.save(
        gif, "GIF", save_all=True, append_images=rest, duration=durations, loop=0, optimize=False
    )
    return gif.getvalue()
