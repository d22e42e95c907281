"""Which joints are driven, which mimic those, and where the rest are held."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

import numpy as np

from hrl_abstraction.errors import InputError, naming, suggest
from hrl_abstraction.geometry.chain import MAX_JOINTS
from hrl_abstraction.world.importer.elements import number
from hrl_abstraction.world.importer.limits import TURNING, Limits, strictest
from hrl_abstraction.world.importer.notes import Notes
from hrl_abstraction.world.importer.tree import Tree
from hrl_abstraction.world.quantities import MOST_RADIANS, in_metres, in_radians

MAX_DRIVEN = 12
DRIVABLE = (*TURNING, "prismatic")
_LEAST_MULTIPLIER = 1e-6  # a joint that follows by less stands still


@dataclass(frozen=True)
class Mimic:
    """A joint is at `multiplier * leader + offset`. The leader mimics none."""

    leader: str
    multiplier: float = 1.0
    offset: float = 0.0

    def position(self, leaders: float) -> float:
        return self.multiplier * leaders + self.offset

    def leaders(self, position: float) -> float:
        """Where the leader must be."""
        return (position - self.offset) / self.multiplier


@dataclass(frozen=True)
class Roles:
    """Every movable joint is in one of these."""

    driven: list[str]
    followers: dict[str, Mimic]
    held: dict[str, float]


def roles_of(
    tree: Tree, tip: str, asked: Mapping[str, float], limits: Mapping[str, Limits]
) -> Roles:
    """What moves the tip is driven. The rest stays as asked, or as near 0 as it goes."""
    if tip not in tree.links:
        raise InputError(f"--tip: no link '{tip}'; {suggest(tip, tree.links)}")
    movable = {j.attrib["name"]: j for j in tree.carriers.values() if j.get("type") != "fixed"}
    for name, position in asked.items():
        if name not in movable:
            raise InputError(f"--hold: no movable joint '{name}'; {suggest(name, movable)}")
        _check_hold(movable[name], position, limits[name])
    mimics = {name: _mimic_of(name, movable) for name in movable}
    tied = {
        name: mimic
        for name, mimic in mimics.items()
        if abs(mimic.multiplier) > _LEAST_MULTIPLIER
        and {movable[each].get("type") for each in (name, mimic.leader)} <= set(DRIVABLE)
    }
    rests = {name: float(np.clip(0.0, limits[name].lower, limits[name].upper)) for name in movable}
    stilled = {tied[name].leader: tied[name].leaders(asked[name]) for name in asked if name in tied}
    rests |= stilled | dict(asked)
    chain = [joint.attrib["name"] for joint in tree.chain(tip)]
    driven = list(
        {tied[n].leader: None for n in chain if n in tied and tied[n].leader not in stilled}
    )
    followers = {n: each for n, each in tied.items() if each.leader in driven and n not in driven}
    if not 1 <= len(driven) <= MAX_DRIVEN:
        raise InputError(
            f"--tip: {len(driven)} joints move {tip}; choose one with 1 to {MAX_DRIVEN}"
        )
    if len(driven) + len(followers) > MAX_JOINTS:
        raise InputError(f"over {MAX_JOINTS} joints move with those driven; --hold some of them")
    held = {
        name: asked.get(name, mimic.position(rests[mimic.leader]))
        for name, mimic in mimics.items()
        if name not in driven and name not in followers
    }
    return Roles(driven, followers, held)


def narrowed(leader: Limits, name: str, own: Limits, mimic: Mimic, notes: Notes) -> Limits:
    """A leader's limits, within which its follower keeps to its own."""
    least, most = sorted(map(mimic.leaders, (own.lower, own.upper)))
    lower, upper = max(leader.lower, least), min(leader.upper, most)
    if not lower < upper:  # exporters write zeros, or copy the leader's and forget the sign
        notes.add("a mimic joint's range would stop its leader, and is passed over", name)
        lower, upper = leader.lower, leader.upper
    ratio = abs(mimic.multiplier)
    both = replace(
        leader,
        lower=lower,
        upper=upper,
        velocity=strictest(leader.velocity, own.velocity / ratio),
        acceleration=strictest(leader.acceleration, own.acceleration / ratio),
    )
    if both != leader:
        notes.add("kept within the limits of a joint that mimics it", f"{mimic.leader} ({name})")
    return both


def _mimic_of(name: str, movable: Mapping[str, Element]) -> Mimic:
    """A joint that mimics none is its own leader."""
    mimic, passed = Mimic(name), set()
    while (element := movable[mimic.leader].find("mimic")) is not None:
        passed.add(mimic.leader)
        with naming(f"joint {mimic.leader}"):
            if (leader := element.get("joint", "")) not in movable or leader in passed:
                raise InputError(f"cannot mimic '{leader}'; name a movable joint that leads it")
            multiplier = mimic.multiplier * number(element, "multiplier", 1.0)
            mimic = Mimic(leader, multiplier, mimic.position(number(element, "offset")))
    _check_mimic(movable[name], movable[mimic.leader], mimic)
    return mimic


def _check_mimic(joint: Element, leader: Element, mimic: Mimic) -> None:
    place, turns = f"joint {joint.get('name')}: <mimic>", joint.get("type") in TURNING
    if abs(mimic.offset) > (MOST_RADIANS if turns else 2.0):
        cure = in_radians if turns else in_metres
        raise InputError(f"{place} offset: is {mimic.offset:g}; {cure([mimic.offset])}")
    is_screw = not turns and leader.get("type") in TURNING
    if abs(mimic.multiplier) > (2.0 if is_screw else 1e4):
        raise InputError(
            f"{place} multiplier: is {mimic.multiplier:g}; give it in metres and radians"
        )


def _check_hold(joint: Element, position: float, limits: Limits) -> None:
    if np.isfinite(position) and limits.lower <= position <= limits.upper:
        return
    unit, cure = (np.pi / 180, in_radians) if joint.get("type") in TURNING else (1e-3, in_metres)
    is_slip = abs(position) >= 1 and limits.lower <= position * unit <= limits.upper
    raise InputError(
        f"--hold: {joint.get('name')} is {position:g}; keep it in "
        f"[{limits.lower:g}, {limits.upper:g}]" + f"; {cure([position])}" * is_slip
    )
