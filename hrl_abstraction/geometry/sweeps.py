"""Whether straight moves through joint space are free, all the way and not just at samples.

A stretch is free if, at its middle, each link has more room than it can travel within the
stretch. Any other is divided, until it is shown free or a pose is found that is too near.
"""

import numpy as np

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.geometry.compiled import FLAGS, FLOAT, FLOATS_2D, compiled, entry
from hrl_abstraction.geometry.exact import NO_GUESS, nearest_under, pose_against
from hrl_abstraction.geometry.lanes import (
    WIDTH,
    Bits,
    first_lane,
    lane_count,
    lane_numbers,
    load,
    splat,
    store,
)
from hrl_abstraction.geometry.model import MAX_PENDING, MODEL, WORK, Model, Work
from hrl_abstraction.geometry.screening import place_links, screen, share_of, travel_along

_WORTH_MEASURING = 0.015  # m of travel; dividing a longer stretch is cheaper than the exact test


@compiled
def _judge(
    model: Model, work: Work, lanes: Bits, margin: float, too_near: float, any_will_do: bool
) -> tuple[Bits, Bits]:
    """The lanes that are too near, and those that cannot be told yet."""
    count, hits = screen(model, work, lanes, margin, too_near, any_will_do)
    unsure = 0
    for index in range(count):
        suspect = work.suspects[index]
        unsure |= suspect.lanes & (load(work.travels, suspect.group, 0) > _WORTH_MEASURING)
    for index in range(count):
        suspect = work.suspects[index]
        piece, other = model.solids[suspect.piece], model.solids[suspect.other]
        share, left, normal = share_of(model, suspect.group), suspect.lanes & ~unsure, NO_GUESS
        while left & ~hits and not (hits and any_will_do):
            lane = first_lane(left & ~hits)
            left &= ~(1 << lane)
            here = pose_against(work.frames, piece, other, lane)
            far = share * margin + work.travels[suspect.group, lane]
            near, tolerance = share * too_near, share * (too_near - margin) / 4
            row, (gap, normal, _) = nearest_under(
                model.solids, model.corners, piece, here, suspect.other, normal,
                far, min(near, far), tolerance,
            )  # fmt: skip
            if row < 0:
                continue
            hits |= (gap < near) << lane
            # A link that slides along one piece stays on its side of the plane between them.
            closing = travel_along(model, work, piece.frame, other.frame, lane, normal)
            unsure |= (other.span > 1 or gap < share * margin + closing) << lane
    return hits, unsure & ~hits


@compiled
def sweep(
    model: Model,
    work: Work,
    starts: Floats,
    ends: Floats,
    margin: float,
    too_near: float,
    blocked: Bools,
    any_will_do: bool,
) -> bool:
    """Mark the moves that are blocked, and say whether any is. Marked ones are not looked at.

    A move that passes keeps `margin` metres throughout, and one that fails comes within about
    `too_near` somewhere. The further apart the two are, the less work it takes.
    """
    joints, pending, moves = len(model.joints), work.pending, work.moves
    parts = WIDTH // min(max(len(starts), 1), WIDTH)
    top, begun, is_any = 0, 0, False
    while True:
        while top + parts <= WIDTH and begun < len(starts):
            if not blocked[begun]:
                for joint in range(joints):
                    half = (ends[begun, joint] - starts[begun, joint]) / (2 * parts)
                    middles = starts[begun, joint] + half * (2 * lane_numbers() + 1)
                    store(pending, joint, top, middles)
                    store(pending, joints + joint, top, splat(half))
                for part in range(parts):
                    moves[top + part] = begun
                top += parts
            begun += 1
        if not top:
            return is_any
        base, lanes = max(top - WIDTH, 0), 0
        for lane in range(top - base):
            lanes |= (not blocked[moves[base + lane]]) << lane
        place_links(model, work, base)
        hits, unsure = _judge(model, work, lanes, margin, too_near, any_will_do)
        if top > MAX_PENDING:  # only a move of absurd length gets here
            hits, unsure = hits | unsure, 0
        while hits:
            blocked[moves[base + first_lane(hits)]], is_any = True, True
            hits &= hits - 1
        if is_any and any_will_do:
            return True
        top = _divide(work, base, unsure, blocked)


@compiled
def _divide(work: Work, base: int, unsure: Bits, blocked: Bools) -> int:
    """Replace the stretches from `base` on by the parts of the unsure ones; returns the new top."""
    pending, moves, joints = work.pending, work.moves, len(work.pending) // 2
    if not unsure:
        return base
    parts, top = max(WIDTH // lane_count(unsure), 3), base
    spare = pending.shape[1] - WIDTH
    for row in range(len(pending)):
        store(pending, row, spare, load(pending, row, base))
    for lane in range(WIDTH):
        moves[spare + lane] = moves[base + lane]
    places = 2 * lane_numbers() + (1 - parts)
    while unsure:
        whole = spare + first_lane(unsure)
        unsure &= unsure - 1
        if blocked[moves[whole]]:
            continue
        for joint in range(joints):
            half = pending[joints + joint, whole] / np.float32(parts)
            store(pending, joint, top, pending[joint, whole] + half * places)
            store(pending, joints + joint, top, splat(half))
        for part in range(parts):
            moves[top + part] = moves[whole]
        top += parts
    return top


@entry(MODEL, WORK, FLOATS_2D, FLOATS_2D, FLOAT, FLAGS)
def sweep_moves(
    model: Model, work: Work, starts: Floats, ends: Floats, graze: float, blocked: Bools
) -> None:
    """Mark every move that touches anything, and perhaps those that come within `graze`."""
    sweep(model, work, starts, ends, 0.0, graze, blocked, False)
