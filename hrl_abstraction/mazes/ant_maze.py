"""Ant Maze, a U-shaped corridor, and Ant Maze Cam, in which the bend of the U must be opened."""

from typing import Any

import numpy as np

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.mazes.ant import WALL_HEIGHT, AntTask, add_slab, border, yaw
from hrl_abstraction.mazes.maze import MazeEnv

DOOR = np.array([12.0, 4.0, 20.0, 12.0])
_TURNS = {"roll": np.pi, "pitch": np.pi / 2, "yaw": np.pi, "qw": 1.0, "qx": 1.0, "qy": 1.0}


class AntMaze(AntTask):
    """Training goals fall anywhere in the square, even in the wall."""

    bounds = np.array([[-4.0, -4.0], [20.0, 20.0]])
    walls = np.array([[-4.0, 4.0, 12.0, 12.0]])
    start: Floats = np.zeros(2)
    goal = np.array([0.0, 16.0])

    def furnish(self, world: Any) -> None:
        for area in (*self.walls, *border(self.bounds)):
            add_slab(world, area)

    def reset(self, episodes: int, rng: np.random.Generator, test: bool = False) -> None:
        super().reset(episodes, rng)
        if not test:
            self.goals = rng.uniform(self.bounds[0, :2], self.bounds[1, :2], (episodes, 2))


class AntMazeCam(AntMaze):
    """A door shuts the bend until the ant, in the corner before it, has once faced a camera.

    The ant observes neither the camera nor the door. `turn` names the three coordinates of the
    torso's orientation that boxes span.
    """

    def __init__(self, turn: tuple[str, str, str] = ("roll", "pitch", "yaw")) -> None:
        limits = np.array([_TURNS[axis] for axis in turn])
        self.axes = ("x", "y", *turn)
        self.bounds = np.hstack([AntMaze.bounds, [-limits, limits]])
        super().__init__()
        self.start = self.place(self.model.qpos0)

    def furnish(self, world: Any) -> None:
        super().furnish(world)
        add_slab(world.add_body(mocap=True), DOOR)

    def step(self, actions: np.ndarray[Any, Any], running: Bools) -> None:
        x, y, heading = self.states[:, 0], self.states[:, 1], yaw(self.states)
        is_seen = (x >= 16) & (x <= 20) & (y <= 8) & (heading >= -1) & (heading <= 0)
        self.ants.mocap_pos[is_seen, 0, 2] = -10 * WALL_HEIGHT  # far under the floor
        super().step(actions, running)

    def landmarks(self) -> dict[str, Floats]:
        return {"door": DOOR, "camera": np.array([16.0, -4.0, 20.0, 4.0])}


def make_env() -> MazeEnv:
    """The Ant Maze as a Gymnasium environment."""
    return MazeEnv(AntMaze())


def make_cam_env() -> MazeEnv:
    """Ant Maze Cam as a Gymnasium environment."""
    return MazeEnv(AntMazeCam())
