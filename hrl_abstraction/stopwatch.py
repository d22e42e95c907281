"""Where the time goes."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    """Charges every moment of wall time to exactly one activity."""

    def __init__(self, activity: str = "other") -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self._activity, self._since = activity, time.perf_counter()

    def switch(self, activity: str) -> str:
        """Start on another activity, and return the one that ends."""
        now, ended = time.perf_counter(), self._activity
        self.seconds[ended] += now - self._since
        self._activity, self._since = activity, now
        return ended

    @contextmanager
    def timing(self, activity: str) -> Iterator[None]:
        """Charge a block to an activity, and then go back to the present one."""
        caller = self.switch(activity)
        try:
            yield
        finally:
            self.switch(caller)

    def total(self) -> float:
        """Seconds in all activities but start-up."""
        self.switch(self._activity)
        return sum(spent for activity, spent in self.seconds.items() if activity != "start-up")
