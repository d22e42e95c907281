"""Find and read MoveIt's files for a description: its joint limits, and its SRDF."""

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element

from hrl_abstraction.errors import InputError, naming
from hrl_abstraction.world.importer.contacts import disabled_contacts
from hrl_abstraction.world.importer.limits import MoveItLimits, read_moveit_limits
from hrl_abstraction.world.importer.markup import plain_elements, read_xml
from hrl_abstraction.world.importer.notes import Notes
from hrl_abstraction.world.importer.paths import in_any_case


def moveit_limits(
    given: Path | None, description: Path, robot: Element, notes: Notes
) -> Mapping[str, MoveItLimits]:
    """By joint, from the file given or the one beside the description."""
    if not (path := given or _near(description, ["joint_limits.yaml"])):
        return {}
    if (limits := read_moveit_limits(path)) is None:
        if given:
            raise InputError(f"--limits: {path}: has no joint_limits; give MoveIt's file")
        notes.say(f"{path.name} is not MoveIt's, as it has no joint_limits, and is passed over")
        return {}
    joints = [joint.get("name", "") for joint in robot.findall("joint")]
    notes.add(f"{path.name} also limits", *(name for name in limits if name in joints))
    notes.add(f"{path.name} names unknown joints", *(name for name in limits if name not in joints))
    return limits


def srdf_pairs(
    given: Path | None, description: Path, robot: Element, links: Collection[str], notes: Notes
) -> list[tuple[str, str]]:
    """Those disabled by the SRDF given, or by the one that is named as the file or its robot is."""
    stems = description.stem, Path(description.stem).stem, robot.get("name")  # of arm.urdf.xacro
    places = (f"{folder}{stem}.srdf" for folder in ("", "../srdf/", "../config/") for stem in stems)
    if not (path := given or _near(description, places)):
        return []
    with naming(str(path)):
        pairs = disabled_contacts(plain_elements(read_xml(path)), links)
    name = os.path.relpath(path, description.parent)
    if pairs:
        notes.say(f"the {len(pairs)} pairs that {name} disables are ignored")
    return pairs


def _near(description: Path, places: Iterable[str]) -> Path | None:
    found = (path for place in places for path in in_any_case(description.parent, place.split("/")))
    return next(found, None)
