"""What a policy's actions, each between -1 and 1, ask of the arm."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.follower import Follower, top_acceleration
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.drive import accelerations_under, efforts_for, efforts_within_limits, sag
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

Actions = Literal["own", "efforts", "accelerations", "follower"]
Meaning = Literal["efforts", "accelerations", "steps"]
Commander = Callable[[Floats, Floats, Floats], Floats]
"""From `clipped` actions, positions and velocities to commands. All are (arms, joints)."""
_LOW, _HIGH = np.array(-1, np.float32), np.array(1, np.float32)
# What is added to the follower stays under its own pull to the route, or it could undo that.
_ADDED_ACCELERATION, _ADDED_SHARE = 15.0, 0.15  # rad/s^2; of a servo's step


def meaning_of(actions: Actions, robot: Robot) -> Meaning:
    """What an action is, whether or not the follower's are added to it."""
    if robot.profile.servo:
        if actions not in ("own", "follower"):
            raise InputError(f"--actions: {robot.name}'s servos take no {actions}; leave it out")
        return "steps"
    if actions == "own":
        return "accelerations" if robot.profile.max_acceleration else "efforts"
    return "accelerations" if actions == "follower" else actions


def action_scale(actions: Actions, robot: Robot) -> Floats:
    """What an action of 1 asks of each joint, in SI units."""
    if meaning_of(actions, robot) == "efforts":
        return robot.effort_limit
    if servo := robot.profile.servo:
        return servo.max_step * (_ADDED_SHARE if actions == "follower" else 1) * robot.radian
    most = _ADDED_ACCELERATION if actions == "follower" else np.inf
    return min(top_acceleration(robot), most) * robot.radian


def clipped(actions: Floats) -> Floats:
    """Between -1 and 1. On so few numbers this is quicker than NumPy's `clip`."""
    return np.minimum(np.maximum(actions, _LOW), _HIGH)


def commander(actions: Actions, scenario: Scenario, value_map: ValueMap | None) -> Commander:
    """For one episode. Only the follower needs the map."""
    robot, period = scenario.robot, scenario.control_period
    meaning, scale = meaning_of(actions, robot), action_scale(actions, robot)
    follower = Follower(scenario, value_map) if actions == "follower" else None

    def command(chosen: Floats, poses: Floats, speeds: Floats) -> Floats:
        wanted = chosen * scale
        if follower:
            return follower(poses, speeds, wanted)
        if meaning == "steps":
            # Without the sag, an action of 0 would let the arm sink a little further at every step.
            return np.clip(poses + wanted + sag(robot, poses), robot.lower, robot.upper)
        if meaning == "accelerations":
            return efforts_within_limits(robot, poses, speeds, wanted, period)
        if robot.fit:  # the efforts that move the fitted arm as these move the nominal one
            meant = accelerations_under(robot.nominal, poses, speeds, wanted)
            return efforts_for(robot, poses, speeds, meant)
        return wanted

    return command
