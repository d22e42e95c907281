"""How obstacles move, estimated from where they were seen."""

import math
from collections import Counter, deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.movers import Mover
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import Robot

_WINDOWS = np.array([3, 5, 8, 13, 21, 34, 55])  # sightings that a line is fitted to
_FREEDOM = 3 * (_WINDOWS - 2)
_DOUBT = 3 * fdtri(3, _FREEDOM, 1 - 1e-6) / _FREEDOM  # noise passes once in a million fits
_PATIENCE = 1.6  # of the time between its last two places, after which a point has stopped
_JUMP, _LEAST_JUMP = 4, 0.01  # usual steps, and metres, beyond which a point was put elsewhere
_SLOWEST = 0.005  # m/s
STALE = 0.3  # s without a sighting, after which an obstacle is taken to have stopped


@dataclass(frozen=True, eq=False)
class Track:
    """A moving obstacle, which is expected to keep its velocity.

    Attributes:
        obstacle: As it was last seen.
        shift: (3,) how far it then was from where its `mover` has it.
    """

    obstacle: Obstacle
    velocity: Floats
    mover: Mover
    shift: Floats

    def shifted(self, poses: Floats, seconds: Floats) -> Floats:
        """For `mover`: (..., joints) poses, each at its (...) seconds after the last sighting."""
        return self.mover.shifted(poses, self.shift + seconds[..., None] * self.velocity)

    def swept(self, seconds: Floats) -> list[Obstacle]:
        """A standing copy of it where it will be at each time."""
        return [self.obstacle.moved(each * self.velocity) for each in seconds]


class Sightings:
    """Where one point has lately been seen.

    Attributes:
        velocity: None unless it surely moves.
        seconds: When it was first seen in its latest place.
    """

    def __init__(self) -> None:
        self._rows: deque[list[float]] = deque(maxlen=int(_WINDOWS[-1]))
        self.velocity: Floats | None = None
        self.seconds = -np.inf

    def add(self, seconds: float, point: Floats) -> None:
        """Note another. A scene repeats what was not seen anew, so a repeat soon after is none."""
        rows, place = self._rows, point.tolist()
        if rows and rows[-1][1:] == place:
            patience = _PATIENCE * (rows[-1][0] - rows[-2][0]) if len(rows) > 1 else STALE
            if 0 <= seconds - self.seconds < patience:
                return
            rows.clear()
        elif seconds == self.seconds:
            rows.pop()
        elif not 0 < seconds - self.seconds < STALE or self._is_jump(place):
            rows.clear()
        rows.append([seconds, *place])
        self.seconds, self.velocity = seconds, None
        if len(rows) >= _WINDOWS[0]:
            self.velocity = _surest_slope(np.array(rows)[::-1] - rows[-1])

    @property
    def jitter(self) -> float:
        """The usual metres from one sighting to the next, which a few jumps do not change."""
        if len(self._rows) < _WINDOWS[1]:
            return 0.0
        return float(np.median(np.linalg.norm(np.diff(self._rows, axis=0)[:, 1:], axis=1)))

    def _is_jump(self, place: list[float]) -> bool:
        step = math.dist(place, self._rows[-1][1:])
        return step > _LEAST_JUMP and 0 < _JUMP * self.jitter < step


class MotionEstimator:
    """Sorts a scene's obstacles into those that stand and those that move.

    An obstacle is known again by its name and shape, and its place among those that share them.
    One that jitters with noise, or is put somewhere else at once, still stands.
    """

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._sightings: dict[Hashable, Sightings] = {}
        self._movers: dict[Hashable, Mover] = {}

    def see(
        self, obstacles: Sequence[Obstacle], seconds: float
    ) -> tuple[tuple[Obstacle, ...], list[Track]]:
        """Those that stand, and the others. `seconds` may be on any steady clock."""
        earlier, self._sightings = self._sightings, {}
        movers, self._movers = self._movers, {}
        standing, tracks, alike = [], [], Counter[Hashable]()
        for index, obstacle in enumerate(obstacles):
            alike[kind := (obstacle.name, obstacle.shape)] += 1
            key, centre = (kind, alike[kind]), obstacle.centre
            seen = self._sightings[key] = earlier.get(key) or Sightings()
            seen.add(seconds, centre)
            if (velocity := seen.velocity) is None:
                standing.append(obstacle)
                continue
            mover = movers.get(key)
            if not (mover and _is_same_solid(mover.obstacles[0], obstacle)):
                mover = Mover(self._robot, obstacle, obstacle.called(index))
            self._movers[key] = mover
            shift = centre + velocity * (seconds - seen.seconds) - mover.obstacles[0].centre
            tracks.append(Track(obstacle, velocity, mover, shift))
        return tuple(standing), tracks


def _is_same_solid(first: Obstacle, second: Obstacle) -> bool:
    return first.solid == second.solid and np.allclose(first.rotation, second.rotation, atol=1e-3)


def _surest_slope(rows: Floats) -> Floats | None:
    """Of the lines through the first few (time, point) rows; None if noise could explain it."""
    counts = _WINDOWS[len(rows) >= _WINDOWS]
    sums = rows.cumsum(axis=0)[counts - 1]
    products = (rows[:, :, None] * rows[:, None]).cumsum(axis=0)[counts - 1]
    moments = products - sums[:, :, None] * sums[:, None] / counts[:, None, None]
    slopes = moments[:, 0, 1:] / moments[:, 0, :1]
    squared = np.square(slopes).sum(axis=1)
    unexplained = np.trace(moments[:, 1:, 1:], axis1=1, axis2=2) / moments[:, 0, 0] - squared
    doubts = _DOUBT[: len(counts)] * np.maximum(unexplained, 0) + _SLOWEST**2
    best = doubts.argmin()
    return slopes[best] if squared[best] > doubts[best] else None
