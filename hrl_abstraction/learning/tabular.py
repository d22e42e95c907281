"""Off-policy learners on tables, for `Discrete` states and actions that count from 0.

The tables are lists: on one state at a time they are several times faster than NumPy.
"""

import random
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import safetensors
import safetensors.numpy
from gymnasium.spaces import flatdim

from hrl_abstraction.errors import InputError
from hrl_abstraction.files import write_atomically


@dataclass(frozen=True)
class Ramp:
    """A setting that moves linearly from `first` to `last` over `steps`, then stays."""

    first: float
    last: float
    steps: float

    def at(self, step: int) -> float:
        if step >= self.steps:
            return self.last
        return self.first + (self.last - self.first) * step / self.steps


class QTable:
    """Action values, a row per state, and the policy that is greedy in them."""

    def __init__(self, rows: list[list[float]]) -> None:
        self.rows = rows

    def best_action(self, state: int) -> int:
        row = self.rows[state]
        return row.index(max(row))

    def value(self, state: int) -> float:
        return max(self.rows[state])

    def save(self, path: Path) -> None:
        """Write a safetensors file with one (states, actions) array, `action_values`."""
        write_atomically(path, safetensors.numpy.save({"action_values": np.array(self.rows)}))

    def restore(self, path: Path) -> None:
        """Load what a table of the same size saved."""
        try:
            saved = safetensors.numpy.load_file(path)["action_values"]
            self.rows = saved.reshape(np.shape(self.rows)).tolist()
        except (OSError, KeyError, ValueError, safetensors.SafetensorError) as error:
            raise InputError(f"{path}: not this run's table ({error}); start a new run") from None


class _ExploringTable(QTable):
    """Acts at random with the probability `exploration`, and breaks ties at random."""

    def __init__(
        self, env: gymnasium.Env[Any, Any], seed: int, initial: float, exploration: Ramp
    ) -> None:
        actions, states = flatdim(env.action_space), flatdim(env.observation_space)
        super().__init__([[initial] * actions for _ in range(states)])
        self._exploration, self._random, self._steps = exploration, random.Random(seed), 0

    def act(self, state: int) -> int:
        row = self.rows[state]
        if self._random.random() < self._exploration.at(self._steps):
            return int(self._random.random() * len(row))
        best = max(row)
        if row.count(best) == 1:
            return row.index(best)
        return self._random.choice([action for action, value in enumerate(row) if value == best])


class QLearning(_ExploringTable):
    """Watkins' Q-learning, from a table of zeros."""

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        seed: int,
        *,
        discount: float,
        learning_rate: Ramp,
        exploration: Ramp,
    ) -> None:
        super().__init__(env, seed, 0.0, exploration)
        self._discount, self._learning_rate = discount, learning_rate

    def update(
        self, state: int, action: int, reward: float, reached: int, ended: bool, timed_out: bool
    ) -> None:
        # A time-out is no part of the state, so the future beyond it still counts.
        target = reward if ended else reward + self._discount * max(self.rows[reached])
        row = self.rows[state]
        row[action] += self._learning_rate.at(self._steps) * (target - row[action])
        self._steps += 1


@dataclass(slots=True)
class _Attempt:
    """Delayed Q-learning's record of one state and action."""

    total: float = 0.0
    samples: int = 0
    last_tried: int = 0
    is_open: bool = True


class DelayedQLearning(_ExploringTable):
    """Delayed Q-learning (Strehl et al., 2006), for tasks in which no return exceeds 1.

    Values start at 1 and only fall: to the mean of `samples` targets plus `margin`, when that is
    a fall of at least `margin`. Such optimism explores by itself, with no random actions.

    A learner that only watches would stay hopeful of every action that it is not shown. It should
    be the mirror image, with `optimistic=False`: values start at 0 and only rise.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        seed: int,
        *,
        discount: float,
        optimistic: bool = True,
        samples: int = 15,
        margin: float = 1e-4,
    ) -> None:
        super().__init__(env, seed, float(optimistic), exploration=Ramp(0, 0, 0))
        self._discount, self._samples = discount, samples
        self._margin = margin if optimistic else -margin
        self._attempts: dict[tuple[int, int], _Attempt] = defaultdict(_Attempt)
        self._last_change = 0

    def update(
        self, state: int, action: int, reward: float, reached: int, ended: bool, timed_out: bool
    ) -> None:
        self._steps += 1
        if ended:  # nothing follows, and a level below may ask for this state's value
            self.rows[reached] = [0.0] * len(self.rows[reached])
        attempt = self._attempts[state, action]
        if not attempt.is_open:
            attempt.is_open = attempt.last_tried < self._last_change
            return
        attempt.total += reward + self._discount * max(self.rows[reached])
        attempt.samples += 1
        if attempt.samples < self._samples:
            return
        mean = attempt.total / attempt.samples
        if (self.rows[state][action] - mean) / self._margin >= 2:
            self.rows[state][action] = mean + self._margin
            self._last_change = self._steps
        elif attempt.last_tried >= self._last_change:
            attempt.is_open = False  # nothing has changed since it last failed
        attempt.total, attempt.samples, attempt.last_tried = 0.0, 0, self._steps
