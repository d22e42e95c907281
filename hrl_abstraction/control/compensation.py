"""Let a controller that knows only rigid bodies drive an arm with delay, friction and noise."""

import copy

import mujoco
import numpy as np
from mujoco.batch import Batch

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.controller import Controller
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.scenario import Scenario

_FITTED_GAIN = 0.05  # a fit leaves little to observe
SPEED_GAIN = 0.5  # of the gap between a predicted speed and the measured one
CREEP = 0.003  # rad/s, below which friction is only partly made up for
MOST_DISTURBANCE = 0.5  # of the effort limit


class Compensated:
    """A controller behind a disturbance observer, a predictor and the model's friction.

    The model is simulated under the commands that were sent. Where the arm went otherwise, an
    unknown effort is taken to act, and is cancelled. The inner controller is given the state in
    which its command will find the arm.

    Args:
        delay: Seconds until a command takes effect.
        gain: The share of an unexplained effort that is taken in at each step.
    """

    def __init__(self, scenario: Scenario, inner: Controller, delay: float, gain: float) -> None:
        self.robot, self._inner, self.gain = scenario.robot, inner, gain
        self.period, self.substeps = scenario.control_period, scenario.substeps
        self._servo = scenario.robot.profile.servo
        self.model = model = copy.copy(kinematics_of(scenario.robot).model)
        bits = mujoco.mjtDisableBit
        model.opt.disableflags = int(bits.mjDSBL_CONTACT) | int(bits.mjDSBL_LIMIT)
        model.opt.timestep = self.period / self.substeps
        self.late = round(delay / model.opt.timestep)
        # A servo's controllers are made for the delay in its profile.
        allowed_for = round(self._servo.delay / model.opt.timestep) if self._servo else 0
        self.ahead = max(self.late - allowed_for, 0)
        self._batch: Batch | None = None
        self.sent: Floats = np.empty(0)  # (arms, physics steps, joints), from the last reading on

    def __call__(self, positions: Floats, velocities: Floats) -> Floats:
        poses, speeds = np.atleast_2d(positions, velocities)
        if self._batch is None:
            self._begin(poses, speeds)
        else:
            self._observe(poses, speeds)
        soon = self._simulate(poses, self.speeds, self.sent[:, : self.ahead], self.disturbance)
        commands = self._inner(soon[0], speeds if self._servo else soon[1])
        commands = self._with_efforts(commands, self._friction(*soon, commands) - self.disturbance)
        self.sent = np.hstack([self.sent, np.repeat(commands[:, None], self.substeps, axis=1)])
        return commands.reshape(np.shape(positions))

    def _begin(self, poses: Floats, speeds: Floats) -> None:
        self._batch = Batch(self.model, len(poses), nthread=1)
        self._frictions = self._batch.expand("dof_frictionloss")
        self._applied = self._batch.bind("qfrc_applied")
        self.poses, self.speeds = poses.copy(), speeds.copy()
        self.disturbance = np.zeros(poses.shape)
        # Until the first command arrives, the arm is held.
        self.sent = np.repeat(self._holding(poses)[:, None], self.late, axis=1)

    def _observe(self, poses: Floats, speeds: Floats) -> None:
        acted, self.sent = np.split(self.sent, [self.substeps], axis=1)
        expected = self._simulate(self.poses, self.speeds, acted, self.disturbance)
        if self._servo:  # it gives way to a load, and measures no speed
            unexplained, self.speeds = self._servo.gain * (poses - expected[0]), expected[1]
        else:
            gap, efforts = speeds - expected[1], kinematics_of(self.robot).inverse_dynamics
            unexplained = efforts(poses, 0 * gap, gap / self.period) - self._holding(poses)
            self.speeds = expected[1] + SPEED_GAIN * gap
        most = MOST_DISTURBANCE * self.robot.effort_limit
        self.disturbance = (self.disturbance + self.gain * unexplained).clip(-most, most)
        self.poses = poses.copy()

    def _friction(self, poses: Floats, speeds: Floats, commands: Floats) -> Floats | float:
        """Its mean over the period, in the motion that the command would give without it."""
        if not self.robot.friction.any():
            return 0.0
        held = np.repeat(commands[:, None], self.substeps, axis=1)
        later = self._simulate(poses, speeds, held, 0.0, has_friction=False)[1]
        way = (speeds + later) / (np.abs(speeds) + np.abs(later) + CREEP * self.robot.radian)
        return self.robot.friction * way

    def _holding(self, poses: Floats) -> Floats:
        rest = np.zeros(poses.shape)
        weight = kinematics_of(self.robot).inverse_dynamics(poses, rest, rest)
        return poses + weight / self._servo.gain if self._servo else weight

    def _with_efforts(self, commands: Floats, efforts: Floats) -> Floats:
        if self._servo:
            return commands + efforts / self._servo.gain
        return np.clip(commands + efforts, -self.robot.effort_limit, self.robot.effort_limit)

    def _simulate(
        self,
        poses: Floats,
        speeds: Floats,
        commands: Floats,
        disturbance: Floats | float,
        has_friction: bool = True,
    ) -> tuple[Floats, Floats]:
        """The state after (arms, physics steps, joints) commands."""
        if not commands.size:
            return poses, speeds
        assert self._batch is not None
        batch, coupling = self._batch, self.robot.coupling
        batch.qpos[:], batch.qvel[:] = coupling.positions(poses), coupling.speeds(speeds)
        self._applied[:, coupling.driven] = disturbance
        self._frictions[:, coupling.driven] = self.robot.friction * has_friction
        batch.rollout(commands.shape[1], np.ascontiguousarray(commands))
        return batch.qpos[:, coupling.driven], batch.qvel[:, coupling.driven]


def compensated(scenario: Scenario, inner: Controller) -> Controller:
    """The controller, behind all that is known of the arm if its robot is a fitted one."""
    if not scenario.robot.fit:
        return inner
    return Compensated(scenario, inner, scenario.robot.delay, _FITTED_GAIN)
