"""Faults that show only in the run of readings. Each check gives the reason to stop, or None."""

import dataclasses
from collections import deque
from collections.abc import Callable

import numpy as np

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.hardware.device import Reading
from hrl_abstraction.hardware.setup import Setup

_LEAP = 0.1  # rad between two readings, beyond what twice the joint's speed explains
_UNSEEN_SPEED = 2.0  # rad/s that it may have had in between
_SPEED_SLACK = 0.4  # rad/s beyond the last speed, the positions' and the model's
_ANSWER, _UNANSWERED_SECONDS = 0.005, 1.0  # rad that an urged arm must move, and how soon
_PACE_SECONDS, _PACE_TOLERANCE = 2.0, 0.25  # the readings judged, and the share of a period


class Symptoms:
    """Time is counted in readings, so that a stalled computer is not taken for a fault."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._radian = setup, setup.robot.radian
        self._is_effort = setup.profile.command == "effort"
        sizes = _LEAP, _UNSEEN_SPEED, _SPEED_SLACK
        self._leap, self._unseen, self._slack = np.outer(sizes, self._radian)
        self._urged_at, self._unanswered = setup.scenario.start, 0
        self._gaps: deque[float] = deque(maxlen=max(round(_PACE_SECONDS / setup.period), 10))

    def leap(self, before: Reading, reading: Reading) -> str | None:
        """A position that no motion explains."""
        move, seconds = reading.positions - before.positions, self._seconds(before, reading)
        speeds = np.maximum(np.abs(before.velocities), np.abs(reading.velocities))
        speeds = np.where(self._is_measured(reading), speeds, self._setup.max_speed)
        is_explained = np.abs(move) <= self._leap + (2 * speeds + self._unseen) * seconds
        if is_explained.all():
            return None
        name, size = (
            self._setup.robot.joint_names[is_explained.argmin()],
            move[is_explained.argmin()],
        )
        if np.isfinite(size):
            return f"the reading of {name} leapt by {size:.2f}"
        return f"the position of {name} is NaN or infinite"

    def with_speeds(
        self, before: Reading, reading: Reading, expected: Callable[[float], Reading]
    ) -> Reading:
        """The reading with a speed for each joint, in place of any that is missing or damaged.

        Args:
            expected: The model's arm at a given time.
        """
        differences = (reading.positions - before.positions) / self._seconds(before, reading)
        witnesses = [before.velocities, 2 * differences - before.velocities]
        if self._is_effort and self._agree(reading.velocities, witnesses).all():
            return reading
        speeds, is_measured = differences, self._is_measured(reading)
        if is_measured.any():
            witnesses.append(expected(reading.time).velocities)
            is_sound = self._agree(reading.velocities, witnesses)
            speeds = np.where(is_measured, np.median(witnesses, axis=0), differences)
            speeds = np.where(is_sound, reading.velocities, speeds)
        return dataclasses.replace(reading, velocities=speeds)

    def deafness(self, arm: Reading, is_urged: bool) -> str | None:
        """An arm that stays where it is, under commands that must move it."""
        if is_urged and (np.abs(arm.positions - self._urged_at) < _ANSWER * self._radian).all():
            self._unanswered += 1
        else:
            self._urged_at, self._unanswered = arm.positions, 0
        if self._unanswered * self._setup.period <= _UNANSWERED_SECONDS:
            return None
        return (
            "the arm does not answer its commands; see whether it is blocked or unpowered, and "
            "whether its controller is active and has the profile's joints"
        )

    def wrong_pace(self, before: Reading, arm: Reading) -> str | None:
        """Readings that keep to another period than the one that controllers were made for."""
        self._gaps.append(arm.time - before.time)
        gaps, period = sorted(self._gaps), self._setup.period
        tenth = len(gaps) // 10  # a busy computer keeps the period now and then, a wrong rate never
        gap = min(max(period, gaps[tenth]), gaps[-1 - tenth])
        if len(gaps) != self._gaps.maxlen or abs(gap / period - 1) <= _PACE_TOLERANCE:
            return None
        return (
            f"states come every {gap:.3g} s, and the control period is {period:g} s; see why the "
            "driver or the bus does not keep the profile's rate"
        )

    def _seconds(self, before: Reading, after: Reading) -> float:
        seconds, period = after.time - before.time, self._setup.period
        return seconds if seconds > 1.5 * period else period  # jitter is no speed

    def _is_measured(self, reading: Reading) -> Bools:
        """A simulated servo reports differences, so that is what its policies know."""
        return np.isfinite(reading.velocities) & self._is_effort

    def _agree(self, speeds: Floats, witnesses: list[Floats]) -> Bools:
        errors = speeds - np.array(witnesses)
        return np.maximum(errors.min(axis=0), -errors.max(axis=0)) <= self._slack
