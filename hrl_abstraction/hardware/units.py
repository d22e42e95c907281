"""Catch a profile's numbers that were typed in degrees or millimetres."""

import math
from collections.abc import Iterator

from hrl_abstraction.hardware.profile import HardwareJoint, HardwareProfile
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot

_ROUNDING = 0.02  # rad, as between 3.14 and pi
_FASTEST = 4 * math.pi  # rad/s; a URDF may have no true limit, but no arm is faster
_FASTEST_HOMING = 2.0  # rad/s


def unit_faults(profile: HardwareProfile, robot: Robot) -> Iterator[str]:
    """Each field that cannot be meant in SI units, with its cure."""
    if (speed := profile.homing_speed) > _FASTEST_HOMING:
        yield f"homing_speed: is {speed:g}, over {_FASTEST_HOMING:g}; {_in_si(speed, 'rad', '/s')}"
    if (margin := profile.margin) >= kinematics_of(robot).reach:
        yield f"margin: is {margin:g}, more than the arm's reach; {_in_si(margin, 'm')}"
    for slot, joint in enumerate(profile.joints):
        for fault in _joint_faults(joint, profile.unit, robot):
            yield f"joints[{slot}].{fault}"


def _joint_faults(joint: HardwareJoint, device_unit: str, robot: Robot) -> Iterator[str]:
    index = robot.joint_names.index(joint.joint)
    unit, slack = robot.units[index], _ROUNDING * robot.radian[index]
    lower, upper = robot.lower[index], robot.upper[index]
    for field, value in (("lower", joint.lower), ("upper", joint.upper)):
        if value is not None and not lower - slack <= value <= upper + slack:
            known = f"the URDF's {lower:g} to {upper:g}"
            yield f"{field}: is {value:g}, outside {known}; {_in_si(value, unit)}"
    fastest = min(robot.speed_limit[index], _FASTEST)
    if (speed := joint.max_speed) > fastest + slack:
        cure = _in_si(speed, unit, "/s")
        yield f"max_speed: is {speed:g}, over the joint's {fastest:.3g}; {cure}"
    if (
        device_unit == "si"
        and unit == "rad"
        and abs(offset := joint.offset or 0) > math.tau + slack
    ):
        cure = f"{_in_si(offset, unit)}, or set unit: degrees if the driver counts in those"
        yield f"offset: is {offset:g}, more than a turn; {cure}"


def _in_si(value: float, unit: str, per: str = "") -> str:
    other, converted = ("degrees", math.radians(value)) if unit == "rad" else ("mm", value / 1000)
    wanted = "radians" if unit + per == "rad" else unit + per
    return f"give it in {wanted} ({value:g} {other}{per} is {converted:.4g})"
