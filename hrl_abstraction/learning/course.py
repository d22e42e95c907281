"""What differs between training runs: where the arms practise, and what they begin with."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.learning.mapping import Mapper

Scenes = Callable[[int, np.random.Generator], ReachTask]
"""Gives the task of the next episode, for this many arms."""


@dataclass(frozen=True)
class Course:
    """By default: many simulated arms and fresh weights, on one scene with a given map.

    Attributes:
        task: What the policy is tested on.
        scenes: What it practises on, if that changes.
        mapper: Learns the task's map from the practice.
        one_arm: The plant is a real arm, which only starts from the start pose.
        warm_start: A run whose weights to begin with.
    """

    task: ReachTask
    scenes: Scenes | None = None
    mapper: Mapper | None = None
    one_arm: bool = False
    warm_start: Path | None = None

    def next_task(self, arms: int, rng: np.random.Generator) -> ReachTask:
        """The task of the next episode, with its map brought up to date."""
        with self.task.stopwatch.timing("planning"):
            if self.mapper:
                self.mapper.update(self.task)
            return self.scenes(arms, rng) if self.scenes else self.task
