"""The reaching task as Gymnasium environments with one arm."""

from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle
from numpy.typing import ArrayLike

from hrl_abstraction.arrays import Floats
from hrl_abstraction.envs.arms import Arms
from hrl_abstraction.envs.goal_arms import GoalArms
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.envs.variety import AnyScenario, EnvOptions


class ReachEnv(gymnasium.Env[Any, Floats], EzPickle):
    """Pays +1 per step at the goal and -1 per step with a contact, plus any guidance.

    Args:
        scenario: A shipped name, a path or a `Scenario`.
        options: `EnvOptions` explains these, and those before them.
    """

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012
    _ARMS: ClassVar[type[Arms]] = Arms

    def __init__(
        self,
        scenario: AnyScenario,
        guidance: str = "none",
        abstraction: str | None = None,
        discount: float = 0.99,
        start_noise: float = 0.0,
        **options: Any,
    ) -> None:
        options |= {"guidance": guidance, "abstraction": abstraction, "discount": discount}
        options |= {"start_noise": start_noise}
        EzPickle.__init__(self, scenario, **options)
        parsed = EnvOptions.parse(options, "gymnasium.make")
        self._arms, self.render_mode = self._ARMS(scenario, parsed), parsed.render_mode
        self.observation_space, self.action_space = self._arms.spaces
        self.metadata = self.metadata | {"render_fps": 1 / self._arms.scenario.control_period}

    @property
    def task(self) -> ReachTask:
        """It has this episode's `scenario` and `value_map`, and the arm's `state`."""
        return self._arms.teams[0].task

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """`options` are a `scenario`, or keys of one such as `target`, for this episode only."""
        super().reset(seed=seed)
        seen, info = self._arms.reset(self.np_random, options)
        return _first(seen), _plain(info)

    def step(self, action: ArrayLike) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        seen, reward, info = self._arms.step(np.asarray(action, dtype=float)[None])
        return _first(seen), reward.item(), False, self._arms.is_over, _plain(info)

    def render(self) -> Any:
        return self._arms.pictures()[0] if self.render_mode else None


class GoalReachEnv(ReachEnv):
    """Observes an `observation`, an `achieved_goal` and a `desired_goal`, as HER needs."""

    _ARMS = GoalArms
    _arms: GoalArms

    def compute_reward(
        self, achieved_goal: ArrayLike, desired_goal: ArrayLike, info: Any
    ) -> Floats:
        """What a step pays, or each of many. It needs no `info`."""
        return self._arms.compute_reward(achieved_goal, desired_goal)


def _first(seen: Any) -> Any:
    return {key: rows[0] for key, rows in seen.items()} if isinstance(seen, dict) else seen[0]


def _plain(info: dict[str, np.ndarray]) -> dict[str, Any]:
    return {key: values.item() for key, values in info.items()}
