"""An object held at the tip. It becomes a link in the URDF, so every model of the robot has it."""

from dataclasses import replace
from functools import lru_cache
from xml.etree import ElementTree

from scipy.spatial.transform import Rotation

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


@lru_cache(maxsize=32)
def with_held(robot: Robot, holding: Holding) -> Robot:
    """The robot with one more link in its tip's rigid body: a primitive, or else a convex hull."""
    tree, meshes = ElementTree.fromstring(robot.urdf), dict(robot.meshes)
    if tree.find(f"link[@name='{HELD}']") is not None:
        raise InputError(f"holding: {robot.name} has a link named '{HELD}' already; rename it")
    link = add(tree, "link", name=HELD)
    solid = _solid(holding.pieces)
    add_solid(link, solid, meshes, _HULL_FILE)
    guess_inertia(link, [solid.mesh], holding.mass)
    joint = add(tree, "joint", name=f"hrl_{HELD}", type="fixed")
    add(joint, "parent", link=robot.profile.tip)
    add(joint, "child", link=HELD)
    urdf = ElementTree.tostring(tree, encoding="unicode")
    return replace(robot, urdf=urdf, meshes=meshes, holding=holding, original=robot.bare)


def _solid(pieces: Pieces) -> Solid:
    if found := as_primitive(pieces):
        kind, pose, size = found
        sizes = {"size": size, "radius": size[:1] / 2, "length": size[2:]}
        return primitive(kind, sizes, pose[:, 3], rpy_of(Rotation.from_matrix(pose[:, :3])))
    core = simplified_hull(core_corners(pieces))
    return Solid(simplified_hull(swollen(core.vertices, pieces.radii.max())))
