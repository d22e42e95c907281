"""The scene on its topics: a goal on one of `goal_topics`, and obstacles."""

import dataclasses
import time
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from rclpy.qos import QoSProfile
from visualization_msgs.msg import MarkerArray

from hrl_abstraction.arrays import Floats
from hrl_abstraction.ros import markers
from hrl_abstraction.ros.goal_topics import GOAL_TOPICS, GoalTopic, topic_for
from hrl_abstraction.ros.marker_scene import MarkerScene
from hrl_abstraction.ros.messages import LATCHED, STREAM, stamp_of
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.world.scenario import Scenario

_HISTORY = QoSProfile(depth=STREAM.depth, durability=LATCHED.durability)  # each change counts
_EXPIRY_PERIOD = 0.1  # s


def scene_id(scenario: Scenario) -> int:
    """A checksum of goal and obstacles, by which a value map says what it was planned for."""
    parts = [
        _rounded(condition.matrix, condition.target, condition.radius)
        for condition in scenario.goal.conditions()
    ]
    for obstacle in scenario.obstacles:
        words = f"{obstacle.name} {obstacle.shape} {obstacle.solid.model_dump_json()}"
        parts += [words.encode(), _rounded(obstacle.centre, obstacle.rotation)]
    return zlib.crc32(b"".join(parts))


class Scene:
    """Keeps `scenario` in step with what anyone publishes, latched or not.

    Markers on `obstacles` are changes, whose result depends on all that came before. So only the
    bridge follows them, and the other nodes take the result from it, on `scene`.

    Args:
        on_change: Called after the goal, the obstacles or the fault have changed.
        latch: Be the bridge: publish the scene, and each change, for late listeners too.

    Attributes:
        fault: Why the obstacles are not all known. No arm may move meanwhile.
    """

    def __init__(
        self,
        node: HrlNode,
        scenario: Scenario,
        on_change: Callable[[], None] = lambda: None,
        latch: bool = False,
    ) -> None:
        self.scenario, self.id = scenario, scene_id(scenario)
        self.fault: str | None = None
        self._node, self._as_read, self._on_change = node, scenario, on_change
        self._markers = MarkerScene(scenario.obstacles)
        self._latch = _Latch(node, scenario) if latch else None
        # A latched subscription does not match a plain publisher, so each topic is heard twice.
        for qos in (LATCHED, STREAM):
            for topic in GOAL_TOPICS:
                node.listen(topic.message_type, topic.name, partial(self._hear_goal, topic), qos)
        if not self._latch:
            node.listen(MarkerArray, "scene", self._hear_markers, LATCHED)
            return
        self._markers.apply(markers.obstacles_message(scenario.obstacles, 0))
        self._latch.obstacles.publish(self._markers.message())
        for qos in (_HISTORY, STREAM):
            node.listen(MarkerArray, "obstacles", self._hear_markers, qos)
        node.create_timer(_EXPIRY_PERIOD, self._expire_markers)

    def _hear_goal(self, topic: GoalTopic, message: Any) -> None:
        if self._latch and stamp_of(message) in self._latch.stamps:
            return
        if self._adopt(goal=topic.goal_of(message, self._as_read)) and self._latch:
            self._latch.publish_goal(self.scenario)

    def _hear_markers(self, message: MarkerArray) -> None:
        self._markers.apply(message)
        self._follow_markers()

    def _expire_markers(self) -> None:
        if self._markers.expire():
            self._follow_markers()

    def _follow_markers(self) -> None:
        """While there is a fault the obstacles stay as they were, since it may hide one of them."""
        before, self.fault = self.fault, self._markers.fault
        is_new = not self.fault and self._adopt(obstacles=self._markers.obstacles)
        if self.fault != before:
            self._node.status["scene"] = self.fault or "understood"
            self._on_change()
        if self._latch and (is_new or self.fault != before):
            self._latch.obstacles.publish(self._markers.message())
            if self.fault:
                self._node.get_logger().error(f"holding the arm: {self.fault}")

    def _adopt(self, **change: Any) -> bool:
        scenario = dataclasses.replace(self.scenario, **change)
        if (new_id := scene_id(scenario)) == self.id:
            return False
        self.scenario, self.id = scenario, new_id
        self._on_change()
        return True


class _Latch:
    """Keeps the newest goal and obstacles for late listeners, and draws the goal for RViz."""

    def __init__(self, node: HrlNode, scenario: Scenario) -> None:
        self.stamps: set[int] = set()
        self._node, self._goal_topic = node, topic_for(scenario.goal)
        self._goals = self._goal_publisher()
        self._goal_views = node.create_publisher(MarkerArray, "target/view", LATCHED)
        self.obstacles = node.create_publisher(MarkerArray, "scene", LATCHED)
        self.publish_goal(scenario)

    def publish_goal(self, scenario: Scenario) -> None:
        if (topic := topic_for(scenario.goal)) != self._goal_topic:
            # Its last message goes with it, so a late listener hears of one goal only.
            self._node.destroy_publisher(self._goals)
            self._goal_topic = topic
            self._goals = self._goal_publisher()
        stamp = self._new_stamp()
        self._goals.publish(topic.message_of(scenario, stamp))
        self._goal_views.publish(markers.goal_message(scenario, stamp))

    def _goal_publisher(self) -> Any:
        topic = self._goal_topic
        return self._node.create_publisher(topic.message_type, topic.name, LATCHED)

    def _new_stamp(self) -> int:
        self.stamps.add(stamp := time.time_ns())
        return stamp


def _rounded(*arrays: Floats | float) -> bytes:
    """Without the last digits, which change on the way through a quaternion."""
    numbers = np.concatenate([np.ravel(array) for array in arrays])
    return np.round(numbers * 1e7).astype("<i8").tobytes()
