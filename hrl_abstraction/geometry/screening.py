"""The quick tests, for 16 stretches of motion at once: they leave a few suspects for the exact one.

Each link is tried as one sphere, each of its pieces likewise, and then as the spheres covering it.
"""

import math

from hrl_abstraction.geometry.chain import next_frame
from hrl_abstraction.geometry.compiled import Record, compiled, inlined
from hrl_abstraction.geometry.frames import (
    Frame,
    Vector,
    cross,
    dot,
    frame_in_lane,
    frame_of,
    load_frame,
    load_vector,
    minus,
    placed,
    placed_into,
    plus,
    seen_from,
    store_frame,
    store_vector,
    times,
    turned,
    vector_in_lane,
    vector_of,
)
from hrl_abstraction.geometry.lanes import Bits, Lanes, lane_of, load, root, splat, store
from hrl_abstraction.geometry.model import BEND, CENTRE, DRIFT, FRAME_ROWS, SPIN, TURN, Model, Work
from hrl_abstraction.geometry.pieces import HULL
from hrl_abstraction.geometry.solids import squared_gap
from hrl_abstraction.geometry.tree import CLUMP

SELF_SHARE = 1 / 3  # of any margin, between links: some of them are always close


@compiled
def place_links(model: Model, work: Work, column: int) -> None:
    """Fill `work.frames` for the stretches from this column of `work.pending` on.

    From a stretch's middle to its end, a point p moves by `DRIFT + SPIN x p`, give or take `BEND`.
    `TURN` sums the radians of all axes on the way, a slide counting as its share of the span.
    """
    count, frames, zero = len(model.joints), work.frames, splat(0)
    frame, turn, bend = load_frame(frames, 0), zero, zero
    spin = drift = zero, zero, zero
    for index in range(1, len(model.links)):
        link, row = model.links[index], FRAME_ROWS * index
        if link.parent != index - 1:
            fork = FRAME_ROWS * link.parent
            frame, turn = load_frame(frames, fork), load(frames, fork + TURN, 0)
            spin, drift = load_vector(frames, fork + SPIN), load_vector(frames, fork + DRIFT)
            bend = load(frames, fork + BEND, 0)
        frame = next_frame(frame, link, load(work.pending, link.joint, column))
        move = load(work.pending, count + link.joint, column) * link.multiplier
        along = times(frame[2], move)
        bend = bend + abs(move) * link.lever * turn
        if link.slides:
            drift, turn = plus(drift, along), turn + abs(move) / link.span
        else:
            spin, drift = plus(spin, along), plus(drift, cross(frame[3], along))
            turn, bend = turn + abs(move), bend + 0.5 * link.lever * move * move
        store_frame(frames, row, frame)
        store_vector(frames, row + CENTRE, placed(frame, vector_of(link.centre)))
        store_vector(frames, row + SPIN, spin)
        store_vector(frames, row + DRIFT, drift)
        store(frames, row + BEND, 0, bend)
        store(frames, row + TURN, 0, turn)


@inlined
def _bend(model: Model, work: Work, frame: int, base: int) -> Lanes:
    """How far a link's motion may be from a straight line, as seen from an earlier frame."""
    link, frames, row, base_row = (
        model.links[frame],
        work.frames,
        FRAME_ROWS * frame,
        FRAME_ROWS * base,
    )
    if link.lineage >> base & 1:
        return load(frames, row + BEND, 0) - load(frames, base_row + BEND, 0)
    # From another branch, its axes swing this link too, on levers that may be the whole span.
    turn = load(frames, row + TURN, 0) + load(frames, base_row + TURN, 0)
    return 0.5 * link.span * turn * turn


@inlined
def _travel(model: Model, work: Work, frame: int, base: int) -> Lanes:
    """A bound on how far any point of a link gets, as seen from an earlier frame."""
    frames, row, base_row = work.frames, FRAME_ROWS * frame, FRAME_ROWS * base
    spin = minus(load_vector(frames, row + SPIN), load_vector(frames, base_row + SPIN))
    drift = minus(load_vector(frames, row + DRIFT), load_vector(frames, base_row + DRIFT))
    move = plus(drift, cross(spin, load_vector(frames, row + CENTRE)))
    bend = _bend(model, work, frame, base)
    return root(dot(move, move)) + root(dot(spin, spin)) * model.links[frame].radius + bend


