"""Read a URDF, a xacro or an MJCF file as a URDF's <robot> element."""

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import xacro
from lxml import etree
from xacro import substitution_args

from hrl_abstraction.errors import InputError
from hrl_abstraction.world.importer.elements import check_finite
from hrl_abstraction.world.importer.markup import parse_xml, plain_elements, read_xml
from hrl_abstraction.world.importer.mjcf import read_mjcf
from hrl_abstraction.world.importer.notes import Notes
from hrl_abstraction.world.importer.paths import PACKAGE, PACKAGE_CURE, Packages

MAX_MACRO_CALLS = 10_000
_XACRO = "http://www.ros.org/wiki/xacro"


def read_description(
    path: Path, packages: Packages, xacro_arguments: Mapping[str, str], notes: Notes
) -> Element:
    """The <robot> element, with macros expanded."""
    root = read_xml(path)
    robot = plain_elements(root)
    if robot.tag == "mujoco":
        check_finite(robot)
        return read_mjcf(path, notes)
    macros = [each.get("name", "") for each in robot if each.tag == "xacro:macro"]
    if _is_xacro(path, robot):
        robot = _expand(root, path, packages, xacro_arguments)
    if robot.tag != "robot":
        raise InputError(f"its root is <{robot.tag}>; give a URDF, a xacro or an MJCF file")
    if robot.find("link") is None:
        if macros:
            raise InputError(
                f"only defines the macro {', '.join(macros)}; give the file that calls it"
            )
        raise InputError("has no <link>; give the file that describes the robot")
    return robot


def _is_xacro(path: Path, robot: Element) -> bool:
    """A plain URDF may have expressions left in its plugins, where they do no harm."""
    parts = (each for part in robot if part.tag in ("link", "joint") for each in part.iter())
    return (
        path.suffix.lower() == ".xacro"
        or any(each.tag.startswith("xacro:") for each in robot.iter())
        or any("${" in text or "$(" in text for each in parts for text in each.attrib.values())
    )


def _expand(root: Any, path: Path, packages: Packages, arguments: Mapping[str, str]) -> Element:
    """An absent package becomes an address, so that it is missed only if a file in it is read."""
    find, handle, calls = substitution_args._eval_find, xacro.handle_macro_call, itertools.count()

    def counted(node: Any, *scope: Any) -> Any:
        if node.tagName.startswith("xacro:") and next(calls) > MAX_MACRO_CALLS:
            raise ValueError(f"expands to over {MAX_MACRO_CALLS:,} macro calls")
        return handle(node, *scope)

    xacro.handle_macro_call = counted
    substitution_args._eval_find = lambda name: str(packages.find(name) or PACKAGE + name)
    etree.cleanup_namespaces(
        root, {"xacro": _XACRO}, keep_ns_prefixes=["xacro", *filter(None, root.nsmap)]
    )
    try:
        xacro.init_stacks(str(path.absolute()))
        document = xacro.parse(etree.tostring(root, encoding="unicode"))
        xacro.process_doc(document, mappings=dict(arguments))
    except Exception as error:  # a macro's expression can raise anything
        message = " ".join(str(error).split())[:500]
        if PACKAGE in message:
            address = PACKAGE + message.partition(PACKAGE)[2].split()[0]
            raise InputError(f"xacro: {address}: no such package; {PACKAGE_CURE}") from None
        raise InputError(f"xacro: {message}; correct it, or set an argument with --arg") from None
    finally:
        substitution_args._eval_find, xacro.handle_macro_call = find, handle
    return plain_elements(parse_xml(document.toxml("utf-8")))
