"""Learn the abstraction along with the policy: each map leads the arms to what the next needs."""

from collections.abc import Callable
from pathlib import Path

from hrl_abstraction.abstraction.learned.experience import EXPERIENCE_FILE
from hrl_abstraction.abstraction.learned.explorer import Explorer
from hrl_abstraction.abstraction.value_map import VALUE_MAP_FILE, load_value_map
from hrl_abstraction.arrays import Floats
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.learning.progress import Progress
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.learning.trainer import Trainer

_NEWS_SHARE = 0.01  # of all steps so far, before a new map is worth solving
_CAUGHT_SHARE = 0.8
_STEPS_WHILE_CAUGHT = 5  # arms that slide along an obstacle trace its outline


class MappingTrainer(Trainer):
    """The explorer hears the steps that are counted, and never those of a test."""

    def __init__(
        self,
        task: ReachTask,
        settings: TrainSettings,
        folder: Path,
        before_episode: Callable[[], None],
        one_arm: bool,
        explorer: Explorer,
    ) -> None:
        super().__init__(task, settings, folder, before_episode, one_arm)
        self._explorer, self._mapped_at = explorer, explorer.steps
        task.on_step = explorer.hear

    def run(self, show_progress: bool = True) -> Progress:
        progress = super().run(show_progress)
        if (self.folder / VALUE_MAP_FILE).exists():  # the kept policy's, which may be an older one
            self.task.value_map = load_value_map(self.folder / VALUE_MAP_FILE)
        return progress

    def _next_starts(self, arms: int) -> Floats:
        task, news = self.task, self._explorer.steps - self._mapped_at
        if not self._has_reached():
            if task.value_map is None or news > _NEWS_SHARE * self.progress.steps:
                caller, goal = task.stopwatch.switch("planning"), task.scenario
                task.value_map = self._explorer.solve(goal.start, goal.target, goal.tolerance)
                self._mapped_at = self._explorer.steps
                task.stopwatch.switch(caller)
        elif task.on_step:  # polishing keeps the map that led there
            task.on_step, task.value_map = None, load_value_map(self.folder / VALUE_MAP_FILE)
        return super()._next_starts(arms)

    def _on_step(self) -> bool:
        """Once most arms are caught on something, a new map is of more use than more steps."""
        are_caught = self.task.on_step and self.task.state.contacts.mean() >= _CAUGHT_SHARE
        if are_caught and self.task.steps_taken:
            limit = self.task.steps_taken + _STEPS_WHILE_CAUGHT
            self._env.step_limit = min(self._env.step_limit, limit)
        return super()._on_step()

    def _save(self) -> None:
        self._explorer.experience.save(self.folder / EXPERIENCE_FILE)
        super()._save()
