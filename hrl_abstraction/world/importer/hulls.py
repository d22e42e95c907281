"""A mesh file as convex hulls: one for each piece that it has."""

from pathlib import Path
from typing import cast

import numpy as np
import trimesh
from scipy.linalg import null_space
from scipy.spatial import ConvexHull

from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.shapes.mesh import read_parts

HULL_TOLERANCE = 5e-4  # m by which a mesh may stick out of its simplified hull
MAX_PIECES = 64  # of one file
_BATCH = 500  # points, whose heights fit the processor's cache
_SNUG = 1.01  # two pieces whose common hull is no larger than this many of them are one


def read_pieces(path: Path) -> list[trimesh.Trimesh]:
    """The closed pieces of each of a file's objects, and all open surfaces as one more."""
    try:
        parts = [part for part in read_parts(path) if len(part.faces)]
    except ValueError as error:
        raise InputError(f"mesh {path}: {error}") from None
    if not parts or not all((np.abs(part.vertices) < 1e9).all() for part in parts):
        raise InputError(f"mesh {path}: holds no triangles, or NaN; export it again as STL")
    pieces = [piece for part in parts for piece in _connected(part)]
    closed = [piece for piece in pieces if piece.is_watertight]
    surfaces = [piece for piece in pieces if not piece.is_watertight]
    groups = [[piece] for piece in closed] + ([surfaces] if surfaces else [])
    return [
        cast(trimesh.Trimesh, trimesh.util.concatenate(group))
        for group in (groups if len(groups) > 1 else [parts])
    ]


def piece_hulls(pieces: list[Floats]) -> list[trimesh.Trimesh]:
    """A hull for the points of each piece. Pieces that leave no hollow between them share one."""
    if len(pieces) == 1:
        return [simplified_hull(pieces[0])]
    groups: list[tuple[Floats, float]] = []
    hulls = [(simplified_hull(points), points) for points in pieces]
    for hull, points in sorted(hulls, key=lambda pair: -pair[0].volume):
        for index, (others, volume) in enumerate(groups):
            both = ConvexHull(np.vstack([others, points, hull.vertices]))
            if both.volume <= _SNUG * volume + hull.volume:
                groups[index] = both.points[both.vertices], both.volume
                break
        else:
            groups.append((points, hull.volume))
        if len(groups) > MAX_PIECES:  # merging more would take long, and not be enough
            return [hull for hull, _ in hulls]
    return [simplified_hull(points) for points, _ in groups]


def simplified_hull(points: Floats) -> trimesh.Trimesh:
    """The convex hull of enough of the points to keep the rest within `HULL_TOLERANCE` of it."""
    if np.linalg.matrix_rank(points - points[0], tol=1e-6) < 3:  # MuJoCo needs a volume
        points = (points[:, None] + HULL_TOLERANCE * np.eye(4, 3)).reshape(-1, 3)
    left = points[ConvexHull(points).vertices]
    kept = left[:1]
    while len(kept) < 4:  # a first solid: each corner is the farthest from those before it
        across = null_space(kept - kept[0])
        kept = np.vstack([kept, left[np.linalg.norm((left - kept[0]) @ across, axis=1).argmax()]])
    corners = left
    while len(left := corners[heights_over(corners, kept)[0] > HULL_TOLERANCE]):
        while len(left):  # a point that is let go here may be over a later face
            heights, faces = heights_over(left, kept)
            order = np.argsort(-heights)[: (heights > HULL_TOLERANCE).sum()]
            highest = order[np.unique(faces[order], return_index=True)[1]]  # over each face
            kept, left = np.vstack([kept, left[highest]]), left[order]
    return trimesh.convex.convex_hull(kept)


def heights_over(points: Floats, corners: Floats) -> tuple[Floats, Ints]:
    """The most by which each point is over a face of the corners' hull, and which face that is."""
    planes = ConvexHull(corners).equations
    batches = np.array_split(points, 1 + len(points) // _BATCH)
    faces = np.hstack([(b @ planes[:, :3].T + planes[:, 3]).argmax(axis=1) for b in batches])
    return (points * planes[faces, :3]).sum(axis=1) + planes[faces, 3], faces


def _connected(part: trimesh.Trimesh) -> list[trimesh.Trimesh]:
    welded = trimesh.Trimesh(part.vertices, part.faces)
    groups = trimesh.graph.connected_components(welded.edges, engine="scipy")
    if len(groups) > 10 * MAX_PIECES:  # loose triangles
        return [welded]
    faces = (welded.faces[np.isin(welded.faces[:, 0], group)] for group in groups)
    return [trimesh.Trimesh(welded.vertices, own) for own in faces]
