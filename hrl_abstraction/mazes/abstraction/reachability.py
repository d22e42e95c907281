"""Split a box into the part that reaches a target and the part that does not.

The verdicts are about a learned model of where the robot ends up, not about the robot.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from hrl_abstraction.abstraction.partition import Cut, Partition
from hrl_abstraction.arrays import Bools, Floats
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
        smallest_side: No cut leaves a shorter side; one number, or one for each axis.
        within: (2, axes) corners beyond which no start is asked about.
        reaches_above: A piece reaches if at least this share of its bounds is in the target.
        misses_below: It does not if at most this share is. In between it is bisected.
        depth: The most bisections of a piece; one that is still undecided does not reach.
    """

    network: Sequence[Layer]
    target: Floats
    smallest_side: Floats | float
    within: Floats | None = None
    reaches_above: float = 0.7
    misses_below: float = 0.1
    depth: int = 4

    _if_unknown: ClassVar[bool | None] = None

    def refine(self, partition: Partition, box: int, visited: Floats) -> Partition:
        """Cut a box until each part has one verdict; it stays whole if it has one already.

        Only pieces that hold one of the (n, axes) `visited` starts get a verdict, since elsewhere
        the model only guesses.
        """
        return self.divide(partition, box, visited)[0]

    def divide(
        self, partition: Partition, box: int, visited: Floats
    ) -> tuple[Partition, list[int]]:
        """As `refine`, and also the parts that reach."""
        inside = visited[partition.locate(visited) == box]
        pending = [(box, self._judge(partition.boxes[box], inside, self.depth))]
        cuts: list[Cut] = []
        for index, verdicts in pending:
            if isinstance(verdicts, _Division):
                pending += [(index, verdicts.lower), (len(partition) + len(cuts), verdicts.upper)]
                cuts.append(Cut(index, verdicts.axis, verdicts.at))
        return partition.split(cuts), [index for index, verdict in pending if verdict is True]

    def _judge(self, piece: Floats, visited: Floats, depth: int) -> _Verdicts:
        if not self._is_known(visited):
            return self._if_unknown
        image = self._image(piece)
        if share_inside(image, self.target) >= self.reaches_above:
            return True
        axes = np.flatnonzero(piece[1] - piece[0] >= 2 * self.smallest_side)
        if self._misses(image) or depth == 0 or len(axes) == 0:
            return False
        axis = self._axis_to_bisect(piece, axes.tolist())
        at = float(piece[:, axis].mean())
        below = visited[:, axis] < at
        lower_half, upper_half = _halves(piece, axis)
        lower = self._judge(lower_half, visited[below], depth - 1)
        upper = self._judge(upper_half, visited[~below], depth - 1)
        verdicts = {lower, upper} - {None}
        if verdicts in ({True}, {False}):
            return True in verdicts
        return _Division(axis, at, lower, upper)

    def _image(self, piece: Floats) -> Floats:
        asked = piece if self.within is None else piece.clip(*self.within)
        return output_bounds(self.network, asked)

    def _is_known(self, visited: Floats) -> bool:
        return len(visited) > 0

    def _misses(self, image: Floats) -> bool:
        return bool(share_inside(image, self.target) <= self.misses_below)

    def _axis_to_bisect(self, piece: Floats, axes: list[int]) -> int:
        """That whose halves differ most in their verdicts, or else have the narrowest bounds."""
        images = np.array([[self._image(half) for half in _halves(piece, axis)] for axis in axes])
        contrasts = np.ptp(share_inside(images, self.target), axis=1).round(1)
        widths = np.ptp(images, axis=2).sum(axis=(1, 2))
        return axes[np.lexsort([widths, -contrasts])[0]]


def open_ended(box: Floats, bounds: Floats) -> Floats:
    """A box with what lies beyond the bounds that it touches, as a partition's outer boxes have."""
    outwards = np.array([[-1], [1]])
    return np.where(outwards * (box - bounds) >= 0, outwards * np.inf, box)


def share_inside(box: Floats, other: Floats) -> Floats:
    """The share of a box's volume that lies in another. Both are (..., 2, axes) corners."""
    low = np.maximum(box[..., 0, :], other[..., 0, :])
    high = np.minimum(box[..., 1, :], other[..., 1, :])
    return np.prod(np.maximum(high - low, 0) / np.ptp(box, axis=-2), axis=-1)


def halved(bounds: Floats, boxes: int, across: Bools | bool = True) -> Partition:
    """So many boxes, made by halving the largest across its longest side, among these axes."""
    partition = Partition.whole(bounds)
    while len(partition) < boxes:
        box = int(partition.extents.prod(axis=1).argmax())
        axis = int((partition.extents[box] * across).argmax())
        partition = partition.split([Cut(box, axis, float(partition.centres[box, axis]))])
    return partition


def _halves(piece: Floats, axis: int) -> tuple[Floats, Floats]:
    lower, upper = piece.copy(), piece.copy()
    lower[1, axis] = upper[0, axis] = piece[:, axis].mean()
    return lower, upper
