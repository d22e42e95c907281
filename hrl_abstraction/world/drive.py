"""Turn a motion into the commands that a robot takes."""

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.dynamics.limits import limited_efforts
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.robot import Robot

_BANDWIDTH_PERIODS = 0.4  # the tracking loop's rad/s times the control period


def tracking_commands(
    robot: Robot,
    state: ArmState,
    period: float,
    positions: Floats,
    velocities: Floats | float = 0.0,
    accelerations: Floats | float = 0.0,
    stiffness: float = 1.0,
) -> Floats:
    """The commands that follow a reference, critically damped; with positions alone, hold them."""
    if robot.profile.servo:
        poses = np.broadcast_to(positions, state.positions.shape)
        return poses + velocities * servo_lag(robot, period) + sag(robot, poses)
    bandwidth = stiffness * _BANDWIDTH_PERIODS / max(period, 0.02)
    correction = bandwidth**2 * (positions - state.positions)
    correction += 2 * bandwidth * (velocities - state.velocities)
    return efforts_for(robot, state.positions, state.velocities, accelerations + correction)


def servo_lag(robot: Robot, period: float) -> float:
    """The seconds by which a servo arm trails goals that move steadily, one in each period."""
    servo = robot.profile.servo
    assert servo is not None
    return period / 2 + servo.delay + float(np.mean((robot.damping + servo.damping) / servo.gain))


def sag(robot: Robot, poses: Floats) -> Floats:
    """How far beyond (n, joints) poses a servo arm's goals must lie to hold it there."""
    assert robot.profile.servo is not None
    return kinematics_of(robot).inverse_dynamics(poses, 0.0, 0.0) / robot.profile.servo.gain


def efforts_within_limits(
    robot: Robot, poses: Floats, speeds: Floats, wanted: Floats, period: float, midway: bool = False
) -> Floats:
    """The efforts for accelerations, eased to any limit on them and so that no joint gets too fast.

    The arm keeps its direction.

    Args:
        midway: Whether they are worked out for the middle of the period, or for its start.
    """
    kinematics = kinematics_of(robot)
    rows, ahead = kinematics.states(poses, speeds, wanted), midway * period / 2
    return limited_efforts(kinematics.dynamics, rows[0], rows[1], rows[2], period, ahead)


def efforts_for(robot: Robot, poses: Floats, speeds: Floats, accelerations: Floats) -> Floats:
    """The model's efforts, within their limits."""
    efforts = kinematics_of(robot).inverse_dynamics(poses, speeds, accelerations)
    return np.clip(efforts, -robot.effort_limit, robot.effort_limit)


def accelerations_under(robot: Robot, poses: Floats, speeds: Floats, efforts: Floats) -> Floats:
    """The inverse of `efforts_for`."""
    pushes = np.eye(robot.joint_count + 1)[:, 1:]  # none, and then each joint's own
    at, moving = (each.repeat(len(pushes), axis=0) for each in (poses, speeds))
    needed = kinematics_of(robot).inverse_dynamics(at, moving, np.tile(pushes, (len(poses), 1)))
    bias, pushed = np.split(needed.reshape(len(poses), len(pushes), -1), [1], axis=1)
    return np.linalg.solve(pushed - bias, (efforts[:, None] - bias).mT)[..., 0]
