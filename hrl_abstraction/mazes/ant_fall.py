"""Ant Fall: a chasm parts the ant from its goal, and a block that it can push would bridge it."""

from typing import Any

import mujoco
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.mazes.ant import WALL_HEIGHT, AntTask, add_slab, border
from hrl_abstraction.mazes.maze import MazeEnv

PLATFORMS = np.array([[-4.0, -4.0, 12.0, 12.0], [-4.0, 20.0, 12.0, 28.0]])
BLOCK = np.array([4.04, 4.04, 11.96, 11.96])
BLOCK_MASS = 0.001  # kg


class AntFall(AntTask):
    """The goal is always the same, and has a height. The ant does not observe the block."""

    axes = ("x", "y", "z")
    bounds = np.array([[-4.0, -4.0, 0.0], [12.0, 28.0, 5.0]])
    walls = np.empty((0, 4))
    start = np.array([0.0, 0.0, 4.75])
    goal = np.array([0.0, 27.0, 4.5])
    ground = WALL_HEIGHT
    contact_stiffness = 0.995

    def furnish(self, world: Any) -> None:
        for area in (*PLATFORMS, *border(self.bounds)):
            add_slab(world, area)
        for area in border(self.bounds):
            add_slab(world, area, base=self.ground)
        block = world.add_body(name="block")
        add_slab(block, BLOCK, base=self.ground, mass=BLOCK_MASS)
        for axis, limits in (((0, 1, 0), (-8, 8)), ((0, 0, 1), (-4, 0))):
            slide = mujoco.mjtJoint.mjJNT_SLIDE
            block.add_joint(type=slide, axis=axis, range=limits, armature=0, damping=0, margin=0.01)

    def landmarks(self) -> dict[str, Floats]:
        return {"chasm": np.array([-4.0, 12.0, 12.0, 20.0]), "block": BLOCK}


def make_env() -> MazeEnv:
    """Ant Fall as a Gymnasium environment."""
    return MazeEnv(AntFall())
