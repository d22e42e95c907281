"""An object held at the tip. It becomes a link in the URDF, so every model of the robot has it."""

from dataclasses import replace
from functools import lru_cache
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from scipy.spatial.transform import Rotation
from trimesh import Trimesh
from trimesh.exchange.stl import export_stl

from hrl_abstraction.errors import InputError
from hrl_abstraction.geometry.pieces import Pieces
from hrl_abstraction.world.importer.description import add
from hrl_abstraction.world.importer.inertia import guess_inertia
from hrl_abstraction.world.importer.shapes import add_shape, simplified_hull
from hrl_abstraction.world.obstacles import Holding
from hrl_abstraction.world.outlines import Primitive, as_primitive, core_corners, swollen
from hrl_abstraction.world.robot import HELD, Robot

_HULL_FILE = "held.stl"


@lru_cache(maxsize=32)
def with_held(robot: Robot, holding: Holding) -> Robot:
    """The robot with one more link in its tip's rigid body: a primitive, or else a convex hull."""
    tree, meshes = ElementTree.fromstring(robot.urdf), dict(robot.meshes)
    if tree.find(f"link[@name='{HELD}']") is not None:
        raise InputError(f"holding: {robot.name} has a link named '{HELD}' already; rename it")
    link = add(tree, "link", name=HELD)
    if primitive := as_primitive(holding.pieces):
        solid = add_shape(link, _collision(primitive), robot.path)
        assert solid is not None
    else:
        solid = _hull(holding.pieces)
        add(add(add(link, "collision"), "geometry"), "mesh", filename=_HULL_FILE)
        meshes[_HULL_FILE] = export_stl(solid)
    guess_inertia(link, [solid], density=holding.mass / solid.volume)
    joint = add(tree, "joint", name=f"hrl_{HELD}", type="fixed")
    add(joint, "parent", link=robot.profile.tip)
    add(joint, "child", link=HELD)
    urdf = ElementTree.tostring(tree, encoding="unicode")
    return replace(robot, urdf=urdf, meshes=meshes, holding=holding, original=robot.bare)


def _collision(primitive: Primitive) -> Element:
    kind, pose, size = primitive
    collision = Element("collision")
    rpy = Rotation.from_matrix(pose[:, :3]).as_euler("xyz", suppress_warnings=True)
    add(collision, "origin", xyz=pose[:, 3], rpy=rpy)
    add(add(collision, "geometry"), kind, size=size, radius=size[0] / 2, length=size[2])
    return collision


def _hull(pieces: Pieces) -> Trimesh:
    core = simplified_hull(core_corners(pieces))
    return simplified_hull(swollen(core.vertices, pieces.radii.max()))
