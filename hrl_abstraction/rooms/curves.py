"""A run's learning curves: CSV files of its tests and training episodes, and TensorBoard logs."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from tensorboard.summary import Writer

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.files import write_atomically
from hrl_abstraction.learning.hierarchy import Episode, LevelResult, Score

TESTS = "tests.csv"
EPISODES = "episodes.csv"
SUCCESS_RATE = 0.9
TESTS_POOLED = 3  # so that one lucky test is not taken for success

Curve = dict[str, Floats]


def write_curves(folder: Path, results: Sequence[LevelResult]) -> None:
    """Write a row per test, and a row per training episode, of every level."""
    _write(folder / TESTS, Score._fields, ((r.name, *row) for r in results for row in r.scores))
    episodes = (
        (result.name, steps, length, int(completed), round(shaped_return, 9))
        for result in results
        for steps, length, completed, shaped_return in result.episodes
    )
    _write(folder / EPISODES, Episode._fields, episodes)
    board = Writer(str(folder / "tensorboard"))
    for result in results:
        for score in result.scores:
            board.add_scalar(f"{result.name}/success_rate", score.success_rate, score.env_steps)
            board.add_scalar(f"{result.name}/episode_length", score.episode_length, score.env_steps)
    board.close()


def read_curve(path: Path, level: str) -> Curve:
    """One level's columns of `TESTS` or `EPISODES`."""
    try:
        header, *rows = csv.reader(path.read_text(encoding="utf-8-sig").splitlines())
        numbers = np.array([row[1:] for row in rows if row[:1] == [level]], dtype=float)
        return dict(zip(header[1:], numbers.reshape(-1, len(header) - 1).T, strict=True))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be read ({error}); repeat the run") from None


def steps_to_success(scores: Sequence[Score]) -> int | None:
    """The count when the latest few tests together first completed enough episodes."""
    for end in range(TESTS_POOLED, len(scores) + 1):
        pooled = np.mean([score.success_rate for score in scores[end - TESTS_POOLED : end]])
        if round(pooled, 9) >= SUCCESS_RATE:
            return scores[end - 1].env_steps
    return None


def _write(path: Path, fields: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([("level", *fields), *rows])
    write_atomically(path, text.getvalue())
