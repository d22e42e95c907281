"""The `.scene` text that RViz's Motion Planning panel exports, in its old and its new layout."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import RigidTransform

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError, suggest
from hrl_abstraction.files import as_utf8
from hrl_abstraction.world.moveit import solids
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.quantities import check_quaternion
from hrl_abstraction.world.shape import check_count, read_shape_file

_SIZES = {
    "box": ("x", "y", "z"),
    "sphere": ("radius",),
    "cylinder": ("radius", "height"),
    "cone": ("radius", "height"),
}


class _Lines:
    """The lines that are not empty, taken one by one. Faults are raised as ValueError."""

    def __init__(self, text: str) -> None:
        self._left = re.finditer(r"\S(?:[^\r\n]*\S)?", text)
        self._text, self._next, self._taken_at = text, next(self._left, None), 0
        self.number = 1  # of the line last taken

    def peek(self) -> str:
        if not self._next:
            raise ValueError("the file ends before its closing '.'; export it again")
        return self._next[0]

    def take(self) -> str:
        line = self.peek()
        assert self._next
        self.number += self._text.count("\n", self._taken_at, self._next.start())
        self._taken_at, self._next = self._next.start(), next(self._left, None)
        return line

    def numbers(self, count: int, what: str) -> Floats:
        words: list[str] = []
        while len(words) < count:
            words += (line := self.take()).split()
            if len(words) > count or line.strip("0123456789+-.eE \t") or line == ".":
                raise ValueError(f"expected {what}, not '{line:.40}'; export the file again")
        return np.array(words, dtype=float)

    def count(self, what: str) -> int:
        return int(self.numbers(1, f"the number of {what}")[0])

    def pose(self) -> RigidTransform:
        position = self.numbers(3, "a position's x y z").tolist()
        quaternion = self.numbers(4, "a quaternion's x y z w").tolist()
        return solids.transform(position, check_quaternion(tuple(quaternion)))


def read_scene_text(path: Path) -> list[Obstacle]:
    """Its obstacles. The file names no frame, so they are taken to be in the robot's."""
    try:
        lines = _Lines(as_utf8(read_shape_file(path)).decode(errors="replace"))
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    obstacles: list[Obstacle] = []
    name = ""
    try:
        if not _ends_an_object(lines.peek()):
            lines.take()  # the scene's name, which may be empty
        while (marker := lines.take()) != ".":
            if not marker.startswith("*"):
                raise ValueError(f"expected '* name' or '.', not '{marker:.40}'; export it again")
            name = marker[1:].strip()
            for keys, pose in _shapes_of_object(lines):
                solids.check_room(obstacles, path)
                source = f"{path}: line {lines.number}: '{name}'"
                obstacles.append(solids.placed(name, keys, pose, source))
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        about = f"'{name}': " if name else ""
        raise InputError(f"{path}: line {lines.number}: {about}{error}") from None
    return obstacles


def _ends_an_object(line: str) -> bool:
    return line == "." or line.startswith("*")


def _shapes_of_object(lines: _Lines) -> Iterator[tuple[dict[str, Any], RigidTransform]]:
    is_new_layout = len(lines.peek().split()) > 1  # a position, where the old one has a count
    frame = lines.pose() if is_new_layout else RigidTransform.identity()
    for _ in range(lines.count("shapes")):
        keys, pose = _shape_keys(lines), lines.pose()
        lines.numbers(4, "a colour's r g b a")
        yield keys, frame * pose
    for _ in range(lines.count("subframes") if is_new_layout else 0):
        lines.take()
        lines.pose()


def _shape_keys(lines: _Lines) -> dict[str, Any]:
    kind = lines.take().lower()
    if kind == "plane":
        raise ValueError(solids.PLANE_CURE)
    if kind == "mesh":
        vertices, triangles = map(int, lines.numbers(2, "the numbers of vertices and triangles"))
        check_count(max(triangles, vertices // 3), "triangles")
        return solids.mesh_keys(
            lines.numbers(3 * vertices, "a vertex").reshape(-1, 3),
            lines.numbers(3 * triangles, "a triangle").reshape(-1, 3),
        )
    if kind not in _SIZES:
        raise ValueError(f"unknown shape '{kind:.40}'; {suggest(kind, [*_SIZES, 'mesh'])}")
    names = _SIZES[kind]
    sizes = lines.numbers(len(names), f"a {kind}'s {', '.join(names)}").tolist()
    return solids.primitive_keys(kind, dict(zip(names, sizes, strict=True)))
