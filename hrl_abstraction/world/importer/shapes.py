"""A link's shapes as convex solids: primitives as they are, and meshes as their hulls."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation
from trimesh.exchange.stl import export_stl

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.importer.elements import add, numbers, origin_of
from hrl_abstraction.world.importer.hollows import convex_parts, is_hollow
from hrl_abstraction.world.importer.hulls import (
    MAX_PIECES,
    piece_hulls,
    read_pieces,
    simplified_hull,
)
from hrl_abstraction.world.importer.notes import Notes
from hrl_abstraction.world.importer.paths import MeshFinder, MissingMeshError
from hrl_abstraction.world.importer.sizes import check_length, is_outsized

THINNEST = 1e-3  # m, which a flat shape is given
_SIZES = {
    "box": {"size": 3},
    "sphere": {"radius": 1},
    "cylinder": {"radius": 1, "length": 1},
    "capsule": {"radius": 1, "length": 1},
}


@dataclass(frozen=True)
class Solid:
    """A convex `mesh` in its link's frame. A primitive also has its URDF's attributes."""

    mesh: trimesh.Trimesh
    kind: str = "mesh"
    sizes: Mapping[str, Floats] = field(default_factory=dict)
    origin: Mapping[str, Floats] = field(default_factory=dict)


def primitive(kind: str, sizes: Mapping[str, Floats], place: Floats, angles: Floats) -> Solid:
    """A box, a sphere or a cylinder."""
    match kind:
        case "box":
            mesh = trimesh.creation.box(sizes["size"])
        case "sphere":
            mesh = trimesh.creation.icosphere(radius=sizes["radius"][0])
        case _:
            mesh = trimesh.creation.cylinder(sizes["radius"][0], sizes["length"][0])
    return Solid(_placed(mesh, place, angles), kind, sizes, {"xyz": place, "rpy": angles})


def add_solid(link: Element, solid: Solid, meshes: dict[str, bytes], filename: str) -> None:
    """Add a <collision> to a link, and a hull's file to `meshes`."""
    collision = add(link, "collision")
    if solid.kind == "mesh":
        add(add(collision, "geometry"), "mesh", filename=filename)
        meshes[filename] = export_stl(solid.mesh)
    else:
        add(collision, "origin", **solid.origin)
        add(add(collision, "geometry"), solid.kind, **solid.sizes)


@dataclass(frozen=True)
class LinkShapes:
    """Reads the shapes of one link.

    Attributes:
        moves: If not, it may be a wide table or a far wall, so only its thickness is judged.
        is_tool: Whether it moves as one with the tip.
    """

    link: Element
    moves: bool
    is_tool: bool
    arm_length: float
    meshes: MeshFinder
    notes: Notes

    def solids(self) -> list[Solid]:
        """Those of its <collision> elements, or else of its <visual> ones."""
        if solids := self._read("collision"):
            return solids
        try:
            solids = self._read("visual")
        except MissingMeshError as error:
            self._note("no <collision> and a missing visual mesh, so nothing collides on", error)
        if solids:
            self._note("no <collision> is given, so contacts use the <visual> of")
        return solids

    def _read(self, tag: str) -> list[Solid]:
        solids = []
        for shape in self.link.findall(tag):
            known = (*_SIZES, "mesh", "hull")
            geometries = [each for each in shape.findall("geometry/*") if each.tag in known]
            if not geometries and (tag == "collision" or shape.find("geometry/*") is not None):
                raise InputError(f"<{tag}> needs a <geometry> of {', '.join(_SIZES)} or mesh")
            place, angles = origin_of(shape)
            if self.moves:
                check_length(f"<{tag}> <origin>", place, self.arm_length)
            for geometry in geometries:
                if geometry.tag in _SIZES:
                    solids += self._primitives(geometry, place, angles)
                else:
                    solids += [Solid(_placed(h, place, angles)) for h in self._hulls(geometry)]
        return solids

    def _primitives(self, geometry: Element, place: Floats, angles: Floats) -> list[Solid]:
        kind = geometry.tag
        sizes = {key: numbers(geometry, key, [0] * count) for key, count in _SIZES[kind].items()}
        lengths = np.concatenate(list(sizes.values()))
        if (lengths < 0).any():
            raise InputError(f"<{kind}> has a size of {lengths.min():g}; make it positive")
        if not lengths.any():
            self._note("a shape without any size is left out of")
            return []
        if self.moves or is_outsized(lengths.min(), self.arm_length):
            check_length(f"<{kind}> {' and '.join(sizes)}", lengths, self.arm_length)
        if not lengths.all():
            self._note("a flat shape is made 1 mm thick on")
            sizes = {key: np.where(size > 0, size, THINNEST) for key, size in sizes.items()}
        if kind != "capsule":
            return [primitive(kind, sizes, place, angles)]
        half = Rotation.from_euler("xyz", angles).apply([0, 0, sizes["length"][0] / 2])
        ends = [
            primitive("sphere", {"radius": sizes["radius"]}, end, angles)
            for end in (place - half, place + half)
        ]
        return [primitive("cylinder", sizes, place, angles), *ends]

    def _hulls(self, geometry: Element) -> list[trimesh.Trimesh]:
        if geometry.tag == "hull":  # MuJoCo has read the mesh
            count = len(geometry.get("corners", "").split()) // 3 or 1
            corners = numbers(geometry, "corners", [0] * 3 * count).reshape(-1, 3)
            self._check_mesh(geometry.get("name", ""), corners)
            return [simplified_hull(corners)]
        address, scale = geometry.get("filename", ""), numbers(geometry, "scale", [1, 1, 1])
        pieces = read_pieces(self.meshes.find(address))
        points = [np.array(piece.vertices) * scale for piece in pieces]
        self._check_mesh(address, np.vstack(points))
        parts: list[Floats] = []
        for piece, corners in zip(pieces, points, strict=True):
            mesh = trimesh.Trimesh(corners, piece.faces)
            if len(parts) <= MAX_PIECES and is_hollow(mesh, self.is_tool):
                self._note("a hollow mesh is cut into convex parts on")
                parts += convex_parts(mesh, address)
            else:
                parts.append(corners)
        hulls = piece_hulls(parts)
        if len(hulls) > MAX_PIECES:
            self._note(f"a mesh of over {MAX_PIECES} pieces gets one hull on")
            return [simplified_hull(np.vstack(points))]
        return hulls

    def _check_mesh(self, name: str, points: Floats) -> None:
        sides = np.ptp(points, axis=0)
        size = np.abs(points).max() if self.moves else max(sides.min(), sides.max() / 8)
        if is_outsized(size, self.arm_length):
            raise InputError(
                f"mesh {name}: is {sides.max():.4g} m long and reaches {np.abs(points).max():.4g} m"
                f" out, on an arm of {self.arm_length:.2g} m; if it is in millimetres, give it "
                f'scale="0.001 0.001 0.001", which makes it {sides.max() / 1000:.3g} m long'
            )
        if sides.max() < THINNEST:
            self._note("a mesh is under 1 mm long, so check its scale, on")

    def _note(self, finding: str, reason: Exception | None = None) -> None:
        name = self.link.attrib["name"]
        self.notes.add(finding, f"{name} ({reason})" if reason else name)


def _placed(mesh: trimesh.Trimesh, place: Floats, angles: Floats) -> trimesh.Trimesh:
    mesh.vertices = Rotation.from_euler("xyz", angles).apply(np.array(mesh.vertices)) + place
    return mesh
