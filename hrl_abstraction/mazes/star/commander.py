"""The Commander: picks the next box, by planning on the graph or from learned values."""

import numpy as np

from hrl_abstraction.abstraction.partition import Partition
from hrl_abstraction.arrays import Bools, Floats, Ints
from hrl_abstraction.mazes.abstraction.box_graph import BoxGraph
from hrl_abstraction.mazes.abstraction.box_values import BoxValues
from hrl_abstraction.mazes.star.memory import Columns, Memory
from hrl_abstraction.mazes.star.tuning import Tuning

GOAL = -1  # in place of a box: the target is the goal itself
OUTDATED = -2  # in place of a box: the target has been split since
LEARNED_FAILURE_COST = 1.0  # in decisions, on top of the one that the move took


class Commander:
    """Chooses among the neighbours of the robot's box, and remembers how each move went.

    Attributes:
        graph: The current partition, with the moves counted on its edges.
        values: The Q table of a learned Commander; None for one that plans.
        moves: Each move's `start`, `end` and `target` (two corners), whether that was the goal
            (`to_goal`), and whether it `arrived` or `failed`. One still under way did neither.
    """

    def __init__(self, partition: Partition, tuning: Tuning, learned: bool) -> None:
        self._tuning = tuning
        self.moves = Memory()
        self.graph = self._count_moves(partition)
        self.values = BoxValues.untried(self.graph) if learned else None

    @property
    def partition(self) -> Partition:
        """The boxes as they are now."""
        return self.graph.partition

    def choose(self, positions: Floats, goals: Floats) -> Ints:
        """The next box for each robot, or GOAL for one that is in its goal's box."""
        graph = self.graph
        boxes, goal_boxes = np.split(self.partition.locate(np.vstack([positions, goals])), 2)
        costs = self._costs_by_edge(goal_boxes)
        choices = np.full(len(boxes), GOAL)
        for robot in np.flatnonzero(boxes != goal_boxes):
            options = graph.leaving(boxes[robot])
            choices[robot] = graph.edges[options][costs[robot, options].argmin(), 1]
        return choices

    def record(
        self,
        starts: Floats,
        choices: Ints,
        targets: Floats,
        ends: Floats,
        goals: Floats,
        at_goal: Bools,
    ) -> None:
        """Learn from finished moves. The targets are (n, 2, 2) corners."""
        located = self.partition.locate(np.vstack([starts, ends, goals]))
        sources, ended_in, goal_boxes = np.split(located, 3)
        aims = targets.mean(axis=1)
        progress = np.linalg.norm(aims - starts, axis=1) - np.linalg.norm(aims - ends, axis=1)
        arrived = at_goal | (ended_in == choices)
        # A large box takes several moves to cross, and that is no fault of the edge.
        under_way = (ended_in == sources) & (progress > self._tuning.move_length / 4)
        # Nor is ending in a third box, if that is nearer to the goal.
        to_goal = choices == GOAL
        for robot in np.flatnonzero(~arrived & ~to_goal & (ended_in != sources)):
            under_way[robot] = self._is_nearer(ended_in[robot], sources[robot], goal_boxes[robot])
        failed = ~arrived & ~under_way
        self.moves.add(
            start=starts, end=ends, target=targets, to_goal=to_goal, arrived=arrived, failed=failed
        )
        counted = ~to_goal & (arrived | failed)
        self.graph.record(sources[counted], choices[counted], arrived[counted])
        self.rehearse(len(starts))

    def rehearse(self, count: int) -> None:
        """Learn values from the latest moves. Each pass carries news one box farther back."""
        if self.values is None or len(self.moves) == 0 or count == 0:
            return
        moves = {name: column[-count:] for name, column in self.moves.columns.items()}
        sources, targets = boxes_of(moves, self.partition)
        edges = self.graph.find(sources, targets)
        costs = 1 + LEARNED_FAILURE_COST * moves["failed"]
        ended_in = self.partition.locate(moves["end"])
        for move in np.flatnonzero((targets >= 0) & (edges >= 0)):
            self.values.learn(edges[move], costs[move], ended_in[move])

    def adopt(self, finer: Partition) -> None:
        """Change to a refinement of the partition, and keep what is known."""
        self.graph = self._count_moves(finer)
        if self.values is not None:
            self.values = self.values.carried_over(self.graph)

    def _is_nearer(self, box: int, other: int, goal_box: int) -> bool:
        costs, leaving = self._costs_by_edge(np.array([goal_box]))[0], self.graph.leaving
        return box == goal_box or costs[leaving(box)].min() < costs[leaving(other)].min()

    def _costs_by_edge(self, goal_boxes: Ints) -> Floats:
        """(goals, edges) the cost of getting to each goal box by way of each edge."""
        if self.values is not None:
            return self.values.table[:, goal_boxes].T
        distinct, which = np.unique(goal_boxes, return_inverse=True)
        onward = self.graph.costs_to(distinct)[np.ix_(which, self.graph.edges[:, 1])]
        return self.graph.edge_costs() + onward

    def _count_moves(self, partition: Partition) -> BoxGraph:
        diagonal = float(np.linalg.norm(partition.earlier(1).extents))
        graph = BoxGraph(partition, diagonal / 2, shortest_edge=self._tuning.move_length)
        if len(self.moves):
            moves = self.moves.columns
            sources, targets = boxes_of(moves, partition)
            counted = (targets >= 0) & (moves["arrived"] | moves["failed"])
            graph.record(sources[counted], targets[counted], moves["arrived"][counted])
        return graph


def boxes_of(moves: Columns, partition: Partition) -> tuple[Ints, Ints]:
    """The source and the target of past moves in today's partition."""
    targets = partition.locate(moves["target"].mean(axis=1))
    targets[(partition.boxes[targets] != moves["target"]).any(axis=(1, 2))] = OUTDATED
    targets[moves["to_goal"]] = GOAL
    return partition.locate(moves["start"]), targets
