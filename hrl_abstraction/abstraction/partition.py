"""A partition of a space into boxes. It changes only by cuts, so it has no gap or overlap."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hrl_abstraction.arrays import Floats, Ints


class Cut(NamedTuple):
    """Divides a box at a coordinate. The lower part keeps its index; the upper gets the next."""

    box: int
    axis: int
    at: float


@dataclass(frozen=True, eq=False)
class Partition:
    """Boxes in any number of dimensions. Begin with `Partition.whole`.

    Attributes:
        boxes: (boxes, 2, axes) the low and the high corner of each.
        cuts: The cuts that made them from one box, in order.
    """

    boxes: Floats
    cuts: tuple[Cut, ...] = ()

    @classmethod
    def whole(cls, bounds: Floats) -> "Partition":
        """One box with these (2, axes) corners."""
        return cls(np.array([bounds], dtype=float))

    def __len__(self) -> int:
        return len(self.boxes)

    @cached_property
    def centres(self) -> Floats:
        """(boxes, axes) the middle of each box."""
        return self.boxes.mean(axis=1)

    @cached_property
    def extents(self) -> Floats:
        """(boxes, axes) the side lengths."""
        return self.boxes[:, 1] - self.boxes[:, 0]

    def split(self, cuts: Iterable[Cut]) -> "Partition":
        """The partition after more cuts, each of which must pass through its box."""
        cuts = tuple(cuts)
        boxes = np.resize(self.boxes, (len(self) + len(cuts), *self.boxes.shape[1:]))
        for new, (box, axis, at) in enumerate(cuts, start=len(self)):
            if not (0 <= box < new and boxes[box, 0, axis] < at < boxes[box, 1, axis]):
                raise ValueError(f"a cut at {at} on axis {axis} misses box {box}")
            boxes[new] = boxes[box]
            boxes[box, 1, axis] = boxes[new, 0, axis] = at
        return Partition(boxes, self.cuts + cuts)

    def earlier(self, boxes: int) -> "Partition":
        """The partition as it was when it had this many boxes."""
        bounds = np.array([self.boxes[:, 0].min(axis=0), self.boxes[:, 1].max(axis=0)])
        return Partition.whole(bounds).split(self.cuts[: boxes - 1])

    def parents(self, boxes: int) -> Ints:
        """For each box, the one in `earlier(boxes)` that held it: an index to carry values over."""
        parents = np.arange(len(self))
        for new in range(boxes, len(self)):
            parents[new] = parents[self.cuts[new - 1].box]
        return parents

    def locate(self, points: Floats) -> Ints:
        """The box of each (n, axes) point. The outer boxes also hold what lies beyond them."""
        axes, places, children, root = self._tree
        nodes = np.full(len(points), root)
        while len(inner := np.flatnonzero(nodes >= 0)):
            cut = nodes[inner]
            nodes[inner] = children[cut, (points[inner, axes[cut]] >= places[cut]).astype(int)]
        return ~nodes

    def neighbours(self) -> Ints:
        """(pairs, 2) every ordered pair of boxes that share part of a face, sorted."""
        cut_axes, _, children, _ = self._tree
        # Two boxes can only meet on the cut that parted them, so walk down both its sides at once.
        lower, upper, axis = children[:, 0], children[:, 1], cut_axes
        regions = self._regions()
        found = [np.empty((0, 2), dtype=int)]
        while len(axis):
            is_pair = (lower < 0) & (upper < 0)
            found.append(~np.column_stack([lower[is_pair], upper[is_pair]]))
            lower, upper, axis = lower[~is_pair], upper[~is_pair], axis[~is_pair]
            opens_lower = ((lower >= 0) & ((upper < 0) | (lower < upper)))[:, None]
            opened = children[np.where(opens_lower[:, 0], lower, upper)]
            lower = np.where(opens_lower, opened, lower[:, None]).ravel()
            upper = np.where(opens_lower, upper[:, None], opened).ravel()
            first, second, axis = regions[lower], regions[upper], axis.repeat(2)
            overlaps = np.minimum(first[:, 1], second[:, 1]) - np.maximum(first[:, 0], second[:, 0])
            # Boxes on either side of a cut hold the very same number, so equality is safe.
            is_across = np.arange(overlaps.shape[1]) == axis[:, None]
            meet = np.where(is_across, overlaps == 0, overlaps > 0).all(axis=1)
            lower, upper, axis = lower[meet], upper[meet], axis[meet]
        pairs = np.vstack(found)
        keys = np.sort(np.append(pairs @ (len(self), 1), pairs @ (1, len(self))))
        return np.column_stack(np.divmod(keys, len(self)))

    def _regions(self) -> Floats:
        """The corners of all that lies under each node of the tree, indexed by the node."""
        children = self._tree[2]
        regions = np.concatenate(
            [np.empty((len(children), *self.boxes.shape[1:])), self.boxes[::-1]]
        )
        for cut, (lower, upper) in reversed(list(enumerate(children.tolist()))):
            regions[cut, 0], regions[cut, 1] = regions[lower, 0], regions[upper, 1]
        return regions

    @cached_property
    def _tree(self) -> tuple[Ints, Floats, Ints, int]:
        """The cuts as a binary tree. A node is a cut's index, or `~box` for a leaf."""
        children = np.zeros((len(self.cuts), 2), dtype=int)
        next_node = ~np.arange(len(self))
        for index, cut in reversed(list(enumerate(self.cuts))):
            children[index] = next_node[cut.box], next_node[index + 1]
            next_node[cut.box] = index
        axes = np.array([cut.axis for cut in self.cuts], dtype=int)
        return axes, np.array([cut.at for cut in self.cuts]), children, int(next_node[0])
