"""The commands that were sent lately, and when each of them acted."""

import math
from collections import deque
from collections.abc import Iterator

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.control.deadlines import tick
from hrl_abstraction.hardware.setup import Setup

_LONGEST_LAG_PERIODS = 3
_MEMORY = 0.99  # of the evidence for each lag, per reading
_DOUBT = 1e-4  # of a period's lag, in squared shares of the effort limits
KEPT = 40  # commands


class Ledger:
    """A driver takes up the newest command at each of its ticks, and acts on it some ticks later.

    Times are on the guard's clock. The ticks are counted from `read_at`.

    Attributes:
        read_at: The time of the newest reading.
        lag: Seconds from the tick before a command until it acts. It is learned.
    """

    def __init__(self, setup: Setup) -> None:
        self.read_at, self.lag = 0.0, 0.0
        self._tick, self._scale = tick(setup), setup.robot.effort_limit
        self._lags = np.arange(0, _LONGEST_LAG_PERIODS * setup.period + 1e-9, self._tick)
        self._doubts = _DOUBT * self._lags / setup.period
        self._misfits, self._errors = 0 * self._lags, np.zeros((len(self._lags), len(self._scale)))
        self._sent: deque[tuple[float, Floats]] = deque(maxlen=KEPT)

    def add(self, time: float, command: Floats) -> None:
        self._sent.append((time, command))

    def restart(self, command: Floats) -> None:
        """Forget everything, and take it that this has been acting all along."""
        self._sent.clear()
        self._sent.append((-math.inf, command))

    def goes_back_to(self, time: float) -> bool:
        return self._sent[0][0] <= time

    def onset(self, sent_at: float) -> float:
        """When a command begins to act."""
        return float(self._tick_before(sent_at)) + self.lag

    def spans(self, since: float, until: float) -> Iterator[tuple[Floats, float]]:
        """Each command that acts between two times, and when it ends."""
        ends = self._ends(since, until, np.array([self.lag]))[0]
        for (_, command), end in zip(self._sent, ends, strict=True):
            if end > since + 1e-9:
                yield command, (since := end)

    def mean(self, since: float, until: float) -> Floats:
        """The average of the commands that acted between two times."""
        return self._means(since, until, np.array([self.lag]))[0]

    def learn(self, since: float, until: float, efforts: Floats) -> None:
        """Take the lag that best explains the mean efforts which acted, now and before."""
        before = self._errors
        self._errors = (self._means(since, until, self._lags) - efforts) / self._scale
        changes = self._errors - before  # an error that lasts is the model's, such as a payload
        self._misfits = _MEMORY * self._misfits + np.square(changes).sum(axis=1)
        self.lag = float(self._lags[(self._misfits + self._doubts).argmin()])

    def _tick_before(self, times: Floats | float) -> Floats:
        return self.read_at + np.floor((times - self.read_at) / self._tick + 1e-6) * self._tick

    def _ends(self, since: float, until: float, lags: Floats) -> Floats:
        """(lags, commands) when each gives way to the next, within two times."""
        following = np.array([*(time for time, _ in self._sent), math.inf][1:])
        return (self._tick_before(following) + lags[:, None]).clip(since, until)

    def _means(self, since: float, until: float, lags: Floats) -> Floats:
        seconds = np.diff(self._ends(since, until, lags), prepend=since)
        return seconds @ np.array([command for _, command in self._sent]) / (until - since)
