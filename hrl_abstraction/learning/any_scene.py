"""One policy for any scene: trained on random layouts, with random dynamics."""

import copy

import numpy as np

from hrl_abstraction.abstraction.random_layouts import random_layouts
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.learning.course import Scenes
from hrl_abstraction.world.mismatch import Mismatch
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Simulator


def random_scenes(like: ReachTask, count: int, seed: int) -> Scenes:
    """Each episode has one of `count` layouts. The task's own is never among them.

    Each pair of arms has its own mass, friction and delay, unless the robot is driven through its
    model: its goals are too narrow for a wrong one, and `hrl adapt` is the cure for that.
    """
    is_varied = not (like.scenario.robot.profile.max_acceleration or like.scenario.robot.fit)
    source = random_layouts(like.scenario.as_known(), np.random.default_rng([seed, 1]), 0.5)
    pool: list[tuple[Scenario, ValueMap]] = []

    def next_task(arms: int, rng: np.random.Generator) -> ReachTask:
        if is_new := len(pool) < count:
            pool.append(next(source))
        task = copy.copy(like)
        task.scenario, task.value_map = pool[-1 if is_new else rng.integers(count)]
        mismatches = _random_mismatches(task.scenario, arms // 2, rng) if is_varied else []
        task.plant = Simulator(task.scenario, [each for each in mismatches for _ in range(2)])
        return task

    return next_task


def _random_mismatches(scenario: Scenario, arms: int, rng: np.random.Generator) -> list[Mismatch]:
    """Mass 0.8 to 1.6 times the model's, friction to 4% of full effort, up to a step's delay."""
    scales, frictions = rng.uniform(0.8, 1.6, arms), rng.uniform(-0.02, 0.04, arms).clip(min=0)
    delays = scenario.control_period * rng.integers(2, size=arms)
    return [
        Mismatch(mass_scale=scale, armature_scale=scale, friction=friction, delay=delay)
        for scale, friction, delay in zip(scales, frictions, delays, strict=True)
    ]
