"""Joint space as the planner sees it: lengths in radians, chance, and whether a way is free."""

import math
from typing import NamedTuple

import numpy as np

from hrl_abstraction.arrays import Bools, Floats, Ints
from hrl_abstraction.geometry.compiled import allocating, compiled, inlined
from hrl_abstraction.geometry.model import Model, Work
from hrl_abstraction.geometry.sweeps import sweep

MAX_CORNERS = 256  # of a path that is searched for, and of what is checked at once
_KEPT_SHARE = 0.1  # of the room that is sought, which a way is sure to keep


class Space(NamedTuple):
    """An arm in a scene.

    Attributes:
        room: Metres. A way that comes this near to anything may be turned down.
        per_radian: (joints,) radians per unit of each joint.
        chance: (1,) the state of its random numbers.
    """

    model: Model
    work: Work
    room: float
    per_radian: Floats
    chance: Ints
    verdicts: Bools


@allocating
def space_of(model: Model, work: Work, room: float, seed: int) -> Space:
    """The same seed gives the same random numbers."""
    per_radian = np.empty(len(model.joints))
    for joint in range(len(per_radian)):
        per_radian[joint] = 1 / model.joints[joint].radian
    chance = np.empty(1, np.uint64)
    chance[0] = seed
    return Space(model, work, room, per_radian, chance, np.empty(MAX_CORNERS, np.bool_))


@inlined
def uniform(chance: Ints) -> float:
    """The next number in [0, 1), by SplitMix64. A caller's own generators are left alone."""
    chance[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = chance[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@inlined
def distance(per_radian: Floats, first: Floats, second: Floats) -> float:
    """In radians."""
    squared = 0.0
    for joint in range(len(first)):
        squared += ((first[joint] - second[joint]) * per_radian[joint]) ** 2
    return math.sqrt(squared)


@compiled
def length_of(per_radian: Floats, path: Floats) -> float:
    """In radians."""
    total = 0.0
    for corner in range(1, len(path)):
        total += distance(per_radian, path[corner - 1], path[corner])
    return total


@inlined
def between(first: Floats, second: Floats, share: float, pose: Floats) -> None:
    """Write the pose that lies this share of the way from one to another."""
    for joint in range(len(pose)):
        pose[joint] = first[joint] + share * (second[joint] - first[joint])


@inlined
def copy_pose(source: Floats, pose: Floats) -> None:
    """`pose[:] = source`, which would allocate in case the two overlap."""
    for joint in range(len(pose)):
        pose[joint] = source[joint]


@compiled
def is_free(space: Space, path: Floats) -> bool:
    """Whether a path has room all the way."""
    model, work, room, verdicts = space.model, space.work, space.room, space.verdicts
    for first in range(0, len(path) - 1, MAX_CORNERS):
        part = path[first : first + MAX_CORNERS + 1]
        for leg in range(len(part) - 1):
            verdicts[leg] = False
        if sweep(model, work, part[:-1], part[1:], _KEPT_SHARE * room, room, verdicts, True):
            return False
    return True
