"""Algorithm 1: learn down a chain of abstractions, each level guided by the one above.

On a level, a *biased* learner chooses every action and learns from r + gamma Phi(s') - Phi(s),
where Phi(s) is the value that the level above gives to phi(s). An *unbiased* learner sees the same
transitions with r alone. It is the level's result, so a wrong abstraction costs time but not
optimality.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple, Protocol

import gymnasium
import numpy as np

from hrl_abstraction.abstraction.mdp import GoalMdp, value_iteration
from hrl_abstraction.interrupts import stop_requested
from hrl_abstraction.learning.tabular import QTable

Env = gymnasium.Env[Any, Any]


class Policy(Protocol):
    """What solving a level yields."""

    def best_action(self, state: Any) -> Any:
        """The action to take with exploration off."""

    def value(self, state: Any) -> float:
        """The estimated optimal value."""


class Learner(Policy, Protocol):
    """Any off-policy learner: it must be able to learn from actions that another one chose."""

    def act(self, state: Any) -> Any:
        """The action to try next, exploration included."""

    def update(
        self, state: Any, action: Any, reward: float, reached: Any, ended: bool, timed_out: bool
    ) -> None:
        """Learn from one transition. The last two are Gymnasium's terminated and truncated."""


@dataclass(frozen=True)
class Level:
    """A level to be learned.

    Attributes:
        name: For progress lines and reports.
        make_env: Builds the environment, which must end its episodes. One copy is for tests.
        make_learner: Builds a learner from the environment and a seed.
        discount: The learner's, per step.
        steps: How many to learn from.
        phi: Maps a state to one of the level above; None leaves the level unguided.
        make_biased_learner: If the biased learner is to be set up otherwise than the unbiased.
        tests: How many times to test the unbiased policy along the way.
        test_episodes: The episodes in each test. Nothing is learned from them.
    """

    name: str
    make_env: Callable[[], Env]
    make_learner: Callable[[Env, int], Learner]
    discount: float
    steps: int
    phi: Callable[[Any], Any] | None = None
    make_biased_learner: Callable[[Env, int], Learner] | None = None
    tests: int = 100
    test_episodes: int = 20


@dataclass(frozen=True)
class PlannedLevel:
    """A level whose model is known. Value iteration solves it, with no steps and no guidance."""

    name: str
    mdp: GoalMdp


class Episode(NamedTuple):
    """A training episode. `env_steps` is the count at its end, upper levels included."""

    env_steps: int
    length: int
    completed: bool
    shaped_return: float


class Score(NamedTuple):
    """A test of the unbiased policy. An episode is completed if it ends on a positive reward."""

    env_steps: int
    success_rate: float
    episode_length: float


@dataclass
class LevelResult:
    """A level's unbiased policy, the steps learned from on it and above, and how it got there."""

    name: str
    policy: Policy
    env_steps: int
    episodes: list[Episode] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)


def learn_hierarchy(
    levels: Sequence[Level | PlannedLevel],
    seed: int = 0,
    return_invariant: bool = False,
    on_test: Callable[[str, Score], None] = lambda name, score: None,
) -> list[LevelResult]:
    """Solve the levels in order, the most abstract first. The last result is the ground's.

    Args:
        levels: The chain.
        seed: Fixes all chance.
        return_invariant: Take Phi as 0 at the end of an episode. All failed episodes then have the
            same return, which hides from the learner how near it came.
        on_test: Called with a level's name and each score, to show progress.
    """
    results: list[LevelResult] = []
    for level, seeds in zip(levels, np.random.SeedSequence(seed).spawn(len(levels)), strict=True):
        spent = results[-1].env_steps if results else 0
        if isinstance(level, PlannedLevel):
            table = QTable(level.mdp.action_values(value_iteration(level.mdp)).tolist())
            results.append(LevelResult(level.name, table, spent))
            continue
        env_seed, test_seed, unbiased_seed, biased_seed = seeds.generate_state(4).tolist()
        with level.make_env() as env, level.make_env() as test_env:
            env.reset(seed=env_seed)
            test_env.reset(seed=test_seed)
            unbiased = level.make_learner(env, unbiased_seed)
            guide = None
            if level.phi is not None:
                if not results:
                    raise ValueError(f"'{level.name}' has a phi but no level above; list it later")
                biased = (level.make_biased_learner or level.make_learner)(env, biased_seed)
                guide = _Guide(biased, results[-1].policy, level.phi, return_invariant)
            result = LevelResult(level.name, unbiased, spent)
            training = _train(env, unbiased, guide, level.discount, result)
            for steps in _shares(level.steps, level.tests):
                if sum(1 for _ in islice(training, steps)) < steps:
                    break  # asked to stop
                rate, length = evaluate(unbiased, test_env, level.test_episodes)
                result.scores.append(Score(result.env_steps, rate, length))
                on_test(level.name, result.scores[-1])
        results.append(result)
    return results


def evaluate(policy: Policy, env: Env, episodes: int) -> tuple[float, float]:
    """The share of episodes completed with exploration off, and the mean length of all."""
    completed = steps = 0
    for _ in range(episodes):
        state, _ = env.reset()
        ended = timed_out = False
        while not (ended or timed_out):
            state, reward, ended, timed_out, _ = env.step(policy.best_action(state))
            steps += 1
        completed += bool(ended and float(reward) > 0)
    return completed / episodes, steps / episodes


@dataclass(frozen=True)
class _Guide:
    biased: Learner
    above: Policy
    phi: Callable[[Any], Any]
    return_invariant: bool

    def potential(self, state: Any, is_last: bool = False) -> float:
        return 0.0 if is_last and self.return_invariant else self.above.value(self.phi(state))


def _train(
    env: Env, unbiased: Learner, guide: _Guide | None, discount: float, result: LevelResult
) -> Iterator[None]:
    """Take and learn from one step per iteration, recording it in `result`."""
    act = guide.biased.act if guide else unbiased.act
    while not stop_requested.is_set():
        state, _ = env.reset()
        potential = guide.potential(state) if guide else 0.0
        length, shaped_return, is_last = 0, 0.0, False
        while not is_last:
            action = act(state)
            reached, paid, ended, timed_out, _ = env.step(action)
            shaped = reward = float(paid)
            is_last = ended or timed_out
            unbiased.update(state, action, reward, reached, ended, timed_out)
            if guide:
                before, potential = potential, guide.potential(reached, is_last)
                shaped += discount * potential - before
                guide.biased.update(state, action, shaped, reached, ended, timed_out)
            shaped_return += discount**length * shaped
            state, length = reached, length + 1
            result.env_steps += 1
            if is_last:
                completed = bool(ended and reward > 0)
                result.episodes.append(Episode(result.env_steps, length, completed, shaped_return))
            yield


def _shares(total: int, parts: int) -> list[int]:
    """Split a whole number as evenly as possible, into no empty part."""
    return np.diff(np.linspace(0, total, min(parts, total) + 1).round().astype(int)).tolist()
