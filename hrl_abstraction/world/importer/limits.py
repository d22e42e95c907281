"""A joint's limits: the strictest of its <limit>, its soft limits and MoveIt's file."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

from pydantic import ConfigDict, Field

from hrl_abstraction.errors import InputError
from hrl_abstraction.schema import Schema, read_yaml
from hrl_abstraction.world.importer.elements import number
from hrl_abstraction.world.importer.notes import Notes
from hrl_abstraction.world.importer.sizes import LONGEST_LINK
from hrl_abstraction.world.quantities import MOST_RADIANS, in_metres, in_radians

TURNING = ("revolute", "continuous")
_MOST_DEGREES = 720  # a larger limit, such as 999 or 1e16, stands for none
_FASTEST = 30.0  # rad/s or m/s


class MoveItLimits(Schema):
    """One joint of a `joint_limits.yaml`. A value counts only if its switch is on."""

    model_config = ConfigDict(extra="ignore")

    has_position_limits: bool = False
    min_position: float = -math.inf
    max_position: float = math.inf
    has_velocity_limits: bool = False
    max_velocity: float = 0.0
    has_acceleration_limits: bool = False
    max_acceleration: float = 0.0
    has_deceleration_limits: bool = False
    max_deceleration: float = 0.0
    has_jerk_limits: bool = False
    max_jerk: float = 0.0
    has_effort_limits: bool = False
    max_effort: float = 0.0

    def most(self, quantity: str) -> float:
        """Such as the `velocity`, or 0 if it is not limited."""
        return float(
            abs(getattr(self, f"max_{quantity}")) * getattr(self, f"has_{quantity}_limits")
        )


class _MoveItFile(Schema):
    model_config = ConfigDict(extra="ignore")

    joint_limits: dict[str, MoveItLimits] = Field(default_factory=dict)


@dataclass(frozen=True)
class Limits:
    """In SI units. Apart from the range, one that is not given is 0."""

    lower: float
    upper: float
    effort: float
    velocity: float
    acceleration: float
    jerk: float


def read_moveit_limits(path: Path) -> Mapping[str, MoveItLimits] | None:
    """By joint, or None if it has no `joint_limits`. A parameter file has them under its node."""
    levels = [read_yaml(path)]
    for level in levels:
        if isinstance(level, dict):
            if "joint_limits" in (str(key).lower() for key in level):
                return _MoveItFile.parse(level, str(path)).joint_limits
            levels += level.values()
    return None


def limits_of(joint: Element, moveit: MoveItLimits | None = None) -> Limits:
    """The range of a continuous joint is infinite."""
    moveit = moveit or MoveItLimits()
    limit, soft = joint.find("limit"), joint.find("safety_controller")
    lower, upper = number(limit, "lower"), number(limit, "upper")
    if joint.get("type") == "continuous":
        lower, upper = -math.inf, math.inf
    soft_range = number(soft, "soft_lower_limit", lower), number(soft, "soft_upper_limit", upper)
    if soft_range[0] < soft_range[1]:  # exporters write zeros for none
        lower, upper = max(lower, soft_range[0]), min(upper, soft_range[1])
    if moveit.has_position_limits:
        lower, upper = max(lower, moveit.min_position), min(upper, moveit.max_position)

    def most(*keys: str) -> float:
        return strictest(*(x for key in keys for x in (number(limit, key), moveit.most(key))))

    return Limits(
        lower,
        upper,
        most("effort"),
        most("velocity"),
        most("acceleration", "deceleration"),
        most("jerk"),
    )


def strictest(*limits: float) -> float:
    """The least of those that are given, or 0."""
    return min((limit for limit in limits if limit > 0), default=0.0)


def driven_range(joint: Element, limits: Limits, notes: Notes) -> tuple[float, float]:
    """A joint without stops gets a whole turn each way, so that no direction lies at one.

    Raises an InputError for a range that is empty, or in another unit.
    """
    name, ends = joint.attrib["name"], (limits.lower, limits.upper)
    lower, upper = ends
    stated = f"<limit> is {lower:g} to {upper:g}"
    if not lower < upper:
        raise InputError(
            f"{stated}, which leaves no room; widen it, or add --hold {name}={lower:g}"
        )
    if joint.get("type") not in TURNING:
        if max(map(abs, ends)) > 2 * LONGEST_LINK:
            raise InputError(f"{stated} m; {in_metres(ends)}")
    elif any(map(is_in_degrees, ends)):
        raise InputError(f'{stated}; {in_radians(ends)}; a joint without stops is "continuous"')
    elif upper - lower > 3 * math.tau and lower < 0 < upper:
        notes.add("continuous, or nearly, so limited to a turn each way", name)
        lower, upper = max(lower, -math.tau), min(upper, math.tau)
    return lower, upper


def note_limits(joint: Element, limits: Limits, notes: Notes) -> None:
    """Say where a driven joint's limits are not plainly those of its <limit>."""
    name, hard = joint.attrib["name"], joint.find("limit")
    is_narrowed = limits.lower > number(hard, "lower") or limits.upper < number(hard, "upper")
    if is_narrowed and joint.get("type") != "continuous":
        notes.add("kept within soft limits", f"{name} {limits.lower:g} to {limits.upper:g}")
    if limits.velocity > _FASTEST:
        notes.add(
            "a velocity limit is a placeholder, or in degrees or millimetres a second, and is kept",
            f"{name} has {limits.velocity:g}",
        )
    if limits.jerk:
        notes.add("a jerk limit is not kept to on", name)


def is_in_degrees(angle: float) -> bool:
    """A wrist may well make several half turns."""
    return MOST_RADIANS < abs(angle) <= _MOST_DEGREES and abs(math.remainder(angle, math.pi)) > 0.02
