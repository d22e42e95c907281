"""Guidance: any value map turned into reward, alone or as a Gymnasium wrapper."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, SupportsFloat

import gymnasium
import numpy as np

from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.observation import MapReading
from hrl_abstraction.options import look_up
from hrl_abstraction.plugins import Table

PROGRESS_WEIGHT = 5.0  # per unit of cost gained
REMAINING_WEIGHT = 0.1  # per unit of cost left


@dataclass(frozen=True)
class Step:
    """A step from s to s', of any number of arms.

    Attributes:
        before: The potential of s, and `after` that of s'.
        discount: The learner's, which shaping needs to leave the optimal policy unchanged.
        haste: The price of the step's speed, in units of the map's cost.
    """

    before: Floats
    after: Floats
    discount: float
    progress_weight: float = PROGRESS_WEIGHT
    haste: Floats | float = 0.0


@dataclass(frozen=True)
class Rule:
    """A kind of guidance.

    Attributes:
        reward: The extra reward F for a step.
        potential: What it reads off a map. With none, it is minus the distance to the goal.
        abstraction: The one that it was made for, if it uses a map.
        sees_slope: Whether the policy also observes the map, and so needs one wherever it runs.
    """

    reward: Callable[[Step], Floats]
    potential: Callable[[MapReading], Floats] | None = None
    abstraction: str | None = None
    sees_slope: bool = False


def _shaping(step: Step) -> Floats:
    return step.discount * step.after - step.before


def _progress(step: Step) -> Floats:
    gained = step.after - step.before - step.haste
    return step.progress_weight * gained + REMAINING_WEIGHT * step.after


_OWN = {
    "none": Rule(lambda step: np.zeros_like(step.after)),
    "distance": Rule(lambda step: step.after),
    "rs": Rule(_shaping, lambda here: here.value, "tip-grid"),
    "rhv": Rule(lambda step: step.after, lambda here: here.value, "tip-grid"),
    "rhd": Rule(lambda step: step.after, lambda here: -here.cost, "tip-grid"),
    "progress": Rule(_progress, lambda here: -here.cost, "joint-graph", sees_slope=True),
}
GUIDANCES = Table("guidances", Rule, _OWN)


def rule_named(name: str) -> Rule:
    """The kind of guidance, or an InputError."""
    return look_up(GUIDANCES, name, "guidance")


@dataclass(frozen=True)
class Guidance:
    """One of the `GUIDANCES` that use a map, on a given map. `Step` explains the numbers."""

    name: str
    value_map: ValueMap
    discount: float = 0.99
    progress_weight: float = PROGRESS_WEIGHT

    def __post_init__(self) -> None:
        look_up(GUIDANCES, self.name, "guidance")
        map_rules = {name: rule for name, rule in GUIDANCES.loaded.items() if rule.potential}
        look_up(map_rules, self.name, "guidance by a value map")

    def potential(self, points: Floats) -> Floats:
        """What `reward` reads off the map at (n, axes) points."""
        read = GUIDANCES[self.name].potential
        assert read is not None
        return read(MapReading(self.value_map, points))

    def reward(self, before: Floats, after: Floats) -> Floats:
        """F, from the potentials of s and s'."""
        return GUIDANCES[self.name].reward(Step(before, after, self.discount, self.progress_weight))


class GuidedEnv(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Adds guidance to any environment. `info` keeps `task_reward` and `guidance_reward` apart.

    Args:
        coordinates: Takes an observation to its place in the value map's coordinates.
    """

    def __init__(
        self, env: gymnasium.Env[Any, Any], guidance: Guidance, coordinates: Callable[[Any], Any]
    ) -> None:
        super().__init__(env)
        self.guidance, self._coordinates = guidance, coordinates

    def reset(self, **options: Any) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(**options)
        self._potential = self._potential_of(observation)
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        before, self._potential = self._potential, self._potential_of(observation)
        extra = float(self.guidance.reward(before, self._potential)[0])
        info = {**info, "task_reward": float(reward), "guidance_reward": extra}
        return observation, float(reward) + extra, terminated, truncated, info

    def _potential_of(self, observation: Any) -> Floats:
        point = np.asarray(self._coordinates(observation), dtype=float)
        return self.guidance.potential(point.reshape(1, -1))
