"""The newest value map on the topic, if it was planned for the present scene."""

import numpy as np
from sensor_msgs.msg import PointCloud2

from hrl_abstraction.abstraction.value_map import ValueMap, from_columns
from hrl_abstraction.errors import InputError
from hrl_abstraction.ros import messages
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.ros.scene import Scene


class MapListener:
    """A map without a `scene` field, as a user's own planner may send, is taken on trust."""

    def __init__(self, node: HrlNode, scene: Scene) -> None:
        self._node, self._scene = node, scene
        self._map: ValueMap | None = None
        self._planned_for: int | None = None
        self.planning_seconds, self._learned_until = 0.0, 0.0
        node.listen(PointCloud2, "value_map", self._hear, messages.LATCHED)

    @property
    def current(self) -> ValueMap | None:
        return self._map if self._planned_for in (None, self._scene.id) else None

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

    def _hear(self, message: PointCloud2) -> None:
        self._map = None
        if not message.width:  # the planner found no route
            return
        table = messages.table_of(message)
        if any(np.isnan(column).any() for column in table.values()):
            raise InputError("it holds NaN; give infinite cost to a state with no way")
        try:
            self._map = from_columns(table)
        except (KeyError, ValueError):
            raise InputError(
                "it needs value, cost, and NAME and extent_NAME for each axis"
            ) from None
        self._planned_for = int(table["scene"][0]) if "scene" in table else None
        self._learned_until = float(table.get("learned_until", [0.0])[0])
        self.planning_seconds += float(table.get("planning_seconds", [0.0])[0])
