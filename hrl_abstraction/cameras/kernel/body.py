"""Which points are on the arm."""

import math

import numpy as np

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.cameras.kernel.view import CLOUD, point_at
from hrl_abstraction.geometry.compiled import (
    FLAG,
    FLOAT,
    FLOATS,
    FLOATS_3D,
    Record,
    compiled,
    entry,
)
from hrl_abstraction.geometry.convex import core_gap
from hrl_abstraction.geometry.frames import (
    WORLD,
    Vector,
    dot,
    frame_of,
    minus,
    placed,
    placed_into,
    times,
    vector_of,
)
from hrl_abstraction.geometry.model import MODEL, Model
from hrl_abstraction.geometry.pieces import BOX
from hrl_abstraction.geometry.solids import SOLID

_TOLERANCE = 0.002  # m


@compiled
def _is_near(arm: Model, piece: int, point: Vector, metres: float, nothing: Record) -> bool:
    """Whether a point, in its link's frame, is near a piece. Spheres and a box mostly tell."""
    solid = arm.solids[piece]
    local = x, y, z = placed_into(frame_of(solid.pose), point)
    beyond = (
        max(abs(x) - solid.half[0], 0.0),
        max(abs(y) - solid.half[1], 0.0),
        max(abs(z) - solid.half[2], 0.0),
    )
    reach = metres + solid.radius + 1e-9
    if dot(beyond, beyond) > reach * reach:
        return False
    if solid.kind == BOX:
        return True
    for sphere in range(solid.spheres[0], solid.spheres[1]):
        away = minus(point, point_at(arm.spheres, sphere))
        if dot(away, away) <= max(arm.spheres[sphere, 4] + metres, 0.0) ** 2:
            return True
    here = WORLD[0], WORLD[1], WORLD[2], local
    guess = times(local, 1 / math.sqrt(dot(local, local) + 1e-30))
    return bool(
        core_gap(nothing, here, solid, WORLD, arm.corners, guess, reach, _TOLERANCE)[0] < reach
    )


@entry(MODEL, FLOATS_3D, FLOATS, FLOAT, CLOUD, FLAG[:])
def mark_body(
    arm: Model, frames: Floats, paddings: Floats, growth: float, points: Floats, marks: Bools
) -> None:
    """Mark the points that are within its padding of any of the arm's pieces.

    Args:
        frames: (frames, 4, 3) of the chain, in the points' frame.
        growth: More padding, for each squared metre from that frame's origin.
    """
    nothing, balls = np.zeros(1, SOLID)[0], np.empty((arm.tree, 4))
    for piece in range(arm.tree):
        solid = arm.solids[piece]
        whole = arm.spheres[solid.spheres[0]]
        centre = placed(frame_of(frames[solid.frame]), vector_of(whole))
        balls[piece, 0], balls[piece, 1], balls[piece, 2] = centre
        balls[piece, 3] = whole[3] + paddings[piece]
    for row in range(len(points)):
        point = point_at(points, row)
        noise = growth * dot(point, point)
        for piece in range(arm.tree):
            away = minus(point, point_at(balls, piece))
            if dot(away, away) < (balls[piece, 3] + noise) ** 2:
                in_link = placed_into(frame_of(frames[arm.solids[piece].frame]), point)
                if _is_near(arm, piece, in_link, paddings[piece] + noise, nothing):
                    marks[row] = True
                    break
