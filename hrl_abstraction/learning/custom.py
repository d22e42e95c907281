"""A user's own Stable-Baselines3 algorithm or arguments."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from hrl_abstraction.errors import InputError
from hrl_abstraction.learning.settings import TrainSettings

if TYPE_CHECKING:
    from hrl_abstraction.learning.recipes import Recipe

_CURES = {
    "env": "the scenario is the environment",
    "policy": "it is always an MLP, which policy_kwargs can size",
    "seed": "give seed to train itself",
    "device": "such small networks learn fastest on the CPU",
    "tensorboard_log": "the run folder has one",
    "use_sde": "exploration is not drawn by the policy here",
}
_STEPPING = ("collect_rollouts", "_sample_action", "_store_transition", "_on_step")


@dataclass(frozen=True)
class Custom:
    """What is laid over a preset's learner. By default, nothing.

    Attributes:
        algorithm: A subclass of `OnPolicyAlgorithm` or `OffPolicyAlgorithm`.
        options: Its arguments, and `n_envs` for the number of arms that practise at once.
    """

    algorithm: Any = None
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for key in filter(self.options.get, _CURES):
            raise InputError(f"algorithm_options: {key}: {_CURES[key]}; leave it out")
        for key in ("n_envs", "n_steps"):
            if not (isinstance(count := self.options.get(key, 1), int) and count > 0):
                raise InputError(f"algorithm_options: {key}: give a whole number above 0")

    def __bool__(self) -> bool:
        return bool(self.algorithm or self.options)

    def settings(self, given: TrainSettings) -> TrainSettings:
        """With the `algo` and `preset` that its algorithm implies."""
        if given.random_layouts and self.options.get("n_envs", 0) % 2:
            raise InputError("algorithm_options: n_envs: random layouts need an even number")
        if self.algorithm is None:
            return given
        implied = {"algo": _family(self.algorithm), "preset": "plain"}
        for key in given.model_fields_set & implied.keys():
            if getattr(given, key) != implied[key]:
                raise InputError(f"{key}: algorithm takes its place; leave one out")
        return given.model_copy(update=implied)

    def recipe(self, preset: "Recipe") -> "Recipe":
        """The preset's, with these options in place of its own."""
        if not self:
            return preset
        options = _usual(self.algorithm) if self.algorithm else {}
        options |= {key: value for key, value in self.options.items() if key not in _CURES}
        arms = options.pop("n_envs", preset.arms)
        steps = options.get("n_steps", max(preset.rollout // arms, 1))
        return replace(
            preset,
            arms=arms,
            rollout=arms * steps,
            discount=options.pop("gamma", preset.discount),
            own_rate=options.pop("learning_rate", preset.own_rate),
            algorithm=self.algorithm,
            options=preset.options | options,
        )

    def record(self) -> dict[str, str]:
        """For a run's settings. It is text for people, and nothing is ever loaded from it."""
        if not self:
            return {}
        name = self.algorithm.__name__ if self.algorithm else "the preset's"
        options = ", ".join(f"{key}={self.options[key]!r}" for key in sorted(self.options))
        return {"algorithm": re.sub(" at 0x[0-9a-f]+", "", f"{name}({options})")}


def _usual(algorithm: type) -> dict[str, Any]:
    """Its defaults, or its parents', for the arguments that the loop applies itself."""
    return {
        name: parameter.default
        for parent in reversed(algorithm.__mro__[:-1])
        for name, parameter in inspect.signature(parent).parameters.items()
        if name in ("gamma", "learning_rate") and parameter.default is not parameter.empty
    }


def _family(algorithm: Any) -> str:
    """Which of our two learners steps it."""
    from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
    from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm

    for family, base in (("ppo", OnPolicyAlgorithm), ("sac", OffPolicyAlgorithm)):
        if isinstance(algorithm, type) and issubclass(algorithm, base):
            for method in _STEPPING:
                if getattr(algorithm, method, None) is not getattr(base, method, None):
                    raise InputError(
                        f"algorithm: {algorithm.__name__} has its own {method}, which train would "
                        "not call; let it learn on the Gymnasium environment"
                    )
            return family
    raise InputError(f"algorithm: is {algorithm!r:.60}; give a Stable-Baselines3 class, as TD3 is")
