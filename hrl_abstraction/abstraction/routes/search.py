"""Find any free path: one tree grows from the start and one from the goals, until they meet.

This is Kuffner and LaValle's RRT-Connect. The smaller tree grows, and a node that has run into
something is thereafter tried only on samples near it (Yershova's dynamic domain), and with shorter
strides.
"""

import math

import numpy as np

from hrl_abstraction.abstraction.routes.space import (
    MAX_CORNERS,
    Space,
    between,
    copy_pose,
    distance,
    is_free,
    uniform,
)
from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.geometry.compiled import allocating, compiled, inlined
from hrl_abstraction.geometry.lanes import (
    WIDTH,
    first_lane,
    lane_of,
    largest,
    load,
    splat,
    where,
)

_STRIDE = 0.35  # rad of an edge, for each root of the number of joints
_DOMAIN = 1.4  # rad round a node that has run into something, likewise
_MAX_NODES = 2**15  # in each tree
_STOP_ROOM = 0.02  # rad


@inlined
def _nearest(columns: Floats, count: int, per_radian: Floats, pose: Floats) -> int:
    """Among (joints, count) scaled nodes."""
    best, blocks = splat(np.inf), splat(0)
    for first in range(0, count, WIDTH):
        squared = splat(0)
        for joint in range(len(pose)):
            offset = load(columns, joint, first) - pose[joint] * per_radian[joint]
            squared = squared + offset * offset
        better = (squared < best) & ((1 << min(count - first, WIDTH)) - 1)
        best, blocks = where(better, squared, best), where(better, first, blocks)
    lane = first_lane(-best >= largest(-best)) % WIDTH
    return int(lane_of(blocks, lane)) + lane


@inlined
def _add(
    poses: Floats,
    columns: Floats,
    parents: Ints,
    node: int,
    parent: int,
    space: Space,
    pose: Floats,
) -> None:
    parents[node] = parent
    for joint in range(len(pose)):
        poses[node, joint] = pose[joint]
        columns[joint, node] = pose[joint] * space.per_radian[joint]


@compiled
def _trace(poses: Floats, parents: Ints, node: int, path: Floats, first: int, step: int) -> int:
    """Write the way from a node to its root, from row `first` on. Returns its corners."""
    count = 0
    while node >= 0:
        if 0 <= first + step * count < len(path):
            copy_pose(poses[node], path[first + step * count])
        node, count = parents[node], count + 1
    return count


@allocating
def connect(
    space: Space, start: Floats, goals: Floats, tries: int, path: Floats
) -> tuple[int, int]:
    """Write a path to one of the goals. Returns its corners, or 0 for none, and the tries used."""
    joints, model = len(start), space.model
    size = min(_MAX_NODES, 2 * tries + len(goals)) + WIDTH
    poses, columns = np.empty((2, size, joints)), np.empty((2, joints, size), np.float32)
    parents, failures = np.empty((2, size), np.int64), np.empty((2, size), np.int64)
    counts, edge, sample = np.empty(2, np.int64), np.empty((2, joints)), np.empty(joints)
    stride, domain = _STRIDE * math.sqrt(joints), _DOMAIN * math.sqrt(joints)
    counts[0], counts[1] = 1, len(goals)
    for root in range(1 + len(goals)):
        tree, node = min(root, 1), max(root - 1, 0)
        pose = goals[node] if tree else start
        _add(poses[tree], columns[tree], parents[tree], node, -1, space, pose)
        failures[tree, node] = 0
    for attempt in range(tries):
        tree = 1 if counts[1] - len(goals) < counts[0] else 0
        tree = 1 - tree if attempt % 8 == 7 else tree  # the smaller may be shut in for good
        if max(counts[0], counts[1]) >= size - WIDTH:
            break
        for _ in range(20):
            for index in range(joints):
                joint = model.joints[index]
                room = min(_STOP_ROOM * joint.radian, (joint.upper - joint.lower) / 4)
                span = joint.upper - joint.lower - 2 * room
                sample[index] = joint.lower + room + span * uniform(space.chance)
            near = _nearest(columns[tree], counts[tree], space.per_radian, sample)
            apart = distance(space.per_radian, poses[tree, near], sample)
            if not failures[tree, near] or apart < domain:
                break
        reach = stride / (1 + 0.5 * failures[tree, near] * uniform(space.chance))
        copy_pose(poses[tree, near], edge[0])
        between(edge[0], sample, min(1.0, reach / apart), edge[1])
        if not is_free(space, edge):
            failures[tree, near] = min(failures[tree, near] + 1, 4)
            continue
        new, other = counts[tree], 1 - tree
        _add(poses[tree], columns[tree], parents[tree], new, near, space, edge[1])
        failures[tree, new] = 0
        counts[tree] += 1
        met = _nearest(columns[other], counts[other], space.per_radian, edge[1])
        while counts[tree] < size - WIDTH:
            copy_pose(edge[1], edge[0])
            apart = distance(space.per_radian, edge[0], poses[other, met])
            between(edge[0], poses[other, met], min(1.0, stride / apart), edge[1])
            if not is_free(space, edge):
                break
            if apart <= stride:
                ends = (met, new) if tree else (new, met)
                first = _trace(poses[0], parents[0], ends[0], path, -1, -1)
                _trace(poses[0], parents[0], ends[0], path, first - 1, -1)
                corners = first + _trace(poses[1], parents[1], ends[1], path, first, 1)
                return corners if corners < MAX_CORNERS - 2 else 0, attempt + 1
            _add(poses[tree], columns[tree], parents[tree], counts[tree], new, space, edge[1])
            new = counts[tree]
            counts[tree], failures[tree, new] = new + 1, 0
    return 0, tries
