"""The smooth map's look-up, which every control step makes twice."""

import numpy as np

from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.geometry.compiled import FLOATS, FLOATS_2D, compiled, entry

BLENDED = 4  # cones; the next nearest sets where their weights vanish


@compiled
def _find_nearest(point: Floats, centres: Floats, squared: Floats, nearest: Ints) -> None:
    """Fill `nearest` in order. Maps have so few states that looking at all beats a tree."""
    squared[:] = 0.0
    for axis in range(len(point)):
        place, row = point[axis], centres[axis]
        for state in range(len(row)):
            squared[state] += (row[state] - place) ** 2
    worst = np.inf
    for state in range(len(squared)):
        if state < len(nearest) or squared[state] < worst:
            rank = min(state, len(nearest) - 1)
            while rank and squared[nearest[rank - 1]] > squared[state]:
                nearest[rank] = nearest[rank - 1]
                rank -= 1
            nearest[rank] = state
            worst = squared[nearest[min(state, len(nearest) - 1)]]


@entry(FLOATS_2D, FLOATS, FLOATS_2D, FLOATS_2D, FLOATS, FLOATS)
def blend_cones(
    points: Floats,
    unit: Floats,
    centres: Floats,
    waypoints: Floats,
    waypoint_costs: Floats,
    rates: Floats,
) -> tuple[Floats, Floats]:
    """The cost and slope at (n, axes) points. `centres` is (axes, states), for vector registers."""
    count, axes = points.shape
    if axes != len(unit):
        raise ValueError("a point must have a number for each of the map's coordinates")
    point = np.empty(axes)
    costs, slopes = np.zeros(count), np.zeros((count, axes))
    squared, weights = np.empty(len(rates)), np.empty(min(BLENDED + 1, len(rates)))
    nearest = np.empty(len(weights), np.int64)
    for row in range(count):
        for axis in range(axes):
            point[axis] = points[row, axis] / unit[axis]
        _find_nearest(point, centres, squared, nearest)
        farthest, total = np.sqrt(squared[nearest[-1]]), 0.0
        for rank in range(len(nearest)):
            gap = np.sqrt(squared[nearest[rank]])
            weights[rank] = ((farthest - gap + 1e-12) / (gap + 1e-6)) ** 2
            total += weights[rank]
        for rank in range(len(nearest)):
            state, weight, length = nearest[rank], weights[rank] / total, 0.0
            for axis in range(axes):
                length += (point[axis] - waypoints[state, axis]) ** 2
            length = np.sqrt(length)
            costs[row] += weight * (waypoint_costs[state] + rates[state] * length)
            for axis in range(axes):
                offset = point[axis] - waypoints[state, axis]
                slopes[row, axis] += weight * offset / max(length, 1.0)
    return costs, slopes
