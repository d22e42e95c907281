"""The levels together: Commander, Tutor and Controller run episodes and learn from them."""

from dataclasses import dataclass

import numpy as np

from hrl_abstraction.abstraction.partition import Partition
from hrl_abstraction.arrays import Bools, Floats, Ints
from hrl_abstraction.mazes.maze import Maze
from hrl_abstraction.mazes.star.commander import GOAL, Commander
from hrl_abstraction.mazes.star.controller import Controller
from hrl_abstraction.mazes.star.forward_model import ForwardModel
from hrl_abstraction.mazes.star.refinement import refine
from hrl_abstraction.mazes.star.tuning import Tuning
from hrl_abstraction.mazes.star.tutor import Tutor

REHEARSED_MOVES = 1000


@dataclass
class Episodes:
    """A batch of episodes, while it runs and afterwards.

    Attributes:
        running: (episodes,) which have not ended.
        succeeded: (episodes,) which have reached their goal at some step.
        lengths: (episodes,) the steps that each has taken.
        positions: (episodes, 2) arrays, one for the start and one after each step.
    """

    running: Bools
    succeeded: Bools
    lengths: Ints
    positions: list[Floats]


class Agent:
    """STAR, or GARA if it has no Tutor: then the Controller heads for the centre of the box."""

    def __init__(
        self, maze: Maze, tuning: Tuning, partition: Partition, tutor: bool, learned_commander: bool
    ) -> None:
        self.maze, self.tuning = maze, tuning
        self.controller = Controller(maze, tuning)
        self.commander = Commander(partition, tuning, learned_commander)
        self.model = ForwardModel(maze.bounds, tuning.move_length)
        self.tutor = Tutor(maze.bounds, tuning) if tutor else None

    def train(self, episodes: int, steps: int, rng: np.random.Generator) -> int:
        """Learn from a batch of episodes of at most `steps`, and return the steps they took."""
        self.maze.reset(episodes, rng)
        taken = int(self._run(steps, rng).lengths.sum())
        self.commander.rehearse(REHEARSED_MOVES)
        if self.tutor:
            self.tutor.learn(taken // self.tuning.tutor_period, rng)
        return taken

    def refine(self, first_new_move: int, rng: np.random.Generator) -> int:
        """Refine where the latest moves failed, and return how many cuts reachability placed."""
        partition, moves = self.commander.partition, self.commander.moves
        if len(moves) == first_new_move:
            return 0
        found = refine(partition, self.model, moves.columns, first_new_move, self.tuning, rng)
        if len(found.partition) > len(partition):
            self.commander.adopt(found.partition)
        return found.reachability_cuts

    def test(self, episodes: int, rng: np.random.Generator) -> Episodes:
        """Run test episodes without noise or learning. Each ends when it reaches the goal."""
        self.maze.reset(episodes, rng, test=True)
        return self._run(self.maze.episode_steps, rng=None)

    def _run(self, steps: int, rng: np.random.Generator | None) -> Episodes:
        """Explores and learns if given a generator."""
        maze, commander, period = self.maze, self.commander, self.tuning.commander_period
        count = len(maze.states)
        batch = Episodes(
            np.ones(count, bool), np.zeros(count, bool), np.zeros(count, int), [maze.states[:, :2]]
        )
        goal_squares = maze.goals[:, None] + maze.goal_radius * np.array([[-1], [1]])
        for begun in range(0, steps, period):
            starts, moving = maze.states[:, :2], batch.running.copy()
            choices = commander.choose(starts, maze.goals)
            choices[maze.reached(starts, maze.goals)] = GOAL
            boxes = commander.partition.boxes[choices]
            targets = np.where((choices == GOAL)[:, None, None], goal_squares, boxes)
            self._move(batch, targets.mean(axis=1), min(period, steps - begun), rng)
            if rng is not None and begun + period <= steps:
                kept = moving & ~maze.fallen(maze.states)  # a fall says nothing of the maze
                ends, goals = maze.states[kept, :2], maze.goals[kept]
                at_goal = maze.reached(ends, goals)
                commander.record(starts[kept], choices[kept], targets[kept], ends, goals, at_goal)
            if not batch.running.any():
                break
        return batch

    def _move(
        self, batch: Episodes, aims: Floats, steps: int, rng: np.random.Generator | None
    ) -> None:
        """Carry out one decision of the Commander."""
        maze, tutor, period = self.maze, self.tutor, self.tuning.tutor_period
        ends_on_success = maze.ends_on_success or rng is None
        if tutor is None:
            self._pursue(batch, aims, steps, ends_on_success)
            return
        for begun in range(0, steps, period):
            before = maze.states[:, :2]
            actions = tutor.act(before, aims, rng)
            subgoals = tutor.subgoals(before, aims, actions)
            self._pursue(batch, subgoals, min(period, steps - begun), ends_on_success)
            if rng is not None:
                kept = batch.running & ~maze.fallen(maze.states)
                after = maze.states[kept, :2]
                tutor.memory.add(
                    before=before[kept], after=after, aim=aims[kept], action=actions[kept]
                )

    def _pursue(self, batch: Episodes, subgoals: Floats, steps: int, ends_on_success: bool) -> None:
        maze = self.maze
        for _ in range(steps):
            if not batch.running.any():
                return
            maze.step(self.controller.act(maze.states, subgoals), batch.running)
            batch.lengths += batch.running
            batch.positions.append(maze.states[:, :2].copy())
            batch.succeeded |= maze.reached(maze.states[:, :2], maze.goals)
            if ends_on_success:
                batch.running = ~batch.succeeded
