"""The scene on its topics: a goal on one of `goal_topics`, and `obstacles`."""

import dataclasses
import time
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from visualization_msgs.msg import MarkerArray

from hrl_abstraction.arrays import Floats
from hrl_abstraction.ros import markers
from hrl_abstraction.ros.goal_topics import GOAL_TOPICS, GoalTopic, topic_for
from hrl_abstraction.ros.messages import LATCHED, STREAM, stamp_of
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.world.scenario import Scenario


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

    Args:
        on_change: Called after the goal or the obstacles have changed.
        latch: Publish the scene, and each change again, so that late listeners get the newest.
            The bridge does.
    """

    def __init__(
        self,
        node: HrlNode,
        scenario: Scenario,
        on_change: Callable[[], None] = lambda: None,
        latch: bool = False,
    ) -> None:
        self.scenario, self.id = scenario, scene_id(scenario)
        self._as_read, self._on_change = scenario, on_change
        self._latch = _Latch(node, scenario) if latch else None
        # A latched subscription does not match a plain publisher, so each topic is heard twice.
        for qos in (LATCHED, STREAM):
            for topic in GOAL_TOPICS:
                node.listen(topic.message_type, topic.name, partial(self._hear_goal, topic), qos)
            node.listen(MarkerArray, "obstacles", self._hear_obstacles, qos)

    def _hear_goal(self, topic: GoalTopic, message: Any) -> None:
        if self._is_own(message):
            return
        if self._adopt(goal=topic.goal_of(message, self._as_read)) and self._latch:
            self._latch.publish_goal(self.scenario)

    def _hear_obstacles(self, message: MarkerArray) -> None:
        if message.markers and self._is_own(message.markers[0]):
            return
        obstacles = markers.obstacles_of(message, self._as_read.obstacles)
        if self._adopt(obstacles=obstacles) and self._latch:
            self._latch.publish_obstacles(self.scenario)

    def _is_own(self, message: Any) -> bool:
        return self._latch is not None and stamp_of(message) in self._latch.stamps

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
        self._obstacles = node.create_publisher(MarkerArray, "obstacles", LATCHED)
        self.publish_goal(scenario)
        self.publish_obstacles(scenario)

    def publish_goal(self, scenario: Scenario) -> None:
        if (topic := topic_for(scenario.goal)) != self._goal_topic:
            # Its last message goes with it, so a late listener hears of one goal only.
            self._node.destroy_publisher(self._goals)
            self._goal_topic = topic
            self._goals = self._goal_publisher()
        stamp = self._new_stamp()
        self._goals.publish(topic.message_of(scenario, stamp))
        self._goal_views.publish(markers.goal_message(scenario, stamp))

    def publish_obstacles(self, scenario: Scenario) -> None:
        self._obstacles.publish(markers.obstacles_message(scenario.obstacles, self._new_stamp()))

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
