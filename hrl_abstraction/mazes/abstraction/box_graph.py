"""The graph of a partition's boxes, weighted by experience, and shortest paths through it."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from hrl_abstraction.abstraction.partition import Partition
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.arrays import Bools, Floats, Ints

# Failures that a cautious plan presumes of an edge, before it has any of its own.
DOUBT_IF_CROSSED, DOUBT_IF_UNCROSSED = 0.5, 10.0
_POINTS_ON_PATH = 8


class BoxGraph:
    """An edge leads from each box to each neighbour.

    An edge costs its length, plus `failure_cost` times the odds that a move along it fails. A
    `hopeful` plan presumes that it is open until moves fail, and a cautious one that it is shut
    until a robot has crossed it.

    Attributes:
        edges: (edges, 2) source and target, sorted.
        arrivals: (edges,) how many moves along each ended in its target.
        failures: (edges,) how many did not.
        crossed: (edges,) whether a robot has passed that way, whatever its target. Unlike the
            counts, this can be worked out anew for the parts of a box that is cut.
    """

    def __init__(self, partition: Partition, failure_cost: float, shortest_edge: float = 0) -> None:
        self.partition = partition
        self.edges = partition.neighbours()
        self.arrivals = np.zeros(len(self.edges), dtype=int)
        self.failures = np.zeros(len(self.edges), dtype=int)
        self.crossed = np.zeros(len(self.edges), dtype=bool)
        self._inherited = np.zeros((2, len(self.edges)), dtype=int)  # failures, and arrivals
        self.failure_cost = failure_cost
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

    def inherit(self, sources: Ints, targets: Ints, arrived: Bools) -> None:
        """Count moves to boxes that have been cut since, each for the part that stands for it.

        Only a cautious plan heeds them, and only until the new edge has counts of its own.
        """
        edges = self.find(sources, targets)
        np.add.at(self._inherited, (arrived[edges >= 0].astype(int), edges[edges >= 0]), 1)

    def record_paths(self, starts: Floats, ends: Floats) -> None:
        """Mark the edges that the straight lines between these (n, axes) places cross."""
        points = np.linspace(starts, ends, _POINTS_ON_PATH)
        boxes = self.partition.locate(np.vstack(list(points))).reshape(points.shape[:2])
        edges = self.find(boxes[:-1], boxes[1:])
        self.crossed[edges[edges >= 0]] = True

    def edge_costs(self, hopeful: bool = True) -> Floats:
        """(edges,) what each costs now."""
        if hopeful:
            # Hope grows with experience, so that early failures do not shut an edge for good.
            hope = np.sqrt(1 + self.arrivals.sum() // max(len(self.edges), 1))
            return self._lengths + self.failure_cost * self.failures / (self.arrivals + hope)
        failures, arrivals = self._inherited
        is_proven = self.crossed | (self.arrivals + arrivals > 0)
        odds = np.minimum((failures + DOUBT_IF_CROSSED) / (arrivals + 1), DOUBT_IF_UNCROSSED)
        doubt = np.where(is_proven, odds, DOUBT_IF_UNCROSSED)
        return self._lengths + self.failure_cost * (self.failures + doubt) / (self.arrivals + 1)

    def costs_to(self, goals: Ints, hopeful: bool = True) -> Floats:
        """(goals, boxes) the cost of the cheapest path from each box to each goal box."""
        return csgraph.dijkstra(self._reversed(hopeful), indices=goals)

    def value_map(self, goals: Ints, coordinates: tuple[str, ...], discount: float) -> ValueMap:
        """Solve for the nearest of the goal boxes. The discount is per unit of cost."""
        costs = csgraph.dijkstra(self._reversed(hopeful=True), indices=goals, min_only=True)
        boxes = self.partition
        return ValueMap(coordinates, boxes.centres, boxes.extents, discount**costs, costs)

    def _reversed(self, hopeful: bool) -> sparse.csc_array:
        rows = (self.edge_costs(hopeful), self.edges[:, 1], self._first_edge)
        return sparse.csc_array(rows, shape=(len(self.partition),) * 2)
