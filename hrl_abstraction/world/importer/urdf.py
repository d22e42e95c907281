"""Write a maker's description again as one driven chain with convex shapes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from trimesh import Trimesh
from trimesh.exchange.stl import export_stl

from hrl_abstraction.errors import InputError, naming
from hrl_abstraction.world.importer import inertia
from hrl_abstraction.world.importer.description import add, number
from hrl_abstraction.world.importer.joints import Tree, add_joint, held_positions
from hrl_abstraction.world.importer.shapes import add_shape

URDF_FILE = "robot.urdf"


@dataclass
class PlainUrdf:
    """A URDF that `load_robot` takes once its limits are complete.

    Attributes:
        meshes: The contents of the files that it names.
        notes: What was decided or guessed on the user's behalf.
    """

    robot: Element
    meshes: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def write(self, folder: Path) -> None:
        """Write `URDF_FILE` and its meshes."""
        folder.mkdir(parents=True, exist_ok=True)
        ElementTree.indent(self.robot)
        text = ElementTree.tostring(self.robot, "utf-8", xml_declaration=True)
        for name, content in {URDF_FILE: text + b"\n", **self.meshes}.items():
            (folder / name).write_bytes(content)


def plain_urdf(original: Element, path: Path, tip: str, hold: Mapping[str, float]) -> PlainUrdf:
    """Keep links, joints and collision shapes. `path` is where meshes are looked for from."""
    tree = Tree.of(original)
    held = held_positions(tree, tip, hold)
    plain = PlainUrdf(Element("robot", name=original.get("name") or path.stem))
    bodies = {name: _driver_of(tree, name, held) for name in tree.links}
    shapes = "collision" if original.find("link/collision") is not None else "visual"
    if original.find(f"link/{shapes}") is None:
        raise InputError("no link has a <collision> or a <visual>; give the links their shapes")
    weighed = {
        body
        for name, body in bodies.items()
        if abs(inertia.mass_of(tree.links[name])) >= inertia.NEGLIGIBLE_MASS
    }
    guessed = []
    for name, source in tree.links.items():
        with naming(f"link {name}"):
            link = add(plain.robot, "link", name=name)
            solids = _add_shapes(plain, link, source.findall(shapes), path)
            if bodies[name] is None:  # fixed to the world, so its inertia never matters
                inertia.add_no_inertia(link)
            elif bodies[name] in weighed or not solids:
                inertia.copy_inertia(link, source)
            else:
                inertia.guess_inertia(link, solids)
                guessed.append(name)
    for joint in tree.carriers.values():
        with naming(f"joint {joint.get('name')}"):
            add_joint(plain.robot, joint, held)
    driven = [joint for joint in tree.chain(tip) if joint.get("name") in bodies.values()]
    findings = {
        "held still": [f"{name} at {position:g}" for name, position in held.items()],
        "continuous, so limited to a turn each way": [
            joint.attrib["name"] for joint in driven if joint.get("type") == "continuous"
        ],
        "dry friction is left out of": [
            joint.attrib["name"] for joint in driven if number(joint.find("dynamics"), "friction")
        ],
        "no mass is given, so it is guessed from the shape of": guessed,
        "no <collision> is given, so contacts use": ["<visual>"] * (shapes == "visual"),
    }
    plain.notes += [f"{what}: {', '.join(names)}" for what, names in findings.items() if names]
    return plain


def _driver_of(tree: Tree, link: str, held: Mapping[str, float]) -> str | None:
    """The nearest driven joint above a link. Links that share one are one rigid body."""
    above = [joint.attrib["name"] for joint in tree.chain(link) if joint.get("type") != "fixed"]
    return next((name for name in reversed(above) if name not in held), None)


def _add_shapes(
    plain: PlainUrdf, link: Element, shapes: list[Element], path: Path
) -> list[Trimesh]:
    solids = []
    for shape in shapes:
        if (solid := add_shape(link, shape, path)) is None:
            continue
        solids.append(solid)
        if (mesh := link[-1].find("geometry/mesh")) is not None:
            mesh.set("filename", f"hull{len(plain.meshes)}.stl")
            plain.meshes[mesh.attrib["filename"]] = export_stl(solid)
    return solids
