"""The reaching task as Gymnasium vector environments, whose arms are stepped in one call."""

from typing import Any, ClassVar

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space, iterate
from numpy.typing import ArrayLike
from pydantic import Field

from hrl_abstraction.arrays import Floats
from hrl_abstraction.envs.arms import Arms, Info
from hrl_abstraction.envs.goal_arms import GoalArms
from hrl_abstraction.envs.variety import AnyScenario, EnvOptions
from hrl_abstraction.errors import InputError


class VectorOptions(EnvOptions):
    """What `gymnasium.make_vec` takes besides `scenario`."""

    num_envs: int = Field(default=1, ge=1, le=100_000)
    variants: int | None = Field(default=None, ge=1)
    """How many goals or layouts the arms share, if those vary. By default each has its own."""
    autoreset_mode: AutoresetMode = AutoresetMode.NEXT_STEP


class ReachVectorEnv(VectorEnv[Any, Any, Any]):
    """`ReachEnv` for many arms. Their episodes all begin and end on the same step."""

    _ARMS: ClassVar[type[Arms]] = Arms

    def __init__(self, scenario: AnyScenario, **options: Any) -> None:
        parsed = VectorOptions.parse(options, "gymnasium.make_vec")
        self.num_envs, self.render_mode = parsed.num_envs, parsed.render_mode
        variants = min(parsed.variants or self.num_envs, self.num_envs)
        self._arms = self._ARMS(scenario, parsed, self.num_envs, variants)
        self.single_observation_space, self.single_action_space = spaces = self._arms.spaces
        self.observation_space, self.action_space = (batch_space(s, self.num_envs) for s in spaces)
        self._all, self._is_over = np.ones(self.num_envs, bool), False
        self.metadata = {
            "autoreset_mode": parsed.autoreset_mode,
            "render_modes": ["rgb_array"],
            "render_fps": 1 / self._arms.scenario.control_period,
        }

    def reset(
        self, *, seed: int | list[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """`options` are as in `ReachEnv`, for all arms."""
        changes = dict(options or {})
        if not np.all(changes.pop("reset_mask", True)):
            raise InputError("reset_mask: these arms reset together; use vectorization_mode='sync'")
        if isinstance(seed, list):
            seed = int(np.random.SeedSequence(seed).generate_state(1)[0])
        super().reset(seed=seed)
        seen, info = self._arms.reset(self.np_random, changes)
        self._is_over = False
        return seen, self._masked(info)

    def step(self, actions: ArrayLike) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        ended, mode = ~self._all, self.metadata["autoreset_mode"]
        if self._is_over and mode is AutoresetMode.NEXT_STEP:
            seen, info = self.reset()
            return seen, np.zeros(self.num_envs), ended, ended.copy(), info
        seen, rewards, info = self._arms.step(np.asarray(actions, dtype=float))
        info, self._is_over = self._masked(info), self._arms.is_over
        is_cut_off = (self._all if self._is_over else ended).copy()
        if self._is_over and mode is AutoresetMode.SAME_STEP:
            last = np.fromiter(iterate(self.observation_space, seen), object)
            final = self._masked({"final_obs": last, "final_info": info})
            seen, info = self.reset()
            info |= final
        return seen, rewards, ended, is_cut_off, info

    def render(self) -> Any:
        return tuple(self._arms.pictures()) if self.render_mode else None

    def _masked(self, info: Info | dict[str, Any]) -> dict[str, Any]:
        """Beside each key, Gymnasium wants to be told which arms have it."""
        return info | {"_" + key: self._all.copy() for key in info}


class GoalReachVectorEnv(ReachVectorEnv):
    """`GoalReachEnv` for many arms."""

    _ARMS = GoalArms
    _arms: GoalArms

    def compute_reward(
        self, achieved_goal: ArrayLike, desired_goal: ArrayLike, info: Any
    ) -> Floats:
        """As `GoalReachEnv`'s."""
        return self._arms.compute_reward(achieved_goal, desired_goal)
