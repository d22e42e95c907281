"""The exact test: from one solid to the nearest piece under a row of the tree."""

import math

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.compiled import Record, compiled, inlined
from hrl_abstraction.geometry.convex import Gap, core_gap, core_overlap
from hrl_abstraction.geometry.frames import (
    WORLD,
    Frame,
    Vector,
    composed,
    dot,
    frame_in_lane,
    frame_of,
    minus,
    placed_into,
    seen_from,
    times,
    turned,
)
from hrl_abstraction.geometry.model import FRAME_ROWS

NO_GUESS = (0.0, 0.0, 0.0)


@inlined
def pose_against(frames: Floats, piece: Record, other: Record, lane: int) -> Frame:
    """A link's piece in one lane's pose, as seen from the frame that holds another solid."""
    link = frame_in_lane(frames, FRAME_ROWS * piece.frame, lane)
    if other.frame:
        link = seen_from(frame_in_lane(frames, FRAME_ROWS * other.frame, lane), link)
    return composed(link, frame_of(piece.pose))


@inlined
def _away_from(solid: Record, there: Frame, point: Vector) -> Vector:
    x, y, z = placed_into(there, point)
    away = (
        x - 0.999 * min(max(x, -solid.half[0]), solid.half[0]),
        y - 0.999 * min(max(y, -solid.half[1]), solid.half[1]),
        z - 0.999 * min(max(z, -solid.half[2]), solid.half[2]) + 1e-12,
    )
    return turned(there, times(away, 1 / math.sqrt(dot(away, away))))


@compiled
def nearest_under(
    solids: Record,
    corners: Floats,
    piece: Record,
    here: Frame,
    row: int,
    guess: Vector,
    far: float,
    too_near: float,
    tolerance: float,
) -> tuple[int, Gap]:
    """The nearest piece's row and gap; row -1 and the last normal tried if none is under `far`.

    It stops at the first gap under `too_near`, and so works out an overlap's depth only if that
    is negative.
    """
    nearest, point, end = -1, here[3], row + solids[row].span
    normal = guess
    while row < end and far >= too_near:
        other = solids[row]
        there, radii = composed(WORLD, frame_of(other.pose)), piece.radius + other.radius
        if guess == NO_GUESS:
            guess = _away_from(other, there, here[3])
        rough = tolerance if other.span == 1 else max(tolerance, 1e-3)
        limit = max(far + radii, 1e-9)
        gap, guess, own = core_gap(piece, here, other, there, corners, guess, limit, rough)
        if gap >= limit:
            row += other.span
            continue
        if other.span == 1:
            if gap <= 0 and too_near < 0:
                gap, guess, own = core_overlap(piece, here, other, there, corners, guess)
            if gap - radii < far:
                nearest, far, normal = row, gap - radii, guess
                point = minus(own, times(normal, piece.radius))
        row += 1
    return nearest, (far, guess if nearest < 0 else normal, point)
