"""The obstacles that a stream of markers leaves, by RViz's rules."""

import math
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from visualization_msgs.msg import Marker, MarkerArray

from hrl_abstraction.errors import InputError
from hrl_abstraction.ros import markers
from hrl_abstraction.ros.geometry import point_messages
from hrl_abstraction.ros.messages import unpacked
from hrl_abstraction.world.obstacles import MAX_OBSTACLES, Obstacle

MAX_MESSAGE_BYTES = 1_000_000  # about 40,000 points, which take a tenth of a second to unpack
_MAX_MARKERS, _MAX_POINTS = 2 * MAX_OBSTACLES, 200_000
_FARTHEST = 20.0  # m that an obstacle is seen to move, so that the scene comes to rest
_LOST = "lost"  # the ns of the fault that stands for markers which were not kept


@dataclass(frozen=True)
class _Entry:
    marker: Marker
    expires: float
    obstacles: tuple[Obstacle, ...] = ()
    fault: str | None = None
    points: int = 0


class MarkerScene:
    """Markers are known by `ns` and `id`, and stay until they are replaced, deleted or expire.

    Args:
        known: The scenario's obstacles, whose meshes and clouds a marker can only refer to.

    Attributes:
        seconds: For which the scenario's obstacles that have a velocity have moved.
        is_hidden: The marked obstacles are a simulated world, of which only sensors tell.
    """

    def __init__(
        self, known: Sequence[Obstacle], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._shapes, self._clock = markers.shapes_by_label(known), clock
        self._entries: dict[tuple[str, int], _Entry] = {}
        self.seconds, self.is_hidden, self._held = 0.0, False, set[str]()
        self._sensed: dict[str, tuple[tuple[Obstacle, ...], str | None]] = {}

    @property
    def obstacles(self) -> tuple[Obstacle, ...]:
        """Where they are, and not how they move."""
        sensed = (each for seen, _ in self._sensed.values() for each in seen)
        return (*map(self._as_seen, () if self.is_hidden else self.marked), *sensed)

    @property
    def marked(self) -> tuple[Obstacle, ...]:
        """Those of the scenario and of markers, as they were stated."""
        return tuple(each for entry in self._entries.values() for each in entry.obstacles)

    @property
    def fault(self) -> str | None:
        """Why `obstacles` may not be all that there are."""
        if (count := len(self.obstacles)) > MAX_OBSTACLES:
            return f"the markers are {count:,} obstacles; leave at most {MAX_OBSTACLES:,}"
        faults = [entry.fault for entry in self._entries.values()]
        return next(filter(None, faults + [fault for _, fault in self._sensed.values()]), None)

    def message(self) -> MarkerArray:
        """All but what is sensed, whose many points would hold the bridge up."""
        drawn = []
        for entry in self._entries.values():
            for first in entry.obstacles[:1]:
                if first.velocity:
                    (entry.marker.pose.position,) = point_messages(self._as_seen(first).centre)
                drawn.append(entry.marker)
        return markers.whole_scene(drawn)

    def put_scenarios(self, obstacles: Sequence[Obstacle]) -> None:
        """Add the scenario's obstacles as they are, under the names that their markers have."""
        drawn = markers.obstacles_message(obstacles, 0).markers[1:]
        for marker, obstacle in zip(drawn, obstacles, strict=True):
            self._entries[marker.ns, marker.id] = _Entry(marker, math.inf, (obstacle,))

    def put_handled(self, names: Collection[str], obstacles: Sequence[Obstacle]) -> None:
        """Have just these of all that bear one of the names. The rest are in the hand."""
        self._entries = {key: e for key, e in self._entries.items() if key[0] not in names}
        self._held = set(names) - {each.name for each in obstacles}
        self.put_scenarios(obstacles)

    def put_sensed(self, source: str, obstacles: Sequence[Obstacle], fault: str | None) -> None:
        """Replace what a sensor sees, which no marker can delete."""
        self._sensed[source] = tuple(obstacles), fault

    def apply_serialised(self, messages: Sequence[bytes]) -> None:
        """As `apply` for each, but a marker that a later one replaces is not read."""
        newest: dict[tuple[str, int], Marker] = {}
        for message in messages:
            try:
                changes = unpacked(message, MarkerArray, MAX_MESSAGE_BYTES)
            except InputError as error:
                self._lose(f"a message was dropped, as {error}")
                continue
            for marker in changes.markers:
                if marker.action == Marker.DELETEALL:  # which those before it must not outlast
                    self.apply(MarkerArray(markers=[*newest.values(), marker]))
                    newest.clear()
                else:
                    newest[marker.ns, marker.id] = marker
        self.apply(MarkerArray(markers=list(newest.values())))

    def apply(self, message: MarkerArray) -> None:
        for marker in message.markers:
            key = marker.ns, marker.id
            if marker.action == Marker.DELETEALL:
                others = {k: e for k, e in self._entries.items() if marker.ns not in ("", k[0])}
                self._entries = others
            elif marker.action == Marker.DELETE or marker.type in markers.ANNOTATIONS:
                self._entries.pop(key, None)
            elif marker.ns in self._held:  # whoever tracks it goes on seeing it
                continue
            elif key not in self._entries and len(self._entries) >= _MAX_MARKERS:
                self._lose(f"there were over {_MAX_MARKERS:,} markers; send fewer")
            elif marker.points and self._points_beside(key) + len(marker.points) > _MAX_POINTS:
                self._lose(f"the markers had over {_MAX_POINTS:,} points; send fewer")
            else:
                self._entries[key] = self._read(marker)

    def expire(self) -> bool:
        """Drop the markers whose lifetime is over, and say whether there were any."""
        now, count = self._clock(), len(self._entries)
        self._entries = {key: e for key, e in self._entries.items() if e.expires > now}
        return len(self._entries) < count

    def _as_seen(self, obstacle: Obstacle) -> Obstacle:
        if not obstacle.velocity:
            return obstacle
        return obstacle.at(min(self.seconds, _FARTHEST / (math.hypot(*obstacle.velocity) or 1)))

    def _points_beside(self, key: tuple[str, int]) -> int:
        return sum(entry.points for other, entry in self._entries.items() if other != key)

    def _lose(self, why: str) -> None:
        fault = f"obstacles: {why}, and then a DELETEALL with the ns '{_LOST}'"
        self._entries[_LOST, 0] = _Entry(Marker(), math.inf, fault=fault)

    def _read(self, marker: Marker) -> _Entry:
        lifetime = marker.lifetime.sec + marker.lifetime.nanosec / 1e9
        expires = self._clock() + lifetime if lifetime > 0 else math.inf
        marker.lifetime.sec = marker.lifetime.nanosec = 0  # its end is passed on when it comes
        try:
            obstacles = markers.obstacles_of(marker, self._shapes)
        except InputError as error:
            return _Entry(Marker(), expires, fault=str(error))
        return _Entry(marker, expires, obstacles, points=len(marker.points))
