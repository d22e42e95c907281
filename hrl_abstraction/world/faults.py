"""Why an arm cannot be at a start or at a goal."""

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.body import body_of
from hrl_abstraction.world.collision import GRAZE, Collider
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.robot import Robot


def start_fault(collider: Collider, start: Floats) -> str | None:
    """What is wrong with a start, if anything."""
    robot = collider.robot
    if len(start) != robot.joint_count:
        return f"has {len(start)} numbers; give one for each of {', '.join(robot.joint_names)}"
    for name, value, low, high in zip(
        robot.joint_names, start, robot.lower, robot.upper, strict=True
    ):
        if not low < value < high:
            return f"{name} is {value:g}; keep it between {low:g} and {high:g} (SI units)"
    if contact := collider.contact_at(start, 2 * GRAZE):
        return f"is blocked, as {contact}; move one of them, or choose another start"
    return None


def goal_fault(collider: Collider, goal: Goal) -> str | None:
    """What is wrong with a goal, as far as can be told without looking for a free pose at it."""
    robot, kinematics = collider.robot, kinematics_of(collider.robot)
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