@inlined
def travel_along(model: Model, work: Work, frame: int, base: int, lane: int, way: Vector) -> float:
    """As `_travel`, for one lane, and only along a direction that is fixed in the earlier frame."""
    frames, row, base_row = work.frames, FRAME_ROWS * frame, FRAME_ROWS * base
    way = turned(frame_in_lane(frames, base_row, lane), way)
    spin = minus(
        vector_in_lane(frames, row + SPIN, lane), vector_in_lane(frames, base_row + SPIN, lane)
    )
    drift = minus(
        vector_in_lane(frames, row + DRIFT, lane), vector_in_lane(frames, base_row + DRIFT, lane)
    )
    move, tilt = (
        plus(drift, cross(spin, vector_in_lane(frames, row + CENTRE, lane))),
        cross(spin, way),
    )
    bend = lane_of(_bend(model, work, frame, base), lane)
    return float(
        abs(dot(move, way)) + math.sqrt(dot(tilt, tilt)) * model.links[frame].radius + bend
    )


@inlined
def _within(solid: Record, point: Vector, reach: Lanes) -> Bits:
    """The lanes in which a point, in the frame that holds a solid, is near its core."""
    return squared_gap(solid, placed_into(frame_of(solid.pose), point)) < reach * reach


@inlined
def _try_pieces(
    model: Model,
    work: Work,
    count: int,
    suspect: tuple[int, int, int, int],
    link: Frame,
    lanes: Bits,
    room: Lanes,
    too_near: float,
) -> tuple[int, Bits]:
    """Add the suspects among some of a link's pieces, and say which lanes surely are too near."""
    first, end, row, group = suspect
    other, spheres, hits = model.solids[row], model.spheres, 0
    link = seen_from(frame_of(other.pose), link)
    room, too_near = room + other.radius, too_near + other.radius
    for piece in range(first, end):
        whole, last = model.solids[piece].spheres[0], model.solids[piece].spheres[1]
        reach = room + spheres[whole, 3]
        if not lanes & (
            squared_gap(other, placed(link, vector_of(spheres[whole]))) < reach * reach
        ):
            continue
        near = 0
        for sphere in range(whole + 1, last):
            gap = squared_gap(other, placed(link, vector_of(spheres[sphere])))
            reach = room + spheres[sphere, 3]
            near |= gap < reach * reach
            hits |= gap < max(too_near + spheres[sphere, 4], 0.0) ** 2
        if near & lanes:
            found = work.suspects[count]
            found.piece, found.other, found.group, found.lanes = piece, row, group, near & lanes
            count += 1
    is_exact = other.kind != HULL and other.span == 1
    return count, hits & lanes if is_exact else 0


@compiled
def screen(
    model: Model, work: Work, lanes: Bits, margin: float, too_near: float, any_will_do: bool
) -> tuple[int, Bits]:
    """List in `work.suspects` all that may come within a margin during the placed stretches.

    Returns their number, and lanes whose middle pose surely is `too_near`. Those are not
    looked at further; with `any_will_do`, nothing is.
    """
    frames, count, hits = work.frames, 0, 0
    for frame in range(len(model.links) - 1, 0, -1):  # the hand meets things first
        link, row = model.links[frame], model.tree
        if link.pieces[0] == link.pieces[1]:
            continue
        travel = _travel(model, work, frame, 0)
        store(work.travels, frame, 0, travel)
        centre, room = load_vector(frames, FRAME_ROWS * frame + CENTRE), travel + margin
        while row < len(model.solids):
            solid = model.solids[row]
            near = lanes & ~hits & _within(solid, centre, room + (link.radius + solid.radius))
            if near and solid.span > 1 and solid.half[0] + solid.half[1] + solid.half[2] > CLUMP:
                row += 1
                continue
            if near:
                suspect = link.pieces[0], link.pieces[1], row, frame
                here = load_frame(frames, FRAME_ROWS * frame)
                count, found = _try_pieces(model, work, count, suspect, here, near, room, too_near)
                hits |= found
                if hits and any_will_do:
                    return count, hits
            row += solid.span
    for index in range(len(model.pairs)):
        pair, group = model.pairs[index], len(model.links) + index
        solid, share = model.solids[pair.other], 1.0 if pair.is_scene else SELF_SHARE
        travel = _travel(model, work, pair.frame, solid.frame)
        base, room = load_frame(frames, FRAME_ROWS * solid.frame), travel + share * margin
        centre = placed_into(base, load_vector(frames, FRAME_ROWS * pair.frame + CENTRE))
        reach = room + (model.links[pair.frame].radius + solid.radius)
        near = lanes & ~hits & _within(solid, centre, reach)
        if near:
            store(work.travels, group, 0, travel)
            suspect = pair.pieces[0], pair.pieces[1], pair.other, group
            here = seen_from(base, load_frame(frames, FRAME_ROWS * pair.frame))
            count, found = _try_pieces(
                model, work, count, suspect, here, near, room, share * too_near
            )
            hits |= found
    return count, hits


@inlined
def share_of(model: Model, group: int) -> float:
    """How much of a margin applies to a group of suspects."""
    is_scene = group < len(model.links) or model.pairs[group - len(model.links)].is_scene
    return 1.0 if is_scene else SELF_SHARE
