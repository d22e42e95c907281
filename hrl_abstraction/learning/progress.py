"""The record of a training run: its tests, and what follows from them."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

ROBUST_STARTS, ROBUST_SUCCESSES, ROBUST_RADIANS = 20, 19, 0.05


@dataclass(frozen=True)
class Trial:
    """One test of the policy, with exploration off.

    Attributes:
        steps: Steps learned from so far.
        seconds: Time spent so far, planning included.
        success: From the start pose; so are `mean_error` and `energy`.
        moved_successes: Of `ROBUST_STARTS` moved starts; None where they were not tried.
        task_return: Of the training episode before, and `guidance_return` likewise.
    """

    steps: int
    seconds: float
    success: bool
    mean_error: float
    energy: float
    moved_successes: int | None
    task_return: float
    guidance_return: float

    @property
    def is_robust(self) -> bool:
        return self.success and (self.moved_successes or 0) >= ROBUST_SUCCESSES


@dataclass
class Progress:
    """All that `--resume` needs besides the weights.

    Attributes:
        kept: The index of the trial whose policy is saved.
        seconds_in: Time by activity.
    """

    steps: int = 0
    trials: list[Trial] = field(default_factory=list)
    kept: int | None = None
    seconds_in: dict[str, float] = field(default_factory=dict)

    @property
    def first_success(self) -> Trial | None:
        return next((trial for trial in self.trials if trial.success), None)

    @property
    def first_robust(self) -> Trial | None:
        return next((trial for trial in self.trials if trial.is_robust), None)

    def to_json(self) -> dict[str, Any]:
        """Plain data for `from_json`."""
        return asdict(self)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        """The record that `to_json` wrote."""
        return cls(**(fields | {"trials": [Trial(**trial) for trial in fields["trials"]]}))
