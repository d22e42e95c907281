"""Draw triangles and spheres, given in a camera's optical frame, into a depth image.

The ray of a pixel is (x, y, 1), where x and y are its offsets from the image's middle over the
focal length. Depth is along z.
"""

import math

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.compiled import (
    FLOAT,
    FLOATS,
    FLOATS_2D,
    FLOATS_3D,
    SINGLES_2D,
    entry,
    inlined,
)
from hrl_abstraction.geometry.frames import cross, dot, plus, times, vector_of

_ALL = 1e6  # an offset that is beyond any image


@inlined
def _pixels(low: float, high: float, focal: float, count: int) -> tuple[int, int]:
    """The first and past the last pixel whose offset is in a range."""
    middle = (count - 1) / 2
    first = math.ceil(min(max(low * focal + middle, 0.0), count))
    return first, math.floor(min(max(high * focal + middle, -1.0), count - 1)) + 1


@entry(FLOATS_3D, FLOAT, SINGLES_2D)
def draw_triangles(triangles: Floats, focal: float, depths: Floats) -> None:
    """A ray meets a triangle if it is inside the three planes through the camera and an edge.

    Those cut each row to one run of pixels, so corners behind the camera need no clipping.
    """
    height, width = depths.shape
    for index in range(len(triangles)):
        corners = triangles[index]
        a, b, c = vector_of(corners[0]), vector_of(corners[1]), vector_of(corners[2])
        volume = dot(a, cross(b, c))
        if max(a[2], b[2], c[2]) <= 0 or abs(volume) < 1e-18:
            continue
        scale = 1 / volume
        planes = times(cross(b, c), scale), times(cross(c, a), scale), times(cross(a, b), scale)
        nearness = plus(plus(planes[0], planes[1]), planes[2])  # times a ray, is 1 / depth
        top, bottom = -_ALL, _ALL
        if min(a[2], b[2], c[2]) > 0:
            downs = a[1] / a[2], b[1] / b[2], c[1] / c[2]
            top, bottom = min(downs) - 1e-9, max(downs) + 1e-9
        first_row, end_row = _pixels(top, bottom, focal, height)
        for row in range(first_row, end_row):
            y, left, right = (row - (height - 1) / 2) / focal, -_ALL, _ALL
            for plane in planes:
                rest = plane[1] * y + plane[2] + 1e-9  # so that no ray slips between two
                if plane[0] > 0:
                    left = max(left, -rest / plane[0])
                elif plane[0] < 0:
                    right = min(right, -rest / plane[0])
                elif rest < 0:
                    right = -_ALL
            first, end = _pixels(left, right, focal, width)
            for column in range(first, end):
                depth = 1 / dot(nearness, ((column - (width - 1) / 2) / focal, y, 1.0))
                if 0 < depth < depths[row, column]:
                    depths[row, column] = depth


@entry(FLOATS_2D, FLOATS, FLOAT, SINGLES_2D)
def draw_spheres(centres: Floats, radii: Floats, focal: float, depths: Floats) -> None:
    """Each ray within the outline of a sphere's box is tried against it."""
    height, width = depths.shape
    for index in range(len(centres)):
        centre, radius = vector_of(centres[index]), radii[index]
        x, y, near, far = centre[0], centre[1], centre[2] - radius, centre[2] + radius
        if far <= 0:
            continue
        near = max(near, 1e-9)
        left, right = (x - radius) / (near if x < radius else far), (x + radius) / far
        top, bottom = (y - radius) / (near if y < radius else far), (y + radius) / far
        first, end = _pixels(left, max(right, (x + radius) / near), focal, width)
        first_row, end_row = _pixels(top, max(bottom, (y + radius) / near), focal, height)
        for row in range(first_row, end_row):
            for column in range(first, end):
                ray = (column - (width - 1) / 2) / focal, (row - (height - 1) / 2) / focal, 1.0
                along, squared = dot(ray, centre), dot(ray, ray)
                inside = along * along - squared * (dot(centre, centre) - radius * radius)
                if inside >= 0:
                    depth = (along - math.sqrt(inside)) / squared
                    if 0 < depth < depths[row, column]:
                        depths[row, column] = depth
