"""An arm that takes efforts."""

from collections.abc import Callable, Iterator

import mujoco
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.control.deadlines import longest_command
from hrl_abstraction.hardware.device import Reading
from hrl_abstraction.hardware.kernel.braking import JOINT_NOW, OUTLINE_CORNERS, outlook
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.world.drive import tracking_commands
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.robot import Robot

_SHARES = (1.0, 0.7, 0.5, 0.35, 0.2, 0.1)  # of a command, tried in turn until one has room
_RESPONSE_PERIODS = 2.0  # speed errors decay with this time constant; 1 would ring if delayed
_DRIFT = 1.4  # of a speed limit, for each second that an effort is held while the dynamics change
_FRICTION_SHARE = 0.1  # of a joint's effort limit, which may fail to move it
_DROOP = 0.22  # rad from its goal, at which a Dynamixel X with a position gain of 800 gives all
_REST = OUTLINE_CORNERS // 2  # the corner at which an effort that had its whole life is braked
_LONGEST_SLOWING = 1.0  # s
_FALLING = 0.1  # rad/s^2 without effort, above which the arm needs holding


class EffortControl:
    """Limits on speed and position become limits on acceleration, through the model."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._model = setup, kinematics_of(setup.robot).model
        self._limit, count = setup.robot.effort_limit, setup.robot.joint_count
        self._life, self._response = longest_command(setup), _RESPONSE_PERIODS * setup.period
        self._data, self.weight = mujoco.MjData(self._model), _weigher(setup.robot)
        self.drivers_weight = _weigher(setup.robot.nominal)  # a driver knows of no fit
        self._coupling, self._joints = setup.robot.coupling, np.zeros(count, JOINT_NOW)
        self._full_inertia = np.empty((self._model.nv, self._model.nv))
        self._joints["lower"], self._joints["upper"] = setup.lower, setup.upper
        self._joints["max_speed"] = setup.max_speed / (1 + _DRIFT * self._life)
        self._joints["max_effort"] = self._limit
        self._columns = [self._joints[name] for name in ("position", "speed", "bias", "wanted")]

    def options(
        self, arm: Reading, command: Floats, _previous: Floats, _seconds: float
    ) -> Iterator[tuple[Floats, Floats]]:
        """The command within all limits, and then gentler ones.

        Each comes with a (corners, joints) path round all that the arm can reach before it is at
        rest again, even if it is the watchdog that has to brake it.
        """
        for share in _SHARES:
            self._push(arm, command)  # anew, as the caller may have looked at braking meanwhile
            yield self._outlook(share)[:2]

    def with_droop(self, path: Floats) -> Floats:
        """An option's path, and on to where the arm sinks if its watchdog leaves it to servos."""
        if not self._setup.profile.is_by_current:
            return path
        rest = path[_REST]
        return np.vstack([path, rest - _DROOP * self.weight(rest) / self._limit])

    def in_time(self, path: Floats) -> tuple[Floats, Floats]:
        """Of an option's path, the longest way to rest, and the seconds to each of its corners."""
        seconds = np.linspace(0.0, self._life, _REST)
        last_leg, braking = np.linalg.norm(np.diff(path[_REST - 2 : _REST + 1], axis=0), axis=1)
        slowing = min(2 * braking * seconds[1] / max(last_leg, 1e-9), _LONGEST_SLOWING)
        return path[: _REST + 1], np.append(seconds, self._life + slowing)

    def braked_pose(self, arm: Reading) -> Floats:
        """Where `brake` brings the arm to rest."""
        return self._braking(arm)[1][_REST]

    def toward(self, arm: Reading, pose: Floats, speeds: Floats | float = 0.0) -> Floats:
        """The command that follows a slow motion, or holds a pose."""
        state = ArmState(arm.positions[None], arm.velocities[None], np.empty(0), np.empty(0, bool))
        return tracking_commands(self._setup.robot, state, self._setup.period, pose, speeds)[0]

    def brake(self, arm: Reading) -> Floats:
        """The command that stops the arm soonest without bending its path."""
        return self._braking(arm)[0]

    def braking_seconds(self, arm: Reading) -> float:
        """How long `brake` takes."""
        return self._braking(arm)[2] + 3 * self._response

    def efforts(self, _arm: Reading, command: Floats) -> Floats:
        """What a command makes the motors exert."""
        return command

    def efforts_between(self, before: Reading, after: Reading) -> Floats:
        """The mean efforts that would explain the change of speed between two readings."""
        bias = self._push(after, 0.0)[1]
        change = (after.velocities - before.velocities) / (after.time - before.time)
        return self._inertia @ change + bias

    def urges(self, arm: Reading, command: Floats) -> bool:
        """Whether a command must move an arm at rest: it is beyond friction, or all that may be."""
        accelerations, bias = self._push(arm, command)
        is_strong = np.abs(command - bias) > _FRICTION_SHARE * self._limit
        is_all = np.abs(accelerations) * self._life > self._setup.max_speed / 2
        return bool((is_strong | is_all).any())

    def predict(self, arm: Reading, command: Floats, time: float) -> Reading:
        """Where the model puts the arm at a later time, under a constant command."""
        later = arm
        for seconds in ((time - arm.time) / 2, time - arm.time):  # by the dynamics half way
            speeds = arm.velocities + seconds * self._push(later, command)[0]
            later = Reading(time, arm.positions + seconds * (arm.velocities + speeds) / 2, speeds)
        return later

    def would_fall(self, pose: Floats) -> bool:
        """Whether the arm needs effort to stay here, from us or from its driver."""
        return bool((np.abs(self._push(Reading(0.0, pose, 0 * pose), 0.0)[0]) > _FALLING).any())

    def _push(self, arm: Reading, command: Floats | float) -> tuple[Floats, Floats]:
        """Set up the kernel's tables. Returns views of the accelerations and of the bias."""
        data, coupling = self._data, self._coupling
        positions, speeds, bias, accelerations = self._columns
        positions[:], speeds[:] = arm.positions, arm.velocities
        data.qpos, data.qvel = coupling.positions(arm.positions), coupling.speeds(arm.velocities)
        data.ctrl = command  # the model's motors clip it
        mujoco.mj_forward(self._model, data)
        mujoco.mj_fullM(self._model, data, self._full_inertia)
        self._inertia = coupling.matrix @ coupling.efforts(self._full_inertia)
        bias[:] = coupling.efforts(data.qfrc_bias - data.qfrc_passive)
        accelerations[:] = data.qacc[coupling.driven]
        return accelerations, bias

    def _braking(self, arm: Reading) -> tuple[Floats, Floats, float]:
        self._push(arm, 0.0)
        return self._outlook(0.0)

    def _outlook(self, share: float) -> tuple[Floats, Floats, float]:
        efforts, path = np.empty(len(self._limit)), np.empty((OUTLINE_CORNERS, len(self._limit)))
        stopping = outlook(
            self._joints, self._inertia, share, self._life, self._response, efforts, path
        )
        return efforts, path, stopping


def _weigher(robot: Robot) -> Callable[[Floats], Floats]:
    """From a pose to the efforts that gravity alone calls for."""
    model, coupling = kinematics_of(robot).model, robot.coupling
    data, efforts = mujoco.MjData(model), np.empty(model.nv)

    def weight(pose: Floats) -> Floats:
        data.qpos = coupling.positions(pose)
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_rne(model, data, 0, efforts)
        return coupling.efforts(efforts)

    return weight
