"""Tasks with several stages: an automaton over events, and its product with an environment."""

import itertools
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any, Self

import gymnasium
import numpy as np
from gymnasium import spaces

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import suggest

KEYWORDS = ("and", "not", "otherwise")


@dataclass(frozen=True)
class Rule:
    """Go to stage `target` on a step with all the `required` events and no `forbidden` one."""

    required: frozenset[str]
    forbidden: frozenset[str]
    target: int


@dataclass(frozen=True)
class Automaton:
    """Starts in stage 0. On each step the stage's first matching rule applies; with none it stays.

    Attributes:
        stages: The name of each stage.
        rules: Each stage's rules, in order.
        accepting: The stage that completes the task.
        chances: Events that happen by chance, with their probabilities. They are drawn afresh on
            every step, so that a state and a stage are all there is to know.
    """

    stages: tuple[str, ...]
    rules: tuple[tuple[Rule, ...], ...]
    accepting: int
    chances: Mapping[str, float]

    @classmethod
    def parse(
        cls,
        rules: Mapping[str, Mapping[str, str]],
        accepting: str,
        events: Collection[str],
        chances: Mapping[str, float] | None = None,
    ) -> Self:
        """Read `{stage: {condition: next stage}}`, with the starting stage first.

        A condition is `otherwise`, or events joined by `and`, each with an optional `not`.
        """
        stages = tuple(dict.fromkeys([*rules, accepting]))
        known = [*events, *(chances or {})]

        def read(stage: str, condition: str, target: str) -> Rule:
            try:
                if target not in stages:
                    raise ValueError(f"unknown stage '{target}'; {suggest(target, stages)}")
                return Rule(*_read_condition(condition, known), stages.index(target))
            except ValueError as error:
                raise ValueError(f"stage '{stage}', rule '{condition}': {error}") from None

        parsed = tuple(
            tuple(read(stage, *rule) for rule in rules.get(stage, {}).items()) for stage in stages
        )
        return cls(stages, parsed, stages.index(accepting), dict(chances or {}))

    def advance(self, stage: int, events: Set[str]) -> int:
        """The stage after a step with these events, those of chance included."""
        for rule in self.rules[stage]:
            if rule.required <= events and rule.forbidden.isdisjoint(events):
                return rule.target
        return stage

    def transition_matrix(self, events: Set[str]) -> Floats:
        """(stages, stages) probabilities for a step with these events and any draw of chance."""
        matrix = np.zeros((len(self.stages), len(self.stages)))
        outcomes = [(({name}, p), (set[str](), 1 - p)) for name, p in self.chances.items()]
        for draw in itertools.product(*outcomes):
            happened = set(events).union(*(names for names, _ in draw))
            for stage in range(len(self.stages)):
                matrix[stage, self.advance(stage, happened)] += math.prod(p for _, p in draw)
        return matrix


class AutomatonProduct(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Pays 1 and ends the episode when the automaton accepts; the inner reward is dropped.

    A `Discrete` observation becomes `state * stages + stage`. Any other is flattened and followed
    by the stage, one-hot.

    Args:
        env: The dynamics.
        automaton: The task.
        events: What happened on a step, from the chosen action and the observation it led to.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        automaton: Automaton,
        events: Callable[[Any, Any], Iterable[str]],
    ) -> None:
        super().__init__(env)
        self._automaton, self._events, self._stage = automaton, events, 0
        self._inner = env.observation_space
        stages = len(automaton.stages)
        if isinstance(self._inner, spaces.Discrete):
            self.observation_space = spaces.Discrete(self._inner.n * stages)
        else:
            self._one_hot = np.eye(stages, dtype=np.float32)
            one_hot_space = spaces.Box(0, 1, (stages,))
            self.observation_space = spaces.flatten_space(
                spaces.Tuple((self._inner, one_hot_space))
            )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._stage = 0
        return self._with_stage(observation), info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, _, terminated, truncated, info = self.env.step(action)
        drawn = (name for name, p in self._automaton.chances.items() if self.np_random.random() < p)
        events = {*self._events(action, observation), *drawn}
        self._stage = self._automaton.advance(self._stage, events)
        accepted = self._stage == self._automaton.accepting
        ended = accepted or terminated
        return self._with_stage(observation), float(accepted), ended, truncated, info

    def _with_stage(self, observation: Any) -> Any:
        if isinstance(self._inner, spaces.Discrete):
            return int(observation - self._inner.start) * len(self._automaton.stages) + self._stage
        flat: Any = spaces.flatten(self._inner, observation)
        return np.concatenate([flat, self._one_hot[self._stage]])


def _read_condition(text: str, known: Collection[str]) -> tuple[frozenset[str], frozenset[str]]:
    words = [word.lower() if word.lower() in KEYWORDS else word for word in text.split()]
    required, forbidden = set[str](), set[str]()
    for term in [] if words == ["otherwise"] else " ".join(words).split(" and "):
        match term.split():
            case [event]:
                required.add(event)
            case ["not", event]:
                forbidden.add(event)
            case _:
                raise ValueError("write a condition as 'a and not b'; for 'or', add another rule")
        if event not in known:
            raise ValueError(f"unknown event '{event}'; {suggest(event, known)}")
    return frozenset(required), frozenset(forbidden)
