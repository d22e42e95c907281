"""A capsule round each of the robot's collision shapes, and which of them can touch."""

import itertools
from dataclasses import dataclass
from functools import lru_cache

import casadi as ca
import mujoco
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.trajopt.dynamics import Frame, SymbolicArm
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot

_GEOM = mujoco.mjtGeom
BOX_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))


@dataclass(frozen=True, eq=False)
class Capsule:
    """All points within `radius` metres of a segment. It is exact for capsules and spheres.

    Attributes:
        frame: The `SymbolicArm` frame that it moves with.
        ends: (2, 3) in that frame, or (1, 3) for a sphere.
    """

    geom: int
    frame: int
    ends: Floats
    radius: float

    @property
    def centre(self) -> Floats:
        return self.ends.mean(axis=0)

    def placed(self, frame: Frame) -> ca.SX:
        """Its ends as columns, given where its frame is."""
        rotation, origin = frame
        return rotation @ self.ends.T + ca.repmat(origin, 1, len(self.ends))

    def distance(self, points: Floats) -> Floats:
        """The signed distance from (..., 3) points in its frame to its surface."""
        span, offsets = self.ends[-1] - self.ends[0], points - self.ends[0]
        share = np.clip(offsets @ span / max(span @ span, 1e-18), 0, 1)
        return np.linalg.norm(offsets - share[..., None] * span, axis=-1) - self.radius


@dataclass(frozen=True, eq=False)
class Body:
    """The robot's capsules, and the pairs whose touching the simulator would call a contact."""

    arm: SymbolicArm
    capsules: list[Capsule]
    self_pairs: list[tuple[Capsule, Capsule]]
    above_floor: list[Capsule]


@lru_cache(maxsize=8)
def body_of(robot: Robot) -> Body:
    """The robot's symbolic model and capsules, built once."""
    arm, model = SymbolicArm(robot), kinematics_of(robot).model
    zero = np.zeros((1, robot.joint_count))
    placements = arm.placements(zero)[0]
    data = kinematics_of(robot).at_zero
    centres, rotations = data.geom_xpos, data.geom_xmat.reshape(-1, 3, 3)
    capsules, floors = [], []
    for geom in map(int, np.flatnonzero(model.geom_contype | model.geom_conaffinity)):
        if model.geom_type[geom] == _GEOM.mjGEOM_PLANE:
            floors.append(geom)
            continue
        ends, radius = _bound(model, geom)
        frame = int(model.body_jntadr[model.body_weldid[model.geom_bodyid[geom]]]) + 1
        rotation, origin = placements[frame, :, :3], placements[frame, :, 3]
        ends = (ends @ rotations[geom].T + centres[geom] - origin) @ rotation
        capsules.append(Capsule(geom, frame, ends.round(12), radius))

    def counts(first: int, second: int) -> bool:
        low, high = sorted(model.geom_bodyid[[first, second]])
        return (low << 16) + high not in model.exclude_signature

    self_pairs = [
        (first, second)
        for first, second in itertools.permutations(capsules, 2)
        if second.frame > first.frame + 1 and counts(first.geom, second.geom)
    ]
    above_floor = [c for c in capsules for floor in floors if c.frame and counts(c.geom, floor)]
    return Body(arm, capsules, self_pairs, above_floor)


def enclosing_capsule(points: Floats) -> tuple[Floats, float]:
    """The ends and radius of a small capsule round (n, 3) points, along their longest axis."""
    axes = np.linalg.eigh(np.cov(points.T))[1]
    local = points @ axes
    middle = (local.min(axis=0) + local.max(axis=0))[:2] / 2
    off_axis, along = np.linalg.norm(local[:, :2] - middle, axis=1), local[:, 2]
    radius = off_axis.max()
    under_cap = np.sqrt(radius**2 - off_axis**2)
    ends = [[*middle, (along + under_cap).min()], [*middle, (along - under_cap).max()]]
    return np.array(ends) @ axes.T, float(radius)


def _bound(model: mujoco.MjModel, geom: int) -> tuple[Floats, float]:
    """A capsule's ends and radius in the geom's own frame."""
    kind, size = _GEOM(model.geom_type[geom]), model.geom_size[geom]
    if kind == _GEOM.mjGEOM_SPHERE:
        return np.zeros((1, 3)), float(size[0])
    if kind in (_GEOM.mjGEOM_CAPSULE, _GEOM.mjGEOM_CYLINDER):
        return np.array([[0, 0, -size[1]], [0, 0, size[1]]]), float(size[0])
    if kind == _GEOM.mjGEOM_MESH:
        mesh = model.mesh(model.geom_dataid[geom])
        return enclosing_capsule(
            model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]].astype(float)
        )
    return enclosing_capsule(BOX_CORNERS * size)
