"""The obstacles that move, as the guard counts on them: at the place and time of each pose."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.paths import has_room
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.motion import STALE, MotionEstimator, Track
from hrl_abstraction.world.scenario import Scenario

_WAIT = 0.5  # s for which the arm must be safe where it comes to rest
_FOR_GOOD = 2.0  # s; a pose that nothing reaches by then is a refuge
_MOMENTS = 20  # at which an arm at rest is measured against what passes it
_TIMING_ERROR = 0.05  # s of an obstacle's travel, which is added to the margin


@dataclass(frozen=True)
class Traffic:
    """The guard can only brake, and that is no help to an arm which stands in something's way.

    So it keeps an arm out of the way for as long as braking would. Once braking would not, the
    controller must be free to get out, and the obstacle counts only where it is now.

    Attributes:
        tracks: Those of the scene's obstacles that move.
        seen_at: When the scene last changed, on the guard's clock.
    """

    tracks: Sequence[Track] = ()
    seen_at: float = -math.inf

    def is_streaming(self, now: float) -> bool:
        """If not, whatever moved is taken to stand where it was last seen."""
        return now < self.seen_at + STALE

    def allows(
        self, poses: Floats, times: Floats, refuge: Callable[[], Floats], margin: float
    ) -> bool:
        """Whether the arm may go through these poses, at these times, and rest at the last.

        Args:
            refuge: Gives where it would come to rest if it were braked instead.
        """
        poses = np.vstack([poses, poses[-1]])
        ages = np.append(times, times[-1] + _WAIT) - self.seen_at
        ages *= self.is_streaming(times[0])
        return all(_allows(track, poses, ages, refuge, margin) for track in self.tracks)

    def where_seen(self, poses: Floats) -> list[tuple[Collider, Floats]]:
        """Each one's collider, with the poses as it takes them. A forecast must stop no arm."""
        return [(it.mover, it.shifted(poses, np.zeros(len(poses)))) for it in self.tracks]


def _allows(
    track: Track, poses: Floats, ages: Floats, refuge: Callable[[], Floats], margin: float
) -> bool:
    wider = margin + _TIMING_ERROR * float(np.linalg.norm(track.velocity))
    mover, rows = track.mover, track.shifted(poses, ages)
    if has_room(mover, rows, wider if ages.any() else margin):
        return True
    frozen = track.shifted(poses, np.full(len(poses), ages[0]))
    if not (ages.any() and has_room(mover, frozen, margin)):
        return False

    def resting(pose: Floats, seconds: float) -> Floats:
        return track.shifted(
            np.tile(pose, (_MOMENTS, 1)), ages[0] + np.linspace(0, seconds, _MOMENTS)
        )

    if mover.touches(resting(braked := refuge(), _FOR_GOOD)[None])[0]:
        return True
    # It would pass a braked arm closely, so the arm may make more room, but not less.
    gaps = [
        mover.least_clearance(resting(it, ages[-1] - ages[0]), wider) for it in (braked, poses[-1])
    ]
    return gaps[0] < wider and gaps[1] >= gaps[0] and not mover.touches(rows[None])[0]


class Lookout:
    """Sorts each scene for the guard. While only what moves has changed, it builds no collider."""

    def __init__(self, scenario: Scenario) -> None:
        self._estimator, self._collider = MotionEstimator(scenario.robot), scenario.collider

    def see(self, scene: Scenario, seen_at: float) -> tuple[Collider, Traffic]:
        """What stands and what moves. `seen_at` is on the guard's clock."""
        last = self._collider
        if scene.robot is not last.robot:  # it holds something else
            self._estimator = MotionEstimator(scene.robot)
        standing, tracks = self._estimator.see(scene.obstacles, seen_at)
        if scene.robot is not last.robot or standing != tuple(last.obstacles):
            self._collider = Collider(scene.robot, standing)
        return self._collider, Traffic(tracks, seen_at)
