"""A triangle mesh. It may be open or hollow, as a bin is."""

import io
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, model_validator

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.pieces import Pieces, hulls
from hrl_abstraction.world.quantities import Length
from hrl_abstraction.world.shape import Shape, ShapeFile, check_count
from hrl_abstraction.world.shapes.tidying import read_tidied, reading

if TYPE_CHECKING:
    import trimesh

_MOST_HULL_FACES = 2000  # a finer hull is slower to search than a tree of its triangles
_WIDEST = 25  # m; a wider mesh was drawn in millimetres, and would leave the arm free inside it


class MeshFile(ShapeFile):
    """STL, OBJ, PLY, COLLADA, glTF, or another format that trimesh reads."""

    ELEMENTS, SAVED_SUFFIX = "triangles", ".stl"

    @classmethod
    def read(cls, path: Path) -> Self:
        parts = read_parts(path)
        return cls(np.concatenate([np.empty((0, 3, 3)), *(part.triangles for part in parts)]))

    def content(self) -> bytes:
        from trimesh.exchange.stl import export_stl

        return export_stl(_as_trimesh(self.elements))


def _for_each_axis(scale: Any) -> Any:
    return scale if isinstance(scale, list | tuple) else [scale] * 3


class Mesh(Shape):
    """One that is closed and convex is solid. Any other is its surface alone."""

    file: MeshFile
    scale: Annotated[tuple[Length, Length, Length], BeforeValidator(_for_each_axis)] = (1.0,) * 3
    """Metres per unit of the file: one number, or one for each axis."""

    @model_validator(mode="after")
    def _check_unit(self) -> Self:
        width = (np.ptp(self.file.elements, axis=(0, 1)) * self.scale).max()
        if width > _WIDEST:
            raise ValueError(
                f"the mesh is {width:,.0f} m across, and the limit is {_WIDEST}; "
                "if it is in millimetres, give scale: 0.001"
            )
        return self

    def pieces(self) -> Pieces:
        triangles = self.file.elements
        if len(triangles) <= _MOST_HULL_FACES:
            mesh = _as_trimesh(triangles).process()
            if mesh.is_convex:
                return hulls(mesh.vertices[None] * self.scale)
        return hulls(triangles * self.scale)


def read_parts(path: Path) -> list["trimesh.Trimesh"]:
    """A file's objects, in metres if it states its unit. Raises ValueError."""
    import trimesh  # slow to import, and few scenes need it

    content = io.BytesIO(read_tidied(path))
    beside, kind = trimesh.resolvers.FilePathResolver(str(path)), path.suffix.lower()[1:]
    options: dict[str, Any] = {"skip_materials": True, "split_objects": True}
    with reading("export it as STL"):
        scene = trimesh.load_scene(content, kind, beside, process=False, **options)
        placed = (scene.geometry[scene.graph[node][1]] for node in scene.graph.nodes_geometry)
        count = sum(len(getattr(each, "faces", ())) for each in placed)
    check_count(count, "triangles")  # before the copies of an object are made
    with reading("export it as STL"):
        parts = [part for part in scene.dump() if isinstance(part, trimesh.Trimesh)]
        for part in parts:
            part.vertices = part.vertices * trimesh.units.unit_conversion(scene.units or "m", "m")
    if any(((part.faces < 0) | (part.faces >= len(part.vertices))).any() for part in parts):
        raise ValueError("a face names a vertex that is not there; export it again")
    return parts


def _as_trimesh(triangles: Floats) -> "trimesh.Trimesh":
    import trimesh

    corners = np.arange(3 * len(triangles)).reshape(-1, 3)
    return trimesh.Trimesh(triangles.reshape(-1, 3), corners, process=False)
