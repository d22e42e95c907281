"""The value map: what every solved abstraction yields, and all that guidance sees of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from hrl_abstraction.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class ValueMap:
    """Abstract states as boxes in named coordinates, each with its worth.

    Attributes:
        coordinates: The name of each axis: `x`, `y`, `z` for the tip, or joint names.
        centres: (states, axes) the middle of each box.
        extents: (states, axes) its side lengths.
        values: (states,) the abstract value, largest at the goal and 0 where there is no way.
        costs: (states,) the length of the shortest abstract path; infinite where there is none.
    """

    coordinates: tuple[str, ...]
    centres: Floats
    extents: Floats
    values: Floats
    costs: Floats

    def locate(self, points: Floats) -> Ints:
        """The map phi: (n, axes) points to the index of the box that holds each, or is nearest."""
        if self._equal_boxes is not None:
            tree, scale = self._equal_boxes
            return tree.query(points / scale)[1]
        beyond = np.abs(points[:, None] - self.centres) - self.extents / 2
        return beyond.max(axis=2).argmin(axis=1)

    def value(self, points: Floats) -> Floats:
        """The abstract value at each point."""
        return self.values[self.locate(points)]

    def cost(self, points: Floats) -> Floats:
        """The path length from each point. One with no path counts as the farthest that has."""
        return self.finite_costs[self.locate(points)]

    def descent(self, points: Floats) -> tuple[Floats, Floats]:
        """The cost at each point and its (n, axes) slope, which is 0 inside a box."""
        return self.cost(points), np.zeros_like(points)

    @cached_property
    def finite_costs(self) -> Floats:
        """`costs`, with the largest finite one in place of infinity."""
        return np.minimum(self.costs, self.costs[np.isfinite(self.costs)].max(initial=0.0))

    @cached_property
    def _equal_boxes(self) -> tuple[KDTree, Floats] | None:
        """Among equal boxes the nearest centre decides, and a tree finds it in log time."""
        if (self.extents != self.extents[0]).any():
            return None
        scale = np.where(self.extents[0] > 0, self.extents[0], 1.0)
        return KDTree(self.centres / scale), scale
