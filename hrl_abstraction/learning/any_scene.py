"""One policy for any scene: trained on random layouts, with random dynamics."""

from pathlib import Path

import numpy as np

from hrl_abstraction.abstraction.random_layouts import random_layouts
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.learning import recipes
from hrl_abstraction.learning.progress import Progress, Trial
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.learning.trainer import Trainer
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Dynamics, Simulator

_REACHING_STEPS = 4000


class AnySceneTrainer(Trainer):
    """Every episode has a layout of its own, and every arm its own mass, friction and delay.

    The actor sees no pose and no target, only what the map says near the arm, so it has nothing
    to memorise. Tests run on the task's own scenario, which is never trained on.
    """

    def __init__(self, task: ReachTask, settings: TrainSettings, folder: Path) -> None:
        super().__init__(task, settings, folder)
        self._own = task.scenario, task.plant, task.value_map
        self._pool: list[tuple[Scenario, ValueMap]] = []
        self._source = random_layouts(
            task.scenario, np.random.default_rng([settings.seed, 1]), roaming=0.5
        )

    def _prepare(self, recipe: recipes.Recipe) -> None:
        super()._prepare(recipes.for_any_scene(recipe))

    def _next_starts(self, arms: int) -> Floats:
        caller = self.task.stopwatch.switch("planning")
        if len(self._pool) < (self.settings.random_layouts or 1):
            self._pool.append(next(self._source))
            layout, value_map = self._pool[-1]
        else:
            layout, value_map = self._pool[self._rng.integers(len(self._pool))]
        self.task.stopwatch.switch(caller)
        self.task.scenario, self.task.value_map = layout, value_map
        self.task.plant = Simulator(layout, random_dynamics(layout, arms, self._rng))
        return super()._next_starts(arms)

    def _test(self) -> None:
        task = self.task
        training = task.scenario, task.plant, task.value_map
        task.scenario, task.plant, task.value_map = self._own
        super()._test()
        task.scenario, task.plant, task.value_map = training

    def run(self, show_progress: bool = True) -> Progress:
        try:
            return super().run(show_progress)
        finally:
            self.task.scenario, self.task.plant, self.task.value_map = self._own

    def _reached_at(self) -> int | None:
        return next((t.steps for t in self.progress.trials if t.steps >= _REACHING_STEPS), None)

    def _rank(self, trial: Trial) -> tuple[bool, bool, float]:
        return True, True, trial.steps  # one layout cannot choose a policy for all: keep the last


def random_dynamics(scenario: Scenario, arms: int, rng: np.random.Generator) -> Dynamics:
    """Mass 0.8 to 1.6 times the model's, friction to 4% of full effort, up to a step's delay."""
    return Dynamics(
        mass_scale=rng.uniform(0.8, 1.6, arms),
        friction=rng.uniform(-0.02, 0.04, arms).clip(min=0),
        delay=scenario.control_period * rng.integers(2, size=arms),
    )
