"""An arm among obstacles as constant tables, and the scratch space that queries on it use."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import types

from hrl_abstraction.arrays import Bools, Floats, Ints
from hrl_abstraction.geometry.chain import AXIS_FIELDS, JOINT
from hrl_abstraction.geometry.compiled import INT, INTS, SINGLES_2D, table_of
from hrl_abstraction.geometry.cover import covering_spheres
from hrl_abstraction.geometry.lanes import WIDTH, aligned
from hrl_abstraction.geometry.pieces import Pieces, joined
from hrl_abstraction.geometry.solids import SOLID, SOLIDS, corner_table, solids_of
from hrl_abstraction.geometry.tree import grow_tree

LINK = np.dtype(
    [
        ("lineage", "i8"),  # a bit for its own frame, and for each that carries it
        ("centre", "f4", 3),  # of a sphere round all that moves with one frame
        ("radius", "f4"),
        ("lever", "f4"),  # the farthest that anything moves per unit of its axis's motion
        ("span", "f4"),  # the farthest that any two points of the arm get apart
        ("pieces", "i4", 2),  # first and past the last
        *AXIS_FIELDS,
    ],
    align=True,
)
PAIR = np.dtype(
    [("frame", "i4"), ("pieces", "i4", 2), ("other", "i4"), ("is_scene", "?")], align=True
)
"""Pieces of one link, and a piece of an earlier one, or the floor, that they may touch."""
SUSPECT = np.dtype([("piece", "i4"), ("other", "i4"), ("group", "i4"), ("lanes", "i4")])
"""Two solids that quick tests could not tell apart. `group` is a frame, or after those a pair."""

# Each frame has this many rows of `Work.frames`: itself, its link's centre, and how it moves.
FRAME_ROWS, CENTRE, SPIN, DRIFT, BEND, TURN = 23, 12, 15, 18, 21, 22
MAX_PENDING = 1024  # stretches of motion


class Model(NamedTuple):
    """`solids` has the arm's pieces in order of frame and, from row `tree` on, the obstacles."""

    joints: np.ndarray
    links: np.ndarray
    pairs: np.ndarray
    spheres: Floats
    solids: np.ndarray
    corners: Floats
    tree: int


class Work(NamedTuple):
    """What one thread's queries write to.

    Attributes:
        pending: A column for each stretch of motion: its middle pose, then half its move.
        moves: The move that each of those is part of.
        travels: A row for each group of suspects: how far its two sides move against each other.
    """

    pending: Floats
    moves: Ints
    frames: Floats
    travels: Floats
    suspects: np.ndarray


MODEL = types.NamedTuple(
    [*map(table_of, (JOINT, LINK, PAIR)), SINGLES_2D, SOLIDS, SINGLES_2D, INT], Model
)
WORK = types.NamedTuple([SINGLES_2D, INTS, SINGLES_2D, SINGLES_2D, table_of(SUSPECT)], Work)


def arm_model(
    joints: np.ndarray, axes: np.ndarray, pieces: Pieces, frames: Ints, owners: Ints
) -> Model:
    """An arm alone, with no pairs. Its pieces are given in their frames, in order of frame."""
    solids, covers = solids_of(pieces, owners), covering_spheres(pieces)
    ends = np.cumsum([0, *map(len, covers)])
    solids["frame"], solids["spheres"] = frames, np.column_stack([ends[:-1], ends[1:]])
    links = np.zeros(len(axes) + 1, LINK)
    for field, *_ in AXIS_FIELDS:
        links[field][1:] = axes[field]
    for frame, link in enumerate(links):
        link["lineage"] = links["lineage"][link["parent"]] | 1 << frame
    links["pieces"] = np.searchsorted(frames, np.arange(len(links))[:, None] + (0, 1))
    _measure_links(links, joints, covers)
    spheres = np.concatenate([np.empty((0, 5)), *covers]).astype(np.float32)
    corners = corner_table(pieces.corners)
    return Model(joints, links, np.empty(0, PAIR), spheres, solids, corners, len(solids))


def with_pairs(arm: Model, counts: Bools, is_scene: Bools) -> Model:
    """The arm, with a (pieces, pieces) table of which piece may touch which of an earlier frame."""
    rows = []
    for frame, (first, end) in enumerate(arm.links["pieces"]):
        for other in range(first):
            edges = np.flatnonzero(np.diff(counts[first:end, other], prepend=False, append=False))
            rows += [(frame, run, other, is_scene[other]) for run in first + edges.reshape(-1, 2)]
    return arm._replace(pairs=np.array(rows, PAIR))


def among(arm: Model, obstacles: Sequence[Pieces]) -> Model:
    """The arm among obstacles, each of which is the owner of its pieces."""
    pieces, own_corners = joined(obstacles), arm.corners.T[:-WIDTH]
    owners = np.arange(len(obstacles)).repeat([len(each.kinds) for each in obstacles])
    if not len(owners):
        return arm
    solids = np.zeros(arm.tree + 2 * len(owners), SOLID)
    solids[: arm.tree] = arm.solids
    leaves = solids_of(pieces, owners, len(own_corners))
    solids = solids[: arm.tree + grow_tree(leaves, solids[arm.tree :])]
    return arm._replace(solids=solids, corners=corner_table(own_corners, pieces.corners))


def work_for(model: Model) -> Work:
    """Room for the worst case. Pages that are never written cost nothing."""
    columns = MAX_PENDING + WIDTH * (WIDTH + 1)
    return Work(
        aligned(2 * len(model.joints), columns),
        np.empty(columns, np.int64),
        _at_rest(len(model.links)),
        aligned(len(model.links) + len(model.pairs)),
        np.empty(model.tree * len(model.solids), SUSPECT),
    )


def _measure_links(links: np.ndarray, joints: np.ndarray, covers: list[Floats]) -> None:
    beyond = np.zeros(len(links))  # the farthest that what a frame carries gets from its origin
    for frame in range(len(links) - 1, 0, -1):
        link, joint = links[frame], joints[links[frame]["joint"]]
        if own := covers[slice(*link["pieces"])]:
            link["centre"], link["radius"] = _sphere_round(own)
            beyond[frame] = max(beyond[frame], np.linalg.norm(link["centre"]) + link["radius"])
        link["lever"] = 1.0 if link["slides"] else beyond[frame]
        slide = link["slides"] * abs(link["multiplier"]) * max(-joint["lower"], joint["upper"])
        farthest = beyond[frame] + np.linalg.norm(link["placement"][3]) + slide
        beyond[link["parent"]] = max(beyond[link["parent"]], farthest)
    links["span"] = max(2 * beyond[0], 1e-3)


def _at_rest(links: int) -> Floats:
    frames = aligned(FRAME_ROWS * links)
    frames[[0, 4, 8]] = 1
    return frames


def _sphere_round(covers: list[Floats]) -> tuple[Floats, float]:
    spheres = np.array([cover[0] for cover in covers])
    centres, radii = spheres[:, :3], spheres[:, 3:4]
    centre = ((centres - radii).min(axis=0) + (centres + radii).max(axis=0)) / 2

    def reach(spheres: Floats) -> float:
        return float((np.linalg.norm(spheres[:, :3] - centre, axis=1) + spheres[:, 3]).max())

    return centre, max(min(reach(cover[:1]), reach(cover[1:])) for cover in covers)
