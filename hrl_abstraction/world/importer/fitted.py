"""A robot with a fit's dynamics. They go into its URDF, so every model of the robot has them."""

from dataclasses import replace
from functools import lru_cache
from xml.etree import ElementTree

import numpy as np

from hrl_abstraction.errors import InputError
from hrl_abstraction.world.fit import Fit
from hrl_abstraction.world.importer.inertia import add_inertial, add_no_inertia
from hrl_abstraction.world.robot import HELD, Robot


@lru_cache(maxsize=32)
def with_fit(robot: Robot, fit: Fit) -> Robot:
    """The robot, with this fit in place of any other. What it holds keeps its own mass."""
    robot, bodies = robot.nominal, {link.joint: link for link in fit.links}
    if fit.model_hash != robot.model_hash:
        made_for = "another URDF or profile of it" if fit.robot == robot.name else fit.robot
        raise InputError(f"robot: is {robot.name}, and the fit is for {made_for}; adapt it again")
    counts = {len(fit.armature), len(fit.damping), len(fit.friction)}
    if counts != {robot.joint_count} or set(bodies) != set(robot.coupling.names):
        raise InputError(f"robot: the fit lacks some of {robot.name}'s joints; adapt it again")
    tree = ElementTree.fromstring(robot.urdf)
    carriers = {_link_of(joint, "child"): joint for joint in tree.findall("joint")}
    for link in tree.findall("link"):
        name = link.attrib["name"]
        if (robot.holding and name == HELD) or not _moves(name, carriers):
            continue
        for inertial in link.findall("inertial"):
            link.remove(inertial)
        if body := bodies.get(carriers[name].attrib["name"]):
            add_inertial(link, body.mass, np.array(body.centre), np.array(body.inertia))
        else:  # its mass is part of the link that it is fixed to
            add_no_inertia(link)
    return replace(
        robot,
        urdf=ElementTree.tostring(tree, encoding="unicode"),
        armature=np.array(fit.armature),
        damping=np.array(fit.damping),
        fit=fit,
        unfitted=robot,
        original=robot.bare,
    )


def _link_of(joint: ElementTree.Element, end: str) -> str:
    return next(joint.iter(end)).attrib["link"]


def _moves(link: str, carriers: dict[str, ElementTree.Element]) -> bool:
    if (joint := carriers.get(link)) is None:
        return False
    return joint.get("type") != "fixed" or _moves(_link_of(joint, "parent"), carriers)
