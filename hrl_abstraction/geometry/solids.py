"""Convex pieces as compiled code reads them."""

import math

import numpy as np

from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.geometry.compiled import Record, inlined, table_of
from hrl_abstraction.geometry.frames import Vector, vector_in_lane
from hrl_abstraction.geometry.lanes import (
    WIDTH,
    Lanes,
    first_lane,
    lane_of,
    larger,
    largest,
    load,
    root,
    splat,
    where,
)
from hrl_abstraction.geometry.pieces import BOX, CYLINDER, Pieces

SOLID = np.dtype(
    [
        ("pose", "f4", (4, 3)),  # axes and origin, in its frame
        ("half", "f4", 3),
        ("radius", "f4"),
        ("kind", "i4"),
        ("frame", "i4"),
        ("owner", "i4"),  # the number of its link or obstacle; -1 for a box round several
        ("corners", "i4", 2),  # first and past the last
        (
            "spheres",
            "i4",
            2,
        ),  # likewise, of those that cover a link's piece; the first holds it all
        ("span", "i4"),  # how many rows its part of the tree takes: 1 for a piece
    ],
    align=True,
)
SOLIDS = table_of(SOLID)


def solids_of(pieces: Pieces, owners: Ints, first_corner: int = 0) -> np.ndarray:
    """A row for each piece. Its corners are counted from `first_corner`."""
    solids = np.zeros(len(owners), SOLID)
    solids["pose"], solids["half"], solids["radius"] = pieces.poses.mT, pieces.halves, pieces.radii
    solids["kind"], solids["owner"], solids["span"] = pieces.kinds, owners, 1
    ends = first_corner + pieces.counts.cumsum()
    solids["corners"][:, 0], solids["corners"][:, 1] = ends - pieces.counts, ends
    return solids


def corner_table(*corners: Floats) -> Floats:
    """(3, corners), with room to `load` past the last."""
    return np.concatenate([*corners, np.zeros((WIDTH, 3))]).T.astype(np.float32, order="C")


@inlined
def farthest_point(solid: Record, corners: Floats, direction: Vector) -> Vector:
    """The point of a core that lies farthest along a direction, both in the solid's own frame."""
    x, y, z = direction
    if solid.kind == BOX:
        flat = math.copysign(solid.half[0], x), math.copysign(solid.half[1], y)
    elif solid.kind == CYLINDER:
        scale = solid.half[0] / math.sqrt(x * x + y * y + 1e-60)
        flat = scale * x, scale * y
    else:
        best, blocks, end = splat(-np.inf), splat(0), solid.corners[1]
        for first in range(solid.corners[0], end, WIDTH):
            along = load(corners, 0, first) * x + load(corners, 1, first) * y
            along = along + load(corners, 2, first) * z
            better = (along > best) & ((1 << min(end - first, WIDTH)) - 1)
            best = where(better, along, best)
            blocks = where(better, first - solid.corners[0], blocks)
        lane = first_lane(best >= largest(best)) % WIDTH
        return vector_in_lane(corners, 0, solid.corners[0] + int(lane_of(blocks, lane)) + lane)
    return flat[0], flat[1], math.copysign(solid.half[2], z)


@inlined
def squared_gap(solid: Record, point: Vector) -> Lanes:
    """From points in a solid's own frame to its core or, for a hull, to the box round that."""
    x, y, z = point
    beyond_z = larger(abs(z) - solid.half[2], 0)
    if solid.kind == CYLINDER:
        beside = larger(root(x * x + y * y) - solid.half[0], 0)
        return beside * beside + beyond_z * beyond_z
    beyond_x, beyond_y = larger(abs(x) - solid.half[0], 0), larger(abs(y) - solid.half[1], 0)
    return beyond_x * beyond_x + beyond_y * beyond_y + beyond_z * beyond_z
