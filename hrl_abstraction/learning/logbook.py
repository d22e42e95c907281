"""What training shows and saves as it goes: a bar, TensorBoard, the best policy, a checkpoint."""

import dataclasses
import time
from pathlib import Path

from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat

from hrl_abstraction.abstraction.value_map import VALUE_MAP_FILE, ValueMap
from hrl_abstraction.control.policy import POLICY_FILE, Policy, load_policy
from hrl_abstraction.errors import InputError
from hrl_abstraction.learning.checkpoint import save_learner
from hrl_abstraction.learning.course import Course
from hrl_abstraction.learning.learners import Learner
from hrl_abstraction.learning.networks import card_for, snapshot
from hrl_abstraction.learning.progress import CHECKPOINT, Progress, Trial
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.progress_bar import progress_bar

_CHECKPOINT_SECONDS = 2.0


class Logbook:
    """Writes into a run folder. Closing it saves."""

    def __init__(
        self,
        course: Course,
        settings: TrainSettings,
        folder: Path,
        progress: Progress,
        learner: Learner,
        shows_bar: bool,
    ) -> None:
        self.progress, self.card = progress, card_for(course.task.scenario, settings)
        self._course, self._folder, self._learner = course, folder, learner
        self._logger = Logger(None, [TensorBoardOutputFormat(str(folder / "tensorboard"))])
        self._bar = progress_bar("reaching", settings.max_steps or 0, progress.steps, shows_bar)
        self._kept_map: ValueMap | None = None
        for activity, seconds in progress.seconds_in.items():
            course.task.stopwatch.seconds[activity] += seconds
        try:
            load_policy(folder)
        except InputError:  # if it is lost, the checkpoint's weights are the best that are left
            progress.kept = None
        self._save_checkpoint()  # so that no policy is ever stored without one

    def begin(self, title: str, learner: Learner, last_step: int) -> None:
        """From now on show and save this learner."""
        self._learner, self._bar.total = learner, last_step
        self._bar.set_description(title, refresh=False)
        learner.model.num_timesteps = self.progress.steps
        learner.model.set_logger(self._logger)

    def note(self, trial: Trial) -> None:
        """Add a test to the record, and show it."""
        self.progress.trials.append(trial)
        verdict = "success" if trial.success else "no success"
        self._bar.set_postfix_str(f"mean error {trial.mean_error:.3f} m, {verdict}", refresh=False)
        self._bar.update(trial.steps - self._bar.n)
        for name, value in dataclasses.asdict(trial).items():
            if value is not None and name != "steps":
                group = "rollout" if name.endswith("return") else "test"
                self._logger.record(f"{group}/{name}", float(value))
        self._logger.dump(trial.steps)

    def keep(self, policy: Policy) -> None:
        """Save the policy of the latest test, with the map that it was tested on."""
        self.progress.kept = len(self.progress.trials) - 1 if self.progress.trials else None
        value_map = self._course.task.value_map
        if value_map and value_map is not self._kept_map:
            self._kept_map = value_map
            value_map.save(self._folder / VALUE_MAP_FILE)
        policy.save(self._folder / POLICY_FILE)

    def save_now_and_then(self) -> None:
        """Write a checkpoint, unless the last is very recent."""
        if time.monotonic() > self._saved_at + _CHECKPOINT_SECONDS:
            self._save()

    def close(self) -> None:
        """Write a last checkpoint."""
        self._save()
        self._bar.close()
        self._logger.close()

    def _save(self) -> None:
        if self.progress.kept is None:
            self.keep(snapshot(self._learner.model, self.card))
        self._save_checkpoint()

    def _save_checkpoint(self) -> None:
        progress, stopwatch = self.progress, self._course.task.stopwatch
        if self._course.explorer:
            self._course.explorer.save(self._folder)
        stopwatch.total()
        progress.seconds_in = dict(stopwatch.seconds)
        notes = {"progress": dataclasses.asdict(progress)}
        save_learner(self._folder / CHECKPOINT, self._learner.model, notes)
        self._saved_at = time.monotonic()
