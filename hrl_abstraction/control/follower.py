"""The follower: no learning. It runs along the map's route as fast as the nominal model allows.

It keeps no clock. At each step it finds the nearest point of the route and asks for the speed that
suits that point, so an arm that is held up, or starts elsewhere, is never made to catch up.
"""

import numpy as np

from hrl_abstraction.abstraction.route_map import TUBE
from hrl_abstraction.abstraction.value_map import SmoothValueMap, ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.controller import arm_rows
from hrl_abstraction.control.kernels.steering import Law, forecast, steer
from hrl_abstraction.control.timing import Shares, timed_curve
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.drive import efforts_within_limits, sag, servo_lag
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

_RAMP_SECONDS = 0.04  # to cruise speed, where the profile gives no acceleration
_SHORTEST_PERIOD = 0.02  # s; a faster loop gets the gains of this one
_DAMPING, _LANDING = 0.5, 0.3  # per period: of a speed's error, and of the way that is left
_NO_SLOPES = np.empty((0, 0))


def top_acceleration(robot: Robot) -> float:
    """The most that is asked of a joint, in rad/s^2."""
    return robot.profile.max_acceleration or robot.profile.cruise_speed / _RAMP_SECONDS


def trailing_seconds(robot: Robot, period: float) -> float:
    """By how much it lags behind the end of a route that keeps moving on."""
    landing = max(period, _SHORTEST_PERIOD) / _LANDING
    return landing + (servo_lag(robot, period) / 2 if robot.profile.servo else 0.0)


class Follower:
    """A controller for any smooth map over the joints."""

    def __init__(
        self, scenario: Scenario, value_map: ValueMap | None, shares: Shares | None = None
    ) -> None:
        robot, period = scenario.robot, float(scenario.control_period)
        if not isinstance(value_map, SmoothValueMap) or value_map.coordinates != robot.joint_names:
            raise InputError("abstraction: the follower needs a route of joints; use joint-graph")
        self.robot, self.value_map, rate = robot, value_map, 1 / max(period, _SHORTEST_PERIOD)
        lead = servo_lag(robot, period) if robot.profile.servo else 0.0
        self.law = Law(robot.radian, period, _DAMPING * rate, lead, TUBE)
        self.curve, self.timing = timed_curve(
            robot, value_map.route, top_acceleration(robot), _LANDING * rate, shares or Shares()
        )

    def __call__(
        self, positions: Floats, velocities: Floats, extra: Floats | float = 0.0
    ) -> Floats:
        """`extra` is added to its accelerations, or to a servo arm's goals."""
        robot, law = self.robot, self.law
        poses, speeds = arm_rows(robot, positions, velocities)
        wanted, is_far = steer(self.curve, self.timing, law, poses, speeds, _NO_SLOPES)
        if is_far:  # which is rare, so the map is asked only now
            slopes = np.ascontiguousarray(self.value_map.descent(poses)[1], float)
            wanted, _ = steer(self.curve, self.timing, law, poses, speeds, slopes)
        if law.lead:
            goals = poses + wanted
            commands: Floats = goals + extra + sag(robot, goals)
        else:
            wanted += extra
            commands = efforts_within_limits(robot, poses, speeds, wanted, law.period, midway=True)
        return commands if np.ndim(positions) == 2 else commands[0]

    def forecast(self, pose: Floats, velocity: Floats) -> tuple[Floats, Floats, Floats]:
        """The (n,) seconds at which one arm will be at (n, joints) poses, and the velocity kept."""
        radian, (poses, speeds) = self.law.radian, arm_rows(self.robot, pose, velocity)
        seconds, kept = forecast(self.curve, self.timing, radian, poses[0], speeds[0])
        return seconds, self.curve.points.T[-len(seconds) :] * radian, kept
