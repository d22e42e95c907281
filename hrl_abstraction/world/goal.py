"""A goal: what the arm must hold at the end. Each kind, in `goals/`, only states its conditions.

Every condition is linear in the arm's *tip state*: the tip's (3, 4) pose row by row, then the
joints. So one formula serves the score, inverse kinematics and the optimiser's symbols.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import block_diag

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.geometry.chain import POSE_SIZE
from hrl_abstraction.geometry.inverse import Aim
from hrl_abstraction.schema import Schema
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot


@dataclass(frozen=True, eq=False)
class Condition:
    """Met while `matrix @ tip state - target` is shorter than `radius`.

    All three are in metres, in which an angle counts by `METRES_PER_RADIAN`.

    Attributes:
        matrix: (rows, columns). It may leave out trailing columns of zeros.
    """

    matrix: Floats
    target: Floats
    radius: float


@dataclass(frozen=True, eq=False)
class Goal(ABC):
    """Poses are (n, joints) arrays.

    Attributes:
        point: Where the tip ends: x and y for a robot whose tip stays at one height, else with z.
        tolerance: The scenario's own number, in the unit of this kind of goal.
    """

    point: Floats
    tolerance: float

    @abstractmethod
    def conditions(self) -> list[Condition]:
        """All that must be met."""

    @abstractmethod
    def as_keys(self) -> "GoalKeys":
        """How a scenario states it."""

    def describe_miss(self, robot: Robot, pose: Floats) -> str:
        """How far one pose is off, in words that follow "it ends"."""
        return f"{self.errors(robot, pose[None])[0]:.3f} m away"

    def at(self, robot: Robot, point: Floats) -> Self:
        """The same goal, with the tip at another point and turned as before."""
        return replace(self, point=point)

    def moved_to(self, robot: Robot, pose: Floats) -> Self:
        """A goal of the same kind and tolerances, which one pose meets exactly."""
        return replace(self, point=kinematics_of(robot).tips(pose[None])[0, : len(self.point)])

    def directions(self) -> tuple[Floats, Floats]:
        """(n, 3) axes of the tip, and the (n, 3) ways in the world that they must point."""
        return np.empty((0, 3)), np.empty((0, 3))

    def errors(self, robot: Robot, poses: Floats) -> Floats:
        """(n,) metres from the goal. For a position alone it is the tip's distance."""
        return np.sqrt(np.square(self.achieved(robot, poses) - self.aim.target).sum(axis=1))

    def misses(self, robot: Robot, poses: Floats) -> Floats:
        """(n,) how far the worst condition is off, as a share of what it allows."""
        return self.misses_by(self.achieved(robot, poses) - self.aim.target)

    def misses_by(self, offsets: Floats) -> Floats:
        """As `misses`, given how far what is `achieved` is from this or a moved goal's target."""
        radii, members = self._rows[2:]
        return np.sqrt((np.square(offsets / radii) @ members).max(axis=-1))

    def achieved(self, robot: Robot, poses: Floats) -> Floats:
        """(n, rows) what each pose makes of the conditions, to be held against `aim.target`."""
        matrix = self.aim.matrix
        return kinematics_of(robot).tip_states(poses)[:, : matrix.shape[1]] @ matrix.T

    def is_met(self, robot: Robot, poses: Floats) -> Bools:
        """(n,) which poses are at the goal."""
        return self.misses(robot, poses) < 1

    @cached_property
    def aim(self) -> Aim:
        """The conditions, row by row."""
        return Aim(*self._rows[:3])

    def joint_poses(self, robot: Robot, guesses: Floats, slacks: Floats | None = None) -> Floats:
        """The poses that meet it, of those found from each guess. They may touch things.

        Args:
            slacks: (n, rows of `aim`) tolerances by which the first n guesses aim off the middle.
        """
        if slacks is None and self._pins_every_joint:
            guesses = guesses[:1]
        poses = kinematics_of(robot).reach_for(self.aim, guesses, slacks)
        return poses[self.is_met(robot, poses)]

    @cached_property
    def _pins_every_joint(self) -> bool:
        on_joints = self.aim.matrix[:, POSE_SIZE:]
        return on_joints.size > 0 and bool(on_joints.any(axis=0).all())

    @cached_property
    def _rows(self) -> tuple[Floats, Floats, Floats, Floats]:
        """All conditions' matrices, targets and radii by row, and which condition has which row."""
        conditions = self.conditions()
        width = max(each.matrix.shape[1] for each in conditions)
        return (
            np.vstack([each.matrix @ np.eye(each.matrix.shape[1], width) for each in conditions]),
            np.concatenate([each.target for each in conditions]),
            np.concatenate([np.full(len(each.target), each.radius) for each in conditions]),
            block_diag(*(np.ones((len(each.target), 1)) for each in conditions)),
        )


class GoalKeys(Schema):
    """The keys of a scenario that state one kind of goal. Messages name the first."""

    @abstractmethod
    def goal(self, robot: Robot) -> Goal:
        """The goal that they state. Raises an InputError if it cannot be this robot's."""
