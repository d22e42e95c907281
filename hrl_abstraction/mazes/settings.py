"""What decides a run of STAR or GARA, and the agent that follows from it."""

from difflib import get_close_matches
from os.path import isfile
from pathlib import Path
from typing import Literal

import pydantic

from hrl_abstraction.abstraction.partition import Partition
from hrl_abstraction.errors import InputError
from hrl_abstraction.mazes.abstraction.reachability import halve
from hrl_abstraction.mazes.ant_maze import AntMaze
from hrl_abstraction.mazes.point_maze import Layout, PointMaze
from hrl_abstraction.mazes.star.agent import Agent
from hrl_abstraction.mazes.star.refinement import MAX_BOXES
from hrl_abstraction.mazes.star.training import seed_networks
from hrl_abstraction.mazes.star.tuning import ANT, POINT
from hrl_abstraction.schema import Schema

ANT_MAZE = "ant_maze"


class StarSettings(Schema):
    """None stands for the robot's default.

    Attributes:
        maze: `ant_maze`, a shipped point maze, or the path of one.
        method: `gara` has no Tutor.
        commander: Shortest paths on the graph of boxes, or Q-learning on it.
        refinement: Whether boxes are split.
        boxes: How many to start from.
        max_steps: The budget, with pre-training.
        controller: A run whose pre-trained Controller to use. Its steps count.
    """

    maze: str
    method: Literal["star", "gara"] = "star"
    commander: Literal["planning", "learned"] = "planning"
    refinement: bool = True
    boxes: int | None = pydantic.Field(None, ge=1, le=MAX_BOXES)
    max_steps: int | None = pydantic.Field(None, ge=1)
    controller: Path | None = None
    seed: int = pydantic.Field(0, ge=0, lt=2**31)

    def read_layout(self) -> Layout | None:
        """The point maze, or None for the ant's."""
        if self.maze.lower() == ANT_MAZE:
            return None
        if get_close_matches(self.maze.lower(), [ANT_MAZE], cutoff=0.8) and not isfile(self.maze):
            raise InputError(f"{self.maze}: no such file or maze; did you mean '{ANT_MAZE}'?")
        return Layout.load(self.maze)


def new_agent(settings: StarSettings, layout: Layout | None) -> Agent:
    """An untrained agent. Its boxes come from halving the largest, which ignores the walls."""
    maze, tuning = (PointMaze(layout), POINT) if layout else (AntMaze(), ANT)
    partition = Partition.whole(maze.bounds)
    while len(partition) < (settings.boxes or tuning.starting_boxes):
        partition = halve(partition, int(partition.extents.prod(axis=1).argmax()), smallest_side=0)
    seed_networks(settings.seed)
    return Agent(
        maze, tuning, partition, settings.method == "star", settings.commander == "learned"
    )
