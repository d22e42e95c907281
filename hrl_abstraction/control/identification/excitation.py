"""Smooth motions from rest to rest that keep clear of everything, and tell most about the arm."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.interpolate import BSpline

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.identification.estimate import Estimate
from hrl_abstraction.control.identification.regression import regressor
from hrl_abstraction.geometry.screening import SELF_SHARE
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

_DEGREE = 3
_KNOT_SECONDS, _LEAST_KNOT_PERIODS = 0.25, 5
_TURNING = 0.6  # of a joint's top speed, by which its speed is drawn to change between knots
_ROOM = 0.12  # of the reach, that is sought
_KEPT = 0.8  # of that, or of the start's own room if it is less
_FROM_STOPS = 0.15  # rad
_SPEED_SHARE, _CRUISE_SHARE, _EFFORT_SHARE = 0.5, 0.7, 0.75
_TRIES, _CANDIDATES, _KNOT_TRIES = 24, 6, 12

Motion = tuple[Floats, Floats, Floats]
"""(steps + 1, joints) positions, speeds and accelerations."""


@dataclass(frozen=True)
class Bounds:
    """(joints,) limits of positions and speeds, and the metres that a guard keeps from things."""

    lower: Floats
    upper: Floats
    speed: Floats
    margin: float = 0.0


def gentle_bounds(robot: Robot, allowed: Bounds | None = None) -> Bounds:
    """What is allowed, by default by the robot's own limits, at half the speed or less."""
    allowed = allowed or Bounds(robot.lower, robot.upper, robot.speed_limit)
    brisk = _CRUISE_SHARE * robot.profile.cruise_speed * robot.radian
    return replace(allowed, speed=np.minimum(_SPEED_SHARE * allowed.speed, brisk))


class Excitation:
    """Draws motions in one scene."""

    def __init__(self, scenario: Scenario, bounds: Bounds, rng: np.random.Generator) -> None:
        self._scenario, self._speed, self._rng = scenario, bounds.speed, rng
        start, inside = scenario.start, _FROM_STOPS * scenario.robot.radian
        self._lower = np.minimum(bounds.lower + inside, start)
        self._upper = np.maximum(bounds.upper - inside, start)
        self._room = _ROOM * kinematics_of(scenario.robot).reach + bounds.margin
        self._least = _KEPT * self._room_along(start[None])

    def best(
        self, known: Scenario, found: Estimate, pose: Floats, steps: int, pace: float
    ) -> Motion:
        """Of several motions from a pose, the one after which least would be left in doubt.

        Args:
            known: The scene, with the best model so far.
            pace: The share of the bounds' speed that it may reach.
        """

        def information(motion: Motion) -> float:
            factors = regressor(known.robot.nominal, *(part[::2] for part in motion))
            return float(np.linalg.slogdet(found.precision_with(factors))[1])

        candidates = islice(self._motions(known, pose, steps, pace), _CANDIDATES)
        return max(candidates, key=information, default=standing(pose, steps))

    def _motions(self, known: Scenario, pose: Floats, steps: int, pace: float) -> Iterator[Motion]:
        robot, period = known.robot, known.control_period
        spans = int(steps / max(_KNOT_SECONDS / period, _LEAST_KNOT_PERIODS))
        efforts = kinematics_of(robot).inverse_dynamics
        allowed = np.maximum(
            _EFFORT_SHARE * robot.effort_limit, 1.1 * np.abs(efforts(*standing(pose, 0)))
        )
        for _ in range(_TRIES if spans > _DEGREE else 0):
            knots = np.arange(-_DEGREE, spans + _DEGREE + 1) * steps * period / spans
            corners = self._walk(pose, spans - _DEGREE + 1, pace * self._speed * knots[_DEGREE + 1])
            at_rest = np.pad(corners, [(_DEGREE - 1, _DEGREE - 1), (0, 0)], mode="edge")
            curve, times = BSpline(knots, at_rest, _DEGREE), np.arange(steps + 1) * period
            motion = curve(times), curve(times, 1), curve(times, 2)
            if (np.abs(efforts(*motion)) <= allowed).all() and (
                self._room_along(motion[0]) >= self._least
            ).all():
                yield motion
            else:
                pace *= 0.93

    def _walk(self, pose: Floats, legs: int, longest: Floats) -> Floats:
        """Corners of a random path that gains room where it can."""
        corners, heading = [pose], np.zeros_like(pose)
        for _ in range(legs):
            here = self._room_along(corners[-1][None])
            for attempt in range(_KNOT_TRIES):
                drawn = 0.7 * heading + _TURNING * self._rng.standard_normal(len(pose))
                drawn = drawn.clip(-1, 1) * min(2 - 2 * attempt / _KNOT_TRIES, 1)
                corner = (corners[-1] + drawn * longest).clip(self._lower, self._upper)
                needed = here if attempt < _KNOT_TRIES / 2 else self._least
                if (self._room_along(np.linspace(corners[-1], corner, 4)[1:]) >= needed).all():
                    break
                heading = heading / 2
            else:
                corner = corners[-1]
            heading = (corner - corners[-1]) / longest
            corners.append(corner)
        return np.array(corners)

    def _room_along(self, poses: Floats) -> Floats:
        """The least clearance, up to what is sought: from anything, and from the scene alone."""
        clearances = self._scenario.collider.clearances(poses, self._room).min(axis=0)
        return np.minimum(clearances, self._room * np.array([SELF_SHARE, 1]))


def standing(pose: Floats, steps: int) -> Motion:
    """No motion at all."""
    poses = np.tile(pose, (steps + 1, 1))
    return poses, 0 * poses, 0 * poses
