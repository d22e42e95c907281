"""The Commander: picks the next box by planning on the graph."""

import numpy as np

from hrl_abstraction.abstraction.partition import Partition
from hrl_abstraction.arrays import Bools, Floats, Ints
from hrl_abstraction.mazes.abstraction.box_graph import BoxGraph
from hrl_abstraction.mazes.maze import Maze
from hrl_abstraction.mazes.star.episodes import GOAL, NO_BOX, Orders
from hrl_abstraction.mazes.star.memory import Columns, Memory
from hrl_abstraction.mazes.star.tuning import Tuning


class Commander:
    """Plans among the neighbours of the robot's box, and remembers how each move went.

    A robot that explores presumes that an untried edge is open. Any other keeps to what is proven,
    or else each cut, which makes new edges, would lead it into a wall again.

    Attributes:
        graph: The current partition, with the moves counted on its edges.
        moves: Each move's `start`, `end` and `target` (two corners), whether that was the goal
            (`to_goal`), and whether it `arrived` or `failed`. One still under way did neither.
        reachability_cuts: How many of the cuts the forward model's bounds placed.
    """

    def __init__(self, maze: Maze, partition: Partition, tuning: Tuning) -> None:
        self._maze, self._tuning = maze, tuning
        self.moves = Memory()
        self.graph = self._count_moves(partition)
        self.reachability_cuts = 0

    @property
    def partition(self) -> Partition:
        """The boxes as they are now."""
        return self.graph.partition

    def choose(self, orders: Orders, rng: np.random.Generator | None) -> tuple[Ints, Floats]:
        """Each robot's next box and its corners; GOAL for one that is at its goal or in its box."""
        graph = self.graph
        boxes, goal_boxes = self.locate(orders.start, orders.goal)
        costs = self._costs_by_edge(goal_boxes, orders.explores)
        choices = np.full(len(boxes), GOAL)
        at_goal = self._maze.reached(orders.start, orders.goal)
        for robot in np.flatnonzero((boxes != goal_boxes) & ~at_goal):
            options = graph.edges[graph.leaving(boxes[robot]), 1]
            # One that is stuck gets nowhere by doing the same again.
            again = orders.failed[robot] & (options == orders.choice[robot])
            own_costs = costs[robot, graph.leaving(boxes[robot])] + self._failure_cost * again
            choices[robot] = options[own_costs.argmin()]
        return choices, self._corners(choices, choices == GOAL, orders.goal, self._maze.goal_radius)

    def is_over(self, orders: Orders, places: Floats) -> Bools:
        """A move ends on arrival, or each small box on a route would cost a whole period."""
        is_late = orders.steps >= self._tuning.commander_period
        return is_late | (self.partition.locate(places) == orders.choice)

    def judge(self, orders: Orders, ends: Floats, fell: Bools) -> tuple[Bools, Bools]:
        """Which of these finished moves arrived, and which failed."""
        sources, goal_boxes = self.locate(orders.start, orders.goal)
        ended_in, to_goal = self.partition.locate(ends), orders.choice == GOAL
        # A goal can be reached across a wall, which is no proof that the wall can be crossed.
        at_goal = self._maze.reached(ends, orders.goal) & (to_goal | self._maze.ends_on_success)
        arrived = (at_goal | (ended_in == orders.choice)) & ~fell
        ways = (orders.target.mean(axis=1) - [orders.start, ends]) * self._maze.steered
        before, after = np.linalg.norm(ways, axis=2)
        # A large box takes several moves to cross, and that is no fault of the edge.
        under_way = (ended_in == sources) & (before - after > self._tuning.move_length / 4)
        # Nor is ending in a third box, if that is nearer to the goal.
        if len(strays := np.flatnonzero(~arrived & ~to_goal & (ended_in != sources))):
            costs = self._costs_by_edge(goal_boxes[strays], orders.explores[strays])
            for robot, own in zip(strays, costs, strict=True):
                now, then = (own[self.graph.leaving(b[robot])].min() for b in (ended_in, sources))
                under_way[robot] = ended_in[robot] == goal_boxes[robot] or now < then
        return arrived, ~arrived & (fell | ~under_way)

    def record(self, orders: Orders, ends: Floats, arrived: Bools, failed: Bools) -> None:
        """Learn from finished moves."""
        moves: Columns = {"start": orders.start, "end": ends, "target": orders.target}
        moves |= {"to_goal": orders.choice == GOAL, "arrived": arrived, "failed": failed}
        self.moves.add(**moves)
        _count(moves, self.graph)

    def rehearse(self) -> None:
        """Learn more from the moves that it has, after a batch of episodes."""

    def adopt(self, finer: Partition) -> None:
        """Change to a refinement of the partition, and keep what is known."""
        self.graph = self._count_moves(finer)

    def tables(self) -> Columns:
        """What it has learned besides its moves and its partition."""
        return {}

    def restore(self, tables: Columns) -> None:
        """Take back what `tables` gave."""

    def route(self) -> list[int]:
        """The boxes by which a test would go if every move arrived, until one comes again."""
        maze = self._maze
        orders = Orders.none_yet(maze.start[None], maze.goal[None], training=False)
        boxes = self.partition.locate(orders.start).tolist()
        while (box := int(self.choose(orders, None)[0][0])) not in (GOAL, *boxes):
            boxes.append(box)
            orders.start = self.partition.centres[[box]]
        return [int(box) for box in boxes]

    def locate(self, places: Floats, goals: Floats) -> tuple[Ints, Ints]:
        """The box of each robot, and that of its goal. What a goal leaves free stays as it is."""
        completed = np.hstack([goals, places[:, goals.shape[1] :]])
        boxes = self.partition.locate(np.vstack([places, completed]))
        return boxes[: len(places)], boxes[len(places) :]

    @property
    def _failure_cost(self) -> float:
        return self.graph.failure_cost

    def _corners(self, boxes: Ints, is_goal: Bools, goals: Floats, reach: float) -> Floats:
        round_goals = np.tile(self._maze.bounds, (len(goals), 1, 1))
        round_goals[..., : goals.shape[1]] = goals[:, None] + [[-reach], [reach]]
        return np.where(is_goal[:, None, None], round_goals, self.partition.boxes[boxes])

    def _costs_by_edge(self, goal_boxes: Ints, explores: Bools) -> Floats:
        """(robots, edges) the cost of getting to each goal box by way of each edge."""
        costs = np.empty((len(goal_boxes), len(self.graph.edges)))
        for hopeful in set(explores.tolist()):
            distinct, which = np.unique(goal_boxes[explores == hopeful], return_inverse=True)
            onward = self.graph.costs_to(distinct, hopeful)[np.ix_(which, self.graph.edges[:, 1])]
            costs[explores == hopeful] = self.graph.edge_costs(hopeful) + onward
        return costs

    def _count_moves(self, partition: Partition) -> BoxGraph:
        diagonal = float(np.linalg.norm(np.ptp(self._maze.bounds[:, :2], axis=0)))
        graph = BoxGraph(partition, diagonal / 2, self._tuning.move_length)
        if len(self.moves):
            _count(self.moves.columns, graph)
        return graph


def _count(moves: Columns, graph: BoxGraph) -> None:
    sources, targets = boxes_of(moves, graph.partition)
    counted = (targets >= 0) & (moves["arrived"] | moves["failed"])
    graph.record(sources[counted], targets[counted], moves["arrived"][counted])
    outdated = (targets == NO_BOX) & (moves["arrived"] | moves["failed"])
    if outdated.any():
        # The part in which the move ended, or the nearest to that.
        low, high = moves["target"][outdated].swapaxes(0, 1)
        parts = graph.partition.locate(moves["end"][outdated].clip(low, np.nextafter(high, low)))
        graph.inherit(sources[outdated], parts, moves["arrived"][outdated])
    graph.record_paths(moves["start"], moves["end"])


def boxes_of(moves: Columns, partition: Partition) -> tuple[Ints, Ints]:
    """The source and the target of past moves in today's partition."""
    targets = partition.locate(moves["target"].mean(axis=1))
    targets[(partition.boxes[targets] != moves["target"]).any(axis=(1, 2))] = NO_BOX
    targets[moves["to_goal"]] = GOAL
    return partition.locate(moves["start"]), targets
