"""A short free path from a start to the nearest of several goal poses that can be reached."""

import numpy as np

from hrl_abstraction.abstraction.routes.search import connect
from hrl_abstraction.abstraction.routes.shortcuts import shorten
from hrl_abstraction.abstraction.routes.space import (
    MAX_CORNERS,
    Space,
    copy_pose,
    distance,
    is_free,
    length_of,
    space_of,
)
from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.compiled import FLOAT, FLOATS, FLOATS_2D, INT, allocating, entry
from hrl_abstraction.geometry.model import MODEL, WORK, Model, Work

LEAST_ROOM = 2e-4  # m; a pose with less is as good as in contact
_CUTTING = 50  # tries that shortening a path counts as
_PROMISE = 0.85  # of the best cost so far, under which a goal's bound makes it worth a search


@allocating
def _ranked_goals(
    space: Space, ends: Floats, staying: Floats, rooms: Floats
) -> tuple[Floats, Floats, float]:
    """The distinct goals and the least that each can cost, best first, and the room they allow."""
    goals, bounds, count = np.empty_like(ends), np.empty(len(ends)), 0
    left, room = np.empty(len(ends)), min(space.room, 0.9 * rooms[0])
    for end in range(len(ends)):
        bound = staying[end] + distance(space.per_radian, ends[0], ends[end])
        left[end] = bound if end and rooms[end] > LEAST_ROOM else np.inf
    while left.min() < np.inf:
        end = int(left.argmin())
        room = room if count else min(room, 0.9 * rooms[end])
        if rooms[end] > room and not (count and left[end] < bounds[count - 1] + 1e-3):
            copy_pose(ends[end], goals[count])
            bounds[count], count = left[end], count + 1
        left[end] = np.inf
    return goals[:count], bounds[:count], room


@entry(MODEL, WORK, FLOATS_2D, FLOATS, FLOATS, FLOAT, INT, INT)
def find_path(
    model: Model,
    work: Work,
    ends: Floats,
    staying: Floats,
    rooms: Floats,
    room: float,
    tries: int,
    patience: int,
) -> tuple[Floats, float, float]:
    """The (corners, joints) path, its cost and the room it was given. With none, the cost is inf.

    Args:
        ends: The start, and then the goal poses.
        staying: The cost of ending at each.
        rooms: Metres at each. The `room` asked for shrinks to suit the start and the best goal.
        patience: Tries for a cheaper path, for each hundred that the first took.
    """
    goals, bounds, room = _ranked_goals(space_of(model, work, room, 0), ends, staying, rooms)
    space, start = space_of(model, work, room, tries), ends[0]
    path, best, best_cost = np.empty((MAX_CORNERS, len(start))), ends[:0], np.inf
    copy_pose(start, path[0])
    for goal in range(len(goals)):
        copy_pose(goals[goal], path[1])
        if is_free(space, path[:2]):
            best, best_cost = path[:2].copy(), bounds[goal]
            break
    left = patience if len(best) else tries
    while left > 0 and len(goals) and bounds[0] < _PROMISE * best_cost:
        hopeful = len(goals)
        while bounds[hopeful - 1] >= _PROMISE * best_cost:
            hopeful -= 1
        corners, used = connect(space, start, goals[:hopeful], left, path)
        if not corners:
            break
        goal = 0
        while distance(space.per_radian, goals[goal], path[corners - 1]) > 0:
            goal += 1
        corners = shorten(space, path, corners)
        detour = length_of(space.per_radian, path[:corners])
        detour -= distance(space.per_radian, start, goals[goal])
        left = (left - used if len(best) else patience * (1 + used // 100)) - _CUTTING
        if bounds[goal] + detour < best_cost:
            best, best_cost = path[:corners].copy(), bounds[goal] + detour
    return best, best_cost, room
