"""The lengths and turns that scenario files hold, in metres and radians."""

import math
from typing import Annotated

from pydantic import AfterValidator, Field
from scipy.spatial.transform import Rotation

from hrl_abstraction.arrays import Floats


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


Length = Annotated[float, Field(gt=0, le=1000)]
Coordinate = Annotated[float, Field(ge=-1000, le=1000)]
Angle = Annotated[float, Field(gt=0, le=math.pi)]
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
