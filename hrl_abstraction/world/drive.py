"""Turn a motion into the commands that a robot takes."""

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.robot import Robot

_SPEED_SHARE = 0.97  # of a limit that is asked for at most, as the model is not exact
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
    rest = np.zeros_like(poses)
    return kinematics_of(robot).inverse_dynamics(poses, rest, rest) / robot.profile.servo.gain


def within_limits(robot: Robot, speeds: Floats, accelerations: Floats, period: float) -> Floats:
    """The accelerations, eased to any limit on them and so that no joint gets too fast.

    The arm keeps its direction.
    """
    later = speeds + accelerations * period
    excess = np.abs(later / (_SPEED_SHARE * robot.speed_limit)).max(axis=1, keepdims=True)
    eased = accelerations - later * (1 - 1 / np.maximum(excess, 1.0)) / period
    if limit := robot.profile.acceleration_limit:
        excess = np.abs(eased / (_SPEED_SHARE * limit * robot.radian)).max(axis=1, keepdims=True)
        eased /= np.maximum(excess, 1.0)
    return eased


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
