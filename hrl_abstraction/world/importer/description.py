"""Read a URDF or xacro, and find the files that it names, with or without ROS."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import xacro
from xacrodoc import packages

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError

MAX_BYTES = 10_000_000
_PREFIX = "AMENT_PREFIX_PATH"
_PACKAGE_CURE = "source its workspace, or add --package NAME=FOLDER"


def read_description(
    path: Path, package_folders: Mapping[str, Path], xacro_arguments: Mapping[str, str]
) -> Element:
    """The <robot> element with macros expanded, and every mesh named by its path."""
    _look_for_packages(path, package_folders)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"larger than {MAX_BYTES:,} bytes; is it the right file?")
        robot = ElementTree.parse(path).getroot()
        if any("xacro" in element.tag.partition("}")[0] for element in robot.iter()):
            robot = _expand(path, xacro_arguments)
    except OSError as error:
        raise InputError(f"{error.strerror}; check the path") from None
    except ElementTree.ParseError as error:
        raise InputError(f"{error}; correct the XML") from None
    if robot.tag != "robot":
        raise InputError(f"its root is <{robot.tag}>; give a URDF or xacro, whose root is <robot>")
    return robot


def mesh_path(filename: str, description: Path) -> Path:
    """Where a mesh's `filename` points: into a package, or from the description's folder."""
    if not filename.startswith("package://"):
        return description.parent / filename.removeprefix("file://")
    package, _, inside = filename.removeprefix("package://").partition("/")
    try:
        with _ament_prefix():
            return Path(packages.get_path(package), inside)
    except packages.PackageNotFoundError:
        raise InputError(f"mesh {filename}: no package '{package}'; {_PACKAGE_CURE}") from None


def numbers(element: Element | None, attribute: str, default: Sequence[float]) -> Floats:
    """An attribute that holds as many numbers as its default."""
    text = None if element is None else element.get(attribute)
    if element is None or text is None:
        return np.array(default, float)
    try:
        values = np.array(text.split(), float)
    except ValueError:
        values = np.empty(0)
    if len(values) != len(default) or not np.isfinite(values).all():
        wanted = "a number" if len(default) == 1 else f"{len(default)} numbers"
        raise InputError(f'<{element.tag} {attribute}="{text}">: give {wanted}')
    return values


def number(element: Element | None, attribute: str, default: float = 0.0) -> float:
    """An attribute that holds one number."""
    return float(numbers(element, attribute, [default])[0])


def add(parent: Element, tag: str, **attributes: str | float | Floats) -> Element:
    """Add a child element, with numbers written as URDF writes them."""
    return ElementTree.SubElement(parent, tag, {k: as_text(v) for k, v in attributes.items()})


def as_text(value: str | float | Floats) -> str:
    """An attribute's text."""
    return value if isinstance(value, str) else " ".join(f"{x:.12g}" for x in np.ravel(value))


def _look_for_packages(path: Path, package_folders: Mapping[str, Path]) -> None:
    """After those given: the package that holds the file, by manifest or by name, and its peers."""
    packages.reset()
    packages.walk_up_from(path)
    nearby: dict[str, Path] = {}
    for folder in reversed(path.resolve().parents[:4]):
        nearby |= {peer.parent.name: peer.parent for peer in folder.glob("*/package.xml")}
    packages.update_package_cache(nearby | {f.name: f for f in reversed(path.resolve().parents)})
    packages.update_package_cache(package_folders)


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


def _expand(path: Path, arguments: Mapping[str, str]) -> Element:
    try:
        with _ament_prefix():
            document = xacro.process_file(str(path), mappings=dict(arguments))
    except Exception as error:  # a macro's expression can raise anything
        message = " ".join(str(error).split())
        is_package = "Package not found" in message
        cure = _PACKAGE_CURE if is_package else "correct it, or set an argument with --arg"
        raise InputError(f"xacro: {message}; {cure}") from None
    return ElementTree.fromstring(document.toxml())
