"""The follower: no learning. It runs along the map's route as fast as the nominal model allows.

It keeps no clock. At each step it finds the nearest point of the route and asks for the speed that
suits that point, so an arm that is held up, or starts elsewhere, is never made to catch up.
"""

import numpy as np
from scipy.interpolate import CubicSpline

from hrl_abstraction.abstraction.route_map import TUBE
from hrl_abstraction.abstraction.value_map import SmoothValueMap, ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.timing import Shares, timing_of
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.drive import efforts_for, sag, servo_lag, within_limits
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

_STEP = 0.01  # rad between the points at which the route is timed
_RAMP_SECONDS = 0.04  # to cruise speed, where the profile gives no acceleration
_DAMPING, _LANDING = 0.5, 0.3  # per period: of a speed's error, and of the way that is left
_ASTRAY = 0.15  # rad from the route, at which it only heads back


def top_acceleration(robot: Robot) -> float:
    """The most that is asked of a joint, in rad/s^2."""
    return robot.profile.max_acceleration or robot.profile.cruise_speed / _RAMP_SECONDS


class Follower:
    """A controller for any smooth map over the joints."""

    def __init__(
        self, scenario: Scenario, value_map: ValueMap | None, shares: Shares | None = None
    ) -> None:
        robot, self._period = scenario.robot, scenario.control_period
        if not isinstance(value_map, SmoothValueMap) or value_map.coordinates != robot.joint_names:
            raise InputError("abstraction: the follower needs a route of joints; use joint-graph")
        self._robot, self._map, self._rate = robot, value_map, 1 / max(self._period, 0.02)
        self._most = top_acceleration(robot)
        # From here on, positions and their rates are in radians, even a slider's.
        knots = value_map.route / robot.radian
        legs = np.maximum(np.linalg.norm(np.diff(knots, axis=0), axis=1), 1e-9)
        self._curve = CubicSpline(np.append(0.0, legs.cumsum()), knots, bc_type="natural")
        self._along = np.linspace(0.0, legs.sum(), 2 + int(legs.sum() / _STEP))
        curve = np.array([self._curve(self._along, order) for order in range(3)])
        self._points, self._step = curve[0], self._along[1]
        landing = _LANDING * self._rate * (self._along[-1] - self._along)
        self._timing = timing_of(robot, curve, self._step, self._most, landing, shares or Shares())

    def __call__(
        self, positions: Floats, velocities: Floats, extra: Floats | float = 0.0
    ) -> Floats:
        """`extra` is added to its accelerations, or to a servo arm's goals."""
        robot, period, rate = self._robot, self._period, self._rate
        poses, speeds = np.atleast_2d(positions, velocities)
        along, back = self._way_back(poses)
        heading = self._curve(along, 1)
        speed = np.maximum((speeds / robot.radian * heading).sum(axis=1), 0.0)
        midway = np.minimum(along + speed * period / 2, self._along[-1])
        now, soon = np.interp([along, along + speed * period], self._along, self._timing.speeds)
        pace = np.maximum(1 - np.linalg.norm(back, axis=1) / _ASTRAY, 0.0)
        push = pace * (soon - now) / period + _DAMPING * rate * (pace * now - speed)
        push = np.minimum(push, self._timing.top_pushes((along / self._step).astype(int), speed))
        if robot.profile.servo:
            lead = servo_lag(robot, period)
            ahead = np.minimum(along + (speed + push * lead).clip(0) * lead, self._along[-1])
            goals = poses + (self._curve(ahead) - self._curve(along) + back / 2) * robot.radian
            return (goals + extra + sag(robot, goals)).reshape(np.shape(positions))
        sideways = speeds / robot.radian - speed[:, None] * heading
        wanted = push[:, None] * self._curve(midway, 1) + speed[:, None] ** 2 * self._curve(
            midway, 2
        )
        wanted += (_DAMPING * rate / 2) ** 2 * back - _DAMPING * rate * sideways
        wanted = within_limits(robot, speeds, wanted * robot.radian + extra, period)
        # An effort is held for a whole period, so it is worked out for the middle of that.
        later = speeds + wanted * period / 2
        efforts = efforts_for(robot, poses + (speeds + later) * period / 4, later, wanted)
        return efforts.reshape(np.shape(positions))

    def forecast(self, pose: Floats, velocity: Floats) -> tuple[Floats, Floats, Floats]:
        """The (n,) seconds at which one arm will be at (n, joints) poses, and the velocity kept."""
        along = self._way_back(pose[None])[0][0]
        points = np.arange(min(int(along / self._step), len(self._along) - 2), len(self._along))
        caps = self._timing.speeds[points]
        gains = np.cumsum(2 * self._step * self._timing.top_pushes(points, caps).clip(0))
        heading, radian = self._curve(along, 1), self._robot.radian
        caps[0] = np.clip(velocity / radian @ heading, 0, caps[0])
        speeds = np.sqrt(np.minimum.accumulate(caps**2 - gains) + gains + 1e-9)
        seconds = np.cumsum(2 * self._step / (speeds[:-1] + speeds[1:] + 1e-3))
        return np.append(0.0, seconds), self._points[points] * radian, caps[0] * heading * radian

    def _way_back(self, poses: Floats) -> tuple[Floats, Floats]:
        """How far along the route each arm is, and its way to there, of `_ASTRAY` at most."""
        scaled, points = poses / self._robot.radian, self._points
        nearest = (np.square(points).sum(axis=1) - 2 * scaled @ points.T).argmin(axis=1)
        beyond = ((scaled - points[nearest]) * self._curve(self._along[nearest], 1)).sum(axis=1)
        along = (self._along[nearest] + beyond.clip(-_STEP, _STEP)).clip(0, self._along[-1])
        back = self._curve(along) - scaled
        apart = np.linalg.norm(back, axis=1)
        if (is_far := apart > TUBE).any():  # something may be in the straight way
            back[is_far] = -apart[is_far, None] * self._map.descent(poses[is_far])[1]
        return along, back / np.maximum(apart / _ASTRAY, 1.0)[:, None]
