"""The compensator in a graph. What it remembers goes out of one call and into the next."""

from collections.abc import Callable

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.compensation import CREEP, MOST_DISTURBANCE, SPEED_GAIN, Compensated
from hrl_abstraction.control.exported.arm import Arm
from hrl_abstraction.control.exported.physics import Physics
from hrl_abstraction.control.exported.tensors import Tensor, joined, where

Inner = Callable[[Tensor, Tensor], Tensor]
_SENT = 4  # rows of the memory come before the commands


def memory_of(outer: Compensated) -> Floats:
    """Its first arm's, in rows: ones, the pose, the speeds, the disturbance, and the commands.

    There is a command for each physics step. Before the first call, all is 0.
    """
    if not outer.sent.size:
        return np.zeros((_SENT + outer.substeps + outer.late, outer.robot.joint_count))
    state = outer.poses[0], outer.speeds[0], outer.disturbance[0]
    return np.vstack([np.ones(outer.robot.joint_count), *state, outer.sent[0]])


def compensate(
    outer: Compensated, inner: Inner, pose: Tensor, measured: Tensor, memory: Tensor
) -> tuple[Tensor, Tensor]:
    """The command and the next memory, as calling `outer` gives them."""
    robot, servo = outer.robot, outer.robot.profile.servo
    arm, physics, has_begun = Arm(robot), Physics(robot, outer.model), memory[0] > 0.5
    speeds, disturbance = _observe(outer, physics, pose, measured, memory)
    speeds, disturbance = where(has_begun, speeds, measured), where(has_begun, disturbance, 0)
    holding = pose + arm.sag(pose) if servo else arm.inverse_dynamics(pose)
    first = _SENT + outer.substeps
    sent = [where(has_begun, memory[first + step], holding) for step in range(outer.late)]

    soon, soon_speeds = physics.run(pose, speeds, sent[: outer.ahead], disturbance)
    command, efforts = inner(soon, measured if servo else soon_speeds), -disturbance
    if robot.friction.any():
        later = physics.run(soon, soon_speeds, [command] * outer.substeps, None)[1]
        both = abs(soon_speeds) + abs(later) + CREEP * robot.radian
        efforts = efforts + robot.friction * (soon_speeds + later) / both
    if servo:
        command = command + efforts / np.array(servo.gain)
    else:
        command = arm.within_effort(command + efforts)
    rows = [np.ones(robot.joint_count), pose, speeds, disturbance, *sent]
    return command, joined(*rows, *[command] * outer.substeps).reshape(-1, robot.joint_count)


def _observe(
    outer: Compensated, physics: Physics, pose: Tensor, measured: Tensor, memory: Tensor
) -> tuple[Tensor, Tensor]:
    """The new estimates of the speeds and of the disturbance."""
    robot, disturbance = outer.robot, memory[3]
    acted = [memory[_SENT + step] for step in range(outer.substeps)]
    expected, speeds = physics.run(memory[1], memory[2], acted, disturbance)
    if servo := robot.profile.servo:
        unexplained = np.array(servo.gain) * (pose - expected)
    else:
        gap = measured - speeds
        unexplained = Arm(robot).inertia(pose) @ gap / outer.period
        speeds = speeds + SPEED_GAIN * gap
    most = MOST_DISTURBANCE * robot.effort_limit
    return speeds, (disturbance + outer.gain * unexplained).clip(-most, most)
