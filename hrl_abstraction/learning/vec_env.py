"""The reaching task as a Stable-Baselines3 vector environment: one call steps every arm."""

from collections.abc import Callable
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from hrl_abstraction.arrays import Floats
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.envs.reach_env import spaces_of


class ArmsVecEnv(VecEnv):
    """Many arms in step with each other.

    Args:
        next_starts: Called before each episode for its (arms, joints) start poses.

    Attributes:
        step_limit: Cuts episodes shorter than the scenario's.
        returns: The last whole episode's task reward and guidance, each the mean over arms.
    """

    def __init__(self, task: ReachTask, arms: int, next_starts: Callable[[int], Floats]) -> None:
        self.task, self._next_starts = task, next_starts
        self.returns, self._running = np.zeros(2), np.zeros(2)
        self.render_mode, self.step_limit = None, task.scenario.steps
        super().__init__(arms, *spaces_of(task))

    @property
    def episode_steps(self) -> int:
        return min(self.step_limit, self.task.scenario.steps)

    def reset(self) -> Floats:
        self._starts = self._next_starts(self.num_envs)
        return self.restart()

    def restart(self) -> Floats:
        """Begin the present episode again, after something else has used the plant."""
        self._running = np.zeros(2)
        return self.task.reset(self._starts)

    def step_async(self, actions: Floats) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observations, reward, guidance = self.task.step(self._actions)
        self._running += (reward.sum(), guidance.sum())
        is_over = self.task.steps_taken >= self.episode_steps
        infos: list[dict[str, Any]] = [{}] * self.num_envs
        if is_over:
            infos = [{"TimeLimit.truncated": True, "terminal_observation": o} for o in observations]
            self.returns = self._running / self.num_envs
            observations = self.reset()
        return observations, reward + guidance, np.full(self.num_envs, is_over), infos

    def close(self) -> None:
        """The plant is its maker's to close."""

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        return [getattr(self, method_name)(*args, **kwargs)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs
