"""An object held at the tip. It becomes a link in the URDF, so every model of the robot has it."""

from dataclasses import replace
from functools import lru_cache
from xml.etree import ElementTree

import numpy as np
from scipy.spatial import ConvexHull, HalfspaceIntersection
from scipy.spatial.transform import Rotation

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.geometry.pieces import Pieces
from hrl_abstraction.world.importer.elements import add, rpy_of
from hrl_abstraction.world.importer.hulls import simplified_hull
from hrl_abstraction.world.importer.inertia import guess_inertia
from hrl_abstraction.world.importer.shapes import Solid, add_solid, primitive
from hrl_abstraction.world.obstacles import Holding
from hrl_abstraction.world.outlines import as_primitive, core_corners, swollen
from hrl_abstraction.world.robot import HELD, Robot

_HULL_FILE = "held.stl"
_LEAST_CORE = 0.1  # of its thickness, that a thin object keeps under its skin


@lru_cache(maxsize=32)
def with_held(robot: Robot, holding: Holding, skin: float = 0.0) -> Robot:
    """The robot with one more link in its tip's rigid body: a primitive, or else a convex hull.

    Args:
        skin: Metres of it, all round, that have weight and touch nothing.
    """
    tree, meshes = ElementTree.fromstring(robot.urdf), dict(robot.meshes)
    if tree.find(f"link[@name='{HELD}']") is not None:
        raise InputError(f"holding: {robot.name} has a link named '{HELD}' already; rename it")
    link = add(tree, "link", name=HELD)
    add_solid(link, _solid(holding.pieces, skin), meshes, _HULL_FILE)
    guess_inertia(link, [_solid(holding.pieces, 0.0).mesh], holding.mass)
    joint = add(tree, "joint", name=f"hrl_{HELD}", type="fixed")
    add(joint, "parent", link=robot.profile.tip)
    add(joint, "child", link=HELD)
    urdf = ElementTree.tostring(tree, encoding="unicode")
    return replace(robot, urdf=urdf, meshes=meshes, holding=holding, original=robot.bare)


def _solid(pieces: Pieces, skin: float) -> Solid:
    if found := as_primitive(pieces):
        kind, pose, size = found
        size = np.maximum(size - 2 * skin, _LEAST_CORE * size)
        sizes = {"size": size, "radius": size[:1] / 2, "length": size[2:]}
        return primitive(kind, sizes, pose[:, 3], rpy_of(Rotation.from_matrix(pose[:, :3])))
    core = simplified_hull(core_corners(pieces))
    hull = simplified_hull(swollen(core.vertices, pieces.radii.max()))
    return Solid(simplified_hull(_inset(hull.vertices, skin)) if skin else hull)


def _inset(corners: Floats, skin: float) -> Floats:
    """The corners of their hull, once each face has been pushed in."""
    faces, middle = ConvexHull(corners).equations, corners.mean(axis=0)
    faces[:, 3] += np.minimum(skin, (_LEAST_CORE - 1) * (faces @ [*middle, 1]))
    return HalfspaceIntersection(faces, middle, qhull_options="QJ").intersections
