"""The goal and the obstacles as every node has them, which is as the bridge last said.

Users' messages are changes, whose result depends on all that came before. So only the bridge
follows them, in its `SceneKeeper`. It latches the whole result on `scene/goal` and
`scene/obstacles`, of which a node hears the newest and never a queue.
"""

import dataclasses
import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass

from std_msgs.msg import String

from hrl_abstraction.errors import InputError
from hrl_abstraction.ros.messages import LATCHED, json_fields
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.scene_lines import ObstacleLines, goal_line, goal_of

GOAL, OBSTACLES, PROGRESS = "scene/goal", "scene/obstacles", "scene/progress"
FINISH_STEP = "finish_step"
KEEPS_RUNNING = "publish on target or obstacles to move the arm; Ctrl-C ends"


@dataclass(frozen=True)
class Order:
    """One request for a goal. The same goal may be asked for again.

    Attributes:
        number: The bridge counts them from 0, which is the scenario's own.
        stamp: Its message's, in nanoseconds, by which its sender knows it.
        seconds: When it came, on the bridge's clock.
    """

    number: int = 0
    stamp: int = 0
    seconds: float = 0.0
    is_cancelled: bool = False


class Scene:
    """Keeps `scenario` in step with the bridge's. What has not changed stays the same object.

    Args:
        on_change: Called after any of the attributes has changed.

    Attributes:
        order: What asked for the goal.
        lines: The obstacles as text, and `goal_line` the goal.
        seen_at: When the obstacles were as they are here, in seconds on the bridge's clock.
        fault: Why the obstacles are not all known. No arm may move meanwhile.
    """

    def __init__(
        self, node: HrlNode, scenario: Scenario, on_change: Callable[[], None] = lambda: None
    ) -> None:
        self.scenario, self.order, self.seen_at = scenario, Order(), 0.0
        self.fault: str | None = None
        self._node, self._on_change = node, on_change
        self._codec = ObstacleLines([*scenario.obstacles, *filter(None, [scenario.robot.holding])])
        self.goal_line, self.lines = goal_line(scenario.goal), self._codec.write(scenario.obstacles)
        self._reported: tuple[int, str, str] | None = None
        self._connect()

    @property
    def id(self) -> int:
        """A checksum of goal and obstacles, by which a value map says what it was planned for."""
        return zlib.crc32("\n".join([self.goal_line, *self.lines]).encode())

    def report(self, state: str, cause: str = "") -> None:
        """Tell the bridge, for its `feedback`, how the arm's driver fares with the goal."""
        report = self.order.number, state, cause
        if report != self._reported:
            self._reported = report
            self._pass_on(*report)

    def _connect(self) -> None:
        self._node.listen(String, GOAL, self._hear_goal, LATCHED)
        self._node.listen(String, OBSTACLES, self._hear_obstacles, LATCHED)
        self._progress = self._node.create_publisher(String, PROGRESS, LATCHED)

    def _pass_on(self, number: int, state: str, cause: str) -> None:
        fields = {"number": number, "state": state, "cause": cause}
        self._progress.publish(String(data=json.dumps(fields)))

    def _hear_goal(self, message: String) -> None:
        first, _, text = message.data.partition("\n")
        order = Order(*json_fields(first, number=int, stamp=int, seconds=float, is_cancelled=bool))
        if text != self.goal_line:
            self._replace(goal=goal_of(text, self.scenario.robot))
        self.order, self.goal_line = order, text
        self._on_change()

    def _hear_obstacles(self, message: String) -> None:
        first, *lines = message.data.split("\n")
        try:
            self.seen_at, fault = json_fields(first, seen_at=float, fault=str)
            if lines != self.lines:
                self._replace(obstacles=self._codec.read(lines))
            self.lines, self.fault = lines, fault or None
        except InputError as error:
            self.fault = f"{OBSTACLES}: {error}; give every node the bridge's scenario"
        self._on_change()

    def _replace(self, **change: object) -> None:
        self.scenario = dataclasses.replace(self.scenario, **change)  # type: ignore[arg-type]
