"""Convex pieces in the plainer terms that MuJoCo, a URDF, RViz and pictures take."""

from itertools import product
from typing import Literal, NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.pieces import BOX, CYLINDER, Pieces

_TURNS = np.linspace(0, 2 * np.pi, 48, endpoint=False)
CIRCLE = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
_CORNERS = {  # of a core whose half size is 1
    BOX: np.array(list(product((-1.0, 1.0), repeat=3))),
    CYLINDER: np.array([(*point, z) for point in CIRCLE for z in (-1, 1)]),
}
_BALL = np.array([(*(r * point), z) for z, r in CIRCLE[:25:2] for point in CIRCLE[::2]])


class Primitive(NamedTuple):
    """A solid that every library knows, with its (3, 4) pose and its full extent along its axes."""

    kind: Literal["box", "cylinder", "sphere"]
    pose: Floats
    size: Floats


def as_primitive(pieces: Pieces) -> Primitive | None:
    """The one primitive that they are, if they are one."""
    if len(pieces.kinds) > 1 or pieces.counts.any():
        return None
    (kind,), (pose,), (half,), (radius,) = pieces[:4]
    if are_spheres(pieces):
        return Primitive("sphere", pose, np.full(3, 2 * radius))
    return None if radius else Primitive("box" if kind == BOX else "cylinder", pose, 2 * half)


def are_spheres(pieces: Pieces) -> bool:
    """Whether each is a sphere, about the position in its pose."""
    return not pieces.halves.any()


def core_corners(pieces: Pieces) -> Floats:
    """(n, 3) the corners of all cores, with a cylinder's rims as polygons."""
    if are_spheres(pieces):
        return pieces.poses[:, :, 3]
    owners = np.repeat(np.arange(len(pieces.kinds)), pieces.counts)
    corners = [_placed(pieces.corners[:, None], pieces.poses[owners])]
    for kind, unit in _CORNERS.items():
        chosen = pieces.kinds == kind
        corners.append(_placed(unit * pieces.halves[chosen, None], pieces.poses[chosen]))
    return np.concatenate(corners)


def swollen(points: Floats, radius: float) -> Floats:
    """Points on a sphere about each of (n, 3) points."""
    return (points[:, None] + radius * _BALL).reshape(-1, 3) if radius else points


def triangles_of(pieces: Pieces) -> Floats:
    """(n, 3, 3) the pieces themselves if they are triangles, or else the faces of their hull."""
    points = core_corners(pieces)
    if (pieces.counts == 3).all():
        return points.reshape(-1, 3, 3)
    points = swollen(points, pieces.radii.max())
    hull = ConvexHull(points, qhull_options="QJ")
    faces = points[hull.simplices]
    normals = np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])
    looks_out = np.vecdot(normals, hull.equations[:, :3]) > 0
    return np.where(looks_out[:, None, None], faces, faces[:, ::-1])


def coarsened(elements: Floats, most: int) -> Floats:
    """At most so many (n, 3) points or (n, 3, 3) triangles that look like these, for drawing.

    The corners in each cell of an ever coarser grid merge into one of them.
    """
    cell = np.ptp(elements.reshape(-1, 3), axis=0).max() / 300 + 1e-9
    while len(elements) > most:
        corners = elements.reshape(-1, 3)
        cells = (corners // cell).astype(np.int64) @ [1, 2**10, 2**20]
        _, firsts, owners = np.unique(cells, return_index=True, return_inverse=True)
        merged = np.sort(owners.reshape(len(elements), -1), axis=1)
        merged = merged[np.diff(merged).all(axis=1)]  # without triangles that have collapsed
        codes = merged @ len(firsts) ** np.arange(merged.shape[1])
        distinct = merged[np.unique(codes, return_index=True)[1]]
        elements = corners[firsts[distinct]].reshape(-1, *elements.shape[1:])
        cell *= 1.5
    return elements


def _placed(points: Floats, poses: Floats) -> Floats:
    return (points @ poses[:, :, :3].mT + poses[:, None, :, 3]).reshape(-1, 3)
