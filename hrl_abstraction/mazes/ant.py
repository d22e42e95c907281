"""The four-legged robot of HIRO and STAR, and what its three tasks share. Lengths are in metres."""

from abc import abstractmethod
from collections.abc import Callable
from importlib import resources
from typing import Any

import mujoco
import numpy as np
from gymnasium import spaces
from mujoco.batch import Batch

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.mazes.maze import Maze

TORQUE_LIMIT = 30.0  # N·m, for an action of 1
PHYSICS_STEP = 0.02  # s
PHYSICS_STEPS_PER_ACTION = 5
WALL_HEIGHT = 4.0
POSITIONS, VELOCITIES = 15, 14  # of the ant, which comes first in the model
# Stages that have nothing to do here, or cost more than they save on so small a model.
_SKIPPED = ("SENSOR", "EQUALITY", "FRICTIONLOSS", "SPRING", "ISLAND", "MIDPHASE")


def yaw(states: Floats) -> Floats:
    """The heading of the torso's x axis, in radians."""
    w, x, y, z = _turn(states)
    return np.arctan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


def _roll(states: Floats) -> Floats:
    w, x, y, z = _turn(states)
    return np.arctan2(2 * (w * x + y * z), w * w - x * x - y * y + z * z)


def _pitch(states: Floats) -> Floats:
    w, x, y, z = _turn(states)
    return np.arcsin(np.clip(2 * (w * y - x * z), -1, 1))


def _turn(states: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    return states[..., 3], states[..., 4], states[..., 5], states[..., 6]


_ENTRIES = ("x", "y", "z", "qw", "qx", "qy", "qz")  # with which a state begins
_ANGLES: dict[str, Callable[[Floats], Floats]] = {"roll": _roll, "pitch": _pitch, "yaw": yaw}


class AntTask(Maze):
    """The state is 15 positions, 14 velocities and the step count over 1,000.

    Attributes:
        ground: The height of the floor on which the ant starts.
        contact_stiffness: MuJoCo's impedance, of every geom.
    """

    goal_radius = 5.0
    episode_steps = 500
    ends_on_success = False
    can_fall = True
    ground = 0.0
    contact_stiffness = 0.8

    def __init__(self) -> None:
        self.action_space = spaces.Box(-1.0, 1.0, (8,))
        self.state_space = spaces.Box(-np.inf, np.inf, (30,), np.float64)
        self.model = self._build_model()
        self._mid_joints = self.model.jnt_range[1:9].mean(axis=1)

    @abstractmethod
    def furnish(self, world: Any) -> None:
        """Add the task's walls and other things to MuJoCo's world body."""

    def reset(self, episodes: int, rng: np.random.Generator, test: bool = False) -> None:
        self.ants = Batch(self.model, episodes, nthread=1)
        self.ants.qpos[:, :POSITIONS] += rng.uniform(-0.1, 0.1, (episodes, POSITIONS))
        self.ants.qvel[:, :VELOCITIES] = rng.normal(0.0, 0.1, (episodes, VELOCITIES))
        self.goals = np.tile(self.goal, (episodes, 1))
        self.observe()

    def step(self, actions: np.ndarray[Any, Any], running: Bools) -> None:
        self.ants.ctrl = actions
        self.ants.step(np.flatnonzero(running), nstep=PHYSICS_STEPS_PER_ACTION)
        self.observe()

    def observe(self) -> None:
        """Read `states` from the simulation."""
        steps = np.round(self.ants.time / (PHYSICS_STEP * PHYSICS_STEPS_PER_ACTION))
        own = self.ants.qpos[:, :POSITIONS], self.ants.qvel[:, :VELOCITIES]
        self.states = np.column_stack([*own, steps / 1000])

    def reached(self, places: Floats, goals: Floats) -> Bools:
        return -self.reward(places, goals) < self.goal_radius

    def reward(self, places: Floats, goals: Floats) -> Floats:
        return -np.linalg.norm(places[..., : len(self.goal)] - goals, axis=-1)

    def place(self, states: Floats) -> Floats:
        columns = [
            _ANGLES[axis](states) if axis in _ANGLES else states[..., _ENTRIES.index(axis)]
            for axis in self.axes
        ]
        return np.stack(columns, axis=-1)

    def egocentric(self, states: Floats, offsets: Floats) -> Floats:
        w, x, y, z = states[:, 3:7].T
        # Complex numbers turn the horizontal vectors into the frame of the ant's heading.
        unturn = np.exp(-1j * yaw(states))
        offset = (offsets[:, 0] + 1j * offsets[:, 1]) * unturn
        velocity = (states[:, 15] + 1j * states[:, 16]) * unturn
        up = (2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y))
        height = 4 * (self._height(states) - 0.6)
        joints = 2 * (states[:, 7:15] - self._mid_joints)
        speeds = np.column_stack([velocity.real, velocity.imag, states[:, 17:29] / 2])
        return np.column_stack([2 * offset.real, 2 * offset.imag, height, *up, joints, speeds])

    def tilt(self, states: Floats) -> Floats:
        return states[:, 4] ** 2 + states[:, 5] ** 2

    def _height(self, states: Floats) -> Floats:
        """Of the torso, above the starting floor or, once it has dropped from that, the lowest."""
        return states[:, 2] - self.ground * (states[:, 2] > self.ground / 2)

    def _build_model(self) -> mujoco.MjModel:
        """Gymnasium's ant with the benchmark's weaker motors, longer step and other contacts."""
        ant = resources.files("gymnasium") / "envs/mujoco/assets/ant.xml"
        spec = mujoco.MjSpec.from_string(ant.read_text())
        spec.option.timestep = PHYSICS_STEP
        for stage in _SKIPPED:
            spec.option.disableflags |= int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{stage}"))
        for motor in spec.actuators:
            motor.gear[0] = TORQUE_LIMIT
        spec.body("torso").pos[2] += self.ground
        self.furnish(spec.worldbody)
        for geom in spec.geoms:
            geom.solref = (0.02, 1.0)
            geom.solimp[:3] = (self.contact_stiffness, self.contact_stiffness, 0.01)
        return spec.compile()


def add_slab(body: Any, area: Floats, base: float = 0.0, **options: Any) -> None:
    """Add a box as high as a wall. Its area is x0, y0, x1, y1, in the body's frame."""
    low, high = np.array([*area[:2], base]), np.array([*area[2:], base + WALL_HEIGHT])
    box = mujoco.mjtGeom.mjGEOM_BOX
    body.add_geom(type=box, pos=(low + high) / 2, size=(high - low) / 2, conaffinity=1, **options)


def border(bounds: Floats) -> Floats:
    """(4, 4) the areas of walls a cell thick round the bounds."""
    (x0, y0), (x1, y1) = bounds[:, :2]
    below, above = (x0 - 8, y0 - 8, x1 + 8, y0), (x0 - 8, y1, x1 + 8, y1 + 8)
    return np.array([below, above, (x0 - 8, y0, x0, y1), (x1, y0, x1 + 8, y1)])
