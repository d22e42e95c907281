"""Why an arm cannot be at a start or at a goal."""

import bisect
from typing import Any

import numpy as np

from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.obstacles import Obstacle


def start_fault(scenario: Any) -> str | None:
    """What is wrong with the start, if anything."""
    robot, start = scenario.robot, scenario.start
    if len(start) != robot.joint_count:
        return f"has {len(start)} numbers; give one for each of {', '.join(robot.joint_names)}"
    for name, value, low, high in zip(
        robot.joint_names, start, robot.lower, robot.upper, strict=True
    ):
        if not low < value < high:
            return f"{name} is {value:g}; keep it between {low:g} and {high:g} (SI units)"
    anything, scene = scenario.collider.clearances(start[None])[0]
    if anything > 0:
        return None
    if scene > 0:
        return "the robot is in contact with itself; choose another start"

    def touches(obstacles: tuple[Obstacle, ...]) -> bool:
        return bool(Collider(robot, obstacles).clearances(start[None])[0, 1] <= 0)

    counts = range(len(scenario.obstacles) + 1)
    fewest = bisect.bisect_left(counts, True, key=lambda n: touches(scenario.obstacles[:n]))
    if fewest == 0:
        return "the robot is in contact with the floor; choose another start"
    return f"the robot is in contact with obstacles[{fewest - 1}]; move one of them"


def goal_fault(scenario: Any) -> str | None:
    """What is wrong with the goal, if anything."""
    robot, kinematics = scenario.robot, kinematics_of(scenario.robot)
    if len(scenario.target) != kinematics.tip_axes:
        wanted = "[x, y]" if kinematics.tip_axes == 2 else "[x, y, z]"
        return f"has {len(scenario.target)} numbers; give {wanted} for {robot.name}"
    for index, obstacle in enumerate(scenario.obstacles):
        if obstacle.distance(scenario.target_point) < 0:
            return f"is inside obstacles[{index}]; move one of them"
    if robot.profile.floor and scenario.target_point[2] < 0:
        return "is under the floor; raise it above z = 0"
    guesses = random_poses(robot, 64, np.random.default_rng(0))
    miss = kinematics.reach_for(scenario.target, guesses)[1].min()
    if miss >= scenario.tolerance:
        return f"is out of reach: {robot.name}'s tip gets no nearer than {miss:.3f} m; move it"
    return None
