"""MuJoCo's step in a graph, for an arm that touches nothing. The compensator predicts with it."""

import mujoco
import numpy as np

from hrl_abstraction.control.exported.arm import Arm, inverse
from hrl_abstraction.control.exported.tensors import Tensor, where
from hrl_abstraction.world.robot import Robot

_ROUNDS = 30  # of the search for the frictions, in each step


class Physics:
    """A robot, stepped as its MuJoCo `model` would be."""

    def __init__(self, robot: Robot, model: mujoco.MjModel) -> None:
        self._arm, self._robot, self._seconds = Arm(robot), robot, model.opt.timestep
        # Dry friction is a soft constraint, which asks that a joint's speed die away at a rate.
        driven = robot.coupling.driven
        least, most = model.dof_solimp[driven, :2].T
        self._softness = (1 - least) / least * model.dof_invweight0[driven]
        self._rate = 2 / (most * np.maximum(model.dof_solref[driven, 0], 2 * self._seconds))

    def run(
        self, pose: Tensor, speeds: Tensor, commands: list[Tensor], load: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """The state after a physics step for each command.

        Args:
            load: An effort from outside. With None there is no friction either.
        """
        arm, joints = self._arm, self._robot.joint_count
        friction = pose.graph.constant(np.zeros(joints))
        for command in commands:
            efforts, damping = self._drive(pose, speeds, command)
            inertia, efforts = arm.inertia(pose), efforts - arm.inverse_dynamics(pose, speeds)
            efforts = efforts if load is None else efforts + load
            if load is not None and self._robot.friction.any():
                friction = self._friction(inverse(inertia, joints), speeds, efforts, friction)
                efforts = efforts + friction
            implicit = inertia + self._seconds * np.eye(joints) * damping
            speeds = speeds + self._seconds * (inverse(implicit, joints) @ efforts)
            pose = pose + self._seconds * speeds
        return pose, speeds

    def _drive(
        self, pose: Tensor, speeds: Tensor, command: Tensor
    ) -> tuple[Tensor, Tensor | np.ndarray]:
        """The motors' efforts, and all the effort that a joint loses per unit of speed."""
        robot, servo = self._robot, self._robot.profile.servo
        if not servo:
            return self._arm.within_effort(command), robot.damping
        efforts = np.array(servo.gain) * (command - pose) - np.array(servo.damping) * speeds
        damping = robot.damping + where(abs(efforts) < robot.effort_limit, servo.damping, 0)
        return self._arm.within_effort(efforts), damping

    def _friction(self, ease: Tensor, speeds: Tensor, efforts: Tensor, guess: Tensor) -> Tensor:
        """Each is at its limit, or else gives the acceleration asked for: by projected descent."""
        most, response = self._robot.friction, ease + np.diag(self._softness)
        # Rows that are scaled so, in the units of their own joints, cannot overshoot.
        scale = 1 / np.sqrt(self._softness)
        stride = scale / (abs(response) @ scale)
        kept = np.eye(len(most)) - stride[:, None] * response
        pull = stride * (ease @ efforts + self._rate * speeds)
        for _ in range(_ROUNDS):
            guess = (kept @ guess - pull).clip(-most, most)
        return guess
