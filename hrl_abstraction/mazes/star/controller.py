"""The Controller: moves the robot to a nearby point, without knowing where in the maze it is."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3 import DQN, SAC

from hrl_abstraction.arrays import Floats
from hrl_abstraction.mazes.maze import Maze
from hrl_abstraction.mazes.star.memory import Columns, Memory, build_learner, train_on
from hrl_abstraction.mazes.star.tuning import Tuning

BATCH = 256
RELABELLED = 0.5  # the share of a batch that is given another subgoal
RANDOM_ACTIONS = 0.3  # for discrete actions; SAC explores by itself
# In strides. The ant cannot get up again, and falls are too rare to teach it caution alone.
FALL_COST = 50.0
TILT_COST = 6.0


class Controller:
    """DQN for discrete actions and SAC for torques, paid for progress towards the subgoal."""

    def __init__(self, maze: Maze, tuning: Tuning) -> None:
        self._maze, self._tuning = maze, tuning
        self.memory = Memory()
        some_state = np.zeros((1, *maze.state_space.shape))
        inputs = self._observe(some_state, np.zeros((1, 2))).shape[1]
        shape = (inputs, maze.action_space, tuning.controller_width)
        gamma = tuning.controller_discount
        self.learner: DQN | SAC
        if isinstance(maze.action_space, spaces.Discrete):
            self.learner = build_learner(DQN, *shape, gamma=gamma, learning_rate=2e-3)
        else:
            self.learner = build_learner(
                SAC, *shape, gamma=gamma, learning_rate=1e-3, tau=0.02, ent_coef="auto_0.1"
            )

    @property
    def steps_to_go(self) -> int:
        """Of pre-training."""
        return self._tuning.pretraining_steps - self.learner.num_timesteps

    def act(
        self, states: Floats, subgoals: Floats, rng: np.random.Generator | None = None
    ) -> np.ndarray[Any, Any]:
        """An action for each robot; exploring if given a generator."""
        seen = torch.as_tensor(self._observe(states, subgoals), dtype=torch.float32)
        with torch.inference_mode():
            if isinstance(self.learner, SAC):
                return self.learner.actor(seen, deterministic=rng is None).numpy()
            values = self.learner.q_net.q_net(seen).numpy()
        if rng is None:
            return values.argmax(axis=1)
        anything = rng.integers(values.shape[1], size=len(states))
        return np.where(rng.random(len(states)) < RANDOM_ACTIONS, anything, values.argmax(axis=1))

    def practise(self, episodes: int, steps: int, rng: np.random.Generator) -> None:
        """Chase random subgoals in the maze for a batch of episodes, learning on the way."""
        maze, period = self._maze, self._tuning.commander_period
        maze.reset(episodes, rng)
        for step in range(steps):
            before = maze.states
            if step % period == 0:
                nearby = before[:, :2] + rng.normal(0, 2 * self._tuning.sight, (episodes, 2))
                margin = np.minimum(self._tuning.sight, np.ptp(maze.bounds, axis=0) / 8)
                subgoals = np.clip(nearby, maze.bounds[0] + margin, maze.bounds[1] - margin)
            actions = self.act(before, subgoals, rng)
            maze.step(actions, np.ones(episodes, dtype=bool))
            standing = ~maze.fallen(before)
            self.memory.add(
                before=before[standing].astype(np.float32),
                action=actions[standing],
                after=maze.states[standing].astype(np.float32),
                subgoal=subgoals[standing],
            )
            if (step + 1) % period == 0:
                self._learn(period * episodes // self._tuning.steps_per_update, rng)
        self.learner.num_timesteps += episodes * steps

    def _learn(self, updates: int, rng: np.random.Generator) -> None:
        train_on(self.learner, lambda: self._draw(rng), updates)
        if isinstance(self.learner, DQN):
            self.learner.q_net_target.load_state_dict(self.learner.q_net.state_dict())

    def _draw(self, rng: np.random.Generator) -> Columns:
        """A step teaches about any subgoal, since the physics does not depend on it."""
        rows = self.memory.sample(BATCH, rng)
        before, after, subgoals = rows["before"], rows["after"], rows["subgoal"]
        count = int(RELABELLED * BATCH)
        subgoals[:count] = before[:count, :2] + rng.normal(0, self._tuning.sight, (count, 2))
        left = [np.linalg.norm(subgoals - states[:, :2], axis=1) for states in (before, after)]
        fell = self._maze.fallen(after)
        risk = FALL_COST * fell + TILT_COST * self._maze.tilt(after)
        return {
            "observations": self._observe(before, subgoals),
            "actions": rows["action"],
            "next_observations": self._observe(after, subgoals),
            "dones": fell,
            "rewards": (left[0] - left[1]) / self._tuning.stride - risk,
        }

    def _observe(self, states: Floats, subgoals: Floats) -> Floats:
        offsets = shorten(subgoals - states[:, :2], self._tuning.sight) / self._tuning.sight
        return self._maze.egocentric(states, offsets)


def shorten(offsets: Floats, limit: float) -> Floats:
    """Scale down each (n, 2) offset that is longer than the limit."""
    lengths = np.hypot(offsets[:, :1], offsets[:, 1:])
    return offsets * (limit / np.maximum(lengths, limit))
