"""Cheapest paths through a graph, and paths through joint space."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from hrl_abstraction.arrays import Floats, Ints


@dataclass(frozen=True)
class PathTree:
    """Every node's cheapest way out: its cost, and its next node (negative at an exit)."""

    costs: Floats
    successors: Ints

    def path(self, node: int) -> Ints:
        """The nodes from this one to its exit."""
        nodes = [node]
        while self.successors[nodes[-1]] >= 0:
            nodes.append(int(self.successors[nodes[-1]]))
        return np.array(nodes)


def ways_out(edges: Ints, edge_costs: Floats, exit_costs: Floats) -> PathTree:
    """Solve a graph whose paths may end wherever `exit_costs` is finite.

    Args:
        edges: (edges, 2) nodes, sorted by the first. Each leads both ways.
    """
    outside = len(exit_costs)  # one more node, beyond every exit
    exits, usable = np.flatnonzero(np.isfinite(exit_costs)), np.isfinite(edge_costs)
    # Being sorted, the edges already are the rows of a sparse matrix.
    rows = np.append(edges[usable, 0], np.full(len(exits), outside))
    graph = sparse.csr_array(
        (
            np.append(edge_costs[usable], exit_costs[exits]) + 1e-12,
            np.append(edges[usable, 1], exits).astype(np.int32),
            np.searchsorted(rows, np.arange(outside + 2)).astype(np.int32),
        ),
        (outside + 1, outside + 1),
    )
    costs, nexts = csgraph.dijkstra(graph, False, outside, return_predecessors=True)
    return PathTree(costs[:-1], np.where(nexts == outside, -1, nexts)[:-1])


def length(path: Floats, radian: Floats) -> float:
    """A path's length in radians."""
    return float(np.linalg.norm(np.diff(path, axis=0) / radian, axis=1).sum())


def resample(path: Floats, radian: Floats, spacing: float) -> Floats:
    """At least three poses, evenly spread along a path and at most `spacing` radians apart."""
    marks = _radians_from_start(path, radian)
    wanted = np.linspace(0.0, marks[-1], max(3, 2 + int(marks[-1] / spacing)))
    return between(wanted, marks, path)


def along(path: Floats, radian: Floats, distances: Floats) -> Floats:
    """The poses so many radians along a path, or at its end."""
    return between(distances, _radians_from_start(path, radian), path)


def between(wanted: Floats, marks: Floats, poses: Floats) -> Floats:
    """Interpolate poses that have rising marks, such as times. Beyond them, the ends are held."""
    return np.column_stack([np.interp(wanted, marks, joint) for joint in poses.T])


def _radians_from_start(path: Floats, radian: Floats) -> Floats:
    return np.append(0.0, np.linalg.norm(np.diff(path, axis=0) / radian, axis=1).cumsum())


def costs_along(path: Floats, radian: Floats, rates: Floats) -> Floats:
    """What remains from each pose to the end, given the cost per radian at each."""
    step_costs = (
        np.sqrt(np.square(path[1:] - path[:-1]) @ radian**-2) * (rates[:-1] + rates[1:]) / 2
    )
    return np.append(step_costs[::-1].cumsum()[::-1], 0.0)
