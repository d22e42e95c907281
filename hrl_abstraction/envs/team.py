"""Arms that share a scene, a map and a simulator, and how each one's episode is going."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.observation import Observer
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.envs.variety import EnvOptions, Layout
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import allowed_speeds


class Team:
    """Both `reset` and `step` return observations, and an `info` with an entry for each arm."""

    def __init__(self, layout: Layout, options: EnvOptions, observer: Observer) -> None:
        scenario, self._start_noise = layout.scenario, options.start_noise
        self.task = ReachTask(
            scenario, Simulator(scenario), options.guidance, layout.value_map, options.discount
        )
        self.task.observer, self.task.actions = observer, options.actions
        self._plant_is_for = _plant_of(scenario, None)
        self._every_joint = np.ones(scenario.robot.joint_count, bool)

    @property
    def robot(self) -> Robot:
        return self.task.scenario.robot

    def reset(
        self, layout: Layout, arms: int, goals: Sequence[Goal], rng: np.random.Generator
    ) -> tuple[Floats, dict[str, np.ndarray]]:
        """`goals` has one for each arm, or none if all have the layout's."""
        task, scenario = self.task, layout.scenario
        task.scenario, task.value_map = layout
        if (needed := _plant_of(scenario, rng)) != self._plant_is_for:
            task.plant, self._plant_is_for = Simulator(scenario, seed=rng), needed
        self._goals = goals or [scenario.goal] * arms
        self._top_speeds = allowed_speeds(scenario.robot, scenario.control_period)
        self._missed_at, self._is_sound = np.full(arms, -1), np.ones(arms, bool)
        self._held_steps = scenario.steps // 10
        seen = task.reset(scenario.moved_starts(arms, self._start_noise, rng), goals)
        return seen, self._info()

    def step(self, actions: Floats) -> tuple[Floats, dict[str, np.ndarray]]:
        seen, reward, guidance = self.task.step(actions)
        info = self._info()
        info["task_reward"], info["guidance_reward"] = reward, guidance
        return seen, info

    def sights(self) -> Iterator[tuple[Robot, tuple[Obstacle, ...], Goal, Floats, bool]]:
        """For each arm: its robot, obstacles, goal and pose, and whether it touches anything."""
        scenario, state = self.task.scenario, self.task.state.noiseless or self.task.state
        obstacles = scenario.obstacles_at(self.task.steps_taken * scenario.control_period)
        for arm in zip(self._goals, state.positions, state.contacts, strict=True):
            yield self.robot, obstacles, *arm

    def _info(self) -> dict[str, np.ndarray]:
        """Success is as in `score`, were the episode to end now. It sees through noisy sensors."""
        task, goal = self.task, self.task.scenario.goal
        state, is_met = task.state, task.is_met
        if state.noiseless:
            state = state.noiseless
            is_met = goal.misses_by(goal.achieved(self.robot, state.positions) - task.desired) < 1
        # Booleans are added by "or", so the product says whether any joint is too fast.
        is_too_fast = (np.abs(state.velocities) > self._top_speeds) @ self._every_joint
        self._is_sound &= ~(state.contacts | is_too_fast)
        self._missed_at[~is_met] = task.steps_taken
        is_success = self._is_sound & (self._missed_at <= task.steps_taken - self._held_steps)
        return {"error": task.errors, "contact": state.contacts, "is_success": is_success}


def _plant_of(scenario: Scenario, rng: np.random.Generator | None) -> tuple[Any, ...]:
    """All that a simulator depends on. A newly seeded generator matters to a mismatch's noise."""
    mismatch = scenario.mismatch and (scenario.mismatch, rng)
    return scenario.robot, scenario.obstacles, scenario.control_period, mismatch
