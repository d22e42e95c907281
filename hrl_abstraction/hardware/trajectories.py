"""ros2_control's joint_trajectory_controller, less its topics: what to send, and what it does."""

from dataclasses import dataclass

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.emulated_arm import EmulatedArm
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.world.drive import sag

_ASTRAY_PERIODS = 5  # of travel at top speed; the guard keeps goals within 3 of the arm
_AT_REST = float(np.finfo(np.float32).eps)


@dataclass(frozen=True)
class Points:
    """A trajectory in the device's order and unit.

    Attributes:
        times: Seconds from when it is taken up.
        positions: (points, joints). The motion between them is linear.
        velocities: If they are given it is cubic instead.
    """

    times: Floats
    positions: Floats
    velocities: Floats | None = None

    def at(self, time: float) -> Floats:
        """The positions at a time from the first point's on."""
        if time >= self.times[-1]:
            return self.positions[-1]
        i = int(np.searchsorted(self.times, time, "right")) - 1
        seconds, move = self.times[i + 1] - self.times[i], self.positions[i + 1] - self.positions[i]
        share = (time - self.times[i]) / seconds
        line = self.positions[i] + share * move
        if self.velocities is None:
            return line
        first, last = self.velocities[i : i + 2] * seconds - move
        return line + share * (1 - share) * ((1 - share) * first - share * last)


class Ramps:
    """Turns goals into trajectories of one period. If no other follows, the arm rests at the goal.

    Each begins where the last has got to. Left to itself the controller would begin where it
    measures the arm, and a servo would lose its push, and drop its load, in every period.
    """

    def __init__(self, setup: Setup) -> None:
        self._setup, self._sent_at = setup, 0.0
        self._last: Points | None = None

    def to(self, goal: Floats, here: Floats, now: float) -> Points:
        """`here` is the measured pose, from which it begins if the arm has not followed."""
        setup, holding = self._setup, here + sag(self._setup.robot, here[None])[0]
        start = setup.positions_from(self._last.at(now - self._sent_at)) if self._last else holding
        far = _ASTRAY_PERIODS * setup.max_speed * setup.period
        # While the guard steers, its goal is near every pose that it believes. Others are damaged.
        is_sound = now > self._sent_at + setup.timeout or (np.abs(goal - holding) <= far).all()
        if is_sound and (np.abs(start - holding) > far).any():
            start = holding
        seconds = max(setup.period, (np.abs(goal - start) / setup.max_speed).max())
        ends = np.array([setup.readings_at(start), setup.readings_at(goal)])
        self._last, self._sent_at = Points(np.array([0.0, seconds]), ends), now
        return self._last


class EmulatedTrajectories:
    """A stand-in for the controller with Jazzy's defaults. Time passes only in `step`."""

    def __init__(self, arm: EmulatedArm, tick: float) -> None:
        self._arm, self._tick, self._time = arm, tick, 0.0
        self._points: Points | None = None

    def take(self, points: Points, lateness: float = 0.0) -> bool:
        """Replace the trajectory, unless it is refused. `lateness` is the age of its stamp."""
        times, speeds, arm = points.times - lateness, points.velocities, self._arm
        if not len(times) or times[-1] < 0 or (np.diff(times) <= 0).any():
            return False
        if speeds is not None and (np.abs(speeds[-1]) > _AT_REST).any():
            return False
        self._time, self._points = 0.0, Points(times, points.positions, speeds)
        if times[0] > 0:  # it starts from the measured state
            self._points = Points(
                np.append(0.0, times),
                np.vstack([arm.readings, points.positions]),
                None if speeds is None else np.vstack([arm.speed_readings, speeds]),
            )
        return True

    def step(self) -> None:
        """One tick. It runs a trajectory to its end, and then holds."""
        self._time += self._tick
        if self._points:
            self._arm.take(self._points.at(self._time))
        self._arm.step()
