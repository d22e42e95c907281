"""A Commander that learns the costs of the graph's edges by Q-learning, in place of planning."""

import numpy as np

from hrl_abstraction.abstraction.partition import Partition
from hrl_abstraction.arrays import Bools, Floats, Ints
from hrl_abstraction.mazes.abstraction.box_values import BoxValues
from hrl_abstraction.mazes.maze import Maze
from hrl_abstraction.mazes.star.commander import Commander, boxes_of
from hrl_abstraction.mazes.star.episodes import Orders
from hrl_abstraction.mazes.star.memory import Columns
from hrl_abstraction.mazes.star.tuning import Tuning

FAILURE_COST = 1.0  # in decisions, on top of the one that the move took
REHEARSED_MOVES = 1000


class LearnedCommander(Commander):
    """Its values start at the best possible, so untried edges attract every robot alike."""

    def __init__(self, maze: Maze, partition: Partition, tuning: Tuning) -> None:
        super().__init__(maze, partition, tuning)
        self.values = BoxValues.untried(self.graph)

    def record(self, orders: Orders, ends: Floats, arrived: Bools, failed: Bools) -> None:
        super().record(orders, ends, arrived, failed)
        self.rehearse(len(ends))

    def rehearse(self, count: int = REHEARSED_MOVES) -> None:
        """Learn values from the latest moves. Each pass carries news one box farther back."""
        if len(self.moves) == 0:
            return
        moves = {name: column[-count:] for name, column in self.moves.columns.items()}
        sources, targets = boxes_of(moves, self.partition)
        edges = self.graph.find(sources, targets)
        costs = 1 + FAILURE_COST * moves["failed"]
        ended_in = self.partition.locate(moves["end"])
        for move in np.flatnonzero((targets >= 0) & (edges >= 0)):
            self.values.learn(edges[move], costs[move], ended_in[move])

    def adopt(self, finer: Partition) -> None:
        super().adopt(finer)
        self.values = self.values.carried_over(self.graph)

    def tables(self) -> Columns:
        return {"table": self.values.table}

    def restore(self, tables: Columns) -> None:
        self.values.table[:] = tables["table"]

    @property
    def _failure_cost(self) -> float:
        return FAILURE_COST

    def _costs_by_edge(self, goal_boxes: Ints, explores: Bools) -> Floats:
        return self.values.table[:, goal_boxes].T
