"""The reaching task as a Gymnasium environment with one arm."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from hrl_abstraction.abstraction.catalogue import plan
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.observation import Observer
from hrl_abstraction.envs.guidance import rule_named
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.simulator import Simulator


class ReachEnv(gymnasium.Env[Floats, Floats]):
    """Pays +1 per step at the target and -1 per step with a contact, plus any guidance.

    Args:
        scenario: A shipped name or a path.
        abstraction: What the guidance comes from; by default, the one that it was made for.
        discount: The learner's, for `rs`.
        start_noise: Radians by which each joint's start may be moved.
    """

    def __init__(
        self,
        scenario: str | Path,
        guidance: str = "none",
        abstraction: str | None = None,
        discount: float = 0.99,
        start_noise: float = 0.0,
    ) -> None:
        loaded, usual = load_scenario(scenario), rule_named(guidance).abstraction
        value_map = plan(loaded, abstraction or usual) if usual else None
        self.task = ReachTask(loaded, Simulator(loaded), guidance, value_map, discount)
        self.observation_space, self.action_space = spaces_of(self.task.observer)
        self._start_noise = start_noise

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        starts = self.task.scenario.moved_starts(1, self._start_noise, self.np_random)
        return self.task.reset(starts)[0], self._info()

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        observations, reward, guidance = self.task.step(np.asarray(action, dtype=float)[None])
        info = self._info() | {"task_reward": reward.item(), "guidance_reward": guidance.item()}
        return observations[0], (reward + guidance).item(), False, self.task.is_over, info

    def _info(self) -> dict[str, Any]:
        return {"error": self.task.errors.item(), "contact": self.task.state.contacts.item()}


def spaces_of(observer: Observer) -> tuple[gymnasium.Space[Any], gymnasium.Space[Any]]:
    """One arm's observation and action space."""
    largest = float(np.finfo(np.float32).max)
    return (
        gymnasium.spaces.Box(-largest, largest, (len(observer.names),), np.float32),
        gymnasium.spaces.Box(-1.0, 1.0, (observer.robot.joint_count,), np.float32),
    )
