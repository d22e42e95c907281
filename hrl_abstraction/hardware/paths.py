"""Paths for a real arm: is there room on one, a way home, and any path slowed down."""

import dataclasses
import math

import numpy as np

from hrl_abstraction.abstraction.joint_graph import JointGraph, NoRouteError
from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import HrlError
from hrl_abstraction.geometry.gaps import TOLERANCE
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.world.collision import GRAZE, Collider
from hrl_abstraction.world.goals.joints import JointGoal
from hrl_abstraction.world.scenario import Scenario

_RAMP_SECONDS = 0.3
_ALONG_LEG = np.arange(3)[:, None] / 3  # where the margin is checked


def has_room(collider: Collider, path: Floats, margin: float) -> bool:
    """Whether a (corners, joints) path touches nothing, and keeps a margin from the scene.

    An arm that is already closer than that may move, so long as it gets no closer.
    """
    legs = path[:-1, None] + _ALONG_LEG * (path[1:] - path[:-1])[:, None]
    poses = np.concatenate([*legs, path[-1:]])
    clear = collider.clearances(poses)
    if (clear < np.minimum([1e-3, margin], clear[0]) - 2 * TOLERANCE).any():
        return False
    is_touching = clear[0, 0] <= GRAZE
    return is_touching or not collider.blocked(path[:-1], path[1:]).any()


def way_home(setup: Setup, scenario: Scenario, pose: Floats) -> Floats:
    """A contact-free path from a pose to the scenario's start, within the profile's limits.

    It may run in a thread of its own, since it shares no scratch space with the guard.
    """
    robot, collider = scenario.robot, Collider(scenario.robot, scenario.obstacles)
    inside = np.clip(pose, setup.lower, setup.upper)
    for joint in np.flatnonzero(np.abs(inside - pose) > 0.1 * robot.radian):
        raise HrlError(
            f"{robot.joint_names[joint]} reads {pose[joint]:.3f}, outside its limits; "
            "check its sign and offset with `hrl hardware check`"
        )
    hair = 1e-3 * robot.radian  # the profile's limits may be reached, and the model's may not
    robot = dataclasses.replace(robot, lower=setup.lower - hair, upper=setup.upper + hair)
    goal = JointGoal.of(robot, scenario.start, 2 * float(hair.max()))
    homing = dataclasses.replace(scenario, source="homing", robot=robot, start=inside, goal=goal)
    if contact := collider.contact_at(inside) or collider.contact_at(scenario.start):
        raise HrlError(f"the arm is in contact, or would be at the start: {contact}; move one")
    direct = np.linspace(inside, scenario.start, 50)
    clear = collider.clearance(direct)
    if (
        clear.min() >= min(0.01, 0.9 * clear[0], 0.9 * clear[-1])
        and not collider.touches(direct[None])[0]
    ):
        return np.array([pose, inside, scenario.start])
    try:
        return np.vstack([pose, JointGraph().route(homing).poses, scenario.start])
    except NoRouteError:
        raise HrlError(
            "no way to the start pose was found; move the arm nearer to it by hand"
        ) from None


def slowed(path: Floats, max_speed: Floats, period: float) -> Floats:
    """A pose for each period along a path, from rest to rest, with no joint over its speed."""
    along = np.append(0.0, (np.abs(np.diff(path, axis=0)) / max_speed).max(axis=1).cumsum())
    # A steady run, blurred over the ramp's length, starts and ends gently and is never faster.
    steady = np.ones(max(1, math.ceil(along[-1] / period)))
    pace = np.convolve(steady, np.ones(math.ceil(_RAMP_SECONDS / period)))
    progress = along[-1] * np.append(0.0, pace.cumsum() / pace.sum())
    return np.column_stack([np.interp(progress, along, joint) for joint in path.T])
