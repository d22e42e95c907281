"""The levels together: Commander, Tutor and Controller run episodes. A preset adds the learning."""

from abc import ABC, abstractmethod

import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.mazes.maze import Maze
from hrl_abstraction.mazes.star.commander import Commander
from hrl_abstraction.mazes.star.episodes import Episodes, Leg, Orders
from hrl_abstraction.mazes.star.forward_model import ForwardModel
from hrl_abstraction.mazes.star.memory import Memory
from hrl_abstraction.mazes.star.networks import Array
from hrl_abstraction.mazes.star.tuning import Tuning

Rng = np.random.Generator


class Agent(ABC):
    """STAR, or GARA if it has no Tutor: then the Controller heads for the centre of the box.

    A method that takes an optional generator explores and remembers if it is given one.
    """

    maze: Maze
    tuning: Tuning
    commander: Commander
    model: ForwardModel

    @property
    def pretrained_steps(self) -> int:
        """How long the Controller has practised by itself."""
        return 0

    @property
    def is_practising(self) -> bool:
        """Whether the Controller has more pre-training to do."""
        return self.pretrained_steps < self.tuning.pretraining_steps

    @abstractmethod
    def learners(self) -> dict[str, BaseAlgorithm]:
        """The Controller's, and the Tutor's if there is one."""

    @abstractmethod
    def memories(self) -> dict[str, Memory]:
        """The experience that it will still learn from."""

    @abstractmethod
    def train(self, episodes: int, steps: int, rng: Rng) -> int:
        """Learn from a batch of episodes of at most `steps`, and return the steps they took."""

    def test(self, episodes: int, rng: Rng, to_the_end: bool = False) -> Episodes:
        """Run test episodes without noise or learning, until their first success or their end."""
        self.maze.reset(episodes, rng, test=True)
        ends_on_success = self.maze.ends_on_success or not to_the_end
        return self._run(self.maze.episode_steps, ends_on_success, rng=None)

    @abstractmethod
    def _propose(self, batch: Episodes, targets: Floats, rng: Rng | None) -> tuple[Floats, Floats]:
        """The subgoals on the way to (n, 2, axes) boxes, and the Tutor's actions for them."""

    @abstractmethod
    def _act(self, subgoals: Floats, rng: Rng | None) -> Array:
        """The Controller's actions."""

    @abstractmethod
    def _remember(self, leg: Leg, targets: Floats, proposals: Floats) -> None:
        """Keep what the Tutor and the Controller will learn from."""

    def _explore(self, episodes: int, steps: int, rng: Rng) -> Episodes:
        self.maze.reset(episodes, rng)
        return self._run(steps, self.maze.ends_on_success, rng)

    def _run(self, steps: int, ends_on_success: bool, rng: Rng | None) -> Episodes:
        maze, period = self.maze, self.tuning.tutor_period
        batch = Episodes.begin(maze.states)
        orders = Orders.none_yet(maze.place(maze.states), maze.goals, training=rng is not None)
        due, stood = batch.running.copy(), batch.running.copy()
        for begun in range(0, steps, period):
            if len(robots := np.flatnonzero(due & batch.running)):
                stood[robots] = ~maze.fallen(maze.states[robots])
                orders.start[robots] = maze.place(maze.states[robots])
                decided = self.commander.choose(orders.of(robots), rng)
                orders.choice[robots], orders.target[robots] = decided
                orders.steps[robots], orders.best_reward[robots] = 0, -np.inf
            subgoals, proposals = self._propose(batch, orders.target, rng)
            leg = self._pursue(batch, subgoals, steps - begun, ends_on_success, rng)
            if rng is not None:
                self._remember(leg, orders.target, proposals)
            # A robot that lies on its back says nothing more of the maze.
            due = self._close_moves(batch, orders, leg, stood, learning=rng is not None)
            if not batch.running.any():
                break
        return batch

    def _pursue(
        self, batch: Episodes, subgoals: Floats, left: int, ends_on_success: bool, rng: Rng | None
    ) -> Leg:
        """Take one period of the Tutor, of the steps that are left."""
        maze, steps = self.maze, min(self.tuning.tutor_period, left)
        states, actions, ran = [maze.states], [], []
        for _ in range(steps):
            actions.append(self._act(subgoals, rng))
            ran.append(batch.running)
            maze.step(actions[-1], batch.running)
            states.append(maze.states)
            batch.lengths += batch.running
            batch.steps_to_goal += ~batch.succeeded
            batch.positions.append(maze.states[:, :2].copy())
            batch.at_goal = maze.reached(maze.states[:, : len(maze.goal)], maze.goals)
            batch.succeeded |= batch.at_goal
            if ends_on_success:
                batch.running = ~batch.succeeded
        ended = ~batch.running | (steps == left)
        return Leg(subgoals, np.array(states), np.array(actions), np.array(ran), ended)

    def _close_moves(
        self, batch: Episodes, orders: Orders, leg: Leg, counted: Bools, learning: bool
    ) -> Bools:
        """Judge the moves that this leg has finished, and return whose they were."""
        maze, commander = self.maze, self.commander
        places = maze.place(leg.states[1:])
        orders.steps += len(places)
        orders.ended = leg.ended
        rewards = maze.reward(places, orders.goal).max(axis=0)
        orders.best_reward = np.maximum(orders.best_reward, rewards)
        over = leg.ran[0] & (commander.is_over(orders, places[-1]) | ~batch.running)
        if len(robots := np.flatnonzero(over & counted)):
            moves, ends = orders.of(robots), places[-1, robots]
            arrived, failed = commander.judge(moves, ends, maze.fallen(maze.states[robots]))
            orders.failed[robots] = failed
            if learning:
                commander.record(moves, ends, arrived, failed)
                batch.movers += robots.tolist()
        return over
