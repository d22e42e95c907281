"""The Controller: moves the robot to a nearby point, without knowing where in the maze it is."""

import numpy as np
from gymnasium import spaces
from stable_baselines3 import DQN, SAC

from hrl_abstraction.arrays import Floats
from hrl_abstraction.mazes.maze import Maze
from hrl_abstraction.mazes.star.learners import Batch, Dqn, Sac, set_step_size
from hrl_abstraction.mazes.star.memory import Memory
from hrl_abstraction.mazes.star.networks import Array, build_learner
from hrl_abstraction.mazes.star.tuning import Tuning

BATCH = 256
RELABELLED = 0.5  # the share of a batch that is given another subgoal
RANDOM_ACTIONS = 0.3  # for discrete actions; SAC explores by itself
STEP_SIZE = 1e-3  # of SAC
SETTLING = 0.4  # the last share of pre-training, in which that falls to nothing
# In strides. The ant cannot get up again, and falls are too rare to teach it caution alone.
FALL_COST = 50.0
TILT_COST = 6.0
TURN_SPREAD = 1.0  # rad, of the headings that it practises


class Controller:
    """DQN for discrete actions and SAC for torques, paid for progress towards the subgoal.

    A subgoal has the maze's steered coordinates: x, y, and a heading if boxes span that.
    """

    def __init__(self, maze: Maze, tuning: Tuning) -> None:
        self._maze, self._tuning = maze, tuning
        self._steered = maze.steered
        self.memory = Memory()
        some_state = np.zeros((1, *maze.state_space.shape))
        inputs = self._observe(some_state, np.zeros((1, self._steered.sum()))).shape[1]
        shape = (inputs, maze.action_space, (tuning.controller_width,) * 2)
        gamma = tuning.controller_discount
        self._method: Dqn | Sac
        if isinstance(maze.action_space, spaces.Discrete):
            self._method = Dqn(build_learner(DQN, *shape, gamma=gamma, learning_rate=2e-3))
        else:
            learner = build_learner(SAC, *shape, gamma=gamma, tau=0.02, ent_coef="auto_0.1")
            self._method = Sac(learner)
        self.learner = self._method.learner

    def act(self, states: Floats, subgoals: Floats) -> Array:
        """An action for each robot."""
        return self._method.act(self._observe(states, self._offsets(states, subgoals)))

    def practise(self, episodes: int, steps: int, rng: np.random.Generator) -> None:
        """Chase random subgoals in the maze for a batch of episodes, learning on the way."""
        maze, period = self._maze, self._tuning.commander_period
        low, high = maze.bounds[:, :2]
        margin = np.minimum(self._tuning.sight, (high - low) / 8)
        maze.reset(episodes, rng)
        for step in range(steps):
            before = maze.states
            if step % period == 0:
                subgoals = self._near(before, 2 * self._tuning.sight, rng)
                subgoals[:, :2] = subgoals[:, :2].clip(low + margin, high - margin)
            actions = self._explore(self._observe(before, self._offsets(before, subgoals)), rng)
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

    def _explore(self, seen: Floats, rng: np.random.Generator) -> Array:
        if isinstance(self._method, Sac):
            return self._method.sample(seen)[0]
        return self._method.explore(seen, RANDOM_ACTIONS, rng)

    def _learn(self, updates: int, rng: np.random.Generator) -> None:
        if isinstance(self._method, Sac):
            # What is frozen should be a settled gait, and not the last of many that it tried.
            left = 1 - self.learner.num_timesteps / self._tuning.pretraining_steps
            step_size = STEP_SIZE * min(1.0, left / SETTLING)
            set_step_size(self._method.learner, step_size, step_size)
        for _ in range(updates):
            self._method.update(self._draw(rng))
        if isinstance(self._method, Dqn):
            self._method.move_target()

    def _draw(self, rng: np.random.Generator) -> Batch:
        """A step teaches about any subgoal, since the physics does not depend on it."""
        rows = self.memory.sample(BATCH, rng)
        before, after, subgoals = rows["before"], rows["after"], rows["subgoal"]
        count = int(RELABELLED * BATCH)
        subgoals[:count] = self._near(before[:count], self._tuning.sight, rng)
        was, now = self._offsets(before, subgoals), self._offsets(after, subgoals)
        fell = self._maze.fallen(after)
        risk = FALL_COST * fell + TILT_COST * self._maze.tilt(after)
        rewards = (_way_left(was) - _way_left(now)) / self._tuning.stride - risk
        seen, seen_next = self._observe(before, was), self._observe(after, now)
        return Batch(seen, rows["action"], rewards, seen_next, fell)

    def _near(self, states: Floats, spread: float, rng: np.random.Generator) -> Floats:
        here = self._maze.place(states)[:, self._steered]
        return here + rng.normal(0, (spread, spread, TURN_SPREAD)[: here.shape[1]], here.shape)

    def _offsets(self, states: Floats, subgoals: Floats) -> Floats:
        offsets = subgoals - self._maze.place(states)[:, self._steered]
        offsets[:, 2:] = (offsets[:, 2:] + np.pi) % (2 * np.pi) - np.pi
        return offsets

    def _observe(self, states: Floats, offsets: Floats) -> Floats:
        ahead = shorten(offsets[:, :2], self._tuning.sight) / self._tuning.sight
        turn = 2 * offsets[:, 2:].clip(-1, 1)
        return np.hstack([self._maze.egocentric(states, ahead), turn], dtype=np.float32)


def _way_left(offsets: Floats) -> Floats:
    """A radian to turn is as much work as a unit to walk."""
    return np.hypot(offsets[:, 0], offsets[:, 1]) + np.abs(offsets[:, 2:]).sum(axis=1)


def shorten(offsets: Floats, limit: float) -> Floats:
    """Scale down each (n, 2) offset that is longer than the limit."""
    lengths = np.hypot(offsets[:, :1], offsets[:, 1:])
    return offsets * (limit / np.maximum(lengths, limit))
