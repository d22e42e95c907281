"""The bridge's scene for RViz and for users' nodes, latched: `scene`, and the goal's topics."""

import math
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from visualization_msgs.msg import MarkerArray

from hrl_abstraction.ros import markers
from hrl_abstraction.ros.goal_topics import topic_for
from hrl_abstraction.ros.messages import LATCHED
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.world.scenario import Scenario

_TIME_SHARE = 0.05  # of the bridge's, at most, for each view
_QUIET_SECONDS = 0.3  # without a change, after which a view that nobody hears is latched
_ECHOES = 1000  # that may be on their way back; ten times what a subscription keeps


class _View:
    """A mesh takes tens of milliseconds to publish, so a stream of changes is thinned."""

    def __init__(self, publish: Callable[[], None], is_heard: Callable[[], object]) -> None:
        self._publish, self._is_heard = publish, is_heard
        self._changed_at, self._free_at = math.inf, 0.0
        publish()

    def refresh(self) -> None:
        """Publish now, or else leave it to `catch_up`."""
        self._changed_at = time.monotonic()
        self.catch_up()

    def catch_up(self) -> None:
        now = time.monotonic()
        if now < max(self._changed_at, self._free_at):
            return
        if self._is_heard() or now > self._changed_at + _QUIET_SECONDS:
            self._changed_at, began = math.inf, time.thread_time()
            self._publish()
            self._free_at = now + (time.thread_time() - began) / _TIME_SHARE


class SceneViews:
    """Call `refresh` on `goal` or `obstacles` after a change, and `catch_up` now and then."""

    def __init__(
        self, node: HrlNode, scenario: Callable[[], Scenario], drawn: Callable[[], MarkerArray]
    ) -> None:
        self._node, self._scenario, self._topic = node, scenario, topic_for(scenario().goal)
        self._echoes: deque[int] = deque(maxlen=_ECHOES)
        self._goals = self._goal_publisher()
        self._goal_markers = node.create_publisher(MarkerArray, "target/view", LATCHED)
        scene = node.create_publisher(MarkerArray, "scene", LATCHED)
        self.goal = _View(self._publish_goal, lambda: True)
        self.obstacles = _View(lambda: scene.publish(drawn()), scene.get_subscription_count)

    def catch_up(self) -> None:
        """Publish what was put off."""
        self.goal.catch_up()
        self.obstacles.catch_up()

    def is_echo(self, stamp: int) -> bool:
        """Whether a goal with this stamp is one that was latched here."""
        return stamp in self._echoes

    def _publish_goal(self) -> None:
        scenario = self._scenario()
        if (topic := topic_for(scenario.goal)) != self._topic:
            # Its last message goes with it, so a late listener hears of one goal only.
            self._node.destroy_publisher(self._goals)
            self._topic = topic
            self._goals = self._goal_publisher()
        self._echoes.append(stamp := time.time_ns())
        self._goals.publish(topic.message_of(scenario, stamp))
        self._goal_markers.publish(markers.goal_message(scenario, stamp))

    def _goal_publisher(self) -> Any:
        return self._node.create_publisher(self._topic.message_type, self._topic.name, LATCHED)
