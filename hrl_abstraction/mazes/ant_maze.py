"""The Ant Maze of HIRO and STAR: a four-legged robot in a U-shaped corridor, in metres."""

from importlib import resources
from typing import Any

import mujoco
import numpy as np
from gymnasium import spaces
from mujoco.batch import Batch

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.mazes.maze import Maze, MazeEnv

TORQUE_LIMIT = 30.0  # N·m, for an action of 1
PHYSICS_STEP = 0.02  # s
PHYSICS_STEPS_PER_ACTION = 5
WALL_HEIGHT = 4.0
_BORDER = ((-12, -12, 28, -4), (-12, 20, 28, 28), (-12, -4, -4, 20), (20, -4, 28, 20))


class AntMaze(Maze):
    """The state is 15 positions, 14 velocities and the step count over 1,000.

    Training goals fall anywhere in the square, even in the wall.
    """

    bounds = np.array([[-4.0, -4.0], [20.0, 20.0]])
    walls = np.array([[-4.0, 4.0, 12.0, 12.0]])
    start = np.zeros(2)
    goal = np.array([0.0, 16.0])
    goal_radius = 5.0
    episode_steps = 500
    ends_on_success = False

    def __init__(self) -> None:
        self.action_space = spaces.Box(-1.0, 1.0, (8,))
        self.state_space = spaces.Box(-np.inf, np.inf, (30,), np.float64)
        self.model = _build_model(np.vstack([self.walls, _BORDER]))

    def reset(self, episodes: int, rng: np.random.Generator, test: bool = False) -> None:
        self._ants = Batch(self.model, episodes, nthread=1)
        self._ants.qpos = self.model.qpos0 + rng.uniform(-0.1, 0.1, self._ants.qpos.shape)
        self._ants.qvel = rng.normal(0.0, 0.1, self._ants.qvel.shape)
        anywhere = rng.uniform(self.bounds[0], self.bounds[1], (episodes, 2))
        self.goals = np.tile(self.goal, (episodes, 1)) if test else anywhere
        self._observe()

    def step(self, actions: np.ndarray[Any, Any], running: Bools) -> None:
        self._ants.ctrl = actions
        self._ants.step(np.flatnonzero(running), nstep=PHYSICS_STEPS_PER_ACTION)
        self._observe()

    def reached(self, positions: Floats, goals: Floats) -> Bools:
        return np.linalg.norm(positions - goals, axis=-1) < self.goal_radius

    def reward(self, positions: Floats, goals: Floats) -> Floats:
        return -np.linalg.norm(positions - goals, axis=-1)

    def egocentric(self, states: Floats, offsets: Floats) -> Floats:
        w, x, y, z = states[:, 3:7].T
        # Complex numbers turn the horizontal vectors into the frame of the ant's heading.
        unturn = np.exp(-1j * np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))
        offset = (offsets[:, 0] + 1j * offsets[:, 1]) * unturn
        velocity = (states[:, 15] + 1j * states[:, 16]) * unturn
        up = (2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y))
        height = 4 * (states[:, 2] - 0.6)
        joints = 2 * (states[:, 7:15] - self.model.jnt_range[1:].mean(axis=1))
        speeds = np.column_stack([velocity.real, velocity.imag, states[:, 17:29] / 2])
        return np.column_stack([2 * offset.real, 2 * offset.imag, height, *up, joints, speeds])

    def tilt(self, states: Floats) -> Floats:
        return states[:, 4] ** 2 + states[:, 5] ** 2

    def _observe(self) -> None:
        steps = np.round(self._ants.time / (PHYSICS_STEP * PHYSICS_STEPS_PER_ACTION))
        self.states = np.column_stack([self._ants.qpos, self._ants.qvel, steps / 1000])


def make_env() -> MazeEnv:
    """The Ant Maze as a Gymnasium environment."""
    return MazeEnv(AntMaze())


def _build_model(walls: Floats) -> mujoco.MjModel:
    """Gymnasium's ant with the benchmark's weaker motors, longer step and softer contacts."""
    ant = resources.files("gymnasium") / "envs/mujoco/assets/ant.xml"
    spec = mujoco.MjSpec.from_string(ant.read_text())
    spec.option.timestep = PHYSICS_STEP
    for motor in spec.actuators:
        motor.gear[0] = TORQUE_LIMIT
    for x0, y0, x1, y1 in walls:
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_BOX,
            pos=((x0 + x1) / 2, (y0 + y1) / 2, WALL_HEIGHT / 2),
            size=((x1 - x0) / 2, (y1 - y0) / 2, WALL_HEIGHT / 2),
            conaffinity=1,
        )
    for geom in spec.geoms:
        geom.solref = (0.02, 1.0)
        geom.solimp[:3] = (0.8, 0.8, 0.01)
    return spec.compile()
