"""The paper's abstraction: the cell of a grid that the tip is in. It knows nothing of the arm."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from hrl_abstraction.abstraction.value_map import TIP_COORDINATES, ValueMap
from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.scenario import Scenario

MAX_CELLS = 500_000


@dataclass(frozen=True)
class TipGrid:
    """Square or cubic cells over the workspace, laid so that the target is the middle of one.

    Attributes:
        cell_size: In metres. By default the goal cell just fits within the tolerance.
        discount: Per cell. By default, what makes a value fall by half over the robot's reach.
    """

    cell_size: float | None = None
    discount: float | None = None

    def solve(self, scenario: Scenario) -> ValueMap:
        """Moves are to the 4 or 6 neighbours that no obstacle overlaps.

        They are certain, so value iteration would end at the discount to the power of the steps.
        """
        scenario.check_goal_is_position("the tip grid")
        reach = kinematics_of(scenario.robot).reach
        fitting = 2 * scenario.tolerance / math.sqrt(len(scenario.target))
        size = self.cell_size or float(np.clip(fitting, reach / 25, reach / 3))
        discount = self.discount or 0.5 ** (size / reach)
        centres = _cell_centres(scenario, size)
        shape, centres = centres.shape[:-1], centres.reshape(-1, centres.shape[-1])
        start, goal = (
            np.abs(centres - point).max(axis=1).argmin()
            for point in (scenario.tips(scenario.start[None])[0], scenario.target)
        )
        is_open = ~_overlapped(scenario, centres, size)
        is_open[[start, goal]] = True
        steps = _steps_to(int(goal), is_open.reshape(shape))
        if np.isinf(steps[start]):
            raise InputError(
                f"{scenario.source}: obstacles: no path of open {size:.3f} m cells leads the tip "
                "to the target; move an obstacle, or try a smaller --cell-size"
            )
        values, extents = discount**steps, np.full(centres.shape, size)
        return ValueMap(TIP_COORDINATES[: len(shape)], centres, extents, values, steps * size)


def _cell_centres(scenario: Scenario, size: float) -> Floats:
    """A (*cells per axis, axes) array."""
    kinematics, target = kinematics_of(scenario.robot), scenario.target
    corners = kinematics.workspace[:, : len(target)] + np.array([[-0.1], [0.1]]) * kinematics.reach
    if scenario.robot.profile.floor and len(target) == 3:
        corners[0, 2] = max(corners[0, 2], 0.0)
    first, last = np.round((corners - target) / size)
    first, last = np.minimum(first, 0), np.maximum(last, 0)
    cells = math.prod((last - first + 1).tolist())
    if cells > MAX_CELLS:
        smallest = 1.1 * (np.ptp(corners, axis=0).prod() / MAX_CELLS) ** (1 / len(target))
        raise InputError(
            f"{scenario.source}: --cell-size: {size:g} m makes a grid of {cells:.2g} cells, and "
            f"the limit is {MAX_CELLS:,}; give at least {smallest:.2g}"
        )
    axes = [np.arange(low, high + 1) for low, high in zip(first, last, strict=True)]
    return target + size * np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)


def _overlapped(scenario: Scenario, centres: Floats, size: float) -> Bools:
    points, half_cell = np.tile(scenario.target_point, (len(centres), 1)), np.zeros(3)
    points[:, : centres.shape[1]], half_cell[: centres.shape[1]] = centres, size / 2
    # A triangle has no depth, so a cell that it crosses may be no less than 0 from it.
    return scenario.collider.cell_gaps(points, half_cell)[0] <= 0


def _steps_to(goal: int, is_open: Bools) -> Floats:
    """A closed cell cannot be entered but can be left, since a tip may be in its free part."""
    cells = np.arange(is_open.size).reshape(is_open.shape)
    layers = [np.moveaxis(cells, axis, 0) for axis in range(cells.ndim)]
    neighbours = np.hstack([[each[:-1].ravel(), each[1:].ravel()] for each in layers])
    moves = np.hstack([neighbours, neighbours[::-1]])
    left, entered = moves[:, is_open.flat[moves[1]]]
    back = sparse.csr_array((np.ones(len(left)), (entered, left)), (cells.size, cells.size))
    return csgraph.dijkstra(back, indices=goal, unweighted=True)
