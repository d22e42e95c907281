"""An arm's masses, motors and limits as constant tables."""

from typing import NamedTuple

import numpy as np
from numba import types

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.chain import AXIS_FIELDS
from hrl_abstraction.geometry.compiled import FLOATS, table_of

BODY = np.dtype(
    [
        ("mass", "f8"),
        ("moment", "f8", 3),  # the mass times its centre
        ("inertia", "f8", (3, 3)),  # about the origin
        *AXIS_FIELDS,
    ],
    align=True,
)
"""All that moves as one with an axis of the chain, in that axis's frame."""
MOTOR = np.dtype(
    [
        ("armature", "f8"),
        ("damping", "f8"),
        ("stiffness", "f8"),
        ("top_effort", "f8"),
        ("top_speed", "f8"),  # this and the next are the most that a controller asks for
        ("top_acceleration", "f8"),
    ]
)
"""A driven joint, with all that mimic it."""


class Dynamics(NamedTuple):
    """Tables of `BODY` and `MOTOR`, and gravity's pull in m/s^2."""

    bodies: np.ndarray
    motors: np.ndarray
    gravity: Floats


DYNAMICS = types.NamedTuple([table_of(BODY), table_of(MOTOR), FLOATS], Dynamics)


def add_mass(body: np.void, mass: float, centre: Floats, inertia: Floats) -> None:
    """Join a part to a row of `BODY`. Its (3, 3) inertia is about its own centre."""
    body["mass"] += mass
    body["moment"] += mass * centre
    body["inertia"] += inertia + mass * (centre @ centre * np.eye(3) - np.outer(centre, centre))
