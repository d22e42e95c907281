"""Goals and obstacles as lines of text, for scenes that are sent or stored many times a second."""

import base64
import io
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hrl_abstraction.errors import InputError
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.goals import kind_of
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.shape import ShapeFile
from hrl_abstraction.world.shapes.points import CloudFile


def goal_line(goal: Goal) -> str:
    """A scenario's keys for it, as JSON."""
    return goal.as_keys().model_dump_json()


def goal_of(line: str, robot: Robot) -> Goal:
    """What `goal_line` wrote, or an InputError."""
    try:
        keys = dict(json.loads(line))
        kind = kind_of(keys)
    except (ValueError, TypeError) as error:
        raise InputError(f"goal: unreadable ({error})") from None
    return kind.parse(keys, "goal").goal(robot)


class ObstacleLines:
    """A line is an obstacle's keys as JSON. Only those that differ from the last scene cost time.

    Args:
        known: The obstacles that writer and reader both have. Their meshes and clouds are only
            named, and any other cloud follows its keys, after a tab.
        folder: A run's, which has the files of any that the reader does not know.
    """

    def __init__(self, known: Sequence[Obstacle], folder: Path | None = None) -> None:
        self._folder = folder
        self._files = {file.saved_name: file for each in known for file in each.solid.files()}
        self._last: list[tuple[Obstacle, str]] = []
        self.write(known)

    def write(self, obstacles: Sequence[Obstacle]) -> list[str]:
        """A line for each, which says where it is and not how it moves."""
        lines = {id(obstacle): line for obstacle, line in self._last}
        self._last = [(each, lines.get(id(each)) or self._line_of(each)) for each in obstacles]
        return [line for _, line in self._last]

    def read(self, lines: Sequence[str]) -> tuple[Obstacle, ...]:
        """A line that has not changed gives the same object again. Raises an InputError."""
        obstacles = {line: obstacle for obstacle, line in self._last}
        self._last = [(obstacles.get(line) or self._obstacle_of(line), line) for line in lines]
        return tuple(obstacle for obstacle, _ in self._last)

    def _line_of(self, obstacle: Obstacle) -> str:
        keys = obstacle.model_dump_json(exclude_none=True, exclude={"velocity"})
        new = [file for file in obstacle.solid.files() if file.saved_name not in self._files]
        return "\t".join([keys, *(base64.b64encode(file.content()).decode() for file in new)])

    def _obstacle_of(self, line: str) -> Obstacle:
        text, _, attached = line.partition("\t")
        try:
            keys = dict(json.loads(text))
            if attached:
                keys["file"] = _cloud_in(attached)
            elif "file" in keys and (keys["file"] in self._files or not self._folder):
                keys["file"] = self._files[keys["file"]]
        except KeyError:
            raise InputError("obstacles: the scenario lacks a mesh or a cloud of theirs") from None
        except (ValueError, TypeError, EOFError, MemoryError) as error:
            raise InputError(f"obstacles: unreadable ({error})") from None
        obstacle = Obstacle.parse(keys, "obstacles", self._folder or Path())
        if not attached:
            self._files |= {file.saved_name: file for file in obstacle.solid.files()}
        return obstacle


def _cloud_in(text: str) -> ShapeFile:
    return CloudFile(np.lib.format.read_array(io.BytesIO(base64.b64decode(text))).reshape(-1, 3))
