"""The graph of a partition's boxes, weighted by experience, and shortest paths through it."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from hrl_abstraction.abstraction.partition import Partition
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.arrays import Bools, Floats, Ints


class BoxGraph:
    """An edge leads from each box to each neighbour, and is presumed open until moves fail.

    An edge costs its length, plus `failure_cost` times the odds that a move along it fails.

    Attributes:
        edges: (edges, 2) source and target, sorted.
        arrivals: (edges,) how many moves along each ended in its target.
        failures: (edges,) how many did not.
    """

    def __init__(self, partition: Partition, failure_cost: float, shortest_edge: float = 0) -> None:
        self.partition = partition
        self.edges = partition.neighbours()
        self.arrivals = np.zeros(len(self.edges), dtype=int)
        self.failures = np.zeros(len(self.edges), dtype=int)
        self._failure_cost = failure_cost
        sources, targets = self.edges.T
        distances = np.linalg.norm(partition.centres[sources] - partition.centres[targets], axis=1)
        self._lengths = np.maximum(distances, shortest_edge)
        self._first_edge = np.searchsorted(sources, np.arange(len(partition) + 1))
        self._keys = np.append(sources * len(partition) + targets, len(partition) ** 2)

    def leaving(self, box: int) -> slice:
        """The edges out of a box."""
        return slice(self._first_edge[box], self._first_edge[box + 1])

    def find(self, sources: Ints, targets: Ints) -> Ints:
        """The edge for each pair of boxes, or -1 where they are not neighbours."""
        keys = sources * len(self.partition) + targets
        edges = np.searchsorted(self._keys, keys)
        return np.where(self._keys[edges] == keys, edges, -1)

    def record(self, sources: Ints, targets: Ints, arrived: Bools) -> None:
        """Count moves. Those between boxes that are not neighbours say nothing of an edge."""
        edges = self.find(sources, targets)
        np.add.at(self.arrivals, edges[(edges >= 0) & arrived], 1)
        np.add.at(self.failures, edges[(edges >= 0) & ~arrived], 1)

    def edge_costs(self) -> Floats:
        """(edges,) what each costs now."""
        return self._lengths + self._failure_cost * self.failures / (self.arrivals + 1)

    def costs_to(self, goals: Ints) -> Floats:
        """(goals, boxes) the cost of the cheapest path from each box to each goal box."""
        return csgraph.dijkstra(self._reversed(), indices=goals)

    def route(self, start: int, goal: int) -> list[int]:
        """The boxes on the cheapest path, with both ends."""
        _, onward = csgraph.dijkstra(self._reversed(), indices=goal, return_predecessors=True)
        boxes = [start]
        while boxes[-1] != goal:
            boxes.append(int(onward[boxes[-1]]))
        return boxes

    def value_map(self, goals: Ints, coordinates: tuple[str, ...], discount: float) -> ValueMap:
        """Solve for the nearest of the goal boxes. The discount is per unit of cost."""
        costs = csgraph.dijkstra(self._reversed(), indices=goals, min_only=True)
        boxes = self.partition
        return ValueMap(coordinates, boxes.centres, boxes.extents, discount**costs, costs)

    def _reversed(self) -> sparse.csc_array:
        rows = (self.edge_costs(), self.edges[:, 1], self._first_edge)
        return sparse.csc_array(rows, shape=(len(self.partition),) * 2)
