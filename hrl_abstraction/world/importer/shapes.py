"""A link's collision shapes: primitives as they are, and each mesh as its convex hull."""

from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
import trimesh
from scipy.linalg import null_space
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.importer.description import add, mesh_path, numbers
from hrl_abstraction.world.shapes.mesh import read_mesh

HULL_TOLERANCE = 5e-4  # m by which a mesh may stick out of its simplified hull
_SIZES = {
    "box": {"size": 3},
    "sphere": {"radius": 1},
    "cylinder": {"radius": 1, "length": 1},
}


def add_shape(link: Element, shape: Element, description: Path) -> trimesh.Trimesh | None:
    """Copy a <collision> or <visual> into a link. Returns its solid, or None if it has no size."""
    geometry = shape.find("geometry/*")
    if geometry is None or geometry.tag not in (*_SIZES, "mesh"):
        raise InputError(f"<{shape.tag}> needs a <geometry> of box, cylinder, sphere or mesh")
    sizes = {
        key: numbers(geometry, key, [0] * count)
        for key, count in _SIZES.get(geometry.tag, {}).items()
    }
    if any((size <= 0).any() for size in sizes.values()):
        return None
    place = numbers(shape.find("origin"), "xyz", [0, 0, 0])
    angles = numbers(shape.find("origin"), "rpy", [0, 0, 0])
    match geometry.tag:
        case "mesh":
            points = _read_points(mesh_path(geometry.get("filename", ""), description))
            solid = simplified_hull(points * numbers(geometry, "scale", [1, 1, 1]))
        case "box":
            solid = trimesh.creation.box(sizes["size"])
        case "sphere":
            solid = trimesh.creation.icosphere(radius=sizes["radius"][0])
        case _:
            solid = trimesh.creation.cylinder(sizes["radius"][0], sizes["length"][0])
    solid.vertices = Rotation.from_euler("xyz", angles).apply(np.array(solid.vertices)) + place
    collision = add(link, "collision")
    if sizes:  # a hull's corners are already in the link's frame
        add(collision, "origin", xyz=place, rpy=angles)
    add(add(collision, "geometry"), geometry.tag, **sizes)
    return solid


def simplified_hull(points: Floats) -> trimesh.Trimesh:
    """The convex hull of enough of the points to keep the rest within `HULL_TOLERANCE` of it."""
    if np.linalg.matrix_rank(points - points[0], tol=1e-6) < 3:  # MuJoCo needs a volume
        points = (points[:, None] + HULL_TOLERANCE * np.eye(4, 3)).reshape(-1, 3)
    left = points[ConvexHull(points).vertices]
    kept = left[:1]
    while len(kept) < 4:  # a first solid: each corner is the farthest from those before it
        across = null_space(kept - kept[0])
        kept = np.vstack([kept, left[np.linalg.norm((left - kept[0]) @ across, axis=1).argmax()]])
    while True:
        faces = ConvexHull(kept).equations
        heights = left @ faces[:, :3].T + faces[:, 3]
        is_outside = heights.max(axis=1) > HULL_TOLERANCE
        if not is_outside.any():
            return trimesh.convex.convex_hull(kept)
        highest = np.unique(heights.argmax(axis=0))  # over each face
        kept = np.vstack([kept, left[highest[is_outside[highest]]]])
        left = left[heights.max(axis=1) > 0]


def _read_points(path: Path) -> Floats:
    if not path.is_file():
        raise InputError(f"mesh {path}: no such file; restore it, or add --package NAME=FOLDER")
    try:
        points = np.array(read_mesh(path).vertices)
    except ValueError as error:
        raise InputError(f"mesh {path}: {error}") from None
    if not len(points) or not np.isfinite(points).all():
        raise InputError(f"mesh {path}: holds no triangles; export it again as STL")
    return points
