"""Write down a live run, and cut it into episodes. Nothing is kept in memory.

An episode's journal has a JSON object on each line. One with `arm` is a row of the trajectory,
and may also say what has changed since the row before. A line is handed to the operating system
at once, so a process that is killed loses none.
"""

import json
import math
import time
from collections.abc import Callable, Mapping, Sequence
from io import FileIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.scenario import MAX_STEPS, Scenario

EPISODES, JOURNAL = "episodes", "journal.jsonl"
NEW_GOAL = "a new goal"
_LONGEST_SECONDS, _MOST_BYTES = 30.0, 50_000_000  # of an episode, in a stream without end
_STREAM_SECONDS = 0.5  # within which a goal is the last one moved, and begins no episode
_REST_SECONDS, _STILL = 1.0, 0.01  # s and rad, within which the arm has come to rest


class Moment(NamedTuple):
    """A state of the arm, and the scene as `world.scene_lines` writes it.

    Attributes:
        order: Counts the requests for a goal.
        is_awaited: Whether the goal's sender still waits for its outcome.
    """

    arm: ArmState
    order: int
    goal: str
    obstacles: Sequence[str]
    is_awaited: bool = False


def episode_folder(run: Path, number: int) -> Path:
    """They count from 1."""
    return run / EPISODES / f"{number:05d}"


class Journal:
    """An episode begins with a new goal, or when anything moves after a rest.

    Args:
        about: What each episode's first line says, for its report.
        on_end: Called as each episode has been closed.
        first: The number of the first. Episode 1 is the scenario's own: it lasts its duration,
            unless a new goal comes after that one's outcome.
    """

    def __init__(
        self,
        run: Path,
        scenario: Scenario,
        about: Mapping[str, Any],
        on_end: Callable[[], None] = lambda: None,
        first: int = 1,
    ) -> None:
        self._run, self._scenario, self._about, self._on_end = run, scenario, about, on_end
        self._number = first - 1
        self._file: FileIO | None = None
        self._last: Moment | None = None
        self._written: Moment | None = None
        self._rows, self._resting_pose = 0, scenario.start
        self._now, self._ordered_at, self._stirred_at = 0.0, -math.inf, -math.inf

    def add(self, moment: Moment) -> None:
        """Call it once in each control period."""
        last, self._last = self._last or moment, moment
        self._now += self._scenario.control_period
        if moment.order != last.order:
            is_done = self._rows > 1 and not (self._number == 1 and last.is_awaited)
            if is_done and self._now > self._ordered_at + _STREAM_SECONDS:
                self.close(NEW_GOAL)
            self._ordered_at = self._now
        if self._has_stirred(moment, last) or not self._number:
            self._stirred_at = self._now
            if not self._file:
                self._open()
                if last is not moment:
                    self._write_row(moment._replace(arm=last.arm))
        if self._file:
            self._write_row(moment)
            if ending := self._ending(moment, self._file):
                self.close(ending)

    def note(self, **fields: Any) -> None:
        """Add a line of something else to the episode, if one is open."""
        if self._file:
            self._write(fields)

    def close(self, why: str) -> None:
        """End the episode, if one is open."""
        if file := self._file:
            self._write({"ended": why})
            file.close()
            self._file, self._written, self._rows = None, None, 0
            self._on_end()

    def _has_stirred(self, moment: Moment, last: Moment) -> bool:
        pose = moment.arm.positions[0]
        if (np.abs(pose - self._resting_pose) > _STILL * self._scenario.robot.radian).any():
            self._resting_pose = pose
            return True
        is_touched = bool(moment.arm.contacts[0] and not last.arm.contacts[0])
        return is_touched or moment.order != last.order or moment.obstacles != last.obstacles

    def _ending(self, moment: Moment, file: FileIO) -> str | None:
        scenario, steps = self._scenario, self._rows - 1
        if self._number == 1:
            return "its duration" if steps >= scenario.steps else None
        if self._now > self._stirred_at + _REST_SECONDS and not moment.is_awaited:
            return "rest"
        most = min(MAX_STEPS, max(scenario.steps, _LONGEST_SECONDS / scenario.control_period))
        return "its length" if steps >= most or file.tell() > _MOST_BYTES else None

    def _open(self) -> None:
        self._number += 1
        folder = episode_folder(self._run, self._number)
        folder.mkdir(parents=True, exist_ok=True)
        self._file = FileIO(folder / JOURNAL, "x")
        self._write(self._about)

    def _write_row(self, moment: Moment) -> None:
        arm, before, self._written = moment.arm, self._written, moment
        fields: dict[str, Any] = {
            "arm": [each[0].tolist() for each in (arm.positions, arm.velocities, arm.efforts)]
        }
        if arm.contacts[0]:
            fields["contact"] = True
        if not before or moment.goal != before.goal:
            fields["goal"] = moment.goal
        if not before or moment.obstacles != before.obstacles:
            known = {line: index for index, line in enumerate(before.obstacles if before else ())}
            fields["obstacles"] = [known.get(line, line) for line in moment.obstacles]
        self._write(fields)
        self._rows += 1

    def _write(self, fields: Mapping[str, Any]) -> None:
        assert self._file is not None
        line = json.dumps({"time": time.time_ns(), **fields}, separators=(",", ":"))
        self._file.write(f"{line}\n".encode())
