"""The record of a training run: its tests, and what follows from them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from hrl_abstraction.control.controller import Controller, play
from hrl_abstraction.world.plant import Plant
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.trajectory import score

CHECKPOINT = "checkpoint.safetensors"
ROBUST_STARTS, ROBUST_SUCCESSES, ROBUST_RADIANS = 20, 19, 0.05


def moved_successes(
    scenario: Scenario,
    plant: Plant,
    new_controller: Callable[[], Controller],
    rng: np.random.Generator,
) -> int:
    """From how many of `ROBUST_STARTS` moved starts a controller succeeds."""
    starts = scenario.moved_starts(ROBUST_STARTS, ROBUST_RADIANS, rng)
    groups = starts[:, None] if scenario.movers else [starts]  # each gives way in its own way
    played = (play(scenario, plant, new_controller(), plant.reset(group)) for group in groups)
    return sum(score(scenario, each).success for motions in played for each in motions)


@dataclass(frozen=True)
class Trial:
    """One test of the policy, with exploration off.

    Attributes:
        steps: Steps learned from so far.
        seconds: Time spent so far, planning included.
        success: From the start pose; so are `mean_error` and `energy`.
        moved_successes: Of `ROBUST_STARTS` moved starts; None where they were not tried.
        time_to_target: None unless the tip ended at the target, with a contact or without.
        task_return: Of the training episode before, and `guidance_return` likewise.
        homing_seconds: What a real arm's resets have taken so far.
    """

    steps: int
    seconds: float
    success: bool
    mean_error: float
    energy: float
    moved_successes: int | None
    time_to_target: float | None
    task_return: float
    guidance_return: float
    homing_seconds: float = 0.0

    @property
    def is_robust(self) -> bool:
        return self.success and (self.moved_successes or 0) >= ROBUST_SUCCESSES


@dataclass
class Progress:
    """All that `--resume` needs besides the weights.

    Attributes:
        kept: The index of the trial whose policy is saved.
        restarts: The step counts at which a stalled learner was given fresh weights.
        seconds_in: Time by activity.
        homing_seconds: What a real arm's resets have taken.
    """

    steps: int = 0
    trials: list[Trial] = field(default_factory=list)
    kept: int | None = None
    restarts: list[int] = field(default_factory=list)
    seconds_in: dict[str, float] = field(default_factory=dict)
    homing_seconds: float = 0.0

    @property
    def kept_trial(self) -> Trial | None:
        return None if self.kept is None else self.trials[self.kept]

    @property
    def first_success(self) -> Trial | None:
        return next((trial for trial in self.trials if trial.success), None)

    @property
    def first_robust(self) -> Trial | None:
        return next((trial for trial in self.trials if trial.is_robust), None)

    @property
    def attempt(self) -> list[Trial]:
        """The trials since the weights were last fresh."""
        return [trial for trial in self.trials if trial.steps > max(self.restarts, default=0)]

    @property
    def arrivals(self) -> list[Trial]:
        """Those of this attempt that ended at the target, with a contact or without."""
        return [trial for trial in self.attempt if trial.time_to_target is not None]

    def robot_seconds(self, scenario: Scenario, until: Trial | None = None) -> float:
        """How long arms have moved, summed over arms: in practice, in tests and on the way home.

        Args:
            until: Count to the end of this trial's episode from the start pose.
        """
        trials = self.trials[: self.trials.index(until)] if until else self.trials
        episodes = sum(1 + ROBUST_STARTS * (t.moved_successes is not None) for t in trials)
        end = until or self
        steps = end.steps + (episodes + bool(until)) * scenario.steps
        return round(steps * scenario.control_period + end.homing_seconds, 6)

    def steps_since_improvement(self) -> int:
        """Since this attempt last succeeded, or cut its mean error by a twentieth."""
        best, improved_at = math.inf, max(self.restarts, default=0)
        for trial in self.attempt:
            if trial.success or trial.mean_error < 0.95 * best:
                best, improved_at = min(best, trial.mean_error), trial.steps
        return self.steps - improved_at
