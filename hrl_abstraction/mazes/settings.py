"""What decides a run of STAR or GARA."""

from difflib import get_close_matches
from os.path import isfile
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from hrl_abstraction.errors import InputError
from hrl_abstraction.mazes.point_maze import Layout
from hrl_abstraction.mazes.star.paper import numbers as paper
from hrl_abstraction.mazes.star.tuning import MAX_BOXES, Cuts
from hrl_abstraction.mazes.tasks import ANT_TASKS
from hrl_abstraction.options import Options, Seed


class StarSettings(Options):
    """The options of `hrl star`."""

    maze: str
    """u_maze, four_rooms, two_paths, ant_maze, ant_fall, ant_maze_cam, or a YAML file."""
    preset: Literal["tuned", "paper"] = "tuned"
    """Our variant, or the method as published, whose Commander and cuts are its own."""
    method: Literal["star", "gara"] = "star"
    """GARA has no Tutor."""
    commander: Literal["planning", "learned", "none"] = "planning"
    """Shortest paths on the graph of boxes, Q-learning on it, or one box for the whole maze."""
    refinement: bool = True
    """Refinement splits the boxes from which moves keep failing."""
    cuts: Cuts = "both"
    """Where refinement cuts: as reachability says and else in the middle, or only one way."""
    boxes: int | None = Field(None, ge=1, le=MAX_BOXES)
    """How many to start from; by default 2, or 4 for the ant."""
    stop: Literal["first-success", "budget"] = "first-success"
    """Train until a check passes, or for the whole of --max-steps."""
    max_steps: int | None = Field(None, ge=1)
    """The budget, with pre-training; by default 200,000, or 1,000,000 for the ant."""
    controller: Path | None = Field(None, title="RUN")
    """A run whose pre-trained Controller to use. Its steps still count."""
    seed: Seed = 0

    def read_layout(self) -> Layout | None:
        """The point maze, or None for one of the ant's."""
        if self.maze.lower() in ANT_TASKS:
            return None
        alike = get_close_matches(self.maze.lower(), ANT_TASKS, cutoff=0.8)
        if alike and not isfile(self.maze):
            raise InputError(f"{self.maze}: no such file or maze; did you mean '{alike[0]}'?")
        return Layout.load(self.maze)

    @classmethod
    def _regroup(cls, keys: dict[str, Any], folder: Path | None) -> dict[str, Any]:
        """Some choices bring their own defaults."""
        if keys.get("preset") == "paper":
            keys = {"commander": "learned", "cuts": "reachability"} | keys
        if keys.get("commander") == "none":
            keys = {"boxes": 1} | keys | {"refinement": False}
        return keys

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.commander == "none" and self.boxes != 1:
            raise ValueError("commander: none has one box, which is never cut; leave out boxes")
        if self.preset == "paper":
            foreign = {
                "commander": self.commander == "planning",
                "cuts": self.cuts != "reachability",
                "controller": self.controller is not None,
            }
            for name in filter(foreign.__getitem__, foreign):
                raise ValueError(f"{name}: the preset paper has its own; leave this out")
            if (self.boxes or 0) > paper.MAX_BOXES:
                raise ValueError(f"boxes: the preset paper holds at most {paper.MAX_BOXES}")
        return self
