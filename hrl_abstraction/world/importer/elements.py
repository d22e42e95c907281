"""The numbers and poses in a URDF's elements, read and written."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from scipy.spatial.transform import Rotation

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.quantities import check_quaternion, check_radians

MAX_XML_BYTES = 10_000_000
_LARGEST = 1e20  # "no limit" is often written as the largest float, whose square overflows


def numbers(element: Element | None, attribute: str, default: Sequence[float]) -> Floats:
    """An attribute that holds as many numbers as its default."""
    text = None if element is None else element.get(attribute)
    if element is None or text is None:
        return np.array(default, float)
    try:
        values = np.array(text.split(), float)
    except ValueError:
        values = np.empty(0)
    if len(values) != len(default) or np.isnan(values).any():
        wanted = "a number" if len(default) == 1 else f"{len(default)} numbers"
        raise InputError(f'<{element.tag} {attribute}="{text}">: give {wanted}')
    if element.tag != "limit" and (np.abs(values) > _LARGEST).any():
        raise InputError(f'<{element.tag} {attribute}="{text}">: is too large; correct it')
    return values.clip(-_LARGEST, _LARGEST)


def check_finite(root: Element) -> None:
    """Raise an InputError for a number that MuJoCo would take, and then compute with."""
    for element in root.iter():
        for key, text in element.attrib.items():
            is_limit = element.tag == "limit" or key.endswith("range")
            try:
                largest = np.abs(np.array(text.split(), float)).max()
            except ValueError:  # a word
                continue
            if key != "name" and (np.isnan(largest) or (largest > _LARGEST and not is_limit)):
                raise InputError(f'<{element.tag} {key}="{text:.60}">: give finite numbers')


def number(element: Element | None, attribute: str, default: float = 0.0) -> float:
    """An attribute that holds one number."""
    return float(numbers(element, attribute, [default])[0])


def origin_of(element: Element | None) -> tuple[Floats, Floats]:
    """The xyz and rpy of an element's <origin>, which may give a quaternion instead."""
    origin = None if element is None else element.find("origin")
    place, angles = numbers(origin, "xyz", [0, 0, 0]), numbers(origin, "rpy", [0, 0, 0])
    quaternion = numbers(origin, "quat_xyzw", [0, 0, 0, 1])
    try:
        check_quaternion(tuple(quaternion.tolist()))
        for angle in angles:
            check_radians(angle)
    except ValueError as error:
        raise InputError(f"<origin>: {error}") from None
    if not quaternion[:3].any():
        return place, angles
    if angles.any():
        raise InputError("<origin>: rpy and quat_xyzw each turn it; keep one")
    return place, rpy_of(Rotation.from_quat(quaternion))


def rpy_of(rotation: Rotation) -> Floats:
    """Turns about the fixed x, y and z."""
    return rotation.as_euler("xyz", suppress_warnings=True)


def add(parent: Element, tag: str, **attributes: str | float | Floats) -> Element:
    """Add a child element, with numbers written as URDF writes them."""
    return SubElement(parent, tag, {key: as_text(value) for key, value in attributes.items()})


def as_text(value: str | float | Floats) -> str:
    """An attribute's text."""
    return value if isinstance(value, str) else " ".join(f"{x:.12g}" for x in np.ravel(value))
