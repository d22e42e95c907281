"""How fast an arm may go along a route, within its limits of speed, acceleration and effort."""

from dataclasses import dataclass

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.kernels.curve import STEP, Curve, curve_through
from hrl_abstraction.control.kernels.pacing import Bounds, Timing, time_curve
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.dynamics.newton_euler import efforts_of_motions
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot

_BRISKNESS = 1.4  # the most that a joint goes, in cruise speeds
_LONGEST = 1000.0  # rad


@dataclass(frozen=True)
class Shares:
    """How much of each limit a timing counts on. The rest is left to the feedback.

    Attributes:
        effort: Of what the arm's weight leaves, in each direction.
    """

    speed: float = 0.95
    effort: float = 0.8


def timed_curve(
    robot: Robot, route: Floats, most: float, landing: float, shares: Shares
) -> tuple[Curve, Timing]:
    """A smooth curve through (n, joints) poses, and its timing.

    Args:
        most: Any joint's top acceleration, in rad/s^2.
        landing: The top speed per radian that is left, in 1/s.
    """
    kinematics, radian = kinematics_of(robot), robot.radian
    knots = kinematics.rows(route if len(route) > 1 else route[[0, 0]]) / radian
    if not np.abs(knots[1:] - knots[:-1]).sum() < _LONGEST:
        raise InputError(f"value map: its route must be finite and under {_LONGEST:g} rad long")
    if np.abs(knots - knots[-1]).max() < STEP:  # its bends would be so sharp as to throw the arm
        knots = knots[[0, -1]]
    curve, places = curve_through(knots)
    poses, headings, bends = places * radian
    speeds, pushes = np.zeros((2, *places.shape))
    speeds[2], pushes[1], pushes[2] = headings, headings, bends
    efforts = efforts_of_motions(kinematics.dynamics, poses, speeds, pushes)
    cruise = robot.profile.cruise_speed * (1.0 if robot.profile.servo else _BRISKNESS)
    bounds = Bounds(
        acceleration=float(most),
        speeds=np.minimum(shares.speed * robot.speed_limit / radian, cruise),
        efforts=np.array(robot.effort_limit, float),
        effort_share=float(shares.effort),
        damping=robot.damping * radian,
        landing=landing,
    )
    return curve, time_curve(places, efforts, curve.step, bounds)
