"""A graph of collision-free poses whose edges are checked only when a shortest path uses them."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from hrl_abstraction.abstraction.margin import cost_rates
from hrl_abstraction.abstraction.paths import PathTree, ways_out
from hrl_abstraction.arrays import Bools, Floats, Ints
from hrl_abstraction.world.collision import Collider

_NEIGHBOURS = 12
_COARSE_RESOLUTION = 0.02  # m; edges off the route only have to stay out of things
_COST_SPACING = 0.06  # rad between the poses at which an edge's cost is measured


class Roadmap:
    """Nodes are poses, and `exit_costs` is finite at those where a path may end."""

    def __init__(self, collider: Collider) -> None:
        self.collider, self._radian = collider, collider.robot.radian
        self.poses: Floats = np.empty((0, len(self._radian)))
        self.clearance: Floats = np.empty(0)
        self.rates: Floats = np.empty(0)
        self.exit_costs: Floats = np.empty(0)
        self._edges: Ints = np.empty((0, 2), dtype=int)  # each in rising order, and sorted
        self._edge_costs: Floats = np.empty(0)  # infinite once found blocked
        self._checked: Bools = np.empty(0, dtype=bool)
        self._measured: Bools = np.empty(0, dtype=bool)

    def add(self, poses: Floats, exit_costs: Floats | float = np.inf) -> Ints:
        """Join the free ones among these poses to their nearest nodes, and return their numbers."""
        clearances = self.collider.clearances(poses)
        free = (clearances[:, 0] > 0) & ~self.collider.at_stop(poses)
        added = len(self.poses) + np.arange(free.sum())
        self.exit_costs = np.append(self.exit_costs, np.full(len(poses), exit_costs)[free])
        self.clearance = np.append(self.clearance, clearances[free, 0])
        self.rates = np.append(self.rates, cost_rates(self.collider, poses, clearances)[free])
        self.poses = np.vstack([self.poses, poses[free]])
        scaled = self.poses / self._radian
        ranks = range(1, min(_NEIGHBOURS + 1, len(scaled)) + 1)
        self.join(added[:, None], KDTree(scaled).query(scaled[added], k=ranks)[1])
        return added

    def join(self, first: Ints, second: Ints) -> None:
        """Add unchecked edges between nodes, pairing the two arrays as NumPy broadcasts them."""
        edges = np.sort(np.stack(np.broadcast_arrays(first, second), axis=-1).reshape(-1, 2))
        edges = edges[edges[:, 0] != edges[:, 1]]
        costs = self._lengths(edges) * self.rates[edges].mean(axis=1)
        unknown = np.zeros(len(edges), dtype=bool)
        edges = np.vstack([self._edges, edges])
        kept = np.unique(_keys(*edges.T), return_index=True)[1]  # the older of two equal edges
        self._edges = edges[kept]
        self._edge_costs = np.append(self._edge_costs, costs)[kept]
        self._checked = np.append(self._checked, unknown)[kept]
        self._measured = np.append(self._measured, unknown)[kept]

    def best_path(self, start: int) -> Ints | None:
        """The cheapest path from a node to an exit, with every edge measured along its length."""
        while np.isfinite((tree := self._search()).costs[start]):
            path = tree.path(start)
            edges = self._find(path[:-1], path[1:])
            edges = edges[~self._measured[edges]]
            if not len(edges):
                return path
            self._check_widely(edges)
            self._measure(edges)
        return None

    def solve(self) -> PathTree:
        """Every node's cheapest path, along edges that are all checked."""
        while True:
            tree = self._search()
            nodes = np.flatnonzero(tree.successors >= 0)
            edges = self._find(nodes, tree.successors[nodes])
            if not self._check_widely(edges[~self._checked[edges]]):
                return tree

    def component_of(self, nodes: Ints) -> Bools:
        """Which nodes are joined to any of these by edges not known to be blocked."""
        edges = self._edges[np.isfinite(self._edge_costs)]
        graph = sparse.coo_array((np.ones(len(edges)), tuple(edges.T)), (len(self.poses),) * 2)
        labels = csgraph.connected_components(graph, directed=False)[1]
        return np.isin(labels, labels[nodes])

    def _search(self) -> PathTree:
        return ways_out(self._edges, self._edge_costs, self.exit_costs)

    def _check_widely(self, edges: Ints) -> bool:
        """Check edges, and those beside a blocked one, which the next search would try."""
        blocked = self._check(edges)
        beside = np.zeros(len(self.poses), dtype=bool)
        beside[self._edges[blocked]] = True
        self._check(np.flatnonzero(beside[self._edges].any(axis=1)))
        return len(blocked) > 0

    def _check(self, edges: Ints) -> Ints:
        edges = edges[~self._checked[edges]]
        ends = self._edges[edges]
        blocked = self.collider.blocked(self.poses[ends], self.clearance[ends], _COARSE_RESOLUTION)
        self._checked[edges] = True
        self._edge_costs[edges[blocked]] = np.inf
        return edges[blocked]

    def _measure(self, edges: Ints) -> None:
        """Replace the guess from an edge's ends by its cost all along, and check it finely."""
        self._measured[edges] = True
        edges = edges[np.isfinite(self._edge_costs[edges])]
        for edge, length in zip(edges, self._lengths(self._edges[edges]), strict=True):
            first, second = self.poses[self._edges[edge]]
            poses = np.linspace(first, second, 2 + int(length / _COST_SPACING))
            clearances = self.collider.clearances(poses)
            cost = length * cost_rates(self.collider, poses, clearances).mean()
            is_tight = clearances[:, 0].min() < _COARSE_RESOLUTION
            touches = is_tight and self.collider.touches(poses[None])[0]
            self._edge_costs[edge] = np.inf if touches else cost

    def _find(self, first: Ints, second: Ints) -> Ints:
        wanted = _keys(np.minimum(first, second), np.maximum(first, second))
        return np.searchsorted(_keys(*self._edges.T), wanted)

    def _lengths(self, edges: Ints) -> Floats:
        moves = self.poses[edges[:, 1]] - self.poses[edges[:, 0]]
        return np.linalg.norm(moves / self._radian, axis=1)


def _keys(lower: Ints, higher: Ints) -> Ints:
    return lower.astype(np.int64) << 32 | higher
