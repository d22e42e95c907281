"""An off-policy learner that counts transitions and solves the model that they make."""

import random
from collections import Counter
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import flatdim
from scipy import sparse

from hrl_abstraction.abstraction.mdp import GoalMdp, value_iteration
from hrl_abstraction.learning.tabular import QTable


class CountedModel:
    """Certainty equivalence for a finite goal MDP. An action never tried is worth 0.

    Q-learning's values are right only along its usual path and fall to 0 beside it. A level below
    strays from that path, and would be guided by cliffs. The same experience, solved as a model,
    gives good values wherever the learner has been.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], seed: int, *, discount: float) -> None:
        self._actions, self._discount = flatdim(env.action_space), discount
        self._goals = np.zeros(flatdim(env.observation_space), dtype=bool)
        self._counts: Counter[tuple[int, int, int]] = Counter()
        self._solution: QTable | None = None
        self._random = random.Random(seed)

    def act(self, state: int) -> int:
        return self._random.randrange(self._actions)

    def update(
        self, state: int, action: int, reward: float, reached: int, ended: bool, timed_out: bool
    ) -> None:
        self._counts[action, state, reached] += 1
        if reward > 0:
            self._goals[reached] = True
        self._solution = None

    def best_action(self, state: int) -> int:
        return self._solve().best_action(state)

    def value(self, state: int) -> float:
        return self._solve().value(state)

    def _solve(self) -> QTable:
        if self._solution is None:
            mdp = GoalMdp(self._frequencies(), self._goals, self._discount)
            self._solution = QTable(mdp.action_values(value_iteration(mdp)).tolist())
        return self._solution

    def _frequencies(self) -> tuple[sparse.csr_array, ...]:
        states = len(self._goals)
        action, state, reached = np.array(list(self._counts), dtype=int).reshape(-1, 3).T
        counts = np.array(list(self._counts.values()), dtype=float)
        row = action * states + state
        shares = counts / np.bincount(row, counts)[row]
        stacked = sparse.csr_array((shares, (row, reached)), shape=(self._actions * states, states))
        return tuple(
            stacked[first : first + states] for first in range(0, stacked.shape[0], states)
        )
