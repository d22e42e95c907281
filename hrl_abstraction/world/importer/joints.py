"""The joints of an imported arm: those between base and tip are driven, and the rest are held."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError, naming, suggest
from hrl_abstraction.world.importer.elements import add, number, numbers, origin_of, rpy_of
from hrl_abstraction.world.importer.limits import TURNING, Limits, driven_range, note_limits
from hrl_abstraction.world.importer.notes import Notes
from hrl_abstraction.world.importer.sizes import LONGEST_LINK
from hrl_abstraction.world.importer.tree import Tree, end_of
from hrl_abstraction.world.quantities import in_metres, in_radians

MAX_DRIVEN = 12
_DRIVABLE = (*TURNING, "prismatic")


def held_positions(
    tree: Tree, tip: str, asked: Mapping[str, float], limits: Mapping[str, Limits]
) -> dict[str, float]:
    """Where each movable joint that is not driven stays: as asked, or as near 0 as it goes."""
    if tip not in tree.links:
        raise InputError(f"--tip: no link '{tip}'; {suggest(tip, tree.links)}")
    movable = {j.attrib["name"]: j for j in tree.carriers.values() if j.get("type") != "fixed"}
    for name, position in asked.items():
        if name not in movable:
            raise InputError(f"--hold: no movable joint '{name}'; {suggest(name, movable)}")
        _check_hold(movable[name], position, limits[name])
    chain = [joint.attrib["name"] for joint in tree.chain(tip)]

    def position_of(name: str, followers: tuple[str, ...] = ()) -> float | None:
        joint, mimic = movable[name], movable[name].find("mimic")
        if name in asked:
            return asked[name]
        if mimic is not None:
            leader = mimic.get("joint", "")
            if leader not in movable or leader in followers:
                raise InputError(f"joint {name}: cannot mimic '{leader}'; name a driven joint")
            if (led := position_of(leader, (*followers, name))) is not None:
                with naming(f"joint {name}"):
                    return number(mimic, "multiplier", 1.0) * led + number(mimic, "offset")
            if name in chain or _carries_anything(tree, joint):
                other = "choose a tip before it" if name in chain else "remove the links it carries"
                raise InputError(
                    f"joint {name}: mimics the driven joint {leader}, and coupled joints cannot "
                    f"be driven; add --hold {leader}=POSITION, or {other}"
                )
        elif name in chain and joint.get("type") in _DRIVABLE:
            return None
        return float(np.clip(0.0, limits[name].lower, limits[name].upper))

    held = {name: p for name in movable if (p := position_of(name)) is not None}
    if not 1 <= len(movable) - len(held) <= MAX_DRIVEN:
        count = len(movable) - len(held)
        raise InputError(f"--tip: {count} joints move {tip}; choose one with 1 to {MAX_DRIVEN}")
    return held


def add_joint(
    robot: Element, joint: Element, held: Mapping[str, float], limits: Limits, notes: Notes
) -> None:
    """Copy a joint: fixed, or driven and limited. A limit that is not given is written as 0."""
    name, turns = joint.attrib["name"], joint.get("type") in TURNING
    place, angles = origin_of(joint)
    axis = np.zeros(3) if joint.get("type") == "fixed" else _axis(joint)
    if position := held.get(name):
        turn = Rotation.from_euler("xyz", angles)
        if turns:
            angles = rpy_of(turn * Rotation.from_rotvec(position * axis))
        else:
            place = place + turn.apply(position * axis)
    is_driven = name not in held and joint.get("type") != "fixed"
    kind = ("revolute" if turns else "prismatic") if is_driven else "fixed"
    copy = add(robot, "joint", name=name, type=kind)
    add(copy, "parent", link=end_of(joint, "parent"))
    add(copy, "child", link=end_of(joint, "child"))
    add(copy, "origin", xyz=place, rpy=angles)
    if is_driven:
        lower, upper = driven_range(joint, limits, notes)
        note_limits(joint, limits, notes)
        add(copy, "axis", xyz=axis)
        add(copy, "limit", lower=lower, upper=upper, effort=limits.effort, velocity=limits.velocity)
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


def _check_hold(joint: Element, position: float, limits: Limits) -> None:
    if np.isfinite(position) and limits.lower <= position <= limits.upper:
        return
    unit, cure = (np.pi / 180, in_radians) if joint.get("type") in TURNING else (1e-3, in_metres)
    is_slip = abs(position) >= 1 and limits.lower <= position * unit <= limits.upper
    raise InputError(
        f"--hold: {joint.get('name')} is {position:g}; keep it in "
        f"[{limits.lower:g}, {limits.upper:g}]" + f"; {cure([position])}" * is_slip
    )


def _carries_anything(tree: Tree, joint: Element) -> bool:
    """Whether any link beyond it has a shape or a mass."""
    return any(
        link.find(tag) is not None
        for name, link in tree.links.items()
        if joint in tree.chain(name)
        for tag in ("collision", "visual", "inertial")
    )


def _axis(joint: Element) -> Floats:
    kinds = (*_DRIVABLE, "fixed", "floating", "planar")
    if (kind := joint.get("type", "")) not in kinds:
        raise InputError(f"type: is '{kind}'; {suggest(kind, kinds)}")
    axis = numbers(joint.find("axis"), "xyz", [1, 0, 0])
    if (length := np.linalg.norm(axis)) < 1e-9:
        raise InputError("<axis> is zero; give its direction")
    return axis / length
