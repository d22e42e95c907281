"""A point cloud."""

import io
import re
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import suggest
from hrl_abstraction.geometry.pieces import Pieces, spheres
from hrl_abstraction.world.quantities import Length
from hrl_abstraction.world.shape import MAX_ELEMENTS, Shape, ShapeFile, check_count
from hrl_abstraction.world.shapes.tidying import read_tidied, reading

_DECLARED_COUNT = re.compile(rb"^(?:element vertex|POINTS) +(\d+)", re.MULTILINE)  # PLY, PCD
FARTHEST_MEDIAN = 50  # m from its origin; a farther cloud is in millimetres


class CloudFile(ShapeFile):
    """Points with a NaN or an infinity, which is how a camera says "no depth", are left out."""

    ELEMENTS, SAVED_SUFFIX = "points", ".npy"

    @classmethod
    def read(cls, path: Path) -> Self:
        suffix = path.suffix.lower()
        if suffix not in _READERS:
            raise ValueError(f"unknown format '{suffix}'; {suggest(suffix, _READERS)}")
        content = read_tidied(path)
        declared = _DECLARED_COUNT.search(content[:4096])
        with reading("save it with x, y and z columns"):
            points = _READERS[suffix](io.BytesIO(content)) if content.strip() else np.empty((0, 3))
        check_count(len(points), cls.ELEMENTS)
        if declared and len(points) != int(declared[1]):
            raise ValueError(
                f"has {len(points):,} of its {int(declared[1]):,} points; copy it again"
            )
        cloud = cls(points[np.isfinite(points).all(axis=1)])
        if np.median(np.linalg.norm(cloud.elements, axis=1)) > FARTHEST_MEDIAN:
            raise ValueError(f"most points are over {FARTHEST_MEDIAN} m away; give them in metres")
        return cloud

    def content(self) -> bytes:
        np.save(content := io.BytesIO(), self.elements.astype(np.float32))
        return content.getvalue()


class Points(Shape):
    """A sphere about each point."""

    file: CloudFile
    radius: Length

    def pieces(self) -> Pieces:
        return spheres(self.file.elements, self.radius)


def _read_npy(stream: io.BytesIO) -> Floats:
    """A row for each point, or an image of them."""
    array = np.lib.format.read_array(stream)
    if array.ndim < 2 or not 3 <= array.shape[-1] <= 9:
        raise ValueError(f"its shape is {array.shape}")
    return array[..., :3].reshape(-1, 3).astype(float)


def _read_pcd(stream: io.BytesIO) -> Floats:
    from pypcd4 import PointCloud

    rows = np.atleast_1d(PointCloud.from_fileobj(stream).pc_data)  # type: ignore[arg-type]
    return np.column_stack([rows[axis] for axis in "xyz"])


def _read_ply(stream: io.BytesIO) -> Floats:
    from trimesh.exchange.ply import load_ply  # slow to import, and few scenes need it

    loaded = load_ply(stream, fix_texture=False, skip_materials=True)
    return np.array(loaded.get("vertices", []), float).reshape(-1, 3)


def _read_table(stream: io.BytesIO) -> Floats:
    """A point on each line: in the columns headed x, y and z, or without headings the first."""
    lines = (line.strip() for line in io.TextIOWrapper(stream, "utf-8", "replace"))
    rows = (line for line in lines if line.strip(",;") and not line.startswith("#"))
    body = list(islice(rows, MAX_ELEMENTS + 2))  # enough to know that there are too many
    first = body[0] if body else ""
    delimiter = next((mark for mark in ";\t," if mark in first), None)
    cells = [cell.strip('/" ').lower() for cell in first.split(delimiter)]
    columns = [0, 1, 2]
    if {"x", "y", "z"} <= set(cells):
        columns, body = [cells.index(axis) for axis in "xyz"], body[1:]
    if not body:
        return np.empty((0, 3))
    return np.loadtxt(body, delimiter=delimiter, usecols=columns, quotechar='"', ndmin=2)


_READERS = {
    ".csv": _read_table,
    ".npy": _read_npy,
    ".pcd": _read_pcd,
    ".ply": _read_ply,
    ".txt": _read_table,
    ".xyz": _read_table,
}
