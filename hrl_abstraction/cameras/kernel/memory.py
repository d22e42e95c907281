"""Remembered points, each tried against a view: it is seen again, seen through, or hidden."""

import math
from typing import NamedTuple

import numpy as np
from numba import types

from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.cameras.kernel.view import (
    BINS,
    DOUBT,
    NEAREST,
    SAMPLES,
    SIDE,
    Doubt,
    bin_of,
    doubt_at,
    index_of,
)
from hrl_abstraction.geometry.compiled import (
    FLOAT,
    FLOATS_2D,
    INT,
    Record,
    compiled,
    entry,
    inlined,
    table_of,
)
from hrl_abstraction.geometry.frames import (
    Vector,
    dot,
    frame_of,
    minus,
    placed,
    placed_into,
    vector_of,
)

MISSES = 3  # clouds that must see through a point, with none between that sees it
_AVERAGED = 8  # clouds, over which a point's place is smoothed
_WIDEST = 16  # bins each way that one point stands for
_FRINGE = 0.05  # m beyond the ball, where noise decides what is kept, and so is no change
POINT = np.dtype(
    [
        ("place", "f4", 3),  # in the world
        ("shown", "f4", 3),  # its place in the scene that was last given out, or infinity
        ("trust", "f4"),  # under 1, it may yet be a speck
        ("sightings", "i4"),  # that its place is the mean of, up to `_AVERAGED`
        ("misses", "i4"),
    ]
)


class View(NamedTuple):
    """What `gather` made of a cloud.

    Attributes:
        camera: Its (4, 3) frame in the world.
        cover: A point stands for samples up to this many metres beside its ray.
        enough: Pixels, in one cloud or in several in a row, that make a point more than a speck.
    """

    bins: Ints
    samples: np.ndarray
    camera: Floats
    doubt: Doubt
    cover: float
    enough: float


VIEW = types.NamedTuple([BINS, SAMPLES, FLOATS_2D, DOUBT, FLOAT, FLOAT], View)


@compiled
def _claim(view: View, point: Vector, cover: float, is_sure: bool) -> int:
    """Mark the samples that a point stands for, and count the pixels round it that bear it out.

    For a point that may yet be a speck, only those count that nothing else explains.
    """
    metres, (face, row, column) = math.sqrt(dot(point, point)), bin_of(point)
    width = min(int(cover / metres * (SIDE / 2)) + 1, _WIDEST)
    doubt, pixels = doubt_at(view.doubt, metres), 0
    for down in range(max(row - width, 0), min(row + width + 1, SIDE)):
        for across in range(max(column - width, 0), min(column + width + 1, SIDE)):
            found = view.bins[index_of(face, down, across)]
            sample = view.samples[max(found, 0)]
            along = sample.range - metres
            if found < 0 or sample.is_arm or abs(along) >= doubt:
                continue
            apart = minus(vector_of(sample.point), point)
            is_on_ray = dot(apart, apart) - along * along < cover * cover
            pixels += sample.pixels * (is_on_ray if is_sure else not sample.is_known)
            if is_on_ray or (down == row and across == column):
                sample.is_covered = True
                sample.is_known |= is_sure
    return pixels


@compiled
def _is_kept(view: View, point: Record) -> bool:
    """Bring a point up to date, and say whether it is still there."""
    camera, is_sure = frame_of(view.camera), point.trust >= 1
    seen = placed_into(camera, vector_of(point.place))
    metres = math.sqrt(dot(seen, seen))
    if metres < NEAREST:
        return False
    # Half a bin more than when it was new, since samples jitter.
    pixels = _claim(view, seen, view.cover + metres / SIDE, is_sure)
    face, row, column = bin_of(seen)
    own, doubt = view.bins[index_of(face, row, column)], doubt_at(view.doubt, metres)
    sample = view.samples[max(own, 0)]
    if not pixels:
        point.misses += own >= 0 and sample.range > metres + doubt
        return bool(is_sure and point.misses < MISSES)
    point.trust, point.misses = min(point.trust + pixels / view.enough, 1.0), 0
    if own < 0 or sample.is_arm or abs(sample.range - metres) >= doubt:
        return bool(point.trust >= 1)
    move = minus(placed(camera, vector_of(sample.point)), vector_of(point.place))
    if sample.is_taken and dot(move, move) < (view.cover / 2) ** 2:
        return False  # it has drifted onto an older one
    sample.is_taken, point.sightings = True, min(point.sightings + 1, _AVERAGED)
    for axis in range(3):
        point.place[axis] += move[axis] / point.sightings
    return True


@inlined
def _squared_apart(first: Vector, second: Vector) -> float:
    return float(dot(minus(first, second), minus(first, second)))


@entry(VIEW, types.UniTuple(FLOAT, 3), FLOAT, table_of(POINT), INT)
def revise(
    view: View, centre: Vector, reach: float, points: Record, count: int
) -> tuple[int, bool]:
    """Revise the first `count` points, and add what is new in or near a ball.

    Returns how many there are, and whether anything in the ball has come, gone, or moved by more
    than noise from where it was `shown`. If all the rows are used, some points may be missing.
    """
    kept, camera, has_changed = 0, frame_of(view.camera), False
    for row in range(count):
        point = points[row]
        if _is_kept(view, point):
            points[kept], kept = point, kept + 1
        elif _squared_apart(vector_of(point.shown), centre) < reach * reach:
            has_changed = True
    for row in range(len(view.samples)):
        sample = view.samples[row]
        if sample.is_covered or sample.is_arm or kept == len(points):
            continue
        x, y, z = vector_of(sample.point)
        seen = 1.0 * x, 1.0 * y, 1.0 * z
        place = placed(camera, seen)
        if _squared_apart(place, centre) < (reach + _FRINGE) ** 2:
            new, kept = points[kept], kept + 1
            for axis in range(3):
                new.place[axis], new.shown[axis] = place[axis], np.inf
            new.trust = _claim(view, seen, view.cover, False) / view.enough
            new.sightings, new.misses = 1, 0
    for row in range(kept):
        place, shown = vector_of(points[row].place), vector_of(points[row].shown)
        if points[row].trust >= 1 and _squared_apart(place, centre) < reach * reach:
            doubt = doubt_at(view.doubt, math.sqrt(_squared_apart(place, camera[3])))
            has_changed |= _squared_apart(place, shown) > (doubt / 2) ** 2
    return kept, has_changed
