"""Guidance: any value map turned into reward, alone or as a Gymnasium wrapper."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, SupportsFloat, get_args

import gymnasium
import numpy as np

from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError, suggest

MapGuidance = Literal["rs", "rhv", "rhd", "progress"]
GuidanceName = Literal["none", "distance", MapGuidance]

PROGRESS_WEIGHT = 5.0  # per unit of cost gained
REMAINING_WEIGHT = 0.1  # per unit of cost left


def default_abstraction(guidance: GuidanceName) -> Literal["tip-grid", "joint-graph"] | None:
    """The abstraction that a guidance was made for, or None if it uses none."""
    if guidance not in (known := ("none", "distance", *get_args(MapGuidance))):
        raise InputError(f"guidance: '{guidance}' is unknown; {suggest(guidance, known)}")
    if guidance in ("none", "distance"):
        return None
    return "joint-graph" if guidance == "progress" else "tip-grid"


@dataclass(frozen=True)
class Guidance:
    """The extra reward F for a step from s to s', with V the map's value and D its cost.

    | rs | discount V(s') - V(s) |
    | rhv | V(s') |
    | rhd | -D(s') |
    | progress | 5 (D(s) - D(s')) - 0.1 D(s') |

    Attributes:
        discount: The learner's, which `rs` needs to leave the optimal policy unchanged.
        progress_weight: In place of the 5.
    """

    name: MapGuidance
    value_map: ValueMap
    discount: float = 0.99
    progress_weight: float = PROGRESS_WEIGHT

    def __post_init__(self) -> None:
        if self.name not in get_args(MapGuidance):
            cure = suggest(self.name, get_args(MapGuidance))
            raise InputError(f"guidance: '{self.name}' is not one that uses a value map; {cure}")

    def potential(self, points: Floats) -> Floats:
        """What `reward` reads off the map at (n, axes) points: V, or -D."""
        if self.name in ("rs", "rhv"):
            return self.value_map.value(points)
        return -self.value_map.cost(points)

    def reward(self, before: Floats, after: Floats) -> Floats:
        """F, from the potentials of s and s'."""
        if self.name == "rs":
            return self.discount * after - before
        if self.name == "progress":
            return self.progress_weight * (after - before) + REMAINING_WEIGHT * after
        return after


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
