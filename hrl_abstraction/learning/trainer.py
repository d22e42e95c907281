"""Train an arm with Stable-Baselines3: learn, test, keep the best, and stop in time."""

import dataclasses
import math
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat

from hrl_abstraction.abstraction.value_map import VALUE_MAP_FILE, ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.errors import InterruptError
from hrl_abstraction.interrupts import stop_requested
from hrl_abstraction.learning import recipes
from hrl_abstraction.learning.checkpoint import restore_learner, save_learner
from hrl_abstraction.learning.networks import snapshot
from hrl_abstraction.learning.policy import POLICY_FILE, Policy, card_for
from hrl_abstraction.learning.progress import ROBUST_RADIANS, ROBUST_STARTS, Progress, Trial
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.learning.vec_env import ArmsVecEnv
from hrl_abstraction.progress_bar import progress_bar
from hrl_abstraction.world.trajectory import score

CHECKPOINT = "checkpoint.safetensors"
_CHECKPOINT_SECONDS = 2.0
_MAX_CONTACT_GROWTH = 30.0


class _PhaseOver(Exception):  # noqa: N818
    """Leaves SB3's loop before it takes another step."""


class Trainer(BaseCallback):
    """Trains into a run folder, going on from its checkpoint if it has one.

    Args:
        settings: Resolved ones.
        before_episode: May change the task's scenario, plant or value map.
        one_arm: The plant is a real arm, which only starts from the start pose.
    """

    def __init__(
        self,
        task: ReachTask,
        settings: TrainSettings,
        folder: Path,
        before_episode: Callable[[], None] = lambda: None,
        one_arm: bool = False,
    ) -> None:
        super().__init__()
        self.task, self.settings, self.folder = task, settings, folder
        self.progress = Progress()
        self._before_episode, self._one_arm = before_episode, one_arm
        self._card = card_for(task.scenario, settings)
        self._saved_at = time.monotonic()
        self._kept_map: ValueMap | None = None

    def run(self, show_progress: bool = True) -> Progress:
        """Reach, then polish. Saves and returns early if `stop_requested` is set."""
        torch.set_num_threads(1)  # the networks are too small to gain, and results would vary
        budget = self.settings.max_steps
        assert budget is not None
        self._prepare_to_reach()
        if (self.folder / CHECKPOINT).exists():
            self._restore()
        elif self.settings.reuse:
            self._take_weights(Path(self.settings.reuse).expanduser())
        self._tensorboard = TensorBoardOutputFormat(str(self.folder / "tensorboard"))
        self._bar = progress_bar("reaching", budget, self.progress.steps, show_progress)
        try:
            self._reach(budget)
            if (reached_at := self._reached_at()) is not None and self.settings.polish_steps:
                self._polish(reached_at, min(budget, reached_at + self.settings.polish_steps))
        finally:
            self._save()
            self._bar.close()
            self._tensorboard.close()
        return self.progress

    def _reach(self, budget: int) -> None:
        while not (self._has_reached() or stop_requested.is_set()) and self.progress.steps < budget:
            if self._is_stalled():
                self.progress.restarts.append(self.progress.steps)
                self._prepare_to_reach()
            if self._learn_until(budget):
                return

    def _prepare_to_reach(self) -> None:
        self._prepare(recipes.reaching_recipe(self.settings, self.task.scenario))

    def _prepare(self, recipe: recipes.Recipe) -> None:
        caller = self.task.stopwatch.switch("start-up")
        if self._one_arm:
            recipe = dataclasses.replace(recipe, arms=1, start_noise=0.0)
        self._recipe = recipe
        self.task.discount, self.task.weights = recipe.discount, recipe.weights
        self._env = ArmsVecEnv(self.task, recipe.arms, self._next_starts)
        rng = np.random.default_rng([self.settings.seed, len(self.progress.restarts)])
        self.model = recipes.make_learner(
            self.settings, recipe, self._env, int(rng.integers(2**31))
        )
        self.task.stopwatch.switch(caller)

    def _restore(self) -> None:
        notes = restore_learner(self.folder / CHECKPOINT, self.model)
        self.progress = Progress.from_json(notes["progress"])
        for activity, seconds in self.progress.seconds_in.items():
            self.task.stopwatch.seconds[activity] += seconds

    def _take_weights(self, run: Path) -> None:
        """Begin with another run's networks, but explore as a new run does."""
        exploration = {
            k: v.clone() for k, v in self.model.policy.state_dict().items() if k == "log_std"
        }
        restore_learner(run / CHECKPOINT, self.model)
        self.model.policy.load_state_dict(exploration, strict=False)

    def _polish(self, reached_at: int, last_step: int) -> None:
        if self.progress.steps >= last_step or stop_requested.is_set():
            return
        weights = self.model.policy.state_dict()
        if self.progress.steps == reached_at:
            del weights["log_std"]  # polishing starts from its own, gentler exploration
        self._prepare(recipes.polishing_recipe(self.settings))
        self.model.policy.load_state_dict(weights, strict=False)
        self._bar.total = last_step
        self._bar.set_description("polishing")
        self._learn_until(last_step)

    def _learn_until(self, last_step: int) -> bool:
        """Learn until there, or until the phase ends. Returns whether that step was reached."""
        steps = self.model.num_timesteps = self.progress.steps
        self._adapt()
        self._last_step, self._tested_at = last_step, steps
        self._rng = np.random.default_rng([self.settings.seed, steps])
        self.model.set_random_seed(int(self._rng.integers(2**31)))
        self.model.set_logger(Logger(None, [self._tensorboard]))
        try:  # one step more than is wanted, so that the last update is followed by a test
            self.model.learn(
                last_step - steps + 1, self, log_interval=2**31, reset_num_timesteps=False
            )
        except (_PhaseOver, InterruptError):
            self.task.stopwatch.switch("other")
        return self.progress.steps + self._env.num_envs > last_step

    def _next_starts(self, arms: int) -> Floats:
        self._before_episode()
        scenario, value_map = self.task.scenario, self.task.value_map
        if self._recipe.slack is not None and value_map:
            cruising = value_map.cost(scenario.start[None])[0] / scenario.robot.profile.cruise_speed
            self._limit_episodes(cruising + self._recipe.slack)
        return scenario.moved_starts(arms, self._recipe.start_noise, self._rng)

    def _limit_episodes(self, seconds: float) -> None:
        self._env.step_limit = math.ceil(seconds / self.task.scenario.control_period)

    def _on_rollout_start(self) -> None:
        self.task.stopwatch.switch("inference")
        self._between_steps()

    def _on_step(self) -> bool:
        self.progress.steps = self.num_timesteps
        rollout_goes_on = self.settings.algo == "ppo" and (
            self.locals["n_steps"] + 1 < self.locals["n_rollout_steps"]
        )
        if rollout_goes_on:  # otherwise an update comes first
            self._between_steps()
        return True

    def _on_rollout_end(self) -> None:
        self.task.stopwatch.switch("updates")

    def _between_steps(self) -> None:
        """Tests wait for the end of an episode, because they use the same plant as training."""
        steps, arms = self.progress.steps, self._env.num_envs
        if stop_requested.is_set():
            raise _PhaseOver
        is_last = steps + arms > self._last_step
        half_episode = arms * self._env.episode_steps / 2
        is_due = steps + half_episode >= self._tested_at + self._recipe.test_interval
        may_be_done = self.settings.reuse and not self.progress.trials  # before any step
        if (
            is_last
            or may_be_done
            or (self.task.steps_taken == 0 and is_due and steps > self._tested_at)
        ):
            self._tested_at, was_reaching = steps, not self._has_reached()
            self._test()
            if is_last or (was_reaching and (self._has_reached() or self._is_stalled())):
                raise _PhaseOver
            self._adapt()
            self._env.restart()
            if time.monotonic() > self._saved_at + _CHECKPOINT_SECONDS:
                self._save()

    def _has_reached(self) -> bool:
        return self._reached_at() is not None

    def _reached_at(self) -> int | None:
        wants_robust = self.settings.stop == "robust"
        trial = self.progress.first_robust if wants_robust else self.progress.first_success
        return trial.steps if trial else None

    def _is_stalled(self) -> bool:
        return self.progress.steps_since_improvement() >= self._recipe.patience

    def _adapt(self) -> None:
        """Set the charge for contact and the length of episodes from the tests so far."""
        arrivals = [trial for trial in self.progress.attempt if trial.time_to_target is not None]
        brushes = sum(not trial.is_robust for trial in arrivals)
        growth = min(self._recipe.contact_growth ** min(brushes, 100), _MAX_CONTACT_GROWTH)
        weights = self._recipe.weights
        self.task.weights = dataclasses.replace(weights, contact=growth * weights.contact)
        if self._recipe.dwell is not None and arrivals:
            self._limit_episodes((arrivals[-1].time_to_target or 0.0) + self._recipe.dwell)

    def _test(self) -> None:
        task, scenario, progress = self.task, self.task.scenario, self.progress
        caller = task.stopwatch.switch("tests")
        policy = snapshot(self.model, self._card)
        result = score(scenario, task.play(policy, scenario.start[None])[0])
        seconds, moved_successes = task.stopwatch.total(), None
        if result.success and self.settings.stop == "robust":
            starts = scenario.moved_starts(ROBUST_STARTS, ROBUST_RADIANS, self._rng)
            moved_successes = sum(score(scenario, t).success for t in task.play(policy, starts))
        trial = Trial(
            progress.steps, seconds, result.success, result.mean_error, result.energy,
            moved_successes, result.time_to_target, *self._env.returns.tolist(),
        )  # fmt: skip
        progress.trials.append(trial)
        task.stopwatch.switch("other")
        if progress.kept is None or self._rank(trial) >= self._rank(progress.trials[progress.kept]):
            progress.kept = len(progress.trials) - 1
            self._keep(policy)
        self._show(trial)
        task.stopwatch.switch(caller)

    def _keep(self, policy: Policy) -> None:
        """Save it with the map it was tested on."""
        if self.task.value_map and self.task.value_map is not self._kept_map:
            self._kept_map = self.task.value_map
            self._kept_map.save(self.folder / VALUE_MAP_FILE)
        policy.save(self.folder / POLICY_FILE)

    def _rank(self, trial: Trial) -> tuple[bool, bool, float]:
        """Robust beats successful beats neither; among equals, the better motion wins."""
        weights = self._recipe.weights
        effort_weight = weights.effort / weights.error if weights.error else 0.0
        effort = trial.energy / self.task.scenario.duration
        return trial.is_robust, trial.success, -(trial.mean_error + effort_weight * effort)

    def _show(self, trial: Trial) -> None:
        self._bar.set_postfix_str(
            f"mean error {trial.mean_error:.3f} m, {'success' if trial.success else 'no success'}",
            refresh=False,
        )
        self._bar.update(trial.steps - self._bar.n)
        for name, value in dataclasses.asdict(trial).items():
            if value is not None and name != "steps":
                group = "rollout" if name.endswith("return") else "test"
                self.model.logger.record(f"{group}/{name}", float(value))
        self.model.logger.dump(trial.steps)

    def _save(self) -> None:
        if self.progress.kept is None:
            self._keep(snapshot(self.model, self._card))
        self.task.stopwatch.total()
        self.progress.seconds_in = dict(self.task.stopwatch.seconds)
        save_learner(self.folder / CHECKPOINT, self.model, {"progress": self.progress.to_json()})
        self._saved_at = time.monotonic()
