"""The published Controller, which learns while the levels above it do."""

import numpy as np
from gymnasium import spaces
from stable_baselines3 import DQN, TD3

from hrl_abstraction.arrays import Floats
from hrl_abstraction.mazes.ant import TORQUE_LIMIT
from hrl_abstraction.mazes.maze import Maze
from hrl_abstraction.mazes.star.episodes import Leg
from hrl_abstraction.mazes.star.learners import Batch, Dqn, Td3, set_step_size
from hrl_abstraction.mazes.star.memory import Memory
from hrl_abstraction.mazes.star.networks import Array, build_learner
from hrl_abstraction.mazes.star.paper.numbers import BUFFER, CONTROLLER_DISCOUNT, Numbers

TD3_BATCH = 128
TORQUE_NOISE = 1.0  # N·m
DQN_BATCH = 32
DQN_WARM_UP = 3000  # steps
DQN_TARGET_PERIOD = 20
DQN_EXPLORATION_DECAY = 0.99995  # per step


def published_td3(inputs: int, limits: Floats, discount: float, numbers: Numbers) -> Td3:
    """With Huber's loss, weight decay in the critics, and actions in their own units."""
    actions = spaces.Box(-1.0, 1.0, limits.shape)
    learner = build_learner(TD3, inputs, actions, (numbers.width,) * 2, gamma=discount)
    set_step_size(learner, actor=numbers.actor_step_size, critic=1e-3)
    learner.critic.optimizer.param_groups[0]["weight_decay"] = 1e-4
    return Td3(learner, limits.astype(np.float32), largest_error=1.0)


class Controller:
    """TD3 for torques and DQN for discrete actions, charged the distance to the subgoal.

    It sees the state with x and y zeroed, and the offset that is left on every axis.
    """

    def __init__(self, maze: Maze, numbers: Numbers) -> None:
        self._maze = maze
        self.memory = Memory(BUFFER)
        inputs, actions = maze.state_space.shape[0] + len(maze.axes), maze.action_space
        self._method: Dqn | Td3
        if isinstance(actions, spaces.Box):
            limits = np.full(actions.shape, TORQUE_LIMIT)
            self._method = published_td3(inputs, limits, CONTROLLER_DISCOUNT, numbers)
        else:
            options = {"gamma": CONTROLLER_DISCOUNT, "learning_rate": 0.01}
            learner = build_learner(DQN, inputs, actions, (16, 32), **options)
            self._method = Dqn(learner, ceiling=0.0)  # it is only ever charged
        self.learner = self._method.learner

    def act(self, states: Floats, subgoals: Floats, rng: np.random.Generator | None) -> Array:
        """An action for each robot; exploring if given a generator."""
        seen, method = self._observe(states, subgoals), self._method
        if isinstance(method, Dqn):
            chance = DQN_EXPLORATION_DECAY**self.learner.num_timesteps
            return method.act(seen) if rng is None else method.explore(seen, chance, rng)
        torques = method.act(seen) if rng is None else rng.normal(method.act(seen), TORQUE_NOISE)
        return (torques / TORQUE_LIMIT).clip(-1, 1)

    def misfit(self, states: Floats, subgoals: Floats, actions: Array) -> Floats:
        """How unlike each of these actions is to what it would do now."""
        if isinstance(self._method, Td3):
            return ((self.act(states, subgoals, None) - actions) ** 2).sum(axis=1)
        values = self._method.values(self._observe(states, subgoals))
        return values.max(axis=1) - values[np.arange(len(values)), actions]

    def remember(self, leg: Leg) -> None:
        """Keep each step. The end of an episode is terminal, even by the time limit."""
        steps, robots = np.nonzero(leg.ran)
        self.memory.add(
            before=leg.states[steps, robots].astype(np.float32),
            action=leg.actions[steps, robots],
            after=leg.states[steps + 1, robots].astype(np.float32),
            subgoal=leg.subgoals[robots],
            ended=leg.ended[robots] & (steps + 1 == leg.ran.sum(axis=0)[robots]),
        )

    def learn(self, new_steps: int, rng: np.random.Generator) -> None:
        """One update for each step."""
        method = self._method
        for step in range(self.learner.num_timesteps, self.learner.num_timesteps + new_steps):
            if isinstance(method, Td3):
                method.update(self._draw(TD3_BATCH, TORQUE_LIMIT, rng))
            elif step >= DQN_WARM_UP:
                method.update(self._draw(DQN_BATCH, 1, rng))
                if step % DQN_TARGET_PERIOD == 0:
                    method.move_target()
        self.learner.num_timesteps += new_steps

    def _draw(self, count: int, unit: float, rng: np.random.Generator) -> Batch:
        rows = self.memory.sample(count, rng)
        seen, seen_next = (self._observe(rows[key], rows["subgoal"]) for key in ("before", "after"))
        distances = np.linalg.norm(seen_next[:, -len(self._maze.axes) :], axis=1)
        return Batch(seen, unit * rows["action"], -distances, seen_next, rows["ended"])

    def _observe(self, states: Floats, subgoals: Floats) -> Floats:
        seen = np.hstack([states, subgoals - self._maze.place(states)], dtype=np.float32)
        seen[:, :2] = 0
        return seen
