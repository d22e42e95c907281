"""One cloud as the camera sees it: the nearest surface in each direction.

Directions are the bins of a cube's faces round the camera. So no lens need be known, and the cloud
may be in any order and look along any axis.
"""

import math

import numpy as np
from numba import types

from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.geometry.compiled import INT, Record, entry, inlined, table_of
from hrl_abstraction.geometry.frames import Vector, dot

SIDE = 384  # bins along a face's edge; at its middle each is 0.3 degrees wide
NEAREST, FARTHEST = 0.01, 1e6  # m; drivers say "no depth" by NaN, by infinity or by 0
SAMPLE = np.dtype(
    [
        ("point", "f4", 3),  # the mean of the bin's nearest surface, in the camera's frame
        ("range", "f4"),
        ("pixels", "i4"),  # how many points that is the mean of
        ("bin", "i4"),
        ("is_arm", "?"),
        ("is_covered", "?"),  # a remembered point stands for it
        ("is_known", "?"),  # one that is more than a speck does
        ("is_taken", "?"),  # a remembered point lies in its very bin
    ],
    align=True,
)
SAMPLES, BINS = table_of(SAMPLE), types.int32[::1]
CLOUD = types.Array(types.float32, 2, "A", readonly=True)
DOUBT = types.UniTuple(types.float64, 2)
Doubt = tuple[float, float]
"""How far apart two ranges of one surface may be: metres, and more for each squared metre."""


def empty_bins() -> Ints:
    """For each bin, the row of its sample, or -1."""
    return np.full(6 * SIDE * SIDE, -1, np.int32)


@inlined
def doubt_at(doubt: Doubt, metres: float) -> float:
    """At this range."""
    return doubt[0] + doubt[1] * metres * metres


@inlined
def point_at(points: Floats, row: int) -> Vector:
    """Without a view of the row, which is slow in a strided array."""
    return 1.0 * points[row, 0], 1.0 * points[row, 1], 1.0 * points[row, 2]


@inlined
def bin_of(point: Vector) -> tuple[int, int, int]:
    """The face, the row and the column."""
    x, y, z = point
    if abs(z) >= max(abs(x), abs(y)):
        face, ahead, across, down = 0, z, x, y
    elif abs(x) >= abs(y):
        face, ahead, across, down = 2, x, y, z
    else:
        face, ahead, across, down = 4, y, x, z
    scale = 0.4999999 * SIDE / abs(ahead)
    return face + (ahead < 0), int(down * scale + SIDE / 2), int(across * scale + SIDE / 2)


@inlined
def index_of(face: int, row: int, column: int) -> int:
    """Of a bin, among all."""
    return (face * SIDE + row) * SIDE + column


@entry(CLOUD, DOUBT, BINS, SAMPLES, INT)
def gather(cloud: Floats, doubt: Doubt, bins: Ints, samples: Record, before: int) -> int:
    """Replace the first `before` samples, and their bins, by a cloud's. Says how many those are."""
    for row in range(before):
        bins[samples[row].bin] = -1
    rows, ranges, count = np.empty(len(cloud), np.int32), np.empty(len(cloud), np.float32), 0
    for pixel in range(len(cloud)):
        point = point_at(cloud, pixel)
        ranges[pixel], rows[pixel] = math.sqrt(dot(point, point)), -1
        if not NEAREST < ranges[pixel] < FARTHEST:
            continue
        face, down, across = bin_of(point)
        index = index_of(face, down, across)
        if bins[index] < 0:
            new, bins[index], count = samples[count], count, count + 1
            new.bin, new.range, new.pixels = index, np.inf, 0
            new.point[0] = new.point[1] = new.point[2] = 0
            new.is_arm = new.is_covered = new.is_known = new.is_taken = False
        rows[pixel] = bins[index]
        samples[rows[pixel]].range = min(samples[rows[pixel]].range, ranges[pixel])
    for pixel in range(len(cloud)):
        if rows[pixel] >= 0:
            sample = samples[rows[pixel]]
            if ranges[pixel] <= sample.range + doubt_at(doubt, sample.range):
                sample.pixels += 1
                for axis in range(3):
                    sample.point[axis] += cloud[pixel, axis]
    for row in range(count):
        sample, squared = samples[row], 0.0
        for axis in range(3):
            sample.point[axis] /= sample.pixels
            squared += sample.point[axis] ** 2
        sample.range = math.sqrt(squared)
    return count
