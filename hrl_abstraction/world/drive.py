"""Turn a policy's actions, or a motion to follow, into the commands that a robot takes."""

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.robot import Robot

_BANDWIDTH_PERIODS = 0.4  # the tracking loop's rad/s times the control period


def action_scale(robot: Robot) -> Floats:
    """What an action of 1 asks of each joint: a position step, an acceleration or an effort."""
    if robot.profile.servo:
        return robot.profile.servo.max_step * robot.radian
    if robot.profile.max_acceleration:
        return robot.profile.max_acceleration * robot.radian
    return robot.effort_limit


def action_commands(robot: Robot, actions: Floats, state: ArmState) -> Floats:
    """The commands for (arms, joints) actions, which are clipped to [-1, 1]."""
    wanted = np.clip(actions, -1.0, 1.0) * action_scale(robot)
    if robot.profile.servo:
        # Without the sag, an action of 0 would let the arm sink a little further at every step.
        goals = state.positions + wanted + sag(robot, state.positions)
        return np.clip(goals, robot.lower, robot.upper)
    if robot.profile.max_acceleration:
        return _efforts_for(robot, state, wanted)
    return wanted


def tracking_commands(
    robot: Robot,
    state: ArmState,
    period: float,
    positions: Floats,
    velocities: Floats | float = 0.0,
    accelerations: Floats | float = 0.0,
) -> Floats:
    """The commands that follow a reference, critically damped; with positions alone, hold them."""
    if robot.profile.servo:
        poses = np.broadcast_to(positions, state.positions.shape)
        return poses + velocities * period + sag(robot, poses)
    bandwidth = _BANDWIDTH_PERIODS / max(period, 0.02)
    correction = bandwidth**2 * (positions - state.positions)
    correction += 2 * bandwidth * (velocities - state.velocities)
    return _efforts_for(robot, state, accelerations + correction)


def sag(robot: Robot, poses: Floats) -> Floats:
    """How far beyond (n, joints) poses a servo arm's goals must lie to hold it there."""
    assert robot.profile.servo is not None
    rest = np.zeros_like(poses)
    return kinematics_of(robot).inverse_dynamics(poses, rest, rest) / robot.profile.servo.gain


def _efforts_for(robot: Robot, state: ArmState, accelerations: Floats) -> Floats:
    efforts = kinematics_of(robot).inverse_dynamics(
        state.positions, state.velocities, accelerations
    )
    return np.clip(efforts, -robot.effort_limit, robot.effort_limit)
