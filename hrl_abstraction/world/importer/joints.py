"""Write the joints of an imported arm: fixed, driven, or following a driven one."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError, naming, suggest
from hrl_abstraction.world.importer.elements import add, number, numbers, origin_of, rpy_of
from hrl_abstraction.world.importer.limits import TURNING, Limits
from hrl_abstraction.world.importer.notes import Notes
from hrl_abstraction.world.importer.roles import DRIVABLE, Roles
from hrl_abstraction.world.importer.sizes import LONGEST_LINK
from hrl_abstraction.world.importer.tree import end_of
from hrl_abstraction.world.quantities import in_metres


def add_joint(
    robot: Element, joint: Element, roles: Roles, limits: Mapping[str, Limits], notes: Notes
) -> None:
    """Copy a joint. A limit that is not given is written as 0."""
    name, turns = joint.attrib["name"], joint.get("type") in TURNING
    place, angles = origin_of(joint)
    axis = np.zeros(3) if joint.get("type") == "fixed" else _axis(joint)
    if position := roles.held.get(name):
        turn = Rotation.from_euler("xyz", angles)
        if turns:
            angles = rpy_of(turn * Rotation.from_rotvec(position * axis))
        else:
            place = place + turn.apply(position * axis)
    moves = name in roles.driven or name in roles.followers
    kind = ("revolute" if turns else "prismatic") if moves else "fixed"
    copy = add(robot, "joint", name=name, type=kind)
    add(copy, "parent", link=end_of(joint, "parent"))
    add(copy, "child", link=end_of(joint, "child"))
    add(copy, "origin", xyz=place, rpy=angles)
    if moves:
        own = limits[name]
        lower, upper = own.lower, own.upper
        if mimic := roles.followers.get(name):
            leader = limits[mimic.leader]
            lower, upper = sorted(map(mimic.position, (leader.lower, leader.upper)))
            add(copy, "mimic", joint=mimic.leader, multiplier=mimic.multiplier, offset=mimic.offset)
        add(copy, "axis", xyz=axis)
        add(copy, "limit", lower=lower, upper=upper, effort=own.effort, velocity=own.velocity)
        add(copy, "dynamics", damping=abs(number(joint.find("dynamics"), "damping")))
        if number(joint.find("dynamics"), "friction"):
            notes.add("dry friction is left out of", name)


def offset_of(joint: Element) -> float:
    """The metres from a joint's parent to it. Raises an InputError if they are millimetres."""
    with naming(f"joint {joint.get('name')}"):
        place = origin_of(joint)[0]
        if (metres := float(np.linalg.norm(place))) >= LONGEST_LINK:
            raise InputError(f"<origin>: is {metres:g} m from its parent; {in_metres(place)}")
    return metres


def _axis(joint: Element) -> Floats:
    kinds = (*DRIVABLE, "fixed", "floating", "planar")
    if (kind := joint.get("type", "")) not in kinds:
        raise InputError(f"type: is '{kind}'; {suggest(kind, kinds)}")
    axis = numbers(joint.find("axis"), "xyz", [1, 0, 0])
    if (length := np.linalg.norm(axis)) < 1e-9:
        raise InputError("<axis> is zero; give its direction")
    return axis / length
