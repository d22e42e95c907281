"""What a fit may change, in numbers of which every choice is a physically possible arm."""

import numpy as np
import pinocchio

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.identification.regression import LINK_TERMS
from hrl_abstraction.world.fit import Fit, Link
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.models import pinocchio_model
from hrl_abstraction.world.robot import Robot

# How far each may be expected to lie from the URDF's.
_MASS, _SHAPE = 0.25, 0.15  # as logarithms; the second also as a share of the link's size
_ARMATURE, _FRICTION = 0.5, 0.05  # of its own value, and of the effort limit
_PAYLOAD, _PAYLOAD_OFFSET = 0.5, 0.05  # of what the weakest joint lifts, and of the reach
_GRAVITY = 9.81
_UPPER = np.triu_indices(3, 1)
_INERTIA_ORDER = np.tril_indices(3)  # xx, xy, yy, xz, yz, zz


class Unknowns:
    """Each is 0 for the robot's own files, and 1 for a usual error in them.

    A link's mass is scaled, moved, and stretched by a triangular matrix with a positive diagonal.
    Its moments thus stay those of some body. A point mass near the tip stands for a payload.

    Attributes:
        least: Their lower bounds, which keep payload, armature, damping and friction positive.
    """

    def __init__(self, robot: Robot) -> None:
        self._robot, kinematics = robot.bare, kinematics_of(robot.bare)
        robot, model = robot.bare, pinocchio_model(robot.bare)
        links = list(model.inertias)[1:]
        self._joints = list(model.names)[1:]
        self._masses = np.array([link.mass for link in links])
        self._centres = np.array([link.lever for link in links])
        spreads = [np.trace(link.inertia) / 2 * np.eye(3) - link.inertia for link in links]
        variances, axes = np.linalg.eigh(spreads / np.maximum(self._masses, 1e-12)[:, None, None])
        self._shapes = axes * np.sqrt(variances.clip(0))[:, None]
        tip = model.frames[model.getFrameId(robot.profile.tip, pinocchio.FrameType.BODY)]
        self._tip, self._tip_link = tip.placement.translation.copy(), tip.parentJoint - 1
        lifted = (robot.effort_limit / (_GRAVITY * kinematics.levers + 1e-12)).min()
        self._payload, self._offset = _PAYLOAD * lifted, _PAYLOAD_OFFSET * kinematics.reach
        friction = _FRICTION * robot.effort_limit
        self._drives = np.concatenate([robot.armature, robot.damping, 0 * friction])
        armature = _ARMATURE * robot.armature + 0.05 * kinematics.joint_inertias
        self._drive_scales = np.concatenate([armature, friction / robot.speed_limit, friction])
        self._parts = np.cumsum([LINK_TERMS * len(links), 3, 1])
        unbounded = np.full(self._parts[1], -np.inf)
        self.least = np.concatenate([unbounded, [0.0], -0.95 * self._drives / self._drive_scales])

    def terms(self, values: Floats) -> Floats:
        """The (..., terms) that the regressor multiplies, for (..., unknowns) values."""
        links, offset, payload, drives = np.split(values, self._parts, axis=-1)
        links = links.reshape(*values.shape[:-1], -1, LINK_TERMS)
        stretch = np.exp(_SHAPE * links[..., 4:7, None]) * np.eye(3)
        stretch[..., *_UPPER] = _SHAPE * links[..., 7:]
        shapes, sizes = self._shapes @ stretch, np.linalg.norm(self._shapes, axis=(1, 2))
        centres = self._centres + _SHAPE * sizes[:, None] * links[..., 1:4]
        masses = self._masses[:, None] * np.exp(_MASS * links[..., :1])
        terms = masses * _unit_terms(centres, shapes @ shapes.mT)
        carried = _unit_terms(self._tip + self._offset * offset, np.zeros((3, 3)))
        terms[..., self._tip_link, :] += self._payload * payload * carried
        flat = terms.reshape(*values.shape[:-1], -1)
        return np.concatenate([flat, self._drives + self._drive_scales * drives], axis=-1)

    def slopes(self, values: Floats) -> Floats:
        """(terms, unknowns) derivatives."""
        nudged = self.terms(values + 1e-6 * np.eye(len(values)))
        return (nudged - self.terms(values)).T / 1e-6

    def payload(self, values: Floats) -> float:
        """In kg. It is part of the last link's mass in `terms`."""
        return float(self._payload * values[self._parts[1]])

    def as_fit(self, values: Floats, delay: float) -> Fit:
        terms, drives = np.split(self.terms(values), self._parts[:1])
        armature, damping, friction = drives.reshape(3, -1).clip(0).tolist()
        return Fit(
            robot=self._robot.name,
            model_hash=self._robot.model_hash,
            delay=delay,
            armature=armature,
            damping=damping,
            friction=friction,
            links=tuple(map(_link, self._joints, terms.reshape(-1, LINK_TERMS))),
        )


def _link(joint: str, terms: Floats) -> Link:
    body = pinocchio.Inertia.FromDynamicParameters(np.append(max(terms[0], 1e-12), terms[1:]))
    centre, inertia = body.lever.tolist(), body.inertia.tolist()
    return Link(joint=joint, mass=body.mass, centre=centre, inertia=inertia)


def _unit_terms(centres: Floats, spreads: Floats) -> Floats:
    """The terms of 1 kg about (..., 3) centres, spread with (..., 3, 3) covariances."""
    moments = spreads + centres[..., :, None] * centres[..., None, :]
    inertias = np.trace(moments, axis1=-2, axis2=-1)[..., None, None] * np.eye(3) - moments
    ones = np.ones_like(centres[..., :1])
    return np.concatenate([ones, centres, inertias[..., *_INERTIA_ORDER]], axis=-1)
