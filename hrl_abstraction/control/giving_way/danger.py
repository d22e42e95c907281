"""How near the things that move will come to an arm, if both go on as expected."""

from dataclasses import dataclass

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.motion import Track

AHEAD = np.arange(0.0, 2.0, 0.04)  # s; the moments that are looked at
CLEAR, BEARABLE = 0.35, 0.6  # a course is begun under the first risk, and kept under the second
_WEIGHTS = np.interp(AHEAD, [1.0, 2.0], [1.0, 0.4])  # there is time to deal with what is far off
_LEAST_MARGIN, _MOST_MARGIN = 0.02, 0.08  # m
_TIMING_ERROR = 0.1  # s by which an arm may be early or late
_DEEPEST = 1.5  # margins; a deeper contact is no worse


@dataclass(frozen=True)
class Danger:
    """The moving obstacles, `age` seconds after they were seen."""

    tracks: list[Track]
    age: float

    def depths(self, track: Track, poses: Floats) -> Floats:
        """For (..., len(AHEAD), joints) poses: 0 outside an obstacle's margin, and 1 in contact."""
        speed = float(np.linalg.norm(track.velocity))
        margin = min(_LEAST_MARGIN + _TIMING_ERROR * speed, _MOST_MARGIN)
        rows = track.shifted(poses, AHEAD + self.age)
        gaps = track.mover.clearances(rows.reshape(-1, rows.shape[-1]), margin)[:, 1]
        return np.minimum(1 - gaps / margin, _DEEPEST).reshape(poses.shape[:-1])

    def risks(self, poses: Floats) -> Floats:
        """Of each such motion: its worst depth, and a little for how long it stays near."""
        depths = _WEIGHTS * np.max([self.depths(each, poses) for each in self.tracks], axis=0)
        return np.asarray(depths.max(axis=-1) + 0.3 * depths.mean(axis=-1))
