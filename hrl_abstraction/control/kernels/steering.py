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
    """

    radian: Floats
    period: float
    damping: float
    lead: float


LAW = types.NamedTuple([FLOATS, FLOAT, FLOAT, FLOAT], Law)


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


@entry(CURVE, FLOATS, FLOATS_2D)
def locate(curve: Curve, radian: Floats, poses: Floats) -> tuple[Floats, Floats, Floats, float]:
    """How far along each arm is, its straight way to there, that way's length, and the longest."""
    alongs, backs, aparts = np.empty(len(poses)), np.empty(poses.shape), np.empty(len(poses))
    farthest = 0.0
    squared, place = np.empty(curve.points.shape[1]), np.empty((3, len(radian)))
    for arm in range(len(poses)):
        pose, beyond, apart = poses[arm], 0.0, 0.0
        along = curve.step * _nearest_point(curve, pose, radian, squared)
        fill_place(curve, along, place)
        for joint in range(len(pose)):
            beyond += (pose[joint] / radian[joint] - place[0, joint]) * place[1, joint]
        alongs[arm] = clipped(along + clipped(beyond, -STEP, STEP), 0.0, curve.breaks[-1])
        fill_place(curve, alongs[arm], place)
        for joint in range(len(pose)):
            backs[arm, joint] = place[0, joint] - pose[joint] / radian[joint]
            apart += backs[arm, joint] ** 2
        aparts[arm] = np.sqrt(apart)
        farthest = max(farthest, aparts[arm])
    return alongs, backs, aparts, farthest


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


@entry(CURVE, TIMING, LAW, FLOATS, FLOATS_2D, FLOATS, FLOATS_2D)
def steer(
    curve: Curve,
    timing: Timing,
    law: Law,
    alongs: Floats,
    backs: Floats,
    aparts: Floats,
    speeds: Floats,
) -> Floats:
    """Each arm's accelerations, or a servo arm's steps, from where `locate` found it."""
    radian, end, damping = law.radian, curve.breaks[-1], law.damping
    here, ahead = np.empty((3, len(radian))), np.empty((3, len(radian)))
    wanted = np.empty(speeds.shape)
    for arm in range(len(speeds)):
        along, speed, apart = alongs[arm], 0.0, 0.0
        fill_place(curve, along, here)
        shrink = 1 / max(aparts[arm] / ASTRAY, 1.0)
        for joint in range(len(radian)):
            speed += speeds[arm, joint] / radian[joint] * here[1, joint]
            apart += (shrink * backs[arm, joint]) ** 2
        speed = clipped(speed, 0.0, np.inf)
        push = _push(curve, timing, law, along, speed, max(1 - np.sqrt(apart) / ASTRAY, 0.0))
        if law.lead:
            way = clipped(speed + push * law.lead, 0.0, np.inf) * law.lead
        else:  # an effort is held for a whole period, so it is worked out for the middle of that
            way = speed * law.period / 2
        fill_place(curve, clipped(along + way, 0.0, end), ahead)
        for joint in range(len(radian)):
            back = shrink * backs[arm, joint]
            if law.lead:
                asked = ahead[0, joint] - here[0, joint] + back / 2
            else:
                sideways = speeds[arm, joint] / radian[joint] - speed * here[1, joint]
                asked = push * ahead[1, joint] + speed**2 * ahead[2, joint]
                asked += (damping / 2) ** 2 * back - damping * sideways
            wanted[arm, joint] = asked * radian[joint]
    return wanted


@entry(CURVE, TIMING, FLOAT, FLOATS)
def forecast(curve: Curve, timing: Timing, along: float, speeds: Floats) -> tuple[Floats, Floats]:
    """The seconds until each point that is left, and the part of an arm's rad/s that it keeps."""
    first = min(point_before(curve, along), len(timing.speeds) - 2)
    place, kept = np.empty((3, len(speeds))), np.empty(len(speeds))
    fill_place(curve, along, place)
    seconds, speed = np.zeros(len(timing.speeds) - first), 0.0
    for joint in range(len(speeds)):
        speed += speeds[joint] * place[1, joint]
    speed = clipped(speed, 0.0, timing.speeds[first])
    for joint in range(len(speeds)):
        kept[joint] = speed * place[1, joint]
    squared = speed**2
    for index in range(1, len(seconds)):
        cap, speed = timing.speeds[first + index], np.sqrt(squared + 1e-9)
        gain = 2 * curve.step * max(top_push(timing, first + index, cap), 0.0)
        squared = min(squared + gain, cap**2)
        mean = (speed + np.sqrt(squared + 1e-9) + 1e-3) / 2
        seconds[index] = seconds[index - 1] + curve.step / mean
    return seconds, kept
