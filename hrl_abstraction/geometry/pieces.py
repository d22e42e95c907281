"""Convex pieces, of which every link and every obstacle is made. Lengths are in metres.

A pose is a (3, 4) array: a rotation, and beside it a position.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hrl_abstraction.arrays import Floats, Ints

BOX, CYLINDER, HULL = range(3)


class Pieces(NamedTuple):
    """Each is all points within its radius of a core: a box, a cylinder along z, or a hull.

    So a sphere is a box of no size, and a capsule is a box of no width.

    Attributes:
        poses: (n, 3, 4) of each core's middle.
        halves: (n, 3) half the core's extent along its own axes.
        counts: (n,) how many rows of `corners` are each piece's; 0 unless it is a hull.
        corners: (sum of counts, 3) each in its piece's own frame.
    """

    kinds: Ints
    poses: Floats
    halves: Floats
    radii: Floats
    counts: Ints
    corners: Floats

    def placed(self, pose: Floats) -> "Pieces":
        """The same pieces, given in a frame that has this pose."""
        poses = pose[:, :3] @ self.poses
        poses[:, :, 3] += pose[:, 3]
        return self._replace(poses=poses)


def box(half_size: Floats, radius: float = 0.0) -> Pieces:
    """One box about the origin, swollen by a radius."""
    return _plain(BOX, np.zeros((1, 3)), half_size, radius)


def cylinder(radius: float, half_height: float) -> Pieces:
    """One cylinder about the origin, along z."""
    return _plain(CYLINDER, np.zeros((1, 3)), np.array([radius, radius, half_height]), 0.0)


def spheres(centres: Floats, radius: float) -> Pieces:
    """A sphere about each of (n, 3) points."""
    return _plain(BOX, centres, np.zeros(3), radius)


def hulls(corners: Floats) -> Pieces:
    """The convex hull of each of (n, corners, 3) sets of points, such as a mesh's triangles."""
    count, each = corners.shape[:2]
    centred = corners - corners.mean(axis=1, keepdims=True)
    axes = np.linalg.eigh(centred.mT @ centred)[1]
    axes[:, :, 0] *= np.sign(np.linalg.det(axes))[:, None]
    local = corners @ axes
    low, high = local.min(axis=1), local.max(axis=1)
    middles = (low + high) / 2
    return Pieces(
        np.full(count, HULL),
        np.concatenate([axes, axes @ middles[..., None]], axis=2),
        (high - low) / 2,
        np.zeros(count),
        np.full(count, each),
        (local - middles[:, None]).reshape(-1, 3),
    )


def joined(parts: Iterable[Pieces]) -> Pieces:
    """All their pieces, in order."""
    return Pieces(*map(np.concatenate, zip(_NONE, *parts, strict=True)))


def _plain(kind: int, centres: Floats, half_size: Floats, radius: float) -> Pieces:
    count = len(centres)
    poses = np.tile(np.eye(3, 4), (count, 1, 1))
    poses[:, :, 3] = centres
    halves = np.full((count, 3), half_size, dtype=float)
    radii = np.full(count, radius, dtype=float)
    return Pieces(
        np.full(count, kind), poses, halves, radii, np.zeros(count, int), np.empty((0, 3))
    )


_NONE = spheres(np.empty((0, 3)), 0.0)
