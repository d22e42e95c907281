"""Kinematics and inverse dynamics as CasADi expressions, built from the Pinocchio model.

PyPI's Pinocchio has no CasADi bindings, so the recursions are written out over its joint
placements, axes and inertias. Spatial vectors are (linear, angular), as in Pinocchio.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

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
    placement: Floats  # (4, 4), of its joint in its parent
    axis: Floats  # (6,), the joint's motion per unit of its speed
    inertia: Floats  # (6, 6), with every body that is fixed to it
    parent: int  # 0 for the world, and then the links in turn
    movable: int  # its joint's place in the robot's coupling


class SymbolicArm:
    """A robot's nominal model, for columns of symbols."""

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        model = pinocchio_model(robot)
        data, zero, jacobian = (
            model.createData(),
            np.zeros(model.nq),
            pinocchio.computeJointJacobian,
        )
        self._links = [
            _Link(
                # Rounding makes exact zeros, which CasADi drops from its expressions.
                model.jointPlacements[joint].homogeneous.round(14),
                np.reshape(jacobian(model, data, zero, joint), (6, -1))[:, joint - 1],
                model.inertias[joint].matrix(),
                model.parents[joint],
                robot.coupling.names.index(model.names[joint]),
            )
            for joint in range(1, model.njoints)
        ]
        tip = model.frames[model.getFrameId(robot.profile.tip, pinocchio.FrameType.BODY)]
        self._to_tip = [self._links[joint - 1] for joint in model.supports[tip.parentJoint][1:]]
        self._tip = tip.placement.homogeneous.round(14)[:3]
        self._gravity = model.gravity.vector.copy()
        self._spread = ca.sparsify(ca.DM(robot.coupling.matrix.T))

    def tip_state(self, positions: ca.SX) -> ca.SX:
        """The tip's (3, 4) pose row by row, then the joints: what a goal's conditions are on."""
        pose, movable = ca.SX(self._tip), self._spread @ positions + self.robot.coupling.offsets
        for link in reversed(self._to_tip):
            rotation, origin = _placed(link, movable[link.movable])
            pose = rotation @ pose + ca.horzcat(ca.SX(3, 3), origin)
        return ca.vertcat(ca.vec(pose.T), positions)

    def efforts(self, positions: ca.SX, velocities: ca.SX, accelerations: ca.SX) -> ca.SX:
        """Recursive Newton-Euler, with gravity, armature, damping and springs."""
        robot, spread = self.robot, self._spread
        movable = spread @ positions + robot.coupling.offsets
        speeds, pushes = spread @ velocities, spread @ accelerations
        placed = [_placed(link, movable[link.movable]) for link in self._links]
        motions, wrenches = [(ca.SX.zeros(6), ca.SX(-self._gravity))], [ca.SX.zeros(6)]
        for link, frame in zip(self._links, placed, strict=True):
            own, (twist, twist_rate) = speeds[link.movable] * link.axis, motions[link.parent]
            twist = _motion_into(frame, twist) + own
            twist_rate = _motion_into(frame, twist_rate) + pushes[link.movable] * link.axis
            twist_rate += _cross_matrix(twist) @ own
            inertia = ca.SX(link.inertia)
            motions.append((twist, twist_rate))
            wrenches.append(inertia @ twist_rate - _cross_matrix(twist).T @ (inertia @ twist))
        rigid = ca.SX.zeros(len(placed))
        for link, frame in zip(reversed(self._links), reversed(placed), strict=True):
            carried = wrenches.pop()
            rigid[link.movable] = ca.dot(carried, link.axis)
            wrenches[link.parent] += _wrench_out_of(frame, carried)
        passive = velocities * robot.damping + positions * robot.stiffness
        return spread.T @ rigid + accelerations * robot.armature + passive

    def linear_loads(self, states: Floats) -> tuple[Floats, Floats]:
        """The efforts as shares of their limits, at rows of positions, speeds and accelerations.

        With them come (n, 1 + 3 joints, joints) linear models: the factors of 1 and of the state.
        """
        columns = self._loads_and_slopes.map(len(states))(states.T).full()
        model = columns.T.reshape(len(states), -1, self.robot.joint_count)
        loads = model[:, 0].copy()
        model[:, 0] -= np.einsum("ns,nsj->nj", states, model[:, 1:])
        return loads, model

    @cached_property
    def _loads_and_slopes(self) -> ca.Function:
        state = ca.SX.sym("state", 3 * self.robot.joint_count)
        loads = self.efforts(*ca.vertsplit(state, self.robot.joint_count)) / self.robot.effort_limit
        return ca.Function("loads", [state], [ca.horzcat(loads, ca.jacobian(loads, state))])


symbolic_arm = lru_cache(maxsize=8)(SymbolicArm)


def _placed(link: _Link, position: ca.SX) -> Frame:
    """A link's frame in its parent's: it slides along, or turns about, its axis."""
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
