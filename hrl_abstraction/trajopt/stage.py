"""One interval of the optimal control problem: its cost, its constraints and where it leads."""

from collections.abc import Sequence
from dataclasses import dataclass

import casadi as ca
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.trajopt.capsules import body_of
from hrl_abstraction.trajopt.motion import advance
from hrl_abstraction.trajopt.separation import PLANE_SIZE, Pair, bezier_point
from hrl_abstraction.trajopt.settings import OptimizeSettings, cost_weights
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

HEADROOM = 0.95  # the share of each limit that a plan may use; the rest is left to the feedback
STOP_MARGIN = 0.02  # rad from a joint stop
_SMOOTHING = 0.1  # of the distance to the target near zero, as a share of the tolerance


@dataclass(frozen=True)
class Stage:
    """CasADi expressions of one interval.

    Attributes:
        variables: The state (positions, velocities, the mean error so far), then the controls
            (the change of velocities, and a plane for each pair but the floor's).
        parameters: The interval's seconds, whether it is the last, the farthest that the tip may be
            from the target at its middle and its end, and each pair's least gap.
        room: What must not be negative.
    """

    variables: ca.SX
    parameters: ca.SX
    cost: ca.SX
    next_state: ca.SX
    room: ca.SX


def length_unit(scenario: Scenario) -> float:
    """Metres. The solver sees lengths in this unit, which keeps them near 1 for any robot."""
    return 0.1 * kinematics_of(scenario.robot).reach


def build_stage(scenario: Scenario, settings: OptimizeSettings, pairs: Sequence[Pair]) -> Stage:
    """Efforts come from inverse dynamics, which keeps the step from knot to knot linear."""
    robot, arm = scenario.robot, body_of(scenario.robot).arm
    weights = cost_weights(scenario, settings)
    positions, velocities, changes = (ca.SX.sym(name, robot.joint_count) for name in "qvc")
    error_so_far, seconds, is_last = (ca.SX.sym(name) for name in "etl")
    farthest = ca.SX.sym("farthest", 2)
    planes = [ca.SX.sym("plane", PLANE_SIZE if pair.other else 0) for pair in pairs]
    gaps = ca.SX.sym("gap", len(pairs))

    accelerations = changes / seconds
    middle, last = (
        advance(scenario, positions, velocities, accelerations, share * seconds)
        for share in (0.5, 1.0)
    )
    poses = [positions, middle[0], last[0]]
    squared = [ca.sumsqr(arm.tip(q)[: len(scenario.target)] - scenario.target) for q in poses]
    smoothing = _SMOOTHING * scenario.tolerance
    error = _summed(scenario, [ca.sqrt(e + smoothing**2) - smoothing for e in squared], seconds)
    load = arm.efforts(*middle, accelerations) / robot.effort_limit
    rate = (
        weights.energy * ca.sumsqr(load)
        + weights.speed * ca.sumsqr(middle[1] / robot.radian)
        + weights.acceleration * ca.sumsqr(accelerations / robot.radian)
    )
    cost = rate * seconds + weights.error * error
    cost += weights.squared_error * _summed(scenario, squared, seconds)
    cost += weights.final_squared_error * is_last * squared[-1]

    length = length_unit(scenario)
    # Summing the error makes the dynamics nonlinear, so it is done only where it is bounded.
    added_error = error / scenario.duration / length if settings.max_mean_error else 0
    room = [
        *_within_limits(scenario, bezier_point(*poses), load),
        1 - ca.vertcat(*squared[1:]) / farthest**2,
    ]
    seen_from = {base: [arm.frames(q, base) for q in poses] for base in {p.base for p in pairs}}
    for index, pair in enumerate(pairs):
        frames = [at_pose[pair.capsule.frame] for at_pose in seen_from[pair.base]]
        room.append(pair.room(frames, planes[index], gaps[index]) / length)
    cost, rooms = ca.cse([cost, ca.vertcat(*room)])
    return Stage(
        variables=ca.vertcat(positions, velocities, error_so_far, changes, *planes),
        parameters=ca.vertcat(seconds, is_last, farthest, gaps),
        cost=cost,
        next_state=ca.vertcat(*last, error_so_far + added_error),
        room=rooms,
    )


def speed_limit(robot: Robot, settings: OptimizeSettings) -> Floats:
    """A servo arm keeps to its cruise speed, as a policy's bounded steps make it do too."""
    own = robot.profile.cruise_speed if robot.profile.servo else np.inf
    wanted = min(own, settings.max_speed or np.inf)
    return np.minimum(HEADROOM * robot.speed_limit, wanted * robot.radian)


def joint_range(scenario: Scenario) -> tuple[Floats, Floats]:
    """The lowest and highest positions: a margin from the stops, unless the start is within it."""
    robot, start = scenario.robot, scenario.start
    margin = STOP_MARGIN * robot.radian
    return (
        robot.lower + np.minimum(margin, (start - robot.lower) / 2),
        robot.upper - np.minimum(margin, (robot.upper - start) / 2),
    )


def _within_limits(scenario: Scenario, inner_point: ca.SX, load: ca.SX) -> list[ca.SX]:
    lowest, highest = joint_range(scenario)
    return [inner_point - lowest, -inner_point + highest, HEADROOM - load, HEADROOM + load]


def _summed(scenario: Scenario, values: Sequence[ca.SX], seconds: ca.SX) -> ca.SX:
    """Simpson's rule, shifted to the score's sum over the ends of the control steps."""
    first, middle, last = values
    return seconds * (first + 4 * middle + last) / 6 + scenario.control_period * (last - first) / 2
