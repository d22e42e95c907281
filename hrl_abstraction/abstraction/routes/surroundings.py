"""Poses round a route, where an arm that has strayed may be, each with its way back."""

import math

import numpy as np

from hrl_abstraction.abstraction.routes.space import copy_pose, distance, space_of, uniform
from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.geometry.compiled import FLOAT, FLOATS, FLOATS_2D, INT, entry
from hrl_abstraction.geometry.model import MODEL, WORK, Model, Work
from hrl_abstraction.geometry.sweeps import sweep

_FARTHEST = 1.0  # rad from the route
_ROOM = 0.02  # m; a way back that comes this near to anything may be turned down
_LEAD = 0.7  # rad along the route that a way back gains, for each radian of its own


@entry(MODEL, WORK, FLOATS_2D, FLOATS, FLOAT, INT)
def surroundings(
    model: Model, work: Work, route: Floats, costs: Floats, tube: float, count: int
) -> tuple[Floats, Ints, Floats]:
    """At most `count` poses outside the `tube`, the route's pose that each heads for, and how far.

    Each has a free straight move to there.
    """
    space, joints = space_of(model, work, _ROOM, 0), route.shape[1]
    poses, ends, aims = (
        np.empty((count, joints)),
        np.empty((count, joints)),
        np.empty(count, np.int64),
    )
    blocked, found = np.zeros(count, np.bool_), 0
    for sample in range(count):
        pose, centre = poses[found], route[sample * len(route) // count]
        for joint in range(joints):
            pose[joint] = centre[joint] + (uniform(space.chance) - 0.5) / space.per_radian[joint]
        scale = tube + (_FARTHEST - tube) * uniform(space.chance)
        scale /= distance(space.per_radian, pose, centre)
        is_inside = True
        for joint in range(joints):
            pose[joint] = centre[joint] + scale * (pose[joint] - centre[joint])
            is_inside &= model.joints[joint].lower < pose[joint] < model.joints[joint].upper
        nearest, apart = 0, math.inf
        for index in range(0, len(route) if is_inside else 0, 2):
            if distance(space.per_radian, pose, route[index]) < apart:
                nearest, apart = index, distance(space.per_radian, pose, route[index])
        if is_inside and apart > tube:
            aim = nearest
            while aim < len(route) - 1 and costs[nearest] - costs[aim] < _LEAD * apart:
                aim += 1
            aims[found] = aim
            copy_pose(route[aim], ends[found])
            found += 1
    sweep(model, work, poses[:found], ends[:found], 0.0, _ROOM, blocked, False)
    lengths, kept = np.empty(found), 0
    for index in range(found):
        if not blocked[index]:
            copy_pose(poses[index], poses[kept])
            aims[kept], lengths[kept] = (
                aims[index],
                distance(space.per_radian, poses[kept], ends[index]),
            )
            kept += 1
    return poses[:kept], aims[:kept], lengths[:kept]
