"""The lengths and turns that scenario files hold, in metres and radians."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field
from scipy.spatial.transform import Rotation

from hrl_abstraction.arrays import Floats

MOST_RADIANS = 3 * math.pi  # nobody states a turn by more, so it is in degrees
_FARTHEST = 1000  # m
_FASTEST = 20  # m/s
_LEAST = 1e-12  # m or rad, whose square must not round to 0


def in_radians(degrees: Sequence[float] | Floats) -> str:
    """The cure for angles that look like degrees."""
    return f"angles are in radians, so if that is in degrees, write {_listed(np.radians(degrees))}"


def in_metres(millimetres: Sequence[float] | Floats) -> str:
    """The cure for lengths that look like millimetres."""
    metres = _listed(np.divide(millimetres, 1000))
    return f"lengths are in metres, so if that is in millimetres, write {metres}"


def _listed(values: Floats) -> str:
    text = ", ".join(f"{value:.5g}" for value in values)
    return text if len(values) == 1 else f"[{text}]"


def check_radians(angle: float) -> float:
    """Raise a ValueError for a turn that can only be in degrees."""
    if abs(angle) > MOST_RADIANS:
        raise ValueError(f"a turn of {angle:g} is over a full one; {in_radians([angle])}")
    return angle


def _check_metres(length: float) -> float:
    if abs(length) > _FARTHEST:
        raise ValueError(f"is {length:g}, and the limit is {_FARTHEST}; {in_metres([length])}")
    return length


def _check_speed(speed: float) -> float:
    if abs(speed) > _FASTEST:
        raise ValueError(f"is {speed:g} m/s, and the limit is {_FASTEST}; {in_metres([speed])}")
    return speed


def _check_tiny(value: float) -> float:
    if value < _LEAST:
        raise ValueError(f"is {value:g}; give {_LEAST:g} or more")
    return value


def _check_half_turn(angle: float) -> float:
    if angle > math.pi:
        raise ValueError(f"is {angle:g}, and the limit is 3.14; {in_radians([angle])}")
    return angle


def check_quaternion(quaternion: tuple[float, ...]) -> tuple[float, ...]:
    """Raise a ValueError unless it can be scaled to a rotation."""
    if not 1e-6 < math.hypot(*quaternion) < 1e6:
        raise ValueError(
            f"{list(quaternion)} is no rotation; give a unit quaternion, as [0, 0, 0, 1]"
        )
    return quaternion


def _unit(vector: tuple[float, ...]) -> tuple[float, ...]:
    length = math.hypot(*vector)
    if length < 1e-6:
        raise ValueError("is no direction; give one of length 1, such as [0, 0, 1]")
    # One that is saved and read again must keep its last digit.
    return vector if math.isclose(length, 1) else tuple(value / length for value in vector)


Length = Annotated[float, Field(gt=0), AfterValidator(_check_tiny), AfterValidator(_check_metres)]
Coordinate = Annotated[float, AfterValidator(_check_metres)]
Speed = Annotated[float, AfterValidator(_check_speed)]
Angle = Annotated[float, Field(gt=0), AfterValidator(_check_tiny), AfterValidator(_check_half_turn)]
Direction = Annotated[tuple[Coordinate, Coordinate, Coordinate], AfterValidator(_unit)]
Quaternion = Annotated[tuple[float, float, float, float], AfterValidator(check_quaternion)]
Rpy = tuple[float, float, float]
"""Turns about the fixed x, y and z, in that order, as in a URDF."""


def rotation_of(rpy: Rpy | None, quaternion_xyzw: Quaternion | None) -> Floats:
    """The (3, 3) matrix of whichever is given, or with neither the identity."""
    if quaternion_xyzw:
        return Rotation.from_quat(quaternion_xyzw).as_matrix()
    return Rotation.from_euler("xyz", rpy or (0, 0, 0)).as_matrix()


def quaternion_of(rotation: Floats) -> Quaternion:
    """The x, y, z and w of a (3, 3) matrix."""
    return tuple(Rotation.from_matrix(rotation).as_quat(canonical=True).tolist())
