"""A link's mass and inertia, checked, and written so that MuJoCo and Pinocchio read the same."""

from collections.abc import Sequence
from typing import cast
from xml.etree.ElementTree import Element

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.importer.elements import add, number, origin_of
from hrl_abstraction.world.importer.sizes import check_length

NEGLIGIBLE_MASS = 1e-5  # kg; makers give their tool frames less, with any inertia
GUESSED_DENSITY = 1000.0  # kg / m^3
_LEAST_MOMENT = 1e-10  # kg m^2
_ROUNDING = 0.01  # how far printed moments may miss the triangle inequality
_IMPOSSIBLE = "impossible"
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


def copy_inertia(
    link: Element,
    original: Element,
    solids: Sequence[trimesh.Trimesh],
    arm_length: float,
    is_on_chain: bool,
) -> str | None:
    """Copy a moving link's <inertial>. Returns why its moments were replaced, if they were.

    Impossible moments are refused on the way to the tip, where they decide how the arm moves.
    """
    mass, given, tensor = mass_of(original), original.find("inertial/inertia"), np.zeros((3, 3))
    if mass < 0:
        raise InputError(f"<mass> is {mass:g}; give a positive one")
    if mass < NEGLIGIBLE_MASS:
        add_no_inertia(link)
        return None
    for key, (row, column) in _ENTRIES.items():
        tensor[row, column] = tensor[column, row] = number(given, key)
    centre, angles = origin_of(original.find("inertial"))
    check_length("<inertial> <origin>", centre, arm_length)
    moments = np.linalg.eigvalsh(tensor)
    flaw = _flaw(moments / mass, [solid.vertices - centre for solid in solids], arm_length)
    if flaw == _IMPOSSIBLE and is_on_chain:
        raise InputError(
            "impossible <inertia>: its principal moments are {:.3g}, {:.3g} and {:.3g}; none may "
            "be negative or exceed the sum of the others, so correct it".format(*moments)
        )
    if flaw:
        ball = trimesh.creation.icosphere(1, radius=(mass / GUESSED_DENSITY) ** (1 / 3) / 1.6)
        tensor = _filled(solids or [ball], mass).moment_inertia
    else:
        turn = Rotation.from_euler("xyz", angles).as_matrix()
        tensor = turn @ tensor @ turn.T
    add_inertial(link, mass, centre, tensor)
    return flaw


def guess_inertia(
    link: Element, solids: Sequence[trimesh.Trimesh], mass: float | None = None
) -> None:
    """Give a link the inertia of its shapes, filled evenly."""
    body = _filled(solids, mass)
    add_inertial(link, body.mass, body.center_mass, body.moment_inertia)


def add_no_inertia(link: Element) -> None:
    """Left without an <inertial>, MuJoCo would make one up from the link's shapes."""
    add_inertial(link, 1e-9, np.zeros(3), np.zeros((3, 3)))


def add_inertial(link: Element, mass: float, centre: Floats, tensor: Floats) -> None:
    """Give a link an <inertial> that MuJoCo accepts, with a (3, 3) tensor about the centre."""
    moments, axes = np.linalg.eigh(tensor)
    moments = np.maximum(moments, _LEAST_MOMENT)
    moments[2] = min(moments[2], (1 - 1e-6) * (moments[0] + moments[1]))
    tensor = axes * moments @ axes.T
    inertial = add(link, "inertial")
    add(inertial, "origin", xyz=centre)
    add(inertial, "mass", value=mass)
    add(inertial, "inertia", **{key: tensor[index] for key, index in _ENTRIES.items()})


def _filled(solids: Sequence[trimesh.Trimesh], mass: float | None) -> trimesh.Trimesh:
    body = cast(trimesh.Trimesh, trimesh.util.concatenate(solids))
    body.density = mass / body.volume if mass else GUESSED_DENSITY
    return body


def _flaw(moments_per_kg: Floats, corners: Sequence[Floats], arm_length: float) -> str | None:
    """Judged by how far from its centre the mass would have to lie, beside how far shapes do."""
    least, middle, most = moments_per_kg
    spread = np.sqrt(np.abs(moments_per_kg).sum() / 2)
    radius = max((np.linalg.norm(each, axis=1).max() for each in corners), default=0.0)
    if spread < radius / 100:
        return "zero, or nearly"
    if min(least, least + middle - most) < -_ROUNDING * abs(most) - _LEAST_MOMENT:
        return _IMPOSSIBLE
    if spread > max(2 * radius, arm_length) or (least == most and spread > 3 * radius > 0):
        return "too large for its link, as a placeholder or another unit is"
    return None
