"""What the guard needs to know of each kind of drive: how to clamp, brake and hold it.

Poses, speeds and commands are (joints,) arrays.
"""

import math
from collections.abc import Iterator

import mujoco
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.device import Reading
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.drive import sag, tracking_commands
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.plant import ArmState

Option = tuple[Floats, Floats]
"""A command, and the (corners, joints) path that the arm takes if it brakes right after it."""

_SHARES = (1.0, 0.3, 0.1)  # of a command, tried in turn until one leaves room to brake
_REACTION_PERIODS = 1.5  # the longest that a command acts before the guard's next one
_RESPONSE_PERIODS = 2.0  # speed errors decay with this time constant; 1 would ring if delayed
_BRAKING_SHARE = 0.8  # of the spare effort that predictions count on
_FRICTION_SHARE = 0.1  # of a joint's effort limit, which may fail to move it
_DEAD_BAND = 0.1  # rad from its goal, at which a loaded servo may rest
_FALLING = 0.1  # rad/s^2 without effort, above which the arm needs holding
_SWING_SECONDS, _SWING_CORNERS = 0.2, 8  # of a servo arm's motion that is simulated ahead


class EffortControl:
    """Limits on speed and position become limits on acceleration, through the model."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._kinematics = setup, kinematics_of(setup.robot)
        self._limit, self._response = setup.robot.effort_limit, _RESPONSE_PERIODS * setup.period
        self._pushes = np.eye(len(self._limit) + 1)[:, 1:]
        self._prepared_for: Reading | None = None
        self._at_rest = mujoco.MjData(self._kinematics.model)

    def prepare(self, arm: Reading) -> None:
        """Work out all that does not depend on the command, while that is still on its way."""
        if arm is self._prepared_for:
            return
        setup, speeds = self._setup, arm.velocities
        inertia, bias = self._dynamics(arm)
        decelerations = _BRAKING_SHARE * self._spare(bias) / np.abs(inertia).sum(axis=1)
        soon = arm.positions + speeds * self._response
        fastest = self._speed_within(setup.upper - soon, decelerations)
        slowest = -self._speed_within(soon - setup.lower, decelerations)
        least, most = (np.array([slowest, fastest]) - speeds) / self._response
        braking = self._braking(speeds, inertia, bias)
        self._prepared = inertia, np.linalg.inv(inertia), bias, least, most, braking
        self._prepared_for = arm

    def options(self, arm: Reading, command: Floats, _previous: Floats) -> Iterator[Option]:
        """The command within all limits, and then gentler ones."""
        self.prepare(arm)
        inertia, inverse, bias, least, most, braking = self._prepared
        speeds, reaction = arm.velocities, _REACTION_PERIODS * self._setup.period
        allowed = (inverse @ (command.clip(-self._limit, self._limit) - bias)).clip(least, most)
        for share in _SHARES:
            accelerations = share * allowed + (1 - share) * braking
            later = speeds + accelerations * reaction
            corner = arm.positions + (speeds + later) / 2 * reaction
            stopping = self._stopping_seconds(later, inertia, bias) / _BRAKING_SHARE
            rest = corner + later * (stopping + self._response) / 2
            efforts = (inertia @ accelerations + bias).clip(-self._limit, self._limit)
            yield efforts, np.array([arm.positions, corner, rest])

    def toward(self, arm: Reading, pose: Floats, speeds: Floats | float = 0.0) -> Floats:
        """The command that follows a slow motion, or holds a pose."""
        state = ArmState(arm.positions[None], arm.velocities[None], np.empty(0), np.empty(0, bool))
        return tracking_commands(self._setup.robot, state, self._setup.period, pose, speeds)[0]

    def brake(self, arm: Reading) -> Floats:
        """The command that stops the arm soonest without bending its path."""
        inertia, bias = self._dynamics(arm)
        efforts = inertia @ self._braking(arm.velocities, inertia, bias) + bias
        return np.clip(efforts, -self._limit, self._limit)

    def braking_seconds(self, arm: Reading) -> float:
        """How long `brake` takes."""
        return self._stopping_seconds(arm.velocities, *self._dynamics(arm)) + 3 * self._response

    def efforts(self, _arm: Reading, command: Floats) -> Floats:
        """What a command makes the motors exert."""
        return command

    def urges(self, arm: Reading, command: Floats) -> bool:
        """Whether a command must move an arm at rest: it is beyond friction, or all that may be."""
        self.prepare(arm)
        _, inverse, bias, *_ = self._prepared
        speeds = np.abs(inverse @ (command - bias)) * self._response
        is_strong = np.abs(command - bias) > _FRICTION_SHARE * self._limit
        return bool((is_strong | (speeds > self._setup.max_speed / 2)).any())

    def predict(self, arm: Reading, command: Floats, time: float) -> Reading:
        """Where the model puts the arm at a later time, under a constant command."""
        (inertia, bias), seconds = self._dynamics(arm), time - arm.time
        speeds = arm.velocities + seconds * np.linalg.solve(inertia, command - bias)
        return Reading(time, arm.positions + seconds * (arm.velocities + speeds) / 2, speeds)

    def weight(self, pose: Floats) -> Floats:
        """The efforts that gravity alone calls for, which is what some drivers add."""
        model, data, coupling = self._kinematics.model, self._at_rest, self._setup.robot.coupling
        data.qpos[:], efforts = coupling.positions(pose), np.empty(model.nv)
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_rne(model, data, 0, efforts)
        return coupling.efforts(efforts)

    def would_fall(self, pose: Floats) -> bool:
        """Whether the arm needs effort to stay here, from us or from its driver."""
        inertia, bias = self._dynamics(Reading(0.0, pose, 0 * pose))
        return bool((np.abs(np.linalg.solve(inertia, bias)) > _FALLING).any())

    def _dynamics(self, arm: Reading) -> tuple[Floats, Floats]:
        """The inertia matrix, and the efforts at which the arm keeps its speed."""
        rows = np.zeros_like(self._pushes)
        efforts = self._kinematics.inverse_dynamics(
            rows + arm.positions, rows + arm.velocities, self._pushes
        )
        return efforts[1:] - efforts[0], efforts[0]

    def _spare(self, bias: Floats) -> Floats:
        return np.maximum(self._limit - np.abs(bias), 0.05 * self._limit)

    def _stopping_seconds(self, speeds: Floats, inertia: Floats, bias: Floats) -> float:
        return float((np.abs(inertia @ speeds) / self._spare(bias)).max())

    def _braking(self, speeds: Floats, inertia: Floats, bias: Floats) -> Floats:
        return -speeds / max(self._stopping_seconds(speeds, inertia, bias), self._response)

    def _speed_within(self, room: Floats, decelerations: Floats) -> Floats:
        """The speed from which a joint still stops in this much room."""
        lag = decelerations * self._response
        speeds = np.sqrt(lag**2 + 2 * decelerations * np.maximum(room, 0)) - lag
        return np.minimum(speeds, self._setup.max_speed)


class PositionControl:
    """A servo swings past its goal and settles there, so the goal must be moved with care."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._servo = None if setup.profile.is_replay else setup.robot.profile.servo
        self._model = kinematics_of(setup.robot).model
        self._data = mujoco.MjData(self._model)

    def prepare(self, arm: Reading) -> None:
        """A servo's period is long enough to need no head start."""

    def options(self, arm: Reading, command: Floats, previous: Floats) -> Iterator[Option]:
        """The command within all limits and one period's travel of the last, then gentler ones."""
        setup, here, sag_here = self._setup, arm.positions, self._sag(arm.positions)
        travel = setup.max_speed * setup.period
        wanted = np.clip(command, setup.lower, setup.upper) - sag_here
        # A goal that ran ahead of a blocked arm would make it leap once it is freed.
        wanted = here + _shortened(wanted - here, 3 * travel)
        for share in _SHARES:
            goal = here + share * (wanted - here) + sag_here
            goal = previous + _shortened(goal - previous, travel)
            yield goal, self._swing(arm, previous, goal)

    def evade(self, arm: Reading, previous: Floats, collider: Collider) -> Floats:
        """When no option has room: the last goal, or one that pulls back, whichever is clearer."""
        back = _shortened(arm.velocities, self._setup.max_speed) * self._setup.period
        goals = [previous, previous - back / 2, previous - back]
        return max(
            goals, key=lambda goal: collider.clearance(self._swing(arm, previous, goal)).min()
        )

    def toward(self, _arm: Reading, pose: Floats, speeds: Floats | float = 0.0) -> Floats:
        return pose + speeds * self._setup.period + self._sag(pose)

    def brake(self, arm: Reading) -> Floats:
        return self.toward(arm, arm.positions)

    def braking_seconds(self, _arm: Reading) -> float:
        return 0.0

    def efforts(self, arm: Reading, command: Floats) -> Floats:
        limit, gain = self._setup.robot.effort_limit, self._servo.gain if self._servo else 0.0
        return np.clip(gain * (command - arm.positions), -limit, limit)

    def urges(self, arm: Reading, command: Floats) -> bool:
        """Whether a goal is too far off for a servo to stay where it is."""
        setup = self._setup
        far = np.minimum(_DEAD_BAND * setup.robot.radian, 2 * setup.max_speed * setup.period)
        return bool((np.abs(command - self.brake(arm)) > far).any())

    def _swing(self, arm: Reading, previous: Floats, goal: Floats) -> Floats:
        """The path that the arm takes if this goal is the last to reach it."""
        if not self._servo:
            return np.array([arm.positions, goal])
        data, step, path = self._data, self._model.opt.timestep, [arm.positions]
        coupling = self._setup.robot.coupling
        data.qpos[:], data.ctrl[:] = coupling.positions(arm.positions), previous
        data.qvel[:] = coupling.speeds(arm.velocities)
        mujoco.mj_step(self._model, data, round(self._servo.delay / step))
        data.ctrl[:] = goal
        for _ in range(_SWING_CORNERS):
            mujoco.mj_step(self._model, data, math.ceil(_SWING_SECONDS / _SWING_CORNERS / step))
            path.append(data.qpos[coupling.driven])
        return np.array([*path, goal - self._sag(path[-1])])

    def _sag(self, pose: Floats) -> Floats:
        return sag(self._setup.robot, pose[None])[0] if self._servo else 0 * pose


def _shortened(move: Floats, longest: Floats) -> Floats:
    """Scaled as a whole, since clipping joint by joint would change its direction."""
    return move / max(1.0, float((np.abs(move) / longest).max()))
