"""A known finite goal MDP as a Gymnasium environment."""

import random
from bisect import bisect
from itertools import accumulate
from typing import Any

import gymnasium
from gymnasium import spaces

from hrl_abstraction.abstraction.mdp import GoalMdp


class FiniteEnv(gymnasium.Env[Any, Any]):
    """Samples a `GoalMdp` from one start state. Wrap it in `TimeLimit`.

    A step uses lists and the standard library's generator: on single numbers they are several
    times faster than NumPy.
    """

    def __init__(self, mdp: GoalMdp, start: int) -> None:
        self.observation_space = spaces.Discrete(len(mdp.goals))
        self.action_space = spaces.Discrete(len(mdp.transitions))
        self._mdp, self._start, self._state = mdp, start, start
        self._goals: list[bool] = mdp.goals.tolist()
        self._outcomes: dict[tuple[int, int], tuple[list[int], list[float]]] = {}
        self._random = random.Random()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._random.seed(seed)
        self._state = self._start
        return self._state, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        choice = (self._state, action)
        successors, thresholds = self._outcomes.get(choice) or self._look_up(*choice)
        self._state = successors[bisect(thresholds, self._random.random())]
        arrived = self._goals[self._state]
        return self._state, float(arrived), arrived, False, {}

    def _look_up(self, state: int, action: int) -> tuple[list[int], list[float]]:
        moves = self._mdp.transitions[action]
        row = slice(moves.indptr[state], moves.indptr[state + 1])
        # The last successor takes whatever probability is left, so rounding cannot overrun.
        thresholds = list(accumulate(moves.data[row].tolist()))[:-1]
        self._outcomes[state, action] = moves.indices[row].tolist(), thresholds
        return self._outcomes[state, action]
