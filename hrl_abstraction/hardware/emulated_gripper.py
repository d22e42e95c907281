"""A stand-in's gripper. It stalls half-way on whichever of a task's objects is at the hand."""

import math

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.emulated_arm import EmulatedArm
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.world.goals.position import tip_pose
from hrl_abstraction.world.grasping import GRASP_REACH, hand_gap, in_hand, put_down

_STROKE_SECONDS = 0.4
_STALL = 0.5  # of the stroke
_LIFT = 0.001  # m


class EmulatedGripper:
    """It begins open, or closed on what the scenario's arm holds.

    Attributes:
        goal: In the device's own unit, like `position`.
        objects: Those that can be grasped, where they are. The arm passes through them.
        held: The one between the fingers, which weighs on the arm once that has lifted it.
        is_jammed: Whether the fingers stay where they are.
    """

    def __init__(self, setup: Setup, arm: EmulatedArm) -> None:
        assert setup.profile.gripper
        self._profile, self._arm, self._robot = setup.profile.gripper, arm, setup.robot
        self.objects = setup.scenario.graspable
        self.held, self.is_jammed = setup.robot.holding, False
        self._share = _STALL if self.held else 1.0
        self.goal = self.position
        self._borne_at: Floats | None = None  # the tip, while a shelf still bears what is held

    @property
    def position(self) -> float:
        return self._profile.closed + self._share * (self._profile.open - self._profile.closed)

    def step(self, seconds: float) -> None:
        profile, before = self._profile, self._share
        wanted = (self.goal - profile.closed) / (profile.open - profile.closed)
        travel = 0.0 if self.is_jammed else seconds / _STROKE_SECONDS
        self._share += float(np.clip(wanted - before, -travel, travel))
        if self._share < _STALL <= before and not self.held:
            self._grasp()
        if self.held and self._share > _STALL >= before:
            self.objects.append(put_down(self._robot, self.held, self._arm.motion[0]))
            self.held = self._borne_at = None
            self._arm.carry(0.0)
        if self.held:
            self._share = max(self._share, _STALL)
            if self._borne_at is not None and math.dist(self._tip(), self._borne_at) > _LIFT:
                self._borne_at = None
                self._arm.carry(self.held.mass)

    def _grasp(self) -> None:
        pose = self._arm.motion[0]
        gaps = {each: hand_gap(self._robot, each, pose) for each in self.objects}
        if gaps and gaps[nearest := min(gaps, key=gaps.__getitem__)] <= GRASP_REACH:
            self.objects.remove(nearest)
            self.held = in_hand(self._robot, nearest, pose)
            self._borne_at = self._tip()

    def _tip(self) -> Floats:
        return tip_pose(self._robot, self._arm.motion[0])[:, 3]
