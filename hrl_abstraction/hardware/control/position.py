"""An arm that takes goal positions."""

from collections.abc import Iterator

import mujoco
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.device import Reading
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.drive import sag
from hrl_abstraction.world.kinematics import kinematics_of

_SHARES = (1.0, 0.3, 0.1)  # of a command, tried in turn until one has room
_EASING, _EASINGS = 0.7, 6  # of a step that would make the arm too fast, and how often
_SPEED_SHARE = 0.8  # of a limit, that the model may reach from a speed that is only estimated
_DEAD_BAND = 0.1  # rad from its goal, at which a loaded servo may rest
_SWING_SECONDS, _SWING_CORNERS = 0.2, 20  # of the motion that is simulated ahead


class PositionControl:
    """A servo swings past its goal and settles there, so the goal must be moved with care."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._coupling = setup, setup.robot.coupling
        self._servo = None if setup.profile.is_replay else setup.robot.profile.servo
        self._model = kinematics_of(setup.robot).model
        self._data = mujoco.MjData(self._model)

    def options(
        self, arm: Reading, command: Floats, previous: Floats, seconds: float
    ) -> Iterator[tuple[Floats, Floats]]:
        """The command within all limits, then gentler ones. The last was sent `seconds` ago.

        Each comes with the (corners, joints) path that the arm takes if no other follows it.
        """
        setup, here, sag_here = self._setup, arm.positions, self._sag(arm.positions)
        travel = setup.max_speed * setup.period
        wanted = np.clip(command, setup.lower, setup.upper) - sag_here
        # A goal that ran ahead of a blocked arm would make it leap once it is freed.
        wanted = here + _shortened(wanted - here, 3 * travel)
        for share in _SHARES:
            goal = here + share * (wanted - here) + sag_here
            step = _shortened(goal - previous, setup.max_speed * max(seconds, 1e-9))
            for _ in range(_EASINGS):  # a servo that jumps at its goal is faster than the goal
                goal = previous + step
                path, haste = self.swing(arm, previous, goal)
                if haste <= 1:
                    break
                step *= _EASING
            yield goal, path

    def in_time(self, path: Floats) -> tuple[Floats, Floats]:
        """An option's path, and the seconds to each of its corners."""
        if not self._servo:
            return path, np.array([0.0, self._setup.period])
        swinging = np.arange(len(path) - 1) * _SWING_SECONDS / _SWING_CORNERS
        return path, np.append(0.0, self._servo.delay + swinging)

    def braked_pose(self, arm: Reading) -> Floats:
        return arm.positions

    def evade(self, arm: Reading, previous: Floats, collider: Collider) -> Floats:
        """When no option has room: the clearest of the last goal, pulling back, and staying."""
        back = _shortened(arm.velocities, self._setup.max_speed) * self._setup.period
        goals = [previous, previous - back / 2, previous - back, self.brake(arm)]

        def merit(goal: Floats) -> tuple[bool, float]:
            path, haste = self.swing(arm, previous, goal)
            return haste <= 1, collider.clearance(path).min()

        return max(goals, key=merit)

    def toward(self, _arm: Reading, pose: Floats, speeds: Floats | float = 0.0) -> Floats:
        return pose + speeds * self._setup.period + self._sag(pose)

    def brake(self, arm: Reading) -> Floats:
        return self.toward(arm, arm.positions)

    def braking_seconds(self, _arm: Reading) -> float:
        return 0.0

    def efforts(self, arm: Reading, command: Floats) -> Floats:
        """By the servo's law, over the period before a reading, from the mean goal in it."""
        if not (servo := self._servo):
            return 0 * command
        limit, midway = (
            self._setup.robot.effort_limit,
            arm.positions - arm.velocities * self._setup.period / 2,
        )
        pushes = (command - midway) * servo.gain - arm.velocities * servo.damping
        return np.clip(pushes, -limit, limit) - arm.velocities * self._setup.robot.back_emf

    def predict(self, arm: Reading, command: Floats, time: float) -> Reading:
        """Where the model puts the arm at a later time, under a constant command."""
        if not self._servo:
            return arm
        self._place(arm)
        pose = self._advance(command, time - arm.time)
        return Reading(time, pose, self._data.qvel[self._coupling.driven])

    def urges(self, arm: Reading, command: Floats) -> bool:
        """Whether a goal is too far off for a servo to stay where it is."""
        setup = self._setup
        far = np.minimum(_DEAD_BAND * setup.robot.radian, 2 * setup.max_speed * setup.period)
        return bool((np.abs(command - self.brake(arm)) > far).any())

    def swing(self, arm: Reading, previous: Floats, goal: Floats) -> tuple[Floats, float]:
        """The path if this goal is the last to reach the arm, and its top share of the speeds."""
        if not self._servo:
            return np.array([arm.positions, goal]), 0.0
        self._place(arm)
        path, speeds = [arm.positions, self._advance(previous, self._servo.delay)], []
        for _ in range(_SWING_CORNERS):
            path.append(self._advance(goal, _SWING_SECONDS / _SWING_CORNERS))
            speeds.append(self._data.qvel[self._coupling.driven])
        haste = np.abs(speeds / self._setup.max_speed).max() / _SPEED_SHARE
        return np.array([*path, self.pose_under(goal)]), float(haste)

    def pose_under(self, goal: Floats) -> Floats:
        """Where the arm comes to rest. It is the inverse of `toward`."""
        return goal - self._sag(goal - self._sag(goal))

    def _place(self, arm: Reading) -> None:
        self._data.qpos = self._coupling.positions(arm.positions)
        self._data.qvel = self._coupling.speeds(arm.velocities)

    def _advance(self, goal: Floats, seconds: float) -> Floats:
        self._data.ctrl = goal
        mujoco.mj_step(self._model, self._data, round(seconds / self._model.opt.timestep))
        return self._data.qpos[self._coupling.driven]

    def _sag(self, pose: Floats) -> Floats:
        return sag(self._setup.robot, pose[None])[0] if self._servo else 0 * pose


def _shortened(move: Floats, longest: Floats) -> Floats:
    """Scaled as a whole, since clipping joint by joint would change its direction."""
    return move / max(1.0, float((np.abs(move) / longest).max()))
