"""The commands' options as keyword arguments, for type checkers and editors.

Each is documented and checked by its class of settings. A test keeps the two alike.
"""

import os
import threading
from typing import Literal, TypedDict


class RunKeywords(TypedDict, total=False):
    """What every function that leaves a run takes."""

    out: str | os.PathLike[str] | None
    """A new or empty folder; by default a new one in runs/."""
    cancel: threading.Event | None
    """Set it from another thread, and training or optimising ends as at Ctrl-C."""


class TrainKeywords(RunKeywords, total=False):
    """Of `TrainSettings`."""

    abstraction: str | None
    guidance: str | None
    cell_size: float | None
    algo: Literal["ppo", "sac"]
    preset: Literal["tuned", "paper", "plain"]
    observes: Literal["map", "arm"] | None
    actions: str | None
    actor: Literal["both", "gains", "network"] | None
    credit: Literal["short", "long"] | None
    stop: Literal["robust", "first-success"]
    max_steps: int | None
    polish_steps: int | None
    random_layouts: int | None
    reuse: str | os.PathLike[str] | None
    seed: int


class OptimizeKeywords(RunKeywords, total=False):
    """Of `OptimizeSettings`."""

    guess: Literal["route", "cold"]
    weights: Literal["tuned", "paper"]
    max_mean_error: float | None
    margin: float | None
    max_speed: float | None
    solver: Literal["fatrop", "ipopt"] | None
    time_limit: float


class EvaluateKeywords(RunKeywords, total=False):
    """Of `EvaluateSettings`."""

    random_layouts: int | None
    throw: float | None
    seed: int


class AdaptKeywords(RunKeywords, total=False):
    """Of `AdaptSettings`."""

    seconds: float
    learn_steps: int | None
    seed: int
