"""The cost of moving near things."""

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.compiled import FLOATS_2D, Record, allocating, entry, inlined
from hrl_abstraction.geometry.gaps import GAP, measure
from hrl_abstraction.geometry.model import MODEL, WORK, Model, Work
from hrl_abstraction.geometry.screening import SELF_SHARE

MARGIN = 0.03  # m from an obstacle or the floor, within which moves cost more
STOP_MARGIN = 0.15  # rad from a joint stop
PENALTY = 3.0  # a move that grazes something costs this much more than its length
_TOLERANCE = 1e-4  # m


@inlined
def margin_of(gap: Record) -> float:
    """The metres within which a gap costs."""
    return MARGIN if gap.is_scene else SELF_SHARE * MARGIN


@inlined
def into_stop(joint: Record, position: float) -> float:
    """How far into a stop's margin a joint is: 0 outside, 1 at the upper stop, -1 at the lower."""
    above = 1 - (joint.upper - position) / (STOP_MARGIN * joint.radian)
    below = 1 - (position - joint.lower) / (STOP_MARGIN * joint.radian)
    return float(max(above, 0.0) - max(below, 0.0))


@allocating
def gaps_in_margin(model: Model, work: Work, poses: Floats) -> np.ndarray:
    """A table of `GAP`s."""
    gaps = np.empty(64 + 4 * len(poses), GAP)
    count = measure(model, work, poses, MARGIN, _TOLERANCE, gaps)
    while count < 0:
        gaps = np.empty(4 * len(gaps), GAP)
        count = measure(model, work, poses, MARGIN, _TOLERANCE, gaps)
    return gaps[:count]


@entry(MODEL, WORK, FLOATS_2D)
def survey(model: Model, work: Work, poses: Floats) -> tuple[Floats, Floats, Floats]:
    """For each pose: the cost of moving one radian, the metres to the scene, and the room.

    The room also counts other links, by `SELF_SHARE`. Neither reads more than `MARGIN`.
    """
    rates, nearest = np.empty(len(poses)), np.empty((2, len(poses)))
    nearest.fill(1.0)
    for gap in gaps_in_margin(model, work, poses):
        kind = 1 if gap.is_scene else 0
        nearest[kind, gap.pose] = min(nearest[kind, gap.pose], gap.metres / margin_of(gap))
    for row in range(len(poses)):
        links, scene = nearest[0, row], nearest[1, row]
        crowding = (1 - links) ** 2 + (1 - scene) ** 2
        for joint in range(poses.shape[1]):
            crowding += into_stop(model.joints[joint], poses[row, joint]) ** 2
        rates[row] = 1 + PENALTY * crowding
        nearest[0, row], nearest[1, row] = MARGIN * min(links, scene), MARGIN * scene
    return rates, nearest[1], nearest[0]
