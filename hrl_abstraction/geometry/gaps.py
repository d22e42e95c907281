"""Distances: what is near each link, how near, and how that changes with the joints."""

import numpy as np

from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.geometry.chain import MAX_JOINTS, point_speed
from hrl_abstraction.geometry.compiled import (
    FLOAT,
    FLOATS,
    FLOATS_2D,
    INTS,
    Record,
    allocating,
    compiled,
    entry,
    table_of,
)
from hrl_abstraction.geometry.exact import NO_GUESS, nearest_under, pose_against
from hrl_abstraction.geometry.frames import (
    WORLD,
    dot,
    frame_in_lane,
    placed,
    turned,
    vector_in_lane,
    vector_of,
)
from hrl_abstraction.geometry.lanes import WIDTH, first_lane
from hrl_abstraction.geometry.model import FRAME_ROWS, MODEL, WORK, Model, Work
from hrl_abstraction.geometry.screening import SELF_SHARE, place_links, screen, share_of
from hrl_abstraction.geometry.solids import SOLID

TOLERANCE = 1e-6  # m
GAP = np.dtype(
    [
        ("pose", "i4"),
        ("piece", "i4"),  # rows of the model's solids
        ("other", "i4"),
        ("is_scene", "?"),  # an obstacle or the floor, and not a link
        ("metres", "f8"),  # negative for an overlap
        ("point", "f8", 3),  # the piece's nearest, in the world
        ("normal", "f8", 3),  # the way in which the piece would gain most
        ("slopes", "f8", MAX_JOINTS),  # of `metres`, by each joint
    ],
    align=True,
)
"""Between a piece of a link and one obstacle, the floor, or a piece of an earlier link."""


@allocating
def measure(
    model: Model, work: Work, poses: Floats, horizon: float, tolerance: float, gaps: Record
) -> int:
    """Fill a table of `GAP`s with those under the horizon, or `SELF_SHARE` of it between links.

    Returns their number, or -1 if the table is too short.
    """
    joints, count = len(model.joints), 0
    latest = np.empty((model.tree, WIDTH), np.int64)  # each piece's last gap, in each lane
    for first in range(0, len(poses), WIDTH):
        width = min(WIDTH, len(poses) - first)
        for joint in range(joints):
            for lane in range(WIDTH):
                work.pending[joint, lane] = poses[first + min(lane, width - 1), joint]
                work.pending[joints + joint, lane] = 0
        place_links(model, work, 0)
        suspects = screen(model, work, (1 << width) - 1, horizon, -np.inf, False)[0]
        latest.fill(-1)
        for index in range(suspects):
            if count + WIDTH > len(gaps):
                return -1
            count = _look_into(
                model, work, work.suspects[index], first, (horizon, tolerance), latest, gaps, count
            )
    return count


@compiled
def _look_into(
    model: Model,
    work: Work,
    suspect: Record,
    first: int,
    metres: tuple[float, float],
    latest: Ints,
    gaps: Record,
    count: int,
) -> int:
    horizon, tolerance = metres
    solids, lanes, share = model.solids, 1 * suspect.lanes, share_of(model, suspect.group)
    piece, other, normal = solids[suspect.piece], solids[suspect.other], NO_GUESS
    while lanes:
        lane = first_lane(lanes)
        lanes &= lanes - 1
        # Of a mesh or a cloud, only what is nearer than the part found before is of interest.
        slot, far = latest[suspect.piece, lane], share * horizon
        is_more = slot >= 0 and suspect.other >= model.tree and other.owner >= 0
        is_more = is_more and solids[gaps[slot].other].owner == other.owner
        here = pose_against(work.frames, piece, other, lane)
        row, (apart, normal, point) = nearest_under(
            solids, model.corners, piece, here, suspect.other, normal,
            gaps[slot].metres if is_more else far, -np.inf, tolerance,
        )  # fmt: skip
        if row < 0:
            continue
        if not is_more:
            slot, latest[suspect.piece, lane], count = count, count, count + 1
        gap, base = gaps[slot], frame_in_lane(work.frames, FRAME_ROWS * other.frame, lane)
        gap.pose, gap.piece, gap.other = first + lane, suspect.piece, row
        gap.is_scene, gap.metres = share != SELF_SHARE, apart
        way, point = turned(base, normal), placed(base, point)
        gap.point[0], gap.point[1], gap.point[2] = point
        gap.normal[0], gap.normal[1], gap.normal[2] = way
        for joint in range(len(model.joints)):
            gap.slopes[joint] = 0.0
        own, others = model.links[piece.frame].lineage, model.links[other.frame].lineage
        for frame in range(1, piece.frame + 1):
            if (own ^ others) >> frame & 1:  # it carries just one of the two
                sign = 1 if own >> frame & 1 else -1
                link = model.links[frame]
                along = vector_in_lane(work.frames, FRAME_ROWS * frame + 6, lane)
                origin = vector_in_lane(work.frames, FRAME_ROWS * frame + 9, lane)
                speed = dot(way, point_speed(link, along, origin, point))
                gap.slopes[link.joint] += sign * link.multiplier * speed
    return count


@entry(MODEL, WORK, FLOATS_2D, FLOAT, table_of(GAP))
def measure_gaps(model: Model, work: Work, poses: Floats, horizon: float, gaps: Record) -> int:
    """`measure`, for Python."""
    return measure(model, work, poses, horizon, TOLERANCE, gaps)


@entry(MODEL, FLOATS_2D, FLOATS, FLOATS, INTS)
def measure_cells(model: Model, centres: Floats, half: Floats, gaps: Floats, owners: Ints) -> None:
    """Lower each of `gaps` to an upright box's distance from the obstacles, and say which."""
    cell = np.zeros(1, SOLID)[0]
    cell.half[0], cell.half[1], cell.half[2] = vector_of(half)
    for index in range(len(centres) if model.tree < len(model.solids) else 0):
        here = WORLD[0], WORLD[1], WORLD[2], vector_of(centres[index])
        row, (gaps[index], _, _) = nearest_under(
            model.solids, model.corners, cell, here, model.tree, NO_GUESS,
            gaps[index], -np.inf, TOLERANCE,
        )  # fmt: skip
        if row >= 0:
            owners[index] = model.solids[row].owner
