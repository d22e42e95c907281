"""What differs between training runs: where the arms practise, and what they begin with."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hrl_abstraction.abstraction.learned.explorer import Explorer
from hrl_abstraction.abstraction.learned_map import explored_map, sensed_tips
from hrl_abstraction.abstraction.value_map import VALUE_MAP_FILE, load_value_map
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.learning.custom import Custom
from hrl_abstraction.learning.progress import Progress

Scenes = Callable[[int, np.random.Generator], ReachTask]
"""Gives the task of the next episode, for this many arms."""
_NEWS_SHARE = 0.01  # of this run's steps so far, before a new map is worth solving
_CAUGHT_SHARE = 0.8


@dataclass
class Course:
    """By default: many simulated arms and fresh weights, on one scene with a given map.

    Attributes:
        task: What the policy is tested on.
        scenes: What it practises on, if that changes.
        explorer: Learns the task's map from the practice, and never from a test. Each map leads
            the arms to what the next needs.
        one_arm: The plant is a real arm, which only starts from the start pose.
        warm_start: A run whose weights to begin with.
        custom: A user's own algorithm or arguments.
    """

    task: ReachTask
    scenes: Scenes | None = None
    explorer: Explorer | None = None
    one_arm: bool = False
    warm_start: Path | None = None
    custom: Custom = field(default_factory=Custom)

    def __post_init__(self) -> None:
        self._mapper = self.explorer  # until the map is settled
        self._began_at = self._mapped_at = self.explorer.steps if self.explorer else 0

    def next_task(self, arms: int, rng: np.random.Generator) -> ReachTask:
        """The task of the next episode, with a new map if there is enough news."""
        task, mapper = self.task, self._mapper
        with task.stopwatch.timing("planning"):
            if mapper and (task.value_map is None or self._has_news(mapper.steps)):
                task.value_map, self._mapped_at = explored_map(mapper, task.scenario), mapper.steps
            return self.scenes(arms, rng) if self.scenes else task

    @contextmanager
    def homing(self, progress: Progress) -> Iterator[None]:
        """Count a reset's time if it is a motion, as a real arm's is."""
        began = time.monotonic()
        yield
        progress.homing_seconds += self.one_arm * (time.monotonic() - began)

    def hear(self, task: ReachTask) -> bool:
        """Map the step just taken, and say whether it found most arms caught on something."""
        if not self._mapper:
            return False
        poses, contacts = task.state.positions, task.state.contacts
        self._mapper.hear(poses, sensed_tips(task.scenario, poses), contacts)
        return bool(contacts.mean() >= _CAUGHT_SHARE)

    def settle_map(self, folder: Path) -> None:
        """From now on keep to the map of the run's kept policy, which may be an older one."""
        if self._mapper and (folder / VALUE_MAP_FILE).exists():
            self.task.value_map = load_value_map(folder / VALUE_MAP_FILE)
        self._mapper = None

    def _has_news(self, steps: int) -> bool:
        return steps - self._mapped_at > _NEWS_SHARE * (steps - self._began_at)
