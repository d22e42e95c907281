"""Shorten a free path, by cutting corners with all joints or with some."""

import numpy as np

from hrl_abstraction.abstraction.routes.space import (
    MAX_CORNERS,
    Space,
    between,
    copy_pose,
    distance,
    is_free,
    length_of,
    uniform,
)
from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.compiled import allocating, compiled

_PATIENCE = 30  # cuts that are tried, and as many again for each radian that they gain
_WHOLE_SHARE = 0.6  # of them, that go straight with every joint
_PART_WAY = 0.35
_LEAST_GAIN = 0.005  # of the length; a cut that gains less is not worth checking


@compiled
def _drop_corners(space: Space, path: Floats, corners: int, edge: Floats) -> int:
    """Go from each corner straight to the last one in view."""
    kept, corner = 0, 0
    while corner < corners - 1:
        copy_pose(path[corner], edge[0])
        following = corners - 1 - (corner == 0 and corners > 2)  # the direct move is blocked
        while following > corner + 1:
            copy_pose(path[following], edge[1])
            if is_free(space, edge[:2]):
                break
            following -= 1
        kept, corner = kept + 1, following
        copy_pose(path[corner], path[kept])
    return kept + 1


@compiled
def _locate(space: Space, path: Floats, along: float, pose: Floats) -> int:
    """Write the pose this many radians along a path, and return the corner before it."""
    for corner in range(len(path) - 1):
        leg = distance(space.per_radian, path[corner], path[corner + 1])
        if along < leg or corner == len(path) - 2:
            between(path[corner], path[corner + 1], min(along / (leg + 1e-300), 1.0), pose)
            break
        along -= leg
    return corner


@compiled
def _splice(path: Floats, corners: int, first: int, end: int, rows: Floats) -> int:
    """Put `rows` in place of `path[first:end]`."""
    shift = len(rows) - (end - first)
    for index in range(corners - end):
        corner = corners - 1 - index if shift > 0 else end + index
        copy_pose(path[corner], path[corner + shift])
    for index in range(len(rows)):
        copy_pose(rows[index], path[first + index])
    return corners + shift


@compiled
def _straighten(space: Space, inner: Floats, span: float, cut: Floats) -> None:
    """Pull corners towards the line between the two ends of `cut`, with some joints all the way."""
    for joint in range(cut.shape[1]):
        share = 1.0 if uniform(space.chance) < 0.5 else _PART_WAY
        along = distance(space.per_radian, cut[0], inner[0])
        for corner in range(len(inner)):
            if corner:
                along += distance(space.per_radian, inner[corner - 1], inner[corner])
            straight = cut[0, joint] + along / span * (cut[-1, joint] - cut[0, joint])
            cut[corner + 1, joint] = inner[corner, joint] + share * (
                straight - inner[corner, joint]
            )


@allocating
def shorten(space: Space, path: Floats, corners: int) -> int:
    """Shorten the first `corners` rows of a path in place, and return how many it has then."""
    cut, end = np.empty((MAX_CORNERS, path.shape[1])), np.empty(path.shape[1])
    corners = _drop_corners(space, path, corners, cut)
    total = length_of(space.per_radian, path[:corners])
    left = 1.0 * _PATIENCE
    while left > 0 and corners > 2:
        left -= 1
        one, other = total * uniform(space.chance), total * uniform(space.chance)
        first = _locate(space, path[:corners], min(one, other), cut[0])
        last = _locate(space, path[:corners], max(one, other), end)
        if first == last or corners + 2 >= MAX_CORNERS:
            continue
        count = 2 if uniform(space.chance) < _WHOLE_SHARE else last - first + 2
        copy_pose(end, cut[count - 1])
        if count > 2:
            _straighten(space, path[first + 1 : last + 1], abs(one - other), cut[:count])
        gain = abs(one - other) - length_of(space.per_radian, cut[:count])
        if gain > _LEAST_GAIN * total and is_free(space, cut[:count]):
            corners, total = _splice(path, corners, first + 1, last + 1, cut[:count]), total - gain
            left += _PATIENCE * gain
    return corners
