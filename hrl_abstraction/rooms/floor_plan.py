"""A building drawn as text: `#` is wall, and a letter is a cell of that region."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

Cell = tuple[int, int]  # (column, row), from 0 at the top left

WALL = "#"
HEADINGS: tuple[Cell, ...] = ((-1, 0), (0, -1), (1, 0), (0, 1))  # left, up, right, down


@dataclass(frozen=True)
class FloorPlan:
    """Rows of equal length. Everything beyond them counts as wall."""

    rows: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a drawing, ignoring empty lines and the space around each row."""
        rows = tuple(line.strip() for line in text.splitlines() if line.strip())
        if not rows:
            raise ValueError("is empty; write 'map: |' and indent the rows below it")
        for row, line in enumerate(rows):
            for column, mark in enumerate(line):
                if mark != WALL and not mark.isalpha():
                    raise ValueError(
                        f"{mark!r} at [{column}, {row}] is neither '#' nor a letter; give every "
                        "free cell its region's letter, one row a line under 'map: |'"
                    )
            if len(line) != len(rows[0]):
                raise ValueError(
                    f"is ragged: row {row} has {len(line)} cells and row 0 has {len(rows[0])}; "
                    "fill the short rows with '#'"
                )
        return cls(rows)

    @property
    def size(self) -> Cell:
        """The number of columns and of rows."""
        return len(self.rows[0]), len(self.rows)

    @cached_property
    def region_at(self) -> dict[Cell, str]:
        """Each free cell's letter, in reading order."""
        return {
            (column, row): mark
            for row, line in enumerate(self.rows)
            for column, mark in enumerate(line)
            if mark != WALL
        }

    @cached_property
    def cell_index(self) -> dict[Cell, int]:
        """Each free cell's place in reading order."""
        return {cell: index for index, cell in enumerate(self.region_at)}

    @cached_property
    def regions(self) -> tuple[str, ...]:
        """The letters in use, sorted."""
        return tuple(sorted(set(self.region_at.values())))

    def moves_from(self, cell: Cell) -> Iterator[Cell]:
        """Where a step along each of `HEADINGS` ends; a wall leaves the robot where it is."""
        for right, down in HEADINGS:
            beside = (cell[0] + right, cell[1] + down)
            yield beside if beside in self.region_at else cell

    def doors(self) -> set[tuple[str, str]]:
        """The pairs of regions that touch, each pair once."""
        return {
            (region, self.region_at[beside])
            for cell, region in self.region_at.items()
            for beside in self.moves_from(cell)
            if region < self.region_at[beside]
        }
