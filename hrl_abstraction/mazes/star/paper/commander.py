"""The published Commander: Q-learning over all boxes, with reachability as a mask."""

from itertools import product

import numpy as np
from scipy.sparse import csgraph

from hrl_abstraction.abstraction.partition import Partition
from hrl_abstraction.arrays import Bools, Floats, Ints
from hrl_abstraction.mazes.maze import Maze
from hrl_abstraction.mazes.star import commander
from hrl_abstraction.mazes.star.episodes import GOAL, NO_BOX, Orders
from hrl_abstraction.mazes.star.memory import Columns
from hrl_abstraction.mazes.star.paper.numbers import (
    COMMANDER_DISCOUNT,
    EXPLORATION_DECAY,
    LEAST_EXPLORATION,
    Numbers,
)
from hrl_abstraction.mazes.star.tuning import Tuning


class Commander(commander.Commander):
    """It is paid the task's highest reward during a move.

    Attributes:
        values: (box, goal's box, target) the Q table.
        reaches: (box, target) the edges that reachability has found.
        forbidden: (box, target) the pairs that it has ruled out, and does not judge again.
        exploration: The chance of a random choice.
    """

    def __init__(self, maze: Maze, partition: Partition, tuning: Tuning, numbers: Numbers) -> None:
        super().__init__(maze, partition, tuning)
        self._numbers = numbers
        self.values = np.zeros((len(partition),) * 3)
        self.reaches, self.forbidden = np.zeros((2, len(partition), len(partition)), bool)
        self.exploration = 0.99

    def choose(self, orders: Orders, rng: np.random.Generator | None) -> tuple[Ints, Floats]:
        choices, reach = np.full(len(orders.start), GOAL), self._numbers.goal_reach
        boxes, goal_boxes = self.locate(orders.start, orders.goal)
        for robot, (box, goal_box) in enumerate(zip(boxes, goal_boxes, strict=True)):
            options = self.options(box, goal_box)
            choices[robot] = options[self.values[box, goal_box, options].argmax()]
            if rng is not None:
                # An episode's first decision is greedy.
                if orders.choice[robot] != NO_BOX and rng.random() < self.exploration:
                    choices[robot] = rng.choice(options)
                self.exploration = max(self.exploration * EXPLORATION_DECAY, LEAST_EXPLORATION)
        corners = self._corners(choices, choices == goal_boxes, orders.goal, reach)
        return np.where(boxes == goal_boxes, GOAL, choices), corners

    def options(self, box: int, goal_box: int) -> Ints:
        """Where a box's edges lead; if it has none, anywhere but back to where edges came from."""
        if box == goal_box:
            return np.array([box])
        if self.reaches[box].any():
            return np.flatnonzero(self.reaches[box])
        boxes = np.arange(len(self.partition))
        onward = np.delete(boxes, reachable(self.reaches.T, box))
        return onward if len(onward) else np.delete(boxes, box)

    def is_over(self, orders: Orders, places: Floats) -> Bools:
        return orders.ended | (orders.steps >= self._tuning.commander_period)

    def record(self, orders: Orders, ends: Floats, arrived: Bools, failed: Bools) -> None:
        super().record(orders, ends, arrived, failed)
        boxes, goal_boxes = self.locate(orders.start, orders.goal)
        choices = np.where(orders.choice == GOAL, boxes, orders.choice)
        for robot, after in enumerate(zip(*self.locate(ends, orders.goal), strict=True)):
            onward = self.values[after][self.options(*after)].max() * ~orders.ended[robot]
            entry = boxes[robot], goal_boxes[robot], choices[robot]
            error = orders.best_reward[robot] + COMMANDER_DISCOUNT * onward - self.values[entry]
            self.values[entry] += self._numbers.commander_step_size * error

    def adopt(self, finer: Partition) -> None:
        """Parts inherit all of their box's entries, as sources, as goals and as targets.

        A box was never sent to itself, so that entry is still at its hopeful start, and would
        keep the robot going from part to part. They get the value of its worst option instead.
        """
        parents = finer.parents(len(self.partition))
        for box, goal_box in product(np.unique(parents[len(self.partition) :]), np.unique(parents)):
            own = self.values[box, goal_box]
            own[box] = own[self.options(box, goal_box)].min()
        super().adopt(finer)
        self.values = self.values[np.ix_(parents, parents, parents)]
        self.reaches = self.reaches[np.ix_(parents, parents)]
        self.forbidden = self.forbidden[np.ix_(parents, parents)]

    def accept(self, finer: Partition, source: int, reaching: list[int], target: int) -> None:
        """Take a verdict: of the source's parts in the finer partition, these reach the target."""
        parts = np.flatnonzero(finer.parents(len(self.partition)) == source)
        if len(parts) > 1:
            self.reachability_cuts += len(parts) - 1
            self.adopt(finer)
        self.forbidden[parts, target] = ~np.isin(parts, reaching)
        self.reaches[reaching, target] = self.forbidden[target, reaching] = True
        self.values[reaching, :, target] = self.values[reaching].max(axis=2, initial=0.0)

    def tables(self) -> Columns:
        tables: Columns = {"table": self.values, "exploration": np.array([self.exploration])}
        return tables | {"reaches": self.reaches, "forbidden": self.forbidden}

    def restore(self, tables: Columns) -> None:
        self.values[:], self.exploration = tables["table"], float(tables["exploration"][0])
        self.reaches[:], self.forbidden[:] = tables["reaches"], tables["forbidden"]


def reachable(edges: Bools, box: int) -> Ints:
    """A box, and all to which a path of (source, target) edges leads from it."""
    if not edges[box].any():
        return np.array([box])
    return csgraph.breadth_first_order(edges, box, return_predecessors=False)
