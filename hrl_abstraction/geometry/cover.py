"""A few spheres that together hold a convex piece, for the quick tests before the exact one."""

import itertools

import numpy as np
from scipy.spatial import ConvexHull, distance

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.pieces import BOX, HULL, Pieces

_INWARDS = np.array(list(itertools.product((1, 0.7, 0.4, 0), (1, 0.7, 0.4, 0), (1, 0.8))))
_MOST = 8
_SNUG = 0.008  # m; spheres that stick out no more than this are not divided


def covering_spheres(pieces: Pieces) -> list[Floats]:
    """For each piece, rows of x, y, z, radius, and the radius of a sphere there that is inside it.

    The first holds the whole piece, and so do the others together.
    """
    covers = []
    each_corners = np.split(pieces.corners, pieces.counts.cumsum())
    for index, (kind, half) in enumerate(zip(pieces.kinds, pieces.halves, strict=True)):
        spheres = _of_hull(each_corners[index]) if kind == HULL else _of_plain(half, kind == BOX)
        spheres[:, :3] = spheres[:, :3] @ pieces.poses[index, :, :3].T + pieces.poses[index, :, 3]
        spheres[:, 3:] += pieces.radii[index]
        covers.append(spheres)
    return covers


def _of_plain(half: Floats, is_box: bool) -> Floats:
    """A sphere for each cell of a grid. A cylinder's cells are slices."""

    def on_grid(counts: Floats) -> Floats:
        cell = half / counts
        steps = [np.arange(1 - count, count, 2) for count in counts]
        centres = cell * np.array(list(itertools.product(*steps)))
        radius = np.linalg.norm(cell if is_box else cell[1:])
        inside = (half - np.abs(centres)).min(axis=1)
        return np.column_stack([centres, np.full(len(centres), radius), inside])

    counts = np.ones(3)
    while np.ptp(on_grid(counts)[0, 3:]) > _SNUG:
        finer = counts + np.eye(3)[(half / counts).argmax() if is_box else 2]
        if finer.prod() > _MOST:
            break
        counts = finer
    return np.vstack([on_grid(np.ones(3)), on_grid(counts)])


def _of_hull(corners: Floats) -> Floats:
    """Cut the cell whose sphere sticks out most, again and again, in the way that helps most."""
    faces = ConvexHull(corners, qhull_options="QJ").equations

    def sphere(cell: Floats) -> Floats:
        """Centred between the cell's middle and the hull's long axis, where it sticks out least."""
        centres = (cell.min(axis=0) + cell.max(axis=0)) / 2 * _INWARDS
        radii = distance.cdist(centres, cell).max(axis=1)
        inside = -(centres @ faces[:, :3].T + faces[:, 3]).max(axis=1)
        return np.column_stack([centres, radii, inside])[(1.01 * radii - inside).argmin()]

    def excess(cell: tuple[Floats, Floats]) -> float:
        return float(cell[1][3] - cell[1][4])

    cells = [(corners, sphere(corners))]
    while len(cells) < _MOST and excess(cells[-1]) > _SNUG:
        cell = cells.pop()[0]
        hull = ConvexHull(cell, qhull_options="QJ")
        edges = cell[hull.simplices[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2)]
        cuts = [_halves(cell[hull.vertices], edges, axis) for axis in range(3)]
        options = [[(half, sphere(half)) for half in halves] for halves in cuts]
        cells += min(options, key=lambda option: sum(map(excess, option)))
        cells.sort(key=excess)
    return np.array([sphere(corners), *(each for _, each in cells)])


def _halves(corners: Floats, edges: Floats, axis: int) -> list[Floats]:
    """The corners on each side of the middle, with the points at which edges cross it."""
    middle = (corners[:, axis].min() + corners[:, axis].max()) / 2
    heights = edges[:, :, axis] - middle
    crosses = heights.prod(axis=1) < 0
    (first, second), (above, below) = edges[crosses].swapaxes(0, 1), heights[crosses].T
    rim = first + (second - first) * (above / (above - below))[:, None]
    sides = (corners[:, axis] <= middle, corners[:, axis] >= middle)
    return [np.vstack([corners[side], rim]) for side in sides]
