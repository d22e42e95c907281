"""The efforts that keep an arm within its limits, and where it can get before it is at rest."""

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.compiled import (
    FLOAT,
    FLOATS,
    FLOATS_2D,
    Record,
    entry,
    inlined,
    table_of,
)

JOINT_NOW = np.dtype(
    [
        *((limit, "f8") for limit in ("lower", "upper", "max_speed", "max_effort")),
        ("position", "f8"),
        ("speed", "f8"),
        ("bias", "f8"),  # the effort at which the arm keeps its speed
        ("wanted", "f8"),  # the acceleration that a command asks for
    ]
)
_JOINTS = table_of(JOINT_NOW)
_BRAKING_SHARE = 0.8  # of the spare effort that predictions count on
_LEAST_SPARE = 0.05  # of a joint's effort limit
_MOMENTS = 3  # in a command's life, from which braking is looked at
OUTLINE_CORNERS = 2 * _MOMENTS + 2


@inlined
def _dot(row: Floats, values: Floats) -> float:
    total = 0.0
    for index in range(len(row)):
        total += row[index] * values[index]
    return total


@inlined
def _spare(joint: Record) -> float:
    return max(joint.max_effort - abs(joint.bias), _LEAST_SPARE * joint.max_effort)


@inlined
def _stopping_seconds(joints: Record, inertia: Floats, speeds: Floats) -> float:
    """Until rest along a straight line, with the joint that has least to spare at its limit."""
    seconds = 0.0
    for index in range(len(joints)):
        seconds = max(seconds, abs(_dot(inertia[index], speeds)) / _spare(joints[index]))
    return seconds


@inlined
def _speed_within(room: float, deceleration: float, life: float, limit: float) -> float:
    """The speed from which a joint still stops in this much room."""
    lag = deceleration * life
    return min(np.sqrt(lag**2 + 2 * deceleration * max(room, 0.0)) - lag, limit)


@inlined
def _allowed(joint: Record, inertias: Floats, life: float) -> float:
    """The wanted acceleration, or the nearest that keeps the joint's speed and range."""
    heaviness = 0.0
    for inertia in inertias:
        heaviness += abs(inertia)
    deceleration = _BRAKING_SHARE * _spare(joint) / heaviness
    soon = joint.position + joint.speed * life
    fastest = _speed_within(joint.upper - soon, deceleration, life, joint.max_speed)
    slowest = -_speed_within(soon - joint.lower, deceleration, life, joint.max_speed)
    return min(max(joint.wanted, (slowest - joint.speed) / life), (fastest - joint.speed) / life)


@entry(_JOINTS, FLOATS_2D, FLOAT, FLOAT, FLOAT, FLOATS, FLOATS_2D)
def outlook(
    joints: Record,
    inertia: Floats,
    share: float,
    life: float,
    response: float,
    efforts: Floats,
    outline: Floats,
) -> float:
    """Fill the efforts for a share of what is wanted, the rest being braking, and their outline.

    The outline runs along the motion for the efforts' whole `life`, and back through the poses at
    which the arm comes to rest if it is braked on the way. Braking takes the speed off at the
    efforts' limit, and at last with the time constant `response`.

    Returns the seconds that braking at the limit would take from now.
    """
    count = len(joints)
    speeds, braking, pushes = np.empty(count), np.empty(count), np.empty(count)
    for index in range(count):
        speeds[index] = joints[index].speed
    stopping = _stopping_seconds(joints, inertia, speeds)
    for index in range(count):
        braking[index] = -speeds[index] / max(stopping, response)
        pushes[index] = _allowed(joints[index], inertia[index], life) - braking[index]
    for index in range(count):  # clipping an effort would take the arm off the outline
        efforts[index] = _dot(inertia[index], braking) + joints[index].bias
        more = _dot(inertia[index], pushes)
        room = joints[index].max_effort - np.sign(more) * efforts[index]
        if share * abs(more) > room + 1e-9:
            share = max(room, 0.0) / max(abs(more), 1e-9)
    for index in range(count):
        limit, effort = joints[index].max_effort, efforts[index]
        efforts[index] = min(max(effort + share * _dot(inertia[index], pushes), -limit), limit)
    for moment in range(_MOMENTS + 1):
        seconds = life * moment / _MOMENTS
        for index in range(count):
            joint = joints[index]
            speeds[index] = joint.speed + (braking[index] + share * pushes[index]) * seconds
            outline[moment, index] = joint.position + (joint.speed + speeds[index]) / 2 * seconds
        slowing = max(_stopping_seconds(joints, inertia, speeds) / _BRAKING_SHARE, response)
        coasting = (slowing + response**2 / slowing) / 2
        for index in range(count):
            outline[-1 - moment, index] = outline[moment, index] + speeds[index] * coasting
    for index in range(count):
        outline[-1, index] = outline[1, index]
    return stopping
