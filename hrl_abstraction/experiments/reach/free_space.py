"""Pictures of a learned abstraction: its free space beside the true one, and how it grew."""

import dataclasses

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from hrl_abstraction.abstraction.learned.belief import Belief
from hrl_abstraction.abstraction.learned.boxes import refined_partition
from hrl_abstraction.abstraction.learned.explorer import Explorer
from hrl_abstraction.abstraction.partition import Partition
from hrl_abstraction.arrays import Floats
from hrl_abstraction.experiments import report
from hrl_abstraction.world.scenario import Scenario

_PIXELS = 90
_SHARES = (0.1, 0.4)  # of the steps, at which the map is shown before its end
_NEAR = 0.3  # rad from the slice, within which samples are drawn
_BLOCKED = LinearSegmentedColormap.from_list("blocked", ["white", "#d9534f"])
_CAPTION = (
    "Slices of joint space through the middle of the final motion, which is the black line. Red "
    "is blocked, or believed to be; white is free, or untried and so presumed free. Dots are "
    "poses near the slice that were visited, blue if freely and dark red if in contact. Grey "
    "lines are the boxes. Earlier maps are rebuilt from the poses visited by then. The true free "
    "space is drawn for you; the learner never saw it."
)


def free_space_blocks(
    scenario: Scenario, explorer: Explorer, regions: Partition, path: Floats
) -> list[report.Block]:
    """A row for each of two slices, along the joints that the (n, joints) path moves most."""
    space, final = explorer.space, explorer.belief(scenario.tolerance)
    if len(space.names) < 2:
        return []
    first, *others = np.argsort(-np.ptp(path, axis=0) / space.radian)[:3]
    travelled = np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()
    middle = path[np.searchsorted(travelled, travelled[-1] / 2)]
    stages = []
    for steps in (round(share * explorer.steps) for share in _SHARES):
        belief = dataclasses.replace(final, experience=final.experience.until(steps))
        stages.append((steps, belief, refined_partition(belief)))
    stages.append((explorer.steps, final, regions))
    figure = Figure(figsize=(11, 0.4 + 2.6 * len(others)), layout="constrained")
    rows = figure.subplots(len(others), len(stages) + 1, sharex=True, sharey="row", squeeze=False)
    for panels, second in zip(rows, others, strict=True):
        joints = [int(first), int(second)]
        lines = np.linspace(space.lower[joints], space.upper[joints], _PIXELS).T
        poses = np.tile(middle, (_PIXELS**2, 1))
        poses[:, joints] = np.stack(np.meshgrid(*lines), axis=-1).reshape(-1, 2)
        shades: list[np.ndarray] = [scenario.collider.clearance(poses) <= 0]
        for axes, (steps, belief, partition) in zip(panels, stages, strict=False):
            shades.insert(-1, np.sqrt(2 * belief.risks(poses)))
            _draw_knowledge(axes, belief, partition.boxes, middle, joints)
            axes.set_title(f"{steps:,} steps, {len(partition):,} boxes", fontsize="medium")
        panels[-1].set_title("true", fontsize="medium")
        for axes, shade in zip(panels, shades, strict=True):
            image = shade.reshape(_PIXELS, _PIXELS)
            axes.pcolormesh(*lines, image, cmap=_BLOCKED, vmin=0, vmax=1, zorder=0)
        for axes in panels[-2:]:
            axes.plot(*path[:, joints].T, "k", markevery=[-1], marker="*", markersize=10)
        panels[0].set_ylabel(space.names[second], parse_math=False)
    for axes in rows[-1]:
        axes.set_xlabel(space.names[first], parse_math=False)
    return [report.heading("Learned free space"), report.picture(figure, _CAPTION)]


def _draw_knowledge(
    axes: Axes, belief: Belief, boxes: Floats, middle: Floats, joints: list[int]
) -> None:
    """The boxes that the slice cuts and the samples near it."""
    space, experience = belief.space, belief.experience
    hidden = np.setdiff1d(np.arange(len(middle)), joints)
    is_cut = ((boxes[:, 0] <= middle) & (middle < boxes[:, 1]))[:, hidden].all(axis=1)
    outlines = boxes[is_cut][:, [[0, 0], [1, 0], [1, 1], [0, 1]], joints]
    axes.add_collection(PolyCollection(list(outlines), fc="none", ec="#aaa", linewidth=0.4))
    is_near = (np.abs(experience.poses - middle) / space.radian < _NEAR)[:, hidden].all(axis=1)
    for touched, colour in ((False, "#4a90d9"), (True, "#7a1210")):
        samples = experience.poses[is_near & (experience.contacts == touched)]
        axes.plot(*samples[:, joints].T, ".", color=colour, markersize=1.5)
