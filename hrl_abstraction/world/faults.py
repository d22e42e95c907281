"""Why an arm cannot be at a start or at a goal."""

from xml.etree import ElementTree

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.body import body_of
from hrl_abstraction.world.collision import GRAZE, Collider
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.goals.joints import JointGoal
from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.quantities import in_metres, in_radians
from hrl_abstraction.world.robot import HELD, Robot

_HAIR = 2e-3  # rad; as much as a limit that is rounded to two decimals is off
_INSIDE = 5e-7  # rad or m


def start_fault(collider: Collider, start: Floats) -> str | None:
    """What is wrong with a start, if anything."""
    robot = collider.robot
    if len(start) != robot.joint_count:
        return f"has {len(start)} numbers; give one for each of {', '.join(robot.joint_names)}"
    if fault := range_fault(robot, start, 0.0):
        return fault
    if contact := collider.contact_at(start, 2 * GRAZE):
        return f"is blocked, as {contact}; move one of them, or choose another start"
    return None


def off_limits(robot: Robot, start: Floats) -> Floats:
    """A start with each joint that is on its limit, or a hair past it, just inside.

    To be at a stop counts as contact, yet many arms are parked there.
    """
    if len(start) != robot.joint_count:
        return start
    inside = np.clip(start, robot.lower + _INSIDE, robot.upper - _INSIDE)
    is_stopped = (start <= robot.lower) | (start >= robot.upper)
    return np.where(is_stopped & (np.abs(inside - start) < _HAIR * robot.radian), inside, start)


def range_fault(robot: Robot, pose: Floats, slack: float) -> str | None:
    """Which joint is `slack` or more past its limit, if any is."""
    for joint in np.flatnonzero(~((robot.lower - slack < pose) & (pose < robot.upper + slack))):
        value, low, high = pose[joint], robot.lower[joint], robot.upper[joint]
        fault = f"{robot.joint_names[joint]} is {value:g}; keep it between {low:g} and {high:g}"
        turns = robot.units[joint] == "rad"
        unit, cure = (np.pi / 180, in_radians) if turns else (1e-3, in_metres)
        is_slip = abs(value) > 1.5 * max(-low, high) and low <= value * unit <= high
        return f"{fault} {robot.units[joint]}" + f"; {cure([value])}" * bool(is_slip)
    return None


def contact_cure(collider: Collider, pose: Floats) -> str:
    """What to do about the deepest contact at a pose. A finger may only need opening."""
    robot, gaps = collider.robot, collider.gaps(pose[None])
    if not len(gaps):
        return "move one of them"
    link = body_of(robot).names[gaps["piece"][gaps["metres"].argmin()]]
    carriers = {
        child.get("link"): joint
        for joint in ElementTree.fromstring(robot.urdf).findall("joint")
        for child in joint.findall("child")
    }
    chain = [robot.profile.tip]
    while chain[-1] in carriers:
        chain += [parent.get("link", "") for parent in carriers[chain[-1]].findall("parent")]
    is_held_still = link in carriers and carriers[link].get("type") == "fixed"
    if link in (*chain, HELD) or not is_held_still or robot.is_shipped:
        return "move one of them"
    return (
        f"move one of them, or if {link} is a finger, import the robot again with "
        f"--hold {carriers[link].get('name')}=POSITION to open it"
    )


def goal_fault(collider: Collider, goal: Goal) -> str | None:
    """What is wrong with a goal, as far as can be told without looking for a free pose at it."""
    robot, kinematics = collider.robot, kinematics_of(collider.robot)
    if isinstance(goal, JointGoal) and (fault := range_fault(robot, goal.joints, goal.tolerance)):
        return f"is out of reach, as {fault}"
    if len(goal.point) != kinematics.tip_axes:
        wanted = "[x, y]" if kinematics.tip_axes == 2 else "[x, y, z]"
        return f"has {len(goal.point)} numbers; give {wanted} for {robot.name}"
    point = np.array([*goal.point, kinematics.workspace[0, 2]][:3])
    (gap,), (obstacle,) = collider.cell_gaps(point[None])
    if gap < 0 and _is_tip_solid(robot):
        return f"is inside {collider.obstacle_name(obstacle)}; move one of them"
    if robot.profile.floor and point[2] < 0:
        return "is under the floor; raise it above z = 0"
    rng, nearest = np.random.default_rng(0), np.inf
    for count in (16, 128, 1024):
        poses = kinematics.reach_for(goal.aim, random_poses(robot, count, rng))
        if goal.is_met(robot, poses).any():
            return None
        nearest = min(nearest, goal.errors(robot, poses).min())
    return f"is out of reach: {robot.name} gets no nearer than {nearest:.3f} m; move it"


def _is_tip_solid(robot: Robot) -> bool:
    """Whether the tip may be part of a link. One between open fingers can be inside an object."""
    model, chain = body_of(robot).model, kinematics_of(robot).chain
    for first, end in model.solids["spheres"][model.solids["frame"] == chain.tip_frame]:
        cover = model.spheres[first + 1 : end]
        if (np.linalg.norm(cover[:, :3] - chain.tip[3], axis=1) <= cover[:, 3] + GRAZE).any():
            return True
    return False
