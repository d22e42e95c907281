"""Write a maker's description again as one driven chain with convex shapes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from hrl_abstraction.errors import InputError, naming
from hrl_abstraction.world.importer import inertia
from hrl_abstraction.world.importer.elements import add
from hrl_abstraction.world.importer.joints import add_joint, offset_of
from hrl_abstraction.world.importer.limits import (
    Limits,
    MoveItLimits,
    driven_range,
    limits_of,
    note_limits,
)
from hrl_abstraction.world.importer.notes import Notes
from hrl_abstraction.world.importer.paths import MeshFinder
from hrl_abstraction.world.importer.roles import Roles, narrowed, roles_of
from hrl_abstraction.world.importer.shapes import LinkShapes, add_solid
from hrl_abstraction.world.importer.tree import Tree

URDF_FILE = "robot.urdf"


@dataclass
class PlainUrdf:
    """A URDF that `load_robot` takes once its limits are complete.

    Attributes:
        limits: By joint, with those that it cannot hold.
        meshes: The contents of the files that it names.
    """

    robot: Element
    limits: dict[str, Limits] = field(default_factory=dict)
    meshes: dict[str, bytes] = field(default_factory=dict)

    def write(self, folder: Path) -> None:
        """Write `URDF_FILE` and its meshes."""
        folder.mkdir(parents=True, exist_ok=True)
        ElementTree.indent(self.robot)
        text = ElementTree.tostring(self.robot, "utf-8", xml_declaration=True)
        for name, content in {URDF_FILE: text + b"\n", **self.meshes}.items():
            (folder / name).write_bytes(content)


def plain_urdf(
    original: Element,
    tip: str,
    hold: Mapping[str, float],
    moveit: Mapping[str, MoveItLimits],
    meshes: MeshFinder,
    notes: Notes,
) -> PlainUrdf:
    """Keep links, joints and collision shapes."""
    tree = Tree.of(original)
    plain = PlainUrdf(Element("robot", name=original.get("name") or "robot"))
    joints = {joint.attrib["name"]: joint for joint in tree.carriers.values()}
    for name, joint in joints.items():
        with naming(f"joint {name}"):
            plain.limits[name] = limits_of(joint, moveit.get(name))
    roles = roles_of(tree, tip, hold, plain.limits)
    notes.add("held still", *(f"{name} at {position:g}" for name, position in roles.held.items()))
    _limit_driven(plain.limits, joints, roles, notes)
    bodies = {name: _driver_of(tree, name, roles.held) for name in tree.links}
    _check_loops(original, bodies)
    _add_links(plain, tree, tip, bodies, meshes, notes)
    for name, joint in joints.items():
        with naming(f"joint {name}"):
            add_joint(plain.robot, joint, roles, plain.limits, notes)
    return plain


def _limit_driven(
    limits: dict[str, Limits], joints: Mapping[str, Element], roles: Roles, notes: Notes
) -> None:
    for name in roles.driven:
        with naming(f"joint {name}"):
            lower, upper = driven_range(joints[name], limits[name], notes)
            note_limits(joints[name], limits[name], notes)
        limits[name] = replace(limits[name], lower=lower, upper=upper)
    for name, mimic in roles.followers.items():
        notes.add("moving with their leaders", f"{name} with {mimic.leader}")
        limits[mimic.leader] = narrowed(limits[mimic.leader], name, limits[name], mimic, notes)


def _driver_of(tree: Tree, link: str, held: Mapping[str, float]) -> str | None:
    """The nearest moving joint above a link. Links that share one are one rigid body."""
    above = [joint.attrib["name"] for joint in tree.chain(link) if joint.get("type") != "fixed"]
    return next((name for name in reversed(above) if name not in held), None)


def _check_loops(original: Element, bodies: Mapping[str, str | None]) -> None:
    """One within a held gripper does no harm."""
    for loop in original.findall("loop"):
        first, second = loop.get("link1", ""), loop.get("link2", "")
        if bodies.get(first) != bodies.get(second):
            raise InputError(
                f"{loop.get('name')}: ties {first} to {second}, and a closed loop cannot be "
                "driven; remove it, or --hold the joints between them"
            )


def _add_links(
    plain: PlainUrdf,
    tree: Tree,
    tip: str,
    bodies: Mapping[str, str | None],
    meshes: MeshFinder,
    notes: Notes,
) -> None:
    chain = tree.chain(tip)
    offsets = {tree.carriers[n]: offset_of(tree.carriers[n]) for n in bodies if bodies[n]}
    arm_length = max(sum(offsets.get(joint, 0.0) for joint in tree.chain(n)) for n in bodies)
    weighed = set()
    for name, source in tree.links.items():
        with naming(f"link {name}"):
            if abs(inertia.mass_of(source)) >= inertia.NEGLIGIBLE_MASS:
                weighed.add(bodies[name])
    for name, source in tree.links.items():
        with naming(f"link {name}"):
            link, moves = add(plain.robot, "link", name=name), bodies[name] is not None
            is_tool = bodies[name] == bodies[tip]
            solids = LinkShapes(source, moves, is_tool, arm_length, meshes, notes).solids()
            for solid in solids:
                add_solid(link, solid, plain.meshes, f"hull{len(plain.meshes)}.stl")
            shapes = [solid.mesh for solid in solids]
            if not moves:  # its inertia never matters
                inertia.add_no_inertia(link)
            elif shapes and bodies[name] not in weighed:
                inertia.guess_inertia(link, shapes)
                notes.add("no mass is given, so it is guessed from the shape of", name)
            elif flaw := inertia.copy_inertia(
                link, source, shapes, arm_length, tree.carriers[name] in chain
            ):
                notes.add(f"<inertia> is {flaw}, so it comes from the mass and shape of", name)
    if plain.robot.find("link/collision") is None:
        raise InputError(
            "no link has a <collision>, or a <visual> whose mesh is found; give the links their "
            "shapes, or add --package NAME=FOLDER"
        )
