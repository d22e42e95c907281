"""Experience as named columns."""

import sys
from typing import Any

import numpy as np

Columns = dict[str, np.ndarray[Any, Any]]


class Memory:
    """A table of the newest `capacity` rows, which grows in amortised constant time per row."""

    def __init__(self, capacity: int = sys.maxsize) -> None:
        self._capacity = capacity
        self._columns: Columns = {}
        self._first = self._end = 0

    def __len__(self) -> int:
        return self._end - self._first

    @property
    def columns(self) -> Columns:
        """A view of every row, oldest first."""
        return {name: column[self._first : self._end] for name, column in self._columns.items()}

    def add(self, **rows: np.ndarray[Any, Any]) -> None:
        """Append rows, given as one array per column."""
        if not rows:
            return
        name, count = next((name, len(values)) for name, values in rows.items())
        if not self._columns or self._end + count > len(self._columns[name]):
            kept, room = self.columns or rows, 2 * (len(self) + count)
            self._columns = {k: np.resize(v, (room, *v.shape[1:])) for k, v in kept.items()}
            self._first, self._end = 0, len(self)
        for name, values in rows.items():
            self._columns[name][self._end : self._end + count] = values
        self._end += count
        self._first = max(self._first, self._end - self._capacity)

    def sample(self, count: int, rng: np.random.Generator) -> Columns:
        """Copies of rows drawn uniformly."""
        chosen = self._first + rng.integers(len(self), size=count)
        return {name: column[chosen] for name, column in self._columns.items()}
