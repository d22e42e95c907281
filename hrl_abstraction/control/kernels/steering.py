"""The follower's law, for (arms, joints) poses and speeds in SI units."""

from typing import NamedTuple

import numpy as np
from numba import types

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.kernels.curve import (
    CURVE,
    STEP,
    Curve,
    clipped,
    fill_place,
    point_before,
)
from hrl_abstraction.control.kernels.pacing import TIMING, Timing, top_push
from hrl_abstraction.geometry.compiled import FLOAT, FLOATS, FLOATS_2D, compiled, entry, inlined

ASTRAY = 0.15  # rad from the route, at which it only heads back


class Law(NamedTuple):
    """How one arm is steered.

    Attributes:
        radian: (joints,) what counts as one radian.
        period: Seconds between commands.
        damping: The rate at which a speed's error dies away, in 1/s.
        lead: The seconds by which a servo arm trails its goals; 0 for any other.
        tube: Radians from the route, beyond which something may be in the straight way back.
    """

    radian: Floats
    period: float
    damping: float
    lead: float
    tube: float


LAW = types.NamedTuple([FLOATS, FLOAT, FLOAT, FLOAT, FLOAT], Law)


@compiled
def _nearest_point(curve: Curve, pose: Floats, radian: Floats, squared: Floats) -> int:
    squared[:] = 0.0
    for joint in range(len(pose)):
        position, row = pose[joint] / radian[joint], curve.points[joint]
        for point in range(len(row)):
            squared[point] += (row[point] - position) ** 2
    nearest, least = 0, np.inf
    for point in range(len(squared)):
        if squared[point] < least:
            nearest, least = point, squared[point]
    return nearest


@compiled
def _locate(curve: Curve, pose: Floats, radian: Floats, squared: Floats, place: Floats) -> float:
    """How far along an arm is. It fills `place` for there."""
    along, beyond = curve.step * _nearest_point(curve, pose, radian, squared), 0.0
    fill_place(curve, along, place)
    for joint in range(len(pose)):
        beyond += (pose[joint] / radian[joint] - place[0, joint]) * place[1, joint]
    along = clipped(along + clipped(beyond, -STEP, STEP), 0.0, curve.breaks[-1])
    fill_place(curve, along, place)
    return along


@inlined
def _length(vector: Floats) -> float:
    squared = 0.0
    for index in range(len(vector)):
        squared += vector[index] ** 2
    return np.sqrt(squared)


@inlined
def _speed_along(place: Floats, speeds: Floats, radian: Floats) -> float:
    speed = 0.0
    for joint in range(len(speeds)):
        speed += speeds[joint] / radian[joint] * place[1, joint]
    return clipped(speed, 0.0, np.inf)


@inlined
def _top_speed(curve: Curve, timing: Timing, along: float) -> float:
    point = min(point_before(curve, along), len(timing.speeds) - 2)
    share = clipped(along / curve.step - point, 0.0, 1.0)
    return timing.speeds[point] + share * (timing.speeds[point + 1] - timing.speeds[point])


@inlined
def _push(curve: Curve, timing: Timing, law: Law, along: float, speed: float, pace: float) -> float:
    """The acceleration along the curve, towards the share `pace` of its timing's speed."""
    now = _top_speed(curve, timing, along)
    soon = _top_speed(curve, timing, along + speed * law.period)
    push = pace * (soon - now) / law.period + law.damping * (pace * now - speed)
    return min(push, top_push(timing, point_before(curve, along), speed))


@entry(CURVE, TIMING, LAW, FLOATS_2D, FLOATS_2D, FLOATS_2D)
def steer(
    curve: Curve, timing: Timing, law: Law, poses: Floats, speeds: Floats, slopes: Floats
) -> tuple[Floats, bool]:
    """Each arm's accelerations, or a servo arm's steps, and whether any is outside the tube.

    Args:
        slopes: The map's, which such an arm goes down. With no rows, it heads straight back.
    """
    radian, damping, joints = law.radian, law.damping, len(law.radian)
    here, ahead, back = np.empty((3, joints)), np.empty((3, joints)), np.empty(joints)
    wanted, squared, any_is_far = np.empty(poses.shape), np.empty(len(timing.speeds)), False
    for arm in range(len(poses)):
        along = _locate(curve, poses[arm], radian, squared, here)
        for joint in range(joints):
            back[joint] = here[0, joint] - poses[arm, joint] / radian[joint]
        apart = _length(back)
        any_is_far |= apart > law.tube
        for joint in range(joints):
            if apart > law.tube and len(slopes):
                back[joint] = -apart * slopes[arm, joint]
            back[joint] /= max(apart / ASTRAY, 1.0)
        speed = _speed_along(here, speeds[arm], radian)
        push = _push(curve, timing, law, along, speed, max(1 - _length(back) / ASTRAY, 0.0))
        if law.lead:
            way = clipped(speed + push * law.lead, 0.0, np.inf) * law.lead
        else:  # an effort is held for a whole period, so it is worked out for the middle of that
            way = speed * law.period / 2
        fill_place(curve, clipped(along + way, 0.0, curve.breaks[-1]), ahead)
        for joint in range(joints):
            if law.lead:
                asked = ahead[0, joint] - here[0, joint] + back[joint] / 2
            else:
                sideways = speeds[arm, joint] / radian[joint] - speed * here[1, joint]
                asked = push * ahead[1, joint] + speed**2 * ahead[2, joint]
                asked += (damping / 2) ** 2 * back[joint] - damping * sideways
            wanted[arm, joint] = asked * radian[joint]
    return wanted, any_is_far


@entry(CURVE, TIMING, FLOATS, FLOATS, FLOATS)
def forecast(
    curve: Curve, timing: Timing, radian: Floats, pose: Floats, speeds: Floats
) -> tuple[Floats, Floats]:
    """The seconds until an arm is at each point that is left, and the speeds that it keeps."""
    place, kept = np.empty((3, len(pose))), np.empty(len(pose))
    along = _locate(curve, pose, radian, np.empty(len(timing.speeds)), place)
    first = min(point_before(curve, along), len(timing.speeds) - 2)
    speed = clipped(_speed_along(place, speeds, radian), 0.0, timing.speeds[first])
    for joint in range(len(pose)):
        kept[joint] = speed * place[1, joint] * radian[joint]
    seconds, squared = np.zeros(len(timing.speeds) - first), speed**2
    for index in range(1, len(seconds)):
        cap, speed = timing.speeds[first + index], np.sqrt(squared + 1e-9)
        gain = 2 * curve.step * max(top_push(timing, first + index, cap), 0.0)
        squared = min(squared + gain, cap**2)
        mean = (speed + np.sqrt(squared + 1e-9) + 1e-3) / 2
        seconds[index] = seconds[index - 1] + curve.step / mean
    return seconds, kept
