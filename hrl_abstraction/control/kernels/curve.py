"""A route as a natural cubic spline. Poses, and distances along it, are in radians."""

from typing import NamedTuple

import numpy as np
from numba import types

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.banded import solve_banded
from hrl_abstraction.geometry.compiled import (
    FLOAT,
    FLOATS,
    FLOATS_2D,
    FLOATS_3D,
    allocating,
    compiled,
    entry,
    inlined,
)

STEP = 0.01  # rad between a curve's points, at most


class Curve(NamedTuple):
    """A spline, and evenly spaced points on it.

    Attributes:
        breaks: (pieces + 1,) how far along each piece begins, and the last one ends.
        terms: (pieces, 4, joints) the factors of the powers 0 to 3 of the way into each piece.
        step: The distance between the points.
        points: (joints, points), for vector registers.
    """

    breaks: Floats
    terms: Floats
    step: float
    points: Floats


CURVE = types.NamedTuple([FLOATS, FLOATS_3D, FLOAT, FLOATS_2D], Curve)


@inlined
def clipped(number: float, low: float, high: float) -> float:
    """The number, within bounds. A NaN stays one."""
    return low if number < low else high if number > high else number


@inlined
def point_before(curve: Curve, along: float) -> int:
    """The number of a point, which is a safe index even for a NaN."""
    return int(min(along / curve.step, curve.points.shape[1] - 1)) if along > 0 else 0


@compiled
def fill_place(curve: Curve, along: float, place: Floats) -> None:
    """Fill (3, joints): the pose this far along, its heading and its bend (two derivatives)."""
    piece, past = 0, len(curve.terms)
    while past - piece > 1:
        middle = (piece + past) // 2
        piece, past = (middle, past) if curve.breaks[middle] <= along else (piece, middle)
    way, terms = along - curve.breaks[piece], curve.terms[piece]
    for joint in range(terms.shape[1]):
        linear, square, cube = terms[1, joint], terms[2, joint], terms[3, joint]
        place[0, joint] = terms[0, joint] + way * (linear + way * (square + way * cube))
        place[1, joint] = linear + way * (2 * square + 3 * way * cube)
        place[2, joint] = 2 * square + 6 * way * cube


@allocating
def _terms(knots: Floats, legs: Floats) -> Floats:
    """Solve for the slopes at the knots that make the bend continuous, and 0 at both ends."""
    terms = np.empty((len(legs), 4, knots.shape[1]))
    for joint in range(knots.shape[1]):
        band, slopes = np.zeros((len(knots), 2)), np.zeros(len(knots))
        for piece in range(len(legs)):
            band[piece, 1] = 1 / legs[piece]
            mean = (knots[piece + 1, joint] - knots[piece, joint]) / legs[piece]
            for end in range(piece, piece + 2):
                band[end, 0] += 2 / legs[piece]
                slopes[end] += 3 * mean / legs[piece]
        solve_banded(band, slopes)
        for piece in range(len(legs)):
            leg, first, last = legs[piece], slopes[piece], slopes[piece + 1]
            mean = (knots[piece + 1, joint] - knots[piece, joint]) / leg
            terms[piece, 0, joint], terms[piece, 1, joint] = knots[piece, joint], first
            terms[piece, 2, joint] = (3 * mean - 2 * first - last) / leg
            terms[piece, 3, joint] = (first + last - 2 * mean) / leg**2
    return terms


@entry(FLOATS_2D)
def curve_through(knots: Floats) -> tuple[Curve, Floats]:
    """The curve through two or more finite knots, and (3, points, joints) places at its points."""
    joints, legs, breaks = knots.shape[1], np.zeros(len(knots) - 1), np.zeros(len(knots))
    for piece in range(len(legs)):
        for joint in range(joints):
            legs[piece] += (knots[piece + 1, joint] - knots[piece, joint]) ** 2
        legs[piece] = max(np.sqrt(legs[piece]), 1e-9)
        breaks[piece + 1] = breaks[piece] + legs[piece]
    count = 2 + int(breaks[-1] / STEP)
    curve = Curve(breaks, _terms(knots, legs), breaks[-1] / (count - 1), np.empty((joints, count)))
    place, places = np.empty((3, joints)), np.empty((3, count, joints))
    for point in range(count):
        fill_place(curve, point * curve.step, place)
        for joint in range(joints):
            curve.points[joint, point] = place[0, joint]
            for order in range(3):
                places[order, point, joint] = place[order, joint]
    return curve, places
