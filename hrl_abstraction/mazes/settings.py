"""What decides a run of STAR or GARA."""

from difflib import get_close_matches
from os.path import isfile
from pathlib import Path
from typing import Literal

from pydantic import Field

from hrl_abstraction.errors import InputError
from hrl_abstraction.mazes.point_maze import Layout
from hrl_abstraction.mazes.star.tuning import MAX_BOXES
from hrl_abstraction.options import Options, Seed

ANT_MAZE = "ant_maze"


class StarSettings(Options):
    """The options of `hrl star`."""

    maze: str
    """u_maze, four_rooms, two_paths, ant_maze, or a YAML file."""
    method: Literal["star", "gara"] = "star"
    """GARA has no Tutor."""
    commander: Literal["planning", "learned"] = "planning"
    """Shortest paths on the graph of boxes, or Q-learning on it."""
    refinement: bool = True
    """Refinement splits the boxes from which moves keep failing."""
    boxes: int | None = Field(None, ge=1, le=MAX_BOXES)
    """How many to start from; by default 2, or 4 for the ant."""
    max_steps: int | None = Field(None, ge=1)
    """The budget, with pre-training; by default 200,000, or 1,000,000 for the ant."""
    controller: Path | None = Field(None, title="RUN")
    """A run whose pre-trained Controller to use. Its steps still count."""
    seed: Seed = 0

    def read_layout(self) -> Layout | None:
        """The point maze, or None for the ant's."""
        if self.maze.lower() == ANT_MAZE:
            return None
        if get_close_matches(self.maze.lower(), [ANT_MAZE], cutoff=0.8) and not isfile(self.maze):
            raise InputError(f"{self.maze}: no such file or maze; did you mean '{ANT_MAZE}'?")
        return Layout.load(self.maze)
