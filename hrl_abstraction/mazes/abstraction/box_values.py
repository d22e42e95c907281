"""Q-learning on a graph of boxes, with values that survive a split."""

from dataclasses import dataclass

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.mazes.abstraction.box_graph import BoxGraph

STEP_SIZE = 0.5


@dataclass(frozen=True, eq=False)
class BoxValues:
    """The learned cost of getting to each goal box by way of each edge.

    Attributes:
        graph: Whose edges are the actions.
        table: (edges, boxes). It starts at 0, the best possible, so untried edges attract.
    """

    graph: BoxGraph
    table: Floats

    @classmethod
    def untried(cls, graph: BoxGraph) -> "BoxValues":
        """The values before any experience."""
        return cls(graph, np.zeros((len(graph.edges), len(graph.partition))))

    def costs_from(self, box: int) -> Floats:
        """(boxes,) the cost from a box to each goal box by the best edge; 0 to itself."""
        costs = self.table[self.graph.leaving(box)].min(axis=0, initial=np.inf)
        costs[box] = 0.0
        return costs

    def learn(self, edge: int, cost: float, ended_in: int) -> None:
        """One move teaches about every goal at once."""
        self.table[edge] += STEP_SIZE * (cost + self.costs_from(ended_in) - self.table[edge])

    def carried_over(self, finer: BoxGraph) -> "BoxValues":
        """The values for a refinement of this partition.

        A goal inherits from its parent, and an edge from the edge between its ends' parents. An
        edge into a new part is worth a try, so it inherits from its source's best edge instead.
        """
        boxes = len(self.graph.partition)
        parents = finer.partition.parents(boxes)
        sources, targets = parents[finer.edges.T]
        rows = np.vstack([self.table, *map(self.costs_from, range(boxes))])
        between = self.graph.find(sources, targets)
        into_new_part = np.bincount(parents)[targets] > 1
        inherited = np.where(into_new_part, len(self.table) + sources, between)
        return BoxValues(finer, rows[np.ix_(inherited, parents)])
