"""The distance between two convex solids, by Gilbert, Johnson and Keerthi's method.

The cores' differences form a convex set, whose point nearest the origin is their separation. A
simplex of that set's extreme points closes in on it, between a lower and an upper bound.
"""

import math

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.compiled import Record, compiled, inlined
from hrl_abstraction.geometry.frames import (
    Frame,
    Vector,
    cross,
    dot,
    minus,
    placed,
    plus,
    times,
    turned_into,
)
from hrl_abstraction.geometry.solids import farthest_point

Gap = tuple[float, Vector, Vector]
"""Metres, the unit vector along which the first solid would gain most, and its nearest point."""

_MOST_STEPS = 64


@inlined
def _on_segment(a: Vector, b: Vector) -> float:
    """How far from a to b the point nearest the origin is."""
    span = minus(b, a)
    return min(max(-dot(a, span) / (dot(span, span) + 1e-300), 0.0), 1.0)


@inlined
def _mixed(weights: Vector, a: Vector, b: Vector, c: Vector) -> Vector:
    return plus(plus(times(a, weights[0]), times(b, weights[1])), times(c, weights[2]))


@compiled
def _on_triangle(a: Vector, b: Vector, new: Vector) -> tuple[float, Vector]:
    """The squared distance to the origin and the corners' weights. `new` has some of the weight."""
    normal = cross(minus(b, a), minus(new, a))
    u, v, w = dot(normal, cross(b, new)), dot(normal, cross(new, a)), dot(normal, cross(a, b))
    if min(u, v, w) > 0:
        weights = times((u, v, w), 1 / (u + v + w))
        nearest = _mixed(weights, a, b, new)
        return dot(nearest, nearest), weights
    to_a, to_b = _on_segment(new, a), _on_segment(new, b)
    by_a, by_b = plus(new, times(minus(a, new), to_a)), plus(new, times(minus(b, new), to_b))
    if dot(by_a, by_a) <= dot(by_b, by_b):
        return dot(by_a, by_a), (to_a, 0.0, 1 - to_a)
    return dot(by_b, by_b), (0.0, to_b, 1 - to_b)


@inlined
def _holds_origin(a: Vector, b: Vector, c: Vector, d: Vector) -> bool:
    ab, cd = cross(a, b), cross(c, d)
    volumes = dot(b, cd), -dot(a, cd), dot(d, ab), -dot(c, ab)
    return bool(min(volumes) > 1e-18 or max(volumes) < -1e-18)


@inlined
def _extremes(
    first: Record, here: Frame, second: Record, there: Frame, corners: Floats, normal: Vector
) -> tuple[Vector, Vector]:
    """The difference of the cores that lies least far along a normal, and the first's point."""
    own = placed(here, farthest_point(first, corners, turned_into(here, times(normal, -1.0))))
    other = placed(there, farthest_point(second, corners, turned_into(there, normal)))
    return minus(own, other), own


@compiled
def core_gap(
    first: Record,
    here: Frame,
    second: Record,
    there: Frame,
    corners: Floats,
    normal: Vector,
    far: float,
    tolerance: float,
) -> Gap:
    """A lower bound within `tolerance` of the cores' distance, or any that is `far` or more.

    Cores that overlap give a bound of 0 or less. `normal` is a unit vector to start from.
    """
    a, own_a = _extremes(first, here, second, there, corners, normal)
    lower, best = dot(a, normal), normal
    b, own_b, c, own_c, size = a, own_a, a, own_a, 1
    weights, upper = (1.0, 0.0, 0.0), dot(a, a)
    for _ in range(_MOST_STEPS):
        if lower >= far or upper < 1e-18 or math.sqrt(upper) - lower <= tolerance:
            break
        normal = times(_mixed(weights, a, b, c), 1 / math.sqrt(upper))
        new, own_new = _extremes(first, here, second, there, corners, normal)
        if dot(new, normal) > lower:
            lower, best = dot(new, normal), normal
            if lower >= far or math.sqrt(upper) - lower <= tolerance:
                break
        if size == 3 and _holds_origin(a, b, c, new):
            break
        squared, shares = _on_triangle(a, b, new)
        kept = a, own_a, b, own_b
        for side in range(2 if size == 3 else 0):
            corner, own = (a, own_a) if side else (b, own_b)
            other_squared, other_shares = _on_triangle(corner, c, new)
            if other_squared < squared:
                squared, shares, kept = other_squared, other_shares, (corner, own, c, own_c)
        if squared >= upper:  # rounding allows no more
            break
        # The new point goes first, then those that still have weight.
        upper, a, own_a, size = squared, new, own_new, 1 + (shares[0] > 0) + (shares[1] > 0)
        if shares[0] > 0:
            (b, own_b, c, own_c), weights = kept, (shares[2], shares[0], shares[1])
        else:
            b, own_b = (kept[2], kept[3]) if size == 2 else (a, own_a)
            weights = shares[2], shares[1], 0.0
    return lower, best, _mixed(weights, own_a, own_b, own_c)


@compiled
def core_overlap(
    first: Record, here: Frame, second: Record, there: Frame, corners: Floats, normal: Vector
) -> Gap:
    """For cores that overlap: minus the length of a short move that parts them.

    It takes the best of the solids' own axes, and then parts them along it to find a better.
    """
    depth, point = -np.inf, here[3]
    for index in range(13):
        axis = normal if index == 12 else (here if index < 6 else there)[index // 2 % 3]
        axis = times(axis, 1.0 - 2.0 * (index % 2))
        apart, own = _extremes(first, here, second, there, corners, axis)
        if dot(apart, axis) > depth:
            depth, best, point = dot(apart, axis), axis, own
    for _ in range(4):
        move = times(best, 1e-3 - 1.5 * depth)
        moved = here[0], here[1], here[2], plus(here[3], move)
        _, axis, own = core_gap(first, moved, second, there, corners, best, np.inf, 1e-7)
        along = dot(_extremes(first, here, second, there, corners, axis)[0], axis)
        if along < depth - 1e-6:
            break
        gain, depth, best, point = along - depth, along, axis, minus(own, move)
        if gain < 1e-6:
            break
    return depth, best, point
