"""The joints of an imported arm: those between base and tip are driven, and the rest are held."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from hrl_abstraction.errors import InputError, suggest
from hrl_abstraction.world.importer.description import add, number, numbers

MAX_DRIVEN = 12
_TURNING = ("revolute", "continuous")


@dataclass(frozen=True)
class Tree:
    """A description's links by name, and for each but the root the joint that carries it."""

    links: dict[str, Element]
    carriers: dict[str, Element]

    @classmethod
    def of(cls, robot: Element) -> "Tree":
        """Raises an InputError unless the joints join all links into one tree."""
        links, carriers = _by_name(robot, "link"), {}
        for name, joint in _by_name(robot, "joint").items():
            for end in ("parent", "child"):
                if (link := end_of(joint, end)) not in links:
                    raise InputError(
                        f"joint {name}: no {end} link '{link}'; {suggest(link, links)}"
                    )
            if link in carriers:
                raise InputError(f"link {link}: is the child of two joints; open the loop")
            carriers[link] = joint
        roots = [link for link in links if link not in carriers]
        if len(roots) != 1:
            found = ", ".join(roots) or "none"
            raise InputError(f"links without a parent: {found}; join them so that one is left")
        return cls(links, carriers)

    def chain(self, link: str) -> list[Element]:
        """The joints from the root to a link."""
        joints: list[Element] = []
        while link in self.carriers:
            if self.carriers[link] in joints:
                raise InputError(f"link {link}: is its own ancestor; open the loop")
            joints.insert(0, self.carriers[link])
            link = end_of(joints[0], "parent")
        return joints


def end_of(joint: Element, end: str) -> str:
    """The name of a joint's `parent` or `child` link."""
    return next((element.get("link", "") for element in joint.findall(end)), "")


def held_positions(tree: Tree, tip: str, asked: Mapping[str, float]) -> dict[str, float]:
    """Where each movable joint that is not driven stays: as asked, or as near 0 as it goes."""
    if tip not in tree.links:
        raise InputError(f"--tip: no link '{tip}'; {suggest(tip, tree.links)}")
    movable = {j.attrib["name"]: j for j in tree.carriers.values() if j.get("type") != "fixed"}
    for name, position in asked.items():
        if name not in movable:
            raise InputError(f"--hold: no movable joint '{name}'; {suggest(name, movable)}")
        lower, upper = _range(movable[name])
        if not lower <= position <= upper:
            raise InputError(f"--hold: {name} is {position:g}; keep it in [{lower:g}, {upper:g}]")
    chain = [joint.attrib["name"] for joint in tree.chain(tip)]

    def position_of(name: str, followers: tuple[str, ...] = ()) -> float | None:
        joint, mimic = movable[name], movable[name].find("mimic")
        if name in asked:
            return asked[name]
        if mimic is not None:
            leader = mimic.get("joint", "")
            if leader not in movable or leader in followers:
                raise InputError(f"joint {name}: cannot mimic '{leader}'; name a driven joint")
            led = position_of(leader, (*followers, name))
            if led is None and name in chain:
                raise InputError(
                    f"joint {name}: mimics {leader} on the way to the tip, and coupled joints "
                    f"cannot be driven; add --hold {leader}=POSITION, or choose a tip before it"
                )
            if led is not None:
                return number(mimic, "multiplier", 1.0) * led + number(mimic, "offset")
        elif name in chain and joint.get("type") in (*_TURNING, "prismatic"):
            return None
        return float(np.clip(0.0, *_range(joint)))

    held = {name: p for name in movable if (p := position_of(name)) is not None}
    if not 1 <= len(movable) - len(held) <= MAX_DRIVEN:
        count = len(movable) - len(held)
        raise InputError(f"--tip: {count} joints move {tip}; choose one with 1 to {MAX_DRIVEN}")
    return held


def add_joint(robot: Element, joint: Element, held: Mapping[str, float]) -> None:
    """Copy a joint: fixed, or driven and limited. A limit that is not given is written as 0."""
    name, turns = joint.attrib["name"], joint.get("type") in _TURNING
    place = numbers(joint.find("origin"), "xyz", [0, 0, 0])
    angles = numbers(joint.find("origin"), "rpy", [0, 0, 0])
    axis = np.zeros(3) if joint.get("type") == "fixed" else _axis(joint)
    if position := held.get(name):
        turn = Rotation.from_euler("xyz", angles)
        if turns:
            angles = (turn * Rotation.from_rotvec(position * axis)).as_euler(
                "xyz", suppress_warnings=True
            )
        else:
            place = place + turn.apply(position * axis)
    is_driven = name not in held and joint.get("type") != "fixed"
    kind = ("revolute" if turns else "prismatic") if is_driven else "fixed"
    copy = add(robot, "joint", name=name, type=kind)
    add(copy, "parent", link=end_of(joint, "parent"))
    add(copy, "child", link=end_of(joint, "child"))
    add(copy, "origin", xyz=place, rpy=angles)
    if is_driven:
        lower, upper = _range(joint)
        if not lower < upper:
            raise InputError(f"<limit> leaves no room; widen it, or add --hold {name}={lower:g}")
        effort, speed = (max(number(joint.find("limit"), key), 0) for key in ("effort", "velocity"))
        add(copy, "axis", xyz=axis)
        add(copy, "limit", lower=lower, upper=upper, effort=effort, velocity=speed)
        add(copy, "dynamics", damping=abs(number(joint.find("dynamics"), "damping")))


def _range(joint: Element) -> tuple[float, float]:
    """A continuous joint gets a whole turn each way, so that no direction lies at a stop."""
    lower, upper = number(joint.find("limit"), "lower"), number(joint.find("limit"), "upper")
    if joint.get("type") == "continuous":
        return -math.tau, math.tau
    if joint.get("type") == "revolute" and upper - lower > 3 * math.tau:  # such as +-1e16
        return max(lower, -math.tau), min(upper, math.tau)
    return lower, upper


def _axis(joint: Element) -> np.ndarray:
    kinds = (*_TURNING, "prismatic", "fixed", "floating", "planar")
    if (kind := joint.get("type", "")) not in kinds:
        raise InputError(f"type: is '{kind}'; {suggest(kind, kinds)}")
    axis = numbers(joint.find("axis"), "xyz", [1, 0, 0])
    if not axis.any():
        raise InputError("<axis> is zero; give its direction")
    return axis / np.linalg.norm(axis)


def _by_name(robot: Element, tag: str) -> dict[str, Element]:
    named = {}
    for element in robot.findall(tag):
        name = element.get("name")
        if not name or name in named:
            raise InputError(f'<{tag} name="{name or ""}">: give each {tag} a name of its own')
        named[name] = element
    return named
