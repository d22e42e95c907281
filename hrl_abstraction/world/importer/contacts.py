"""Find the contacts that an arm's simplified shapes show, and the arm itself does not have."""

from collections.abc import Collection
from xml.etree.ElementTree import Element

import numpy as np

from hrl_abstraction.geometry.screening import SELF_SHARE
from hrl_abstraction.world.body import THE_FLOOR, body_of
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.kinematics import random_poses
from hrl_abstraction.world.robot import Robot

_POSES = 1000
_NEAR = 0.01  # m
_ALWAYS = 0.95


def false_contacts(robot: Robot) -> tuple[list[tuple[str, str]], bool]:
    """The pairs of links to ignore, and whether the arm stands on a floor at z = 0.

    A pair is ignored if it overlaps in most poses, or is close in most and never touches.
    """
    body, poses = body_of(robot), random_poses(robot, _POSES, np.random.default_rng(0))
    gaps = Collider(robot, ()).gaps(poses, _NEAR / SELF_SHARE)
    gaps, names = gaps[gaps["metres"] < _NEAR], np.array(body.names)
    earlier, later = names[gaps["other"]], names[gaps["piece"]]
    first_links = names[body.model.solids["frame"] == 1]
    ignored, has_floor = [], True
    for other, link in sorted(set(zip(earlier.tolist(), later.tolist(), strict=True))):
        own = gaps[(earlier == other) & (later == link)]
        near, touching = (len(set(g["pose"])) / _POSES for g in (own, own[own["metres"] <= 0]))
        if other != THE_FLOOR:
            if touching > 0.5 or (near > 0.5 and not touching):
                ignored.append((other, link))
        elif near > _ALWAYS and link in first_links:
            ignored.append((link, "floor"))
        elif touching > _ALWAYS:  # it hangs, or its base is not at floor height
            has_floor = False
    return [pair for pair in ignored if has_floor or "floor" not in pair], has_floor


def disabled_contacts(root: Element, links: Collection[str]) -> list[tuple[str, str]]:
    """The pairs of these links that an SRDF says not to check."""
    rows = root.findall("disable_collisions")
    pairs = [(row.get("link1", ""), row.get("link2", "")) for row in rows]
    return [pair for pair in pairs if set(pair) <= set(links) and pair[0] != pair[1]]
