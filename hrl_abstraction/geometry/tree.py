"""A tree of upright boxes over a scene's pieces, in one table: each box, then all that it holds.

So a search needs no stack. It goes on to the next row, or skips a box's `span`.
"""

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.compiled import Record, compiled, entry
from hrl_abstraction.geometry.solids import SOLIDS

CLUMP = 0.06  # m; spheres can tell little more about a box whose half sides sum to less
_FEW = 16  # pieces, which are quicker tried in turn than through more boxes


@compiled
def _enclose(box: Record, bounds: Floats) -> tuple[int, float]:
    """Fit a box round (n, 7) bounds. Returns the axis and twice the place of the best cut."""
    widest, cut, width = 0, 0.0, -1.0
    for axis in range(3):
        low, high, least, most = np.inf, -np.inf, np.inf, -np.inf
        for index in range(len(bounds)):
            low, high = min(low, bounds[index, axis]), max(high, bounds[index, 3 + axis])
            middle = bounds[index, axis] + bounds[index, 3 + axis]
            least, most = min(least, middle), max(most, middle)
        box.pose[axis, axis], box.pose[3, axis] = 1, (low + high) / 2
        box.half[axis] = (high - low) / 2 + 1e-6
        if most - least > width:
            widest, cut, width = axis, (least + most) / 2, most - least
    return widest, cut


@compiled
def _sort_about(bounds: Floats, axis: int, cut: float) -> int:
    """Move the rows below a cut to the front, and say how many they are."""
    below = 0
    for index in range(len(bounds)):
        if bounds[index, axis] + bounds[index, 3 + axis] < cut:
            for column in range(7):
                kept = bounds[below, column]
                bounds[below, column], bounds[index, column] = bounds[index, column], kept
            below += 1
    return below if below else len(bounds) // 2  # else they share one middle


@entry(SOLIDS, SOLIDS)
def grow_tree(pieces: np.ndarray, tree: np.ndarray) -> int:
    """Fill some of `2 * len(pieces)` zeroed rows, and say how many."""
    bounds = np.empty((len(pieces), 7))  # the low corner, the high one, and the piece's number
    for index in range(len(pieces)):
        piece, bounds[index, 6] = pieces[index], index
        for axis in range(3):
            extent = 1.0 * piece.radius
            for own in range(3):
                extent += abs(piece.pose[own, axis]) * piece.half[own]
            bounds[index, axis] = piece.pose[3, axis] - extent
            bounds[index, 3 + axis] = piece.pose[3, axis] + extent
    pending, rows = [(0, len(pieces))], 0
    while pending:
        first, end = pending.pop()
        box, rows = tree[rows], rows + 1
        if end - first == 1:
            tree[rows - 1] = pieces[int(bounds[first, 6])]
            continue
        axis, cut = _enclose(box, bounds[first:end])
        if end - first <= _FEW and box.half[0] + box.half[1] + box.half[2] > CLUMP:
            box.span = first - end  # until the last pass, minus the number of its parts
            for index in range(first, end):
                pending.append((index, index + 1))
        else:
            box.span, split = -2, first + _sort_about(bounds[first:end], axis, cut)
            pending.append((split, end))
            pending.append((first, split))
    for row in range(rows - 2, -1, -1):
        box, end = tree[row], row + 1
        if box.span < 0:
            box.owner = tree[end].owner
            for _ in range(-box.span):
                box.owner = box.owner if tree[end].owner == box.owner else -1
                end += tree[end].span
            box.span = end - row
    return rows
