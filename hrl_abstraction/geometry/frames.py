"""Vectors and frames as tuples, which stay in registers. Entries are numbers or `Lanes`.

A vector is (x, y, z). A frame is its three axes and then its origin.
"""

import math
from typing import Any

from numba.extending import overload

from hrl_abstraction.geometry.compiled import inlined
from hrl_abstraction.geometry.lanes import LANES, Lanes, load, rounded, store

Vector = tuple[Any, Any, Any]
Frame = tuple[Vector, Vector, Vector, Vector]
WORLD = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0), (0.0, 0.0, 0.0))


@inlined
def plus(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inlined
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def times(a: Vector, factor: Any) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inlined
def dot(a: Vector, b: Vector) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def turned(frame: Frame, direction: Vector) -> Vector:
    """A direction that is given in the frame, as seen from outside it."""
    x, y, z, _ = frame
    u, v, w = direction
    return (
        x[0] * u + y[0] * v + z[0] * w,
        x[1] * u + y[1] * v + z[1] * w,
        x[2] * u + y[2] * v + z[2] * w,
    )


@inlined
def turned_into(frame: Frame, direction: Vector) -> Vector:
    """The inverse of `turned`."""
    return dot(frame[0], direction), dot(frame[1], direction), dot(frame[2], direction)


@inlined
def placed(frame: Frame, point: Vector) -> Vector:
    """A point that is given in the frame, as seen from outside it."""
    return plus(turned(frame, point), frame[3])


@inlined
def placed_into(frame: Frame, point: Vector) -> Vector:
    """The inverse of `placed`."""
    return turned_into(frame, minus(point, frame[3]))


@inlined
def composed(outer: Frame, inner: Frame) -> Frame:
    """A frame that is given in `outer`, as seen from outside it."""
    x, y, z, origin = inner
    return turned(outer, x), turned(outer, y), turned(outer, z), placed(outer, origin)


@inlined
def seen_from(base: Frame, frame: Frame) -> Frame:
    """The inverse of `composed`."""
    x, y, z, origin = frame
    return (
        turned_into(base, x),
        turned_into(base, y),
        turned_into(base, z),
        placed_into(base, origin),
    )


@inlined
def vector_of(row: Any) -> Vector:
    return row[0], row[1], row[2]


@inlined
def frame_of(rows: Any) -> Frame:
    """From a (4, 3) array."""
    return vector_of(rows[0]), vector_of(rows[1]), vector_of(rows[2]), vector_of(rows[3])


@inlined
def load_vector(table: Any, row: int) -> Vector:
    return load(table, row, 0), load(table, row + 1, 0), load(table, row + 2, 0)


@inlined
def store_vector(table: Any, row: int, vector: Vector) -> None:
    store(table, row, 0, vector[0])
    store(table, row + 1, 0, vector[1])
    store(table, row + 2, 0, vector[2])


@inlined
def load_frame(table: Any, row: int) -> Frame:
    x, y = load_vector(table, row), load_vector(table, row + 3)
    return x, y, load_vector(table, row + 6), load_vector(table, row + 9)


@inlined
def store_frame(table: Any, row: int, frame: Frame) -> None:
    store_vector(table, row, frame[0])
    store_vector(table, row + 3, frame[1])
    store_vector(table, row + 6, frame[2])
    store_vector(table, row + 9, frame[3])


@inlined
def vector_in_lane(table: Any, row: int, lane: int) -> Vector:
    return 1.0 * table[row, lane], 1.0 * table[row + 1, lane], 1.0 * table[row + 2, lane]


@inlined
def frame_in_lane(table: Any, row: int, lane: int) -> Frame:
    x, y = vector_in_lane(table, row, lane), vector_in_lane(table, row + 3, lane)
    return x, y, vector_in_lane(table, row + 6, lane), vector_in_lane(table, row + 9, lane)


def sine_and_cosine(angle: Any) -> tuple[Any, Any]:
    """Of a number, or of every lane."""
    return math.sin(angle), math.cos(angle)


def _by_series(angle: Lanes) -> tuple[Lanes, Lanes]:
    """Taylor's series at half the angle, which is within a quarter turn, and then doubled."""
    x = 0.5 * angle - math.pi * rounded(angle * (1 / math.tau))
    s = x * x
    sine = 1 / 362880 + s * (-1 / 39916800 + s * (1 / 6227020800))
    sine = x * (1 + s * (-1 / 6 + s * (1 / 120 + s * (-1 / 5040 + s * sine))))
    cosine = 1 / 40320 + s * (-1 / 3628800 + s * (1 / 479001600))
    cosine = 1 + s * (-1 / 2 + s * (1 / 24 + s * (-1 / 720 + s * cosine)))
    return 2 * sine * cosine, cosine * cosine - sine * sine


@overload(sine_and_cosine, jit_options={"forceinline": True}, strict=False)
def _choose_sine_and_cosine(angle: Any) -> Any:
    return _by_series if angle == LANES else sine_and_cosine
