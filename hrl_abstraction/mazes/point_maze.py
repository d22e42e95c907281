"""Point mazes: a mass that is nudged along the axes, among walls that a YAML file gives."""

from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import pydantic
from gymnasium import spaces
from scipy import ndimage

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.files import locate
from hrl_abstraction.mazes.maze import Maze, MazeEnv
from hrl_abstraction.schema import Schema

MAX_SIDE = 30
MAX_WALLS = 200
GOAL_RADIUS = 0.5  # on each axis
GOAL_REWARD = 10.0
JITTER = 0.1  # of the start, on each axis
# Speeds are lengths per step.
PUSHES = np.array([[0.1, 0.0], [-0.1, 0.0], [0.0, 0.1], [0.0, -0.1]])
DRAG = 0.05  # slows the axis that is not pushed
SPEED_LIMIT = 1.0
_SKIN = 1e-9  # around a wall, so that one with no thickness is solid too

Side = Annotated[float, pydantic.Field(ge=1, le=MAX_SIDE)]


class Layout(Schema):
    """A point maze, with its lower left corner at (0, 0)."""

    size: tuple[Side, Side]
    walls: tuple[tuple[float, float, float, float], ...] = pydantic.Field((), max_length=MAX_WALLS)
    start: tuple[float, float]
    goal: tuple[float, float]

    @classmethod
    def load(cls, maze: str | Path) -> Self:
        """Read a shipped maze by its name, or a file."""
        return cls.read(locate(maze, "config/mazes"))

    @pydantic.model_validator(mode="after")
    def _check_geometry(self) -> Self:
        for index, (x0, y0, x1, y1) in enumerate(self.walls):
            if x0 > x1 or y0 > y1:
                raise ValueError(f"walls[{index}]: give [x0, y0, x1, y1] with x0 <= x1, y0 <= y1")
            if x1 < 0 or y1 < 0 or x0 > self.size[0] or y0 > self.size[1]:
                raise ValueError(f"walls[{index}]: lies outside the maze; move it or raise size")
        for field, (x, y) in (("start", self.start), ("goal", self.goal)):
            if not (0 <= x <= self.size[0] and 0 <= y <= self.size[1]):
                raise ValueError(f"{field}: must lie between [0, 0] and size, {list(self.size)}")
            for index, (x0, y0, x1, y1) in enumerate(self.walls):
                if x0 <= x <= x1 and y0 <= y <= y1:
                    raise ValueError(f"{field}: touches walls[{index}]; move it into the open")
        if not self._is_connected():
            raise ValueError("walls: they shut the goal off from the start; leave a gap")
        return self

    def _is_connected(self) -> bool:
        """Flood a grid with a cell for each coordinate in use and for each gap between two."""
        corners = np.clip(np.reshape(self.walls, (-1, 2)), 0, self.size)
        points = np.vstack([self.start, self.goal, (0, 0), self.size, corners])
        cells = np.column_stack([2 * np.unique(axis, return_inverse=True)[1] for axis in points.T])
        free = np.ones(cells[3] + 1, dtype=bool)
        for x0, y0, x1, y1 in cells[4:].reshape(-1, 4):
            free[x0 : x1 + 1, y0 : y1 + 1] = False
        rooms, _ = ndimage.label(free)
        return bool(rooms[tuple(cells[0])] == rooms[tuple(cells[1])])


class PointMaze(Maze):
    """The state is x, y and their speeds. Hitting a wall or the border stops the point there."""

    goal_radius = GOAL_RADIUS
    episode_steps = 300
    ends_on_success = True

    def __init__(self, layout: Layout) -> None:
        self.bounds = np.array([(0.0, 0.0), layout.size])
        self.walls = np.reshape(layout.walls, (-1, 4))
        self.start, self.goal = np.array(layout.start), np.array(layout.goal)
        self.action_space = spaces.Discrete(len(PUSHES))
        speeds = np.array([[-SPEED_LIMIT] * 2, [SPEED_LIMIT] * 2])
        low, high = np.hstack([self.bounds, speeds])
        self.state_space = spaces.Box(low, high, dtype=np.float64)
        self._solids = self.walls.reshape(-1, 2, 2) + np.array([[-_SKIN], [_SKIN]])

    def reset(self, episodes: int, rng: np.random.Generator, test: bool = False) -> None:
        low, high = np.clip([self.start - JITTER, self.start + JITTER], *self.bounds)
        starts = np.tile(self.start, (episodes, 1))
        # The jitter is a move like any other, so it cannot carry the start through a wall.
        positions, _ = self._move(starts, rng.uniform(low, high, starts.shape) - starts)
        self.states = np.hstack([positions, np.zeros_like(positions)])
        self.goals = np.tile(self.goal, (episodes, 1))

    def step(self, actions: np.ndarray[Any, Any], running: Bools) -> None:
        pushes, speeds = PUSHES[actions], self.states[:, 2:]
        speeds = speeds + np.where(pushes == 0, -DRAG * np.sign(speeds), pushes)
        speeds = speeds.round(2).clip(-SPEED_LIMIT, SPEED_LIMIT)  # rounded, so that rest is exact
        positions, hit = self._move(self.states[:, :2], speeds)
        moved = np.hstack([positions, np.where(hit, 0.0, speeds)])
        self.states = np.where(running[:, None], moved, self.states)

    def reached(self, places: Floats, goals: Floats) -> Bools:
        return np.abs(places - goals).max(axis=-1) <= GOAL_RADIUS

    def reward(self, places: Floats, goals: Floats) -> Floats:
        return GOAL_REWARD * self.reached(places, goals)

    def egocentric(self, states: Floats, offsets: Floats) -> Floats:
        return 3 * np.hstack([offsets, states[:, 2:]])

    def _move(self, positions: Floats, moves: Floats) -> tuple[Floats, Bools]:
        """Where straight moves end, and (n, 1) whether each was cut short."""
        with np.errstate(divide="ignore", invalid="ignore"):
            crossings = (self._solids - positions[:, None, None]) / moves[:, None, None]
            to_border = (np.where(moves > 0, self.bounds[1], 0.0) - positions) / moves
        # A move is inside a wall while it is between the wall's faces on both axes.
        enters, leaves = crossings.min(axis=2).max(axis=2), crossings.max(axis=2).min(axis=2)
        to_wall = np.where((enters <= leaves) & (leaves > 0), enters, np.inf)
        limits = np.hstack([to_wall - 1e-6, np.where(moves == 0, np.inf, to_border)])
        share = limits.min(axis=1, keepdims=True).clip(0, 1)
        return (positions + share * moves).clip(*self.bounds), share < 1


def make_env(maze: str | Path = "u_maze") -> MazeEnv:
    """A shipped point maze, or the one in a file, as a Gymnasium environment."""
    return MazeEnv(PointMaze(Layout.load(maze)))
