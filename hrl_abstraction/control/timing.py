"""How fast an arm may go along a route, within its limits of speed, acceleration and effort."""

from dataclasses import dataclass

import numpy as np

from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot

_BRISKNESS = 1.4  # the most that a joint goes, in cruise speeds
_TURNING_SHARE = 0.7  # of any limit, that a bend may take


@dataclass(frozen=True)
class Shares:
    """How much of each limit a timing counts on. The rest is left to the feedback.

    Attributes:
        effort: Of what the arm's weight leaves, in each direction.
    """

    speed: float = 0.95
    effort: float = 0.8


@dataclass(frozen=True)
class Timing:
    """At each point of a route, in radians along it.

    Attributes:
        speeds: The top speed that lets the rest be done.
        at_rest: (points, limits) the top acceleration that each limit allows at no speed.
        by_speed: What is lost of that per unit of squared speed.
    """

    speeds: Floats
    at_rest: Floats
    by_speed: Floats

    def top_pushes(self, points: Ints, speeds: Floats) -> Floats:
        squared = np.minimum(speeds, self.speeds[points])[:, None] ** 2
        return (self.at_rest[points] - self.by_speed[points] * squared).min(axis=1)


def timing_of(
    robot: Robot, curve: Floats, step: float, most: float, landing: Floats, shares: Shares
) -> Timing:
    """Time a route, by what each point allows and by braking back from its end.

    Args:
        curve: (3, points, joints) positions in radians, and two derivatives along the route.
        step: Radians between the points.
        most: Any joint's top acceleration, in rad/s^2.
        landing: (points,) further bounds on the speed.
    """
    (poses, heading, bend), efforts = curve * robot.radian, kinematics_of(robot).inverse_dynamics
    rest, limit = np.zeros_like(poses), robot.effort_limit
    weight = efforts(poses, rest, rest)
    # Each limit has two sides, of the form: by_push * push + by_speed * speed^2 <= room.
    by_push = _both_sides(curve[1], efforts(poses, rest, heading) - weight)
    by_speed = _both_sides(
        curve[2], efforts(poses, heading, bend) - weight - robot.damping * heading
    )
    up, down = np.maximum(shares.effort * np.array([limit - weight, limit + weight]), 0.01 * limit)
    room = np.hstack([rest + most, up, rest + most, down])
    cruise = robot.profile.cruise_speed * (1.0 if robot.profile.servo else _BRISKNESS)
    fastest = np.minimum(shares.speed * robot.speed_limit, cruise * robot.radian)
    fastest = np.minimum(fastest, np.where(heading > 0, up, down) / (robot.damping + 1e-12))
    caps = np.minimum(
        np.minimum(1 / np.maximum(np.abs(heading / fastest).max(axis=1), 1e-9), landing) ** 2,
        _TURNING_SHARE / np.maximum((by_speed / room).max(axis=1), 1e-9),
    )
    braking = np.maximum(-by_push, 1e-9) / (2 * step)
    # A limit that speed itself eases is counted on as at rest, so that none divides by zero.
    shrink = 1 / (braking + by_speed.clip(0))
    kept, gained = braking * shrink, room * shrink
    for point in range(len(caps) - 2, -1, -1):
        caps[point] = min(caps[point], (kept[point] * caps[point + 1] + gained[point]).min())
    pushing = np.maximum(by_push, 1e-9)
    return Timing(np.sqrt(caps), room / pushing, by_speed / pushing)


def _both_sides(*factors: Floats) -> Floats:
    return np.hstack([*factors, *(-each for each in factors)])
