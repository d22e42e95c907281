"""Find the packages and meshes that a description names, with or without ROS."""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element
from xml.parsers.expat import ExpatError

from xacrodoc.packages import PackageFinder, PackageNotFoundError

from hrl_abstraction.errors import InputError
from hrl_abstraction.world.importer.notes import Notes

PACKAGE = "package://"
PACKAGE_CURE = "source its workspace, or add --package NAME=FOLDER"
_PREFIX = "AMENT_PREFIX_PATH"


class MissingMeshError(InputError):
    """A mesh's address leads to no file."""


class Packages:
    """Those given, then the one that holds the description, its peers, and those sourced."""

    def __init__(self, description: Path, given: Mapping[str, Path]) -> None:
        above = description.resolve().parents
        nearby: dict[str, Path] = {}
        for folder in reversed(above[:4]):
            nearby |= {peer.parent.name: peer.parent for peer in folder.glob("*/package.xml")}
        self._finder = PackageFinder()
        self._finder.walk_up_from(description)
        self._finder.update_package_cache(nearby | {each.name: each for each in reversed(above)})
        self._finder.update_package_cache(given)

    def find(self, name: str) -> Path | None:
        """The package's folder, if there is one."""
        try:
            with _ament_prefix():
                return Path(self._finder.get_path(name)) if name else None
        except (PackageNotFoundError, ValueError, ExpatError):  # also a bad name or manifest
            return None


@dataclass(frozen=True)
class MeshFinder:
    """Follows a mesh's address, and failing that looks where exporters leave their meshes.

    Attributes:
        folder: The description's.
        meshdir: From that folder, as a URDF's <mujoco> block gives it.
    """

    folder: Path
    meshdir: str
    packages: Packages
    notes: Notes

    @classmethod
    def of(cls, robot: Element, path: Path, packages: Packages, notes: Notes) -> "MeshFinder":
        compiler = robot.find("mujoco/compiler[@meshdir]")
        meshdir = "" if compiler is None else compiler.attrib["meshdir"]
        return cls(path.absolute().parent, meshdir, packages, notes)

    def find(self, address: str) -> Path:
        """Raises a MissingMeshError."""
        text = address.strip().replace("\\", "/").removeprefix("file://")
        name, home = "", None
        if packaged := re.fullmatch(r"(?:package|model)://([^/]*)/*(.*)", text):
            name, inside = packaged.groups()
            home, text = self.packages.find(name), f"{name}/{inside}".strip("/")
            stated = [home / inside] if home else []
        else:
            stated = [self.folder / text, self.folder / self.meshdir / text]
        for path in filter(os.path.isfile, stated):
            return path
        for path in self._guesses(Path(unquote(text)).parts, home, bool(name)):
            found = f"{address} as {os.path.relpath(path, self.folder)}"
            self.notes.add("meshes are not at their addresses, and were found nearby", found)
            return path
        if not stated:
            raise MissingMeshError(f"mesh {address}: no package '{name}'; {PACKAGE_CURE}")
        raise MissingMeshError(
            f"mesh {stated[0]}: no such file; restore it, or add --package NAME=FOLDER"
        )

    def _guesses(self, parts: Sequence[str], home: Path | None, is_named: bool) -> Iterator[Path]:
        """Files whose path ends as the address does, in any letter case, longest match first."""
        folders = [self.folder / self.meshdir, self.folder, self.folder.parent]
        tails = [parts[first:] for first in range(len(parts))]
        if is_named and any(os.path.isfile(folder / "package.xml") for folder in folders):
            tails = tails[:1]  # another package's base.stl is not this one's
        if home:
            yield from in_any_case(home, parts[1:])
        for tail, folder in product(tails, folders):
            yield from in_any_case(folder, tail)


def in_any_case(folder: Path, parts: Sequence[str]) -> Iterator[Path]:
    """The files at a path from a folder, whatever the letter case of its parts."""
    if not parts and os.path.isfile(folder):
        yield folder
    elif parts and os.path.isdir(folder):
        for entry in [folder / "..", *sorted(folder.glob("*"))]:
            if entry.name.lower() == parts[0].lower():
                yield from in_any_case(entry, parts[1:])


@contextmanager
def _ament_prefix() -> Iterator[None]:
    """The ROS wheels set none, and ament then fails without naming the package it looked for."""
    sourced = os.environ.get(_PREFIX, "")
    os.environ[_PREFIX] = sourced or sys.prefix
    try:
        yield
    finally:
        if not sourced:
            del os.environ[_PREFIX]
