"""The value map: what every solved abstraction yields, and all that guidance sees of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from hrl_abstraction.abstraction.cones import blend_cones
from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.errors import InputError
from hrl_abstraction.files import read_arrays, write_arrays

VALUE_MAP_FILE = "value_map.npz"
TIP_COORDINATES = ("x", "y", "z")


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
        if self.equal_boxes is not None:
            tree, scale = self.equal_boxes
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

    def columns(self) -> dict[str, Floats]:
        """The whole map as named columns with a row per state, for a message or a file."""
        return {
            **self._named("{}", self.centres),
            **self._named("extent_{}", self.extents),
            "value": self.values,
            "cost": self.costs,
        }

    def save(self, path: Path) -> None:
        """Write the columns as an .npz file."""
        write_arrays(path, self.columns())

    def _named(self, pattern: str, table: Floats) -> dict[str, Floats]:
        return {pattern.format(name): table[:, axis] for axis, name in enumerate(self.coordinates)}

    @cached_property
    def finite_costs(self) -> Floats:
        """`costs`, with the largest finite one in place of infinity."""
        return np.minimum(self.costs, self.costs[np.isfinite(self.costs)].max(initial=0.0))

    @cached_property
    def equal_boxes(self) -> tuple[KDTree, Floats] | None:
        """Among equal boxes the nearest centre decides, and a tree finds it in log time."""
        if (self.extents != self.extents[0]).any():
            return None
        scale = np.where(self.extents[0] > 0, self.extents[0], 1.0)
        return KDTree(self.centres / scale), scale


@dataclass(frozen=True, eq=False)
class SmoothValueMap(ValueMap):
    """Abstract states as scattered points, with a continuous cost between them.

    Round each state the cost is a cone: it falls at the state's rate towards its waypoint.
    The nearest few cones are blended, with weights that vanish before one is swapped for another.
    All extents are equal, and are the unit in which distances are measured.

    Attributes:
        waypoints: (states, axes) a point in plain view, further along each state's way.
        rates: (states,) the cost of moving one extent.
    """

    waypoints: Floats
    rates: Floats

    @property
    def route(self) -> Floats:
        """(n, axes) the way from the start: the first states, down to the one that costs least."""
        return self.centres[: max(int(self.costs.argmin()), 1) + 1]

    def value(self, points: Floats) -> Floats:
        return value_of_cost(self.cost(points))

    def cost(self, points: Floats) -> Floats:
        return self.descent(points)[0]

    def descent(self, points: Floats) -> tuple[Floats, Floats]:
        """The cost, and the way up it: of length 1, or less within an extent of the waypoint."""
        return blend_cones(np.array(points, float, order="C"), *self.cones)

    def columns(self) -> dict[str, Floats]:
        return super().columns() | self._named("waypoint_{}", self.waypoints) | {"rate": self.rates}

    @cached_property
    def cones(self) -> list[Floats]:
        """What `blend_cones` takes: the extent, and tables in that unit."""
        centres, waypoints = self.centres / self.extents, self.waypoints / self.extents
        drop = self.rates * np.linalg.norm(centres - waypoints, axis=1)
        tables = self.extents[0], centres.T, waypoints, self.costs - drop, self.rates
        return [np.array(table, float, order="C") for table in tables]


def value_of_cost(costs: Floats) -> Floats:
    """The value of a state this many radians from the goal: a discount of 0.7 per radian."""
    return 0.7**costs


def load_value_map(path: Path) -> ValueMap:
    """Read a saved map."""
    try:
        return from_columns(read_arrays(path))
    except (KeyError, ValueError) as error:
        raise InputError(f"{path}: not a value map ({error}); train or plan again") from None


def from_columns(columns: Mapping[str, Floats]) -> ValueMap:
    """Rebuild a map from its `columns`. Raises KeyError if one is missing."""
    coordinates = tuple(name for name in columns if f"extent_{name}" in columns)

    def table(pattern: str) -> Floats:
        return np.column_stack([columns[pattern.format(name)] for name in coordinates])

    values, costs = columns["value"], columns["cost"]
    shared = (coordinates, table("{}"), table("extent_{}"), values, costs)
    if "rate" in columns:
        return SmoothValueMap(*shared, table("waypoint_{}"), columns["rate"])
    return ValueMap(*shared)
