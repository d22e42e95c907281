"""A link's mass and inertia, checked, and written so that MuJoCo and Pinocchio read the same."""

from collections.abc import Sequence
from typing import cast
from xml.etree.ElementTree import Element

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.importer.description import add, number, numbers

NEGLIGIBLE_MASS = 1e-5  # kg; makers give their tool frames less, with any inertia
GUESSED_DENSITY = 1000.0  # kg / m^3
_LEAST_MOMENT = 1e-10  # kg m^2
_ROUNDING = 0.01  # how far printed moments may miss the triangle inequality
_ENTRIES = {
    "ixx": (0, 0),
    "ixy": (0, 1),
    "ixz": (0, 2),
    "iyy": (1, 1),
    "iyz": (1, 2),
    "izz": (2, 2),
}


def mass_of(link: Element) -> float:
    """In kg, or 0 if it is not given."""
    return number(link.find("inertial/mass"), "value")


def copy_inertia(link: Element, original: Element) -> None:
    """Copy a moving link's <inertial>, or raise an InputError if no body could have it."""
    mass, given, tensor = mass_of(original), original.find("inertial/inertia"), np.zeros((3, 3))
    if mass < 0:
        raise InputError(f"<mass> is {mass:g}; give a positive one")
    if mass < NEGLIGIBLE_MASS:
        return add_no_inertia(link)
    for key, (row, column) in _ENTRIES.items():
        tensor[row, column] = tensor[column, row] = number(given, key)
    least, middle, most = np.linalg.eigvalsh(tensor)
    if min(least, least + middle - most) < -_ROUNDING * abs(most) - _LEAST_MOMENT:
        raise InputError(
            f"impossible <inertia>: its principal moments are {least:.3g}, {middle:.3g} and "
            f"{most:.3g}; none may be negative or exceed the sum of the others, so correct it"
        )
    origin = original.find("inertial/origin")
    turn = Rotation.from_euler("xyz", numbers(origin, "rpy", [0, 0, 0])).as_matrix()
    return _add_inertial(link, mass, numbers(origin, "xyz", [0, 0, 0]), turn @ tensor @ turn.T)


def guess_inertia(
    link: Element, solids: Sequence[trimesh.Trimesh], density: float = GUESSED_DENSITY
) -> None:
    """Give a link the inertia of its shapes, filled evenly."""
    body = cast(trimesh.Trimesh, trimesh.util.concatenate(solids))
    body.density = density
    _add_inertial(link, body.mass, body.center_mass, body.moment_inertia)


def add_no_inertia(link: Element) -> None:
    """Left without an <inertial>, MuJoCo would make one up from the link's shapes."""
    _add_inertial(link, 1e-9, np.zeros(3), np.zeros((3, 3)))


def _add_inertial(link: Element, mass: float, centre: Floats, tensor: Floats) -> None:
    moments, axes = np.linalg.eigh(tensor)
    moments = np.maximum(moments, _LEAST_MOMENT)
    moments[2] = min(moments[2], (1 - 1e-6) * (moments[0] + moments[1]))
    tensor = axes * moments @ axes.T
    inertial = add(link, "inertial")
    add(inertial, "origin", xyz=centre)
    add(inertial, "mass", value=mass)
    add(inertial, "inertia", **{key: tensor[index] for key, index in _ENTRIES.items()})
