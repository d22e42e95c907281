"""The planner's newest answer: a value map, or why there is none."""

import json
from collections.abc import Callable

import numpy as np
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String

from hrl_abstraction.abstraction.value_map import ValueMap, from_columns
from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.ros import messages
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.ros.scene import Scene

NO_ROUTE = "value_map/no_route"
MAX_MAP_BYTES = 200_000_000
_SAME_GOAL = 0.05  # m that a streamed goal may have moved since it was found to be blocked


def no_route_message(stamp: int, cause: str, target: Floats) -> String:
    """Why the map with this stamp is empty."""
    return String(data=json.dumps({"stamp": stamp, "cause": cause, "target": target.tolist()}))


class MapListener:
    """A map without a `scene` field, as a user's own planner may send, is taken on trust.

    Args:
        check: Raises an InputError for such a map that cannot be used.

    Attributes:
        newest: Whichever scene it was planned for.
    """

    def __init__(
        self, node: HrlNode, scene: Scene, check: Callable[[ValueMap], None] = lambda _: None
    ) -> None:
        self._node, self._scene, self._check = node, scene, check
        self.newest: ValueMap | None = None
        self.has_answer, self.planning_seconds, self._learned_until = False, 0.0, 0.0
        self._planned_for: int | None = None
        self._stamp, self._refusal, self._no_route = 0, "", (-1, "", np.zeros(3))
        node.listen(PointCloud2, "value_map", self._hear, messages.LATCHED, raw=True)
        node.listen(String, NO_ROUTE, self._hear_why, messages.LATCHED)

    @property
    def is_on_trust(self) -> bool:
        return self._planned_for is None

    @property
    def current(self) -> ValueMap | None:
        """The newest, if it was planned for the present scene."""
        return self.newest if self._planned_for in (None, self._scene.id) else None

    @property
    def no_route(self) -> str | None:
        """Why there is no map, unless that was said of another goal."""
        if self.newest or not self.has_answer:
            return None
        if self.is_on_trust:
            return self._refusal or "the planner found no route"
        stamp, cause, target = self._no_route
        moved = np.linalg.norm(self._scene.scenario.target_point - target)
        return cause if stamp == self._stamp and moved < _SAME_GOAL else None

    def wait(self, seconds: float, learned_until: float = 0.0) -> ValueMap:
        """The map for the present scene, once the planner has sent it.

        Args:
            learned_until: The stamp of a state that a learned map must have taken in.
        """
        self._node.wait_for(
            lambda: self.current and self._learned_until >= learned_until,
            seconds,
            "the planner sent no value_map for this scene",
        )
        assert self.current is not None
        return self.current

    def _hear(self, message: bytes) -> None:
        self.newest, self.has_answer, self._planned_for, self._refusal = None, True, None, ""
        try:
            self._read(messages.unpacked(message, PointCloud2, MAX_MAP_BYTES))
        except InputError as error:
            self._planned_for, self._refusal = None, f"value_map: {error}"
            raise

    def _read(self, cloud: PointCloud2) -> None:
        self._stamp = messages.stamp_of(cloud)
        if not (cloud.width and cloud.data):  # the planner found no route
            self._planned_for = -1 if any(each.name == "scene" for each in cloud.fields) else None
            return
        table = messages.table_of(cloud)
        for name, column in table.items():
            if (np.isnan(column) if name == "cost" else ~np.isfinite(column)).any():
                raise InputError(f"{name} is not finite; only the cost of no way may be infinite")
        try:
            value_map = from_columns(table)
        except (KeyError, ValueError):
            raise InputError(
                "it needs value, cost, and NAME and extent_NAME for each axis"
            ) from None
        if "scene" in table:
            self._planned_for = int(table["scene"][0])
        else:
            self._check(value_map)
        self.newest = value_map
        self._learned_until = float(table.get("learned_until", [0.0])[0])
        self.planning_seconds += float(table.get("planning_seconds", [0.0])[0])

    def _hear_why(self, message: String) -> None:
        self._no_route = tuple(
            messages.json_fields(message.data, stamp=int, cause=str, target=_point)
        )


def _point(numbers: object) -> Floats:
    return np.array(numbers, float).reshape(3)
