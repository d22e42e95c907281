"""The obstacles that a stream of markers leaves, by RViz's rules."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from visualization_msgs.msg import Marker, MarkerArray

from hrl_abstraction.errors import InputError
from hrl_abstraction.ros import markers
from hrl_abstraction.world.obstacles import MAX_OBSTACLES, Obstacle


@dataclass(frozen=True)
class _Entry:
    marker: Marker
    expires: float
    obstacles: tuple[Obstacle, ...] = ()
    fault: str | None = None


class MarkerScene:
    """Markers are known by `ns` and `id`, and stay until they are replaced, deleted or expire.

    Args:
        known: The scenario's obstacles, whose meshes and clouds a marker can only refer to.
    """

    def __init__(
        self, known: Sequence[Obstacle], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._shapes, self._clock = markers.shapes_by_label(known), clock
        self._entries: dict[tuple[str, int], _Entry] = {}

    @property
    def obstacles(self) -> tuple[Obstacle, ...]:
        return tuple(each for entry in self._entries.values() for each in entry.obstacles)

    @property
    def fault(self) -> str | None:
        """Why `obstacles` may not be all that there are."""
        if (count := len(self.obstacles)) > MAX_OBSTACLES:
            return f"the markers are {count:,} obstacles; leave at most {MAX_OBSTACLES:,}"
        return next((entry.fault for entry in self._entries.values() if entry.fault), None)

    def message(self) -> MarkerArray:
        """The whole scene, from which another `MarkerScene` gets the same obstacles and fault."""
        return markers.whole_scene([entry.marker for entry in self._entries.values()])

    def apply(self, message: MarkerArray) -> None:
        for marker in message.markers:
            key = marker.ns, marker.id
            if marker.action == Marker.DELETEALL:
                others = {k: e for k, e in self._entries.items() if marker.ns not in ("", k[0])}
                self._entries = others
            elif marker.action == Marker.DELETE or marker.type in markers.ANNOTATIONS:
                self._entries.pop(key, None)
            else:
                self._entries[key] = self._read(marker)

    def expire(self) -> bool:
        """Drop the markers whose lifetime is over, and say whether there were any."""
        now, count = self._clock(), len(self._entries)
        self._entries = {key: e for key, e in self._entries.items() if e.expires > now}
        return len(self._entries) < count

    def _read(self, marker: Marker) -> _Entry:
        lifetime = marker.lifetime.sec + marker.lifetime.nanosec / 1e9
        expires = self._clock() + lifetime if lifetime > 0 else math.inf
        marker.lifetime.sec = marker.lifetime.nanosec = 0  # its end is passed on when it comes
        try:
            return _Entry(marker, expires, markers.obstacles_of(marker, self._shapes))
        except InputError as error:
            return _Entry(marker, expires, fault=str(error))
