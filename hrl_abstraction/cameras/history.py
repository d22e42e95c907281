"""Where the arm and the frames were when a cloud was taken. Stamps are in nanoseconds."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Mapping
from operator import itemgetter

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.cameras.poses import pose_of
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.quantities import rotation_of

_KEPT = 2000  # values of each thing; two seconds at the fastest rate that drivers have
_MOST_FRAMES = 1000


class NotYetError(InputError):
    """What was asked for may still come."""


class History:
    """The last values of something, which is taken to change steadily between them."""

    def __init__(self, name: str) -> None:
        self._name, self.entries = name, deque[tuple[int, Floats]](maxlen=_KEPT)

    def add(self, stamp: int, values: Floats) -> None:
        """An earlier stamp, as from a clock that was set back, replaces what came after it."""
        while self.entries and self.entries[-1][0] >= stamp:
            self.entries.pop()
        self.entries.append((stamp, values))

    def at(self, stamp: int) -> Floats:
        """Raises a NotYetError unless there are values on both sides of it."""
        if not self.entries:
            raise NotYetError(f"there is no {self._name} yet")
        first, last = self.entries[0][0], self.entries[-1][0]
        if not first <= stamp <= last:
            raise NotYetError(
                f"{self._name} is known only for {'later' if stamp < first else 'earlier'} times "
                "than the cloud's stamp; stamp both by one clock"
            )
        index = bisect_left(self.entries, stamp, key=itemgetter(0))
        (before, old), (after, new) = self.entries[max(index - 1, 0)], self.entries[index]
        return new if after == stamp else old + (new - old) * ((stamp - before) / (after - before))


class FrameTree:
    """Frames that each have a pose in one parent, as in TF."""

    def __init__(self) -> None:
        self._joints: dict[str, tuple[str, History | Floats]] = {}

    def add(self, parent: str, child: str, numbers: Floats, stamp: int | None) -> None:
        """A position and a quaternion's x, y, z and w. With no stamp they hold at all times."""
        if not (np.isfinite(numbers).all() and abs(np.linalg.norm(numbers[3:]) - 1) < 0.01):
            self._joints.pop(child, None)  # so that whatever hangs on it is refused
            return
        if child not in self._joints and len(self._joints) >= _MOST_FRAMES:
            self._make_room()
        known_parent, history = self._joints.get(child, (None, None))
        if stamp is None:
            self._joints[child] = parent, numbers
            return
        if known_parent != parent or not isinstance(history, History):
            self._joints[child] = parent, (history := History(f"the transform of '{child}'"))
        if history.entries and history.entries[-1][1][3:] @ numbers[3:] < 0:  # the short way round
            numbers = numbers * (1, 1, 1, -1, -1, -1, -1)
        history.add(stamp, numbers)

    def pose(self, frame: str, stamp: int, anchors: Mapping[str, Floats]) -> Floats:
        """A frame's pose, by way of the first frame with a known pose that it is joined to."""
        own = self._ancestry(frame)
        for anchor, pose in anchors.items():
            theirs = self._ancestry(anchor)
            if common := next((each for each in own if each in theirs), None):
                to_anchor = self._through(theirs[: theirs.index(common)], stamp)
                to_frame = self._through(own[: own.index(common)], stamp)
                return np.asarray(pose @ np.linalg.solve(to_anchor, to_frame))
        raise NotYetError(
            f"TF does not join '{frame}' to any of {', '.join(anchors)}; publish that transform, "
            "with a unit quaternion, or give camera_pose"
        )

    def _make_room(self) -> None:
        """Trackers name a new frame for each thing that they see. The longest silent one goes."""
        last_heard = {
            frame: joint.entries[-1][0] if isinstance(joint, History) else math.inf
            for frame, (_, joint) in self._joints.items()
        }
        del self._joints[min(last_heard, key=last_heard.__getitem__)]

    def _ancestry(self, frame: str) -> list[str]:
        frames = [frame]
        while frames[-1] in self._joints:
            if (parent := self._joints[frames[-1]][0]) in frames:
                raise InputError(f"TF has a loop through '{parent}'; give each frame one parent")
            frames.append(parent)
        return frames

    def _through(self, frames: list[str], stamp: int) -> Floats:
        """The first one's pose in the last one's parent."""
        pose = np.eye(4)
        for frame in frames:
            joint = self._joints[frame][1]
            numbers = joint.at(stamp) if isinstance(joint, History) else joint
            pose = pose_of(rotation_of(None, tuple(numbers[3:])), numbers[:3]) @ pose
        return pose
