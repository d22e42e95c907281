"""Split a box into the part that reaches a target and the part that does not.

The verdicts are about a learned model of where the robot ends up, not about the robot.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hrl_abstraction.abstraction.partition import Cut, Partition
from hrl_abstraction.arrays import Floats
from hrl_abstraction.mazes.abstraction.zonotope import Layer, output_bounds


class _Division(NamedTuple):
    axis: int
    at: float
    lower: "_Verdicts"
    upper: "_Verdicts"


_Verdicts = bool | None | _Division  # reaches, does not, was never visited, or differs within


@dataclass(frozen=True)
class Reachability:
    """The question "from where does this model end in the target?".

    Attributes:
        network: Maps a start to where the robot ends up when sent to the target.
        target: (2, axes) its corners.
        smallest_side: No cut leaves a shorter side.
        reaches_above: A piece reaches if at least this share of its bounds is in the target.
        misses_below: It does not if at most this share is. In between it is bisected.
        depth: The most bisections of a piece; one that is still undecided does not reach.
    """

    network: Sequence[Layer]
    target: Floats
    smallest_side: float
    reaches_above: float = 0.7
    misses_below: float = 0.1
    depth: int = 4

    def refine(self, partition: Partition, box: int, visited: Floats) -> Partition:
        """Cut a box until each part has one verdict; it stays whole if it has one already.

        Only pieces that hold one of the (n, axes) `visited` starts get a verdict, since elsewhere
        the model only guesses.
        """
        inside = visited[partition.locate(visited) == box]
        pending = [(box, self._judge(partition.boxes[box], inside, self.depth))]
        cuts: list[Cut] = []
        for index, verdicts in pending:
            if isinstance(verdicts, _Division):
                pending += [(index, verdicts.lower), (len(partition) + len(cuts), verdicts.upper)]
                cuts.append(Cut(index, verdicts.axis, verdicts.at))
        return partition.split(cuts)

    def _judge(self, piece: Floats, visited: Floats, depth: int) -> _Verdicts:
        if len(visited) == 0:
            return None
        share = share_inside(output_bounds(self.network, piece), self.target)
        if share >= self.reaches_above:
            return True
        axes = np.flatnonzero(piece[1] - piece[0] >= 2 * self.smallest_side)
        if share <= self.misses_below or depth == 0 or len(axes) == 0:
            return False
        axis = min(axes.tolist(), key=lambda axis: self._width_after_bisecting(piece, axis))
        at = float(piece[:, axis].mean())
        below = visited[:, axis] < at
        lower_half, upper_half = _halves(piece, axis)
        lower = self._judge(lower_half, visited[below], depth - 1)
        upper = self._judge(upper_half, visited[~below], depth - 1)
        verdicts = {lower, upper} - {None}
        if verdicts in ({True}, {False}):
            return True in verdicts
        return _Division(axis, at, lower, upper)

    def _width_after_bisecting(self, piece: Floats, axis: int) -> float:
        bounds = [output_bounds(self.network, half) for half in _halves(piece, axis)]
        return float(np.ptp(bounds, axis=1).sum())


def share_inside(box: Floats, other: Floats) -> Floats:
    """The share of a box's volume that lies in another. Both are (..., 2, axes) corners."""
    low = np.maximum(box[..., 0, :], other[..., 0, :])
    high = np.minimum(box[..., 1, :], other[..., 1, :])
    return np.prod(np.maximum(high - low, 0) / np.ptp(box, axis=-2), axis=-1)


def halve(partition: Partition, box: int, smallest_side: float) -> Partition:
    """Cut a box across its longest side, unless that would leave one that is too short."""
    axis = int(partition.extents[box].argmax())
    if partition.extents[box, axis] < 2 * smallest_side:
        return partition
    return partition.split([Cut(box, axis, float(partition.centres[box, axis]))])


def _halves(piece: Floats, axis: int) -> tuple[Floats, Floats]:
    lower, upper = piece.copy(), piece.copy()
    lower[1, axis] = upper[0, axis] = piece[:, axis].mean()
    return lower, upper
