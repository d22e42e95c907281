"""Kinematics and inverse dynamics as CasADi expressions, built from the Pinocchio model.

PyPI's Pinocchio has no CasADi bindings, so the recursions are written out over its joint
placements, axes and inertias. Spatial vectors are (linear, angular), as in Pinocchio.
"""

from dataclasses import dataclass

import casadi as ca
import numpy as np
import pinocchio

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.models import pinocchio_model
from hrl_abstraction.world.robot import Robot

Frame = tuple[ca.SX, ca.SX]
"""A rotation and an origin."""


@dataclass(frozen=True)
class _Link:
    placement: Floats  # (4, 4), of its joint in the link before
    axis: Floats  # (6,), the joint's motion per unit of its speed
    inertia: Floats  # (6, 6), with every body that is fixed to it


class SymbolicArm:
    """Frame 0 is the world's, and frame i moves with joint i, counted from 1."""

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        model = pinocchio_model(robot)
        data, zero = model.createData(), np.zeros(model.nq)
        self._links = [
            _Link(
                # Rounding makes exact zeros, which CasADi drops from its expressions.
                model.jointPlacements[joint].homogeneous.round(14),
                pinocchio.computeJointJacobian(model, data, zero, joint).reshape(6, -1)[
                    :, joint - 1
                ],
                model.inertias[joint].matrix(),
            )
            for joint in range(1, model.njoints)
        ]
        tip = model.frames[model.getFrameId(robot.profile.tip, pinocchio.FrameType.BODY)]
        self._tip_frame, self._tip_offset = tip.parentJoint, tip.placement.translation.copy()
        self._gravity = model.gravity.vector.copy()

    def frames(self, positions: ca.SX, base: int = 0) -> dict[int, Frame]:
        """The frame `base` and every later one, as seen from it."""
        frames = {base: (ca.SX.eye(3), ca.SX.zeros(3))}
        for index, link in enumerate(self._links[base:], start=base):
            (rotation, origin), (turn, shift) = frames[index], _placed(link, positions[index])
            frames[index + 1] = rotation @ turn, origin + rotation @ shift
        return frames

    def placements(self, poses: Floats) -> Floats:
        """(n, frames, 3, 4) numbers: each frame's rotation and origin in the world."""
        positions = ca.SX.sym("positions", poses.shape[1])
        columns = ca.horzcat(*(ca.horzcat(*frame) for frame in self.frames(positions).values()))
        placed = ca.Function("placements", [positions], [columns]).map(len(poses))(poses.T)
        return placed.full().T.reshape(len(poses), -1, 4, 3).mT

    def tip(self, positions: ca.SX) -> ca.SX:
        """The tip's position in the world."""
        rotation, origin = self.frames(positions)[self._tip_frame]
        return origin + rotation @ self._tip_offset

    def efforts(self, positions: ca.SX, velocities: ca.SX, accelerations: ca.SX) -> ca.SX:
        """Recursive Newton-Euler, with gravity, armature, damping and springs."""
        placed = [_placed(link, positions[index]) for index, link in enumerate(self._links)]
        twist, twist_rate, wrenches = ca.SX.zeros(6), ca.SX(-self._gravity), []
        for index, (link, frame) in enumerate(zip(self._links, placed, strict=True)):
            own = velocities[index] * link.axis
            twist = _motion_into(frame, twist) + own
            twist_rate = _motion_into(frame, twist_rate) + accelerations[index] * link.axis
            twist_rate += _cross_matrix(twist) @ own
            inertia = ca.SX(link.inertia)
            wrenches.append(inertia @ twist_rate - _cross_matrix(twist).T @ (inertia @ twist))
        rigid, carried = ca.SX.zeros(len(placed)), ca.SX.zeros(6)
        for index in reversed(range(len(placed))):
            carried += wrenches[index]
            rigid[index] = ca.dot(carried, self._links[index].axis)
            carried = _wrench_out_of(placed[index], carried)
        robot = self.robot
        passive = velocities * robot.damping + positions * robot.stiffness
        return rigid + accelerations * robot.armature + passive


def _placed(link: _Link, position: ca.SX) -> Frame:
    """A link's frame in the one before: it slides along, or turns about, its axis."""
    rotation, origin = ca.SX(link.placement[:3, :3]), ca.SX(link.placement[:3, 3])
    slide, hinge = link.axis[:3], link.axis[3:]
    if slide.any():
        return rotation, origin + rotation @ (position * slide)
    along = np.outer(hinge, hinge)
    turn = ca.cos(position) * (np.eye(3) - along) + ca.sin(position) * ca.skew(ca.SX(hinge))
    return rotation @ (turn + along), origin


def _motion_into(frame: Frame, motion: ca.SX) -> ca.SX:
    rotation, origin = frame
    linear = motion[:3] - ca.cross(origin, motion[3:])
    return ca.vertcat(rotation.T @ linear, rotation.T @ motion[3:])


def _wrench_out_of(frame: Frame, wrench: ca.SX) -> ca.SX:
    rotation, origin = frame
    force = rotation @ wrench[:3]
    return ca.vertcat(force, rotation @ wrench[3:] + ca.cross(origin, force))


def _cross_matrix(twist: ca.SX) -> ca.SX:
    linear, angular = ca.skew(twist[:3]), ca.skew(twist[3:])
    return ca.blockcat(angular, linear, ca.SX(3, 3), angular)
