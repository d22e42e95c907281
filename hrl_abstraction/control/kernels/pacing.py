"""The top speed at each point of a curve, by what it allows and by braking back from the end."""

from typing import NamedTuple

import numpy as np
from numba import types

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.compiled import FLOAT, FLOATS, FLOATS_2D, FLOATS_3D, entry, inlined

_TURNING_SHARE = 0.7  # of any limit, that a bend may take


class Bounds(NamedTuple):
    """What a timing may count on. Arrays are (joints,).

    Attributes:
        acceleration: Of any joint, in rad/s^2.
        speeds: In rad/s.
        efforts: The limits, of which the arm's weight takes its part first.
        effort_share: Of what that leaves, in each direction.
        damping: Effort per rad/s.
        landing: The top speed per radian that is left, in 1/s.
    """

    acceleration: float
    speeds: Floats
    efforts: Floats
    effort_share: float
    damping: Floats
    landing: float


class Timing(NamedTuple):
    """At each point of a curve, in radians along it.

    Attributes:
        speeds: The top speed that lets the rest be done.
        at_rest: (points, limits) the top acceleration that each limit allows at no speed.
        by_speed: What is lost of that per unit of squared speed.
    """

    speeds: Floats
    at_rest: Floats
    by_speed: Floats


BOUNDS = types.NamedTuple([FLOAT, FLOATS, FLOATS, FLOAT, FLOATS, FLOAT], Bounds)
TIMING = types.NamedTuple([FLOATS, FLOATS_2D, FLOATS_2D], Timing)


@inlined
def top_push(timing: Timing, point: int, speed: float) -> float:
    """The most that the limits let an arm speed up at a point."""
    squared, push = min(speed, timing.speeds[point]) ** 2, np.inf
    for limit in range(timing.at_rest.shape[1]):
        push = min(push, timing.at_rest[point, limit] - timing.by_speed[point, limit] * squared)
    return push


@inlined
def _within(
    by_push: float, by_speed: float, up: float, down: float, following: float, step: float
) -> tuple[float, float, float]:
    """What one limit allows, if it asks that -down <= by_push * push + by_speed * speed^2 <= up.

    Returns the top squared speed, given that of the `following` point, and `Timing`'s two terms.
    """
    if by_push < 0:
        by_push, by_speed, up, down = -by_push, -by_speed, down, up
    by_push = max(by_push, 1e-9)
    turning = _TURNING_SHARE * (up if by_speed > 0 else down) / max(abs(by_speed), 1e-18)
    # Braking that speed itself eases is counted on as at rest, so that nothing divides by zero.
    braking = (by_push * following + 2 * step * down) / (by_push + 2 * step * max(-by_speed, 0.0))
    return min(turning, braking), up / by_push, by_speed / by_push


@entry(FLOATS_3D, FLOATS_3D, FLOAT, BOUNDS)
def time_curve(places: Floats, efforts: Floats, step: float, bounds: Bounds) -> Timing:
    """Time a curve whose points are `step` apart.

    Args:
        places: (3, points, joints) poses, headings and bends.
        efforts: (3, points, joints) to stand, to start at 1 rad/s^2, and to pass at 1 rad/s.
    """
    count, joints = places.shape[1:]
    speeds, most = np.empty(count), bounds.acceleration
    at_rest, by_speed = np.empty((count, 2 * joints)), np.empty((count, 2 * joints))
    following = 0.0
    for point in range(count - 1, -1, -1):
        cap = (bounds.landing * step * (count - 1 - point)) ** 2
        for joint in range(joints):
            heading, bend = places[1, point, joint], places[2, point, joint]
            weight, limit = efforts[0, point, joint], bounds.efforts[joint]
            up = max(bounds.effort_share * (limit - weight), 0.01 * limit)
            down = max(bounds.effort_share * (limit + weight), 0.01 * limit)
            damping = bounds.damping[joint]
            fastest = min(bounds.speeds[joint], (up if heading > 0 else down) / (damping + 1e-12))
            starting = efforts[1, point, joint] - weight
            passing = efforts[2, point, joint] - weight - damping * heading
            gentle, at_rest[point, joint], by_speed[point, joint] = _within(
                heading, bend, most, most, following, step
            )
            able, at_rest[point, joints + joint], by_speed[point, joints + joint] = _within(
                starting, passing, up, down, following, step
            )
            cap = min(cap, gentle, able, (fastest / max(abs(heading), 1e-9)) ** 2)
        speeds[point], following = np.sqrt(cap), cap
    return Timing(speeds, at_rest, by_speed)
