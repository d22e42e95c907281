"""The camera node's word to the bridge, and the bridge's watch over it.

Each cloud is answered by a message: a line with the fault, if any, and then the whole scene. The
bridge keeps the time itself, so a camera node that hangs holds the arm too.
"""

import json
import time
from collections.abc import Callable, Sequence

from std_msgs.msg import String

from hrl_abstraction.cameras.settings import SEEN
from hrl_abstraction.errors import HrlError, InputError
from hrl_abstraction.ros.cameras.parameters import CameraParameters
from hrl_abstraction.ros.messages import json_fields
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.ros.scene import Scene
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scene_lines import ObstacleLines

_TOPIC = "scene/camera"
_WATCH_PERIOD = 0.02  # s


class FeedWriter:
    """The camera node's end."""

    def __init__(self, node: HrlNode) -> None:
        self._publisher, self._codec = node.create_publisher(String, _TOPIC, 1), ObstacleLines(())

    def send(self, obstacles: Sequence[Obstacle], fault: str = "") -> None:
        lines = [json.dumps({"fault": fault}), *self._codec.write(obstacles)]
        self._publisher.publish(String(data="\n".join(lines)))


class FeedReader:
    """The bridge's end.

    Args:
        sense: Is given the obstacles and any fault, when either changes.

    Attributes:
        first_fault: Why the arm must be held until then.
    """

    def __init__(
        self,
        node: HrlNode,
        sense: Callable[[Sequence[Obstacle], str | None], None],
        parameters: CameraParameters,
    ) -> None:
        self._sense, self._codec = sense, ObstacleLines(())
        self._timeout = parameters.camera_timeout
        topic = node.resolve_topic_name(parameters.camera_topic)
        self._silence = f"no cloud on {topic} for {self._timeout:g} s"
        self._heard_at = 0.0
        self._text = ""
        self._obstacles: tuple[Obstacle, ...] = ()
        self.first_fault = f"{SEEN}: no cloud has come on {topic} yet"
        node.listen(String, _TOPIC, self._hear, 1)
        node.create_timer(_WATCH_PERIOD, self._watch)

    def _hear(self, message: String) -> None:
        self._heard_at = time.monotonic()
        if message.data == self._text:
            return
        self._text = message.data
        first, *lines = self._text.split("\n")
        try:
            [fault] = json_fields(first, fault=str)
            self._obstacles = self._obstacles if fault else self._codec.read(lines)
        except InputError as error:
            fault = f"{_TOPIC}: {error}"
        self._pass_on(fault)

    def _watch(self) -> None:
        if self._text and self._heard_at + self._timeout < time.monotonic():
            self._text = ""
            self._pass_on(self._silence)

    def _pass_on(self, fault: str) -> None:
        self._sense(self._obstacles, f"{SEEN}: {fault}" if fault else None)


def await_camera(node: HrlNode, scene: Scene, seconds: float) -> None:
    """So that no episode is spent waiting for the first cloud."""
    if not node.spin_until(lambda: scene.seen_at and not scene.fault, seconds):
        raise HrlError(f"after {seconds:g} s: {scene.fault or 'no bridge publishes the scene'}")
