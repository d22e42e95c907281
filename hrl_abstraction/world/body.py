"""A robot's collision shapes as the kernel's tables, read from its MuJoCo model."""

from dataclasses import dataclass
from functools import lru_cache

import mujoco
import numpy as np

from hrl_abstraction.arrays import Bools, Floats, Ints
from hrl_abstraction.geometry import pieces
from hrl_abstraction.geometry.model import Model, arm_model, with_pairs
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.models import FLOOR
from hrl_abstraction.world.robot import Robot

THE_FLOOR = "the floor"
_GEOM = mujoco.mjtGeom


@dataclass(frozen=True, eq=False)
class Body:
    """The arm alone, with its floor if it has one.

    Attributes:
        pieces: Each in its own frame of the chain, in the order of the model's solids.
        frames: The number of that frame.
        names: Of the link that each piece is part of, or `THE_FLOOR`.
    """

    model: Model
    pieces: pieces.Pieces
    frames: Ints
    names: tuple[str, ...]


@lru_cache(maxsize=8)
def body_of(robot: Robot) -> Body:
    """The robot's body, built once."""
    kinematics = kinematics_of(robot)
    source, data = kinematics.model, kinematics.at_zero
    geoms = np.flatnonzero(source.geom_contype | source.geom_conaffinity)
    geoms = geoms[kinematics.body_frames[source.geom_bodyid[geoms]].argsort(kind="stable")]
    links = source.geom_bodyid[geoms]
    frames = kinematics.body_frames[links]
    holders = kinematics.frames(np.zeros((1, robot.joint_count)))[0, frames]
    poses = np.dstack([data.geom_xmat[geoms].reshape(-1, 3, 3), data.geom_xpos[geoms]])
    poses[:, :, 3] -= holders[:, :, 3]
    poses = holders[:, :, :3].mT @ poses
    floor_size = 4 * (kinematics.reach + np.abs(kinematics.workspace).max())
    own = pieces.joined(
        _piece(source, geom, floor_size).placed(pose)
        for geom, pose in zip(geoms, poses, strict=True)
    )
    is_floor = links == source.body(FLOOR).id
    arm = arm_model(kinematics.chain.joints, kinematics.chain.axes, own, frames, links)
    are_apart = (arm.links["parent"][frames, None] != frames) | is_floor
    model = with_pairs(arm, are_apart & ~_are_ignored(source, links), is_floor)
    names = (source.body(link).name.replace(FLOOR, THE_FLOOR) for link in links)
    return Body(model, own, frames, tuple(names))


def _are_ignored(source: mujoco.MjModel, links: np.ndarray) -> Bools:
    low, high = np.minimum(links[:, None], links), np.maximum(links[:, None], links)
    return np.isin((low << 16) + high, source.exclude_signature)


def _piece(source: mujoco.MjModel, geom: int, floor_size: float) -> pieces.Pieces:
    size: Floats = source.geom_size[geom]
    match _GEOM(source.geom_type[geom]):
        case _GEOM.mjGEOM_SPHERE:
            return pieces.box(np.zeros(3), size[0])
        case _GEOM.mjGEOM_CAPSULE:
            return pieces.box(np.array([0, 0, size[1]]), size[0])
        case _GEOM.mjGEOM_CYLINDER:
            return pieces.cylinder(size[0], size[1])
        case _GEOM.mjGEOM_MESH:
            mesh = source.mesh(source.geom_dataid[geom])
            corners = source.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
            return pieces.hulls(corners[None].astype(float))
        case _GEOM.mjGEOM_PLANE:
            sunk = np.column_stack([np.eye(3), [0, 0, -floor_size]])
            return pieces.box(np.full(3, floor_size)).placed(sunk)
    return pieces.box(size)
