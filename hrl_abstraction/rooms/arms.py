"""Finished runs, grouped into the arms of a comparison: runs that differ only in their seed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.run_folder import read_settings, read_summary
from hrl_abstraction.rooms.curves import EPISODES, TESTS, Curve, read_curve
from hrl_abstraction.rooms.run import read_run


class Method(NamedTuple):
    """What sets an arm apart."""

    task: str
    shaping: str = "potential"
    learner: str = "q-learning"


@dataclass(frozen=True)
class Arm:
    """The runs of one method. Each list has an entry per seed; curves are the ground level's."""

    summaries: list[dict[str, Any]]
    tests: list[Curve]
    episodes: list[Curve]

    @property
    def test_steps(self) -> Floats:
        """The step count at each test, which is the same for every seed."""
        return self.tests[0]["env_steps"]

    @property
    def test_lengths(self) -> Floats:
        """(seeds, tests) mean episode lengths."""
        return np.array([curve["episode_length"] for curve in self.tests])

    def figure(self, name: str) -> Floats:
        """(seeds,) values of one field of the summary; infinite where a run has none."""
        return np.array([summary.get(name, np.inf) for summary in self.summaries], dtype=float)

    def training_lengths(self, bins: int = 30) -> tuple[Floats, Floats]:
        """The ends of equal spans of steps, and (seeds, bins) mean training lengths in them."""
        first = self.episodes[0]["env_steps"][0] - self.episodes[0]["length"][0]
        edges = np.linspace(first, self.test_steps[-1], bins + 1)
        # The inverse of the rate at which episodes end, which is defined even if a span has none.
        ended = [
            np.interp(edges, [first, *curve["env_steps"]], np.arange(len(curve["env_steps"]) + 1))
            for curve in self.episodes
        ]
        spans = [np.diff(np.minimum(edges, curve["env_steps"][-1])) for curve in self.episodes]
        with np.errstate(invalid="ignore"):
            return edges[1:], np.array(spans) / np.diff(ended)


def read_arms(folders: Iterable[Path]) -> dict[Method, Arm]:
    """Group run folders by method, refusing runs that cannot be averaged together."""
    arms: dict[Method, Arm] = defaultdict(lambda: Arm([], [], []))
    first_of: dict[Method, Path] = {}
    seen: dict[tuple[Method, int], Path] = {}
    for folder in folders:
        settings, task = read_run(folder)
        summary = read_summary(folder)
        if summary.get("interrupted"):
            raise InputError(f"{folder}: was interrupted; --resume it or leave it out")
        method = Method(Path(settings.task).stem.lower(), settings.shaping, settings.learner)
        first = first_of.setdefault(method, folder)
        if _what_was_run(first) != _what_was_run(folder):
            raise InputError(f"{folder}: has other settings than {first}; compare them apart")
        if twin := seen.get((method, settings.seed)):
            raise InputError(f"{folder}: repeats the seed of {twin}; leave one out")
        seen[method, settings.seed] = folder
        arms[method].summaries.append(summary)
        arms[method].tests.append(read_curve(folder / TESTS, task.ground))
        arms[method].episodes.append(read_curve(folder / EPISODES, task.ground))
    return dict(arms)


def _what_was_run(folder: Path) -> tuple[Any, Any]:
    record = read_settings(folder)
    return record.get("definition"), record.get("levels")
