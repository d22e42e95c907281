"""The bridge's scene: it takes anyone's goals, obstacles and cancellations, and passes them on."""

import json
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, replace
from functools import partial

from action_msgs.srv import CancelGoal
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from hrl_abstraction.cameras.settings import SEEN
from hrl_abstraction.errors import InputError
from hrl_abstraction.ros.any_publisher import Inbox, listen_to_anyone
from hrl_abstraction.ros.cameras.feed import FeedReader
from hrl_abstraction.ros.cameras.parameters import CameraParameters
from hrl_abstraction.ros.feedback import Feedback
from hrl_abstraction.ros.goal_topics import GOAL_TOPICS, GoalTopic
from hrl_abstraction.ros.hardware.serialised import stamp_in
from hrl_abstraction.ros.marker_scene import MarkerScene
from hrl_abstraction.ros.messages import LATCHED, json_fields
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.ros.scene import GOAL, OBSTACLES, PROGRESS, Order, Scene
from hrl_abstraction.ros.scene_views import SceneViews
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.scene_lines import goal_line

_CHORE_PERIOD = 0.05  # s


class SceneKeeper(Scene):
    """The one `Scene` of a namespace that listens to users.

    Args:
        clock: The arm's time in seconds, by which obstacles' motion and a goal's age are judged.
        camera: Its scene is added. A simulated one alone tells of the `marked` obstacles.

    Attributes:
        feedback: The bridge shows it each state of the arm.
        goal_lock: Why users' goals are refused for now.
    """

    def __init__(
        self,
        node: HrlNode,
        scenario: Scenario,
        on_change: Callable[[], None] = lambda: None,
        clock: Callable[[], float] = time.monotonic,
        camera: CameraParameters | None = None,
    ) -> None:
        self._as_read, self._clock = scenario, clock
        self.goal_lock: str | None = None
        self._markers = MarkerScene(scenario.obstacles)
        self._markers.put_scenarios(scenario.obstacles)
        self._camera = camera if camera and camera.has_camera else None
        self._markers.is_hidden = is_hidden = bool(camera and camera.simulates_camera)
        super().__init__(
            node, replace(scenario, obstacles=()) if is_hidden else scenario, on_change
        )

    def set_goal(self, goal: Goal, stamp: int = 0) -> None:
        """Put a goal in force, as a message with this stamp does."""
        if (line := goal_line(goal)) != self.goal_line:
            self.goal_line = line
            self._replace(goal=goal)
        self._set_order(Order(self.order.number + 1, stamp or time.time_ns(), self._clock()))
        self._views.goal.refresh()

    def take_leg(self, leg: Scenario, handled: Collection[str]) -> None:
        """Have its goal, its robot with what that holds, and its obstacles of these names."""
        self._replace(robot=leg.robot, task=())
        self._markers.put_handled(handled, [each for each in leg.obstacles if each.name in handled])
        self._follow_markers()
        self.set_goal(leg.goal)

    def sense(self, source: str, obstacles: Sequence[Obstacle], fault: str | None = None) -> None:
        """Replace what a sensor in this process sees. With a fault, the arm is held."""
        self._markers.put_sensed(source, obstacles, fault)
        self._follow_markers()

    def move_to(self, seconds: float) -> None:
        """Put the obstacles that have a velocity where they are at this time of an episode."""
        if self._as_read.movers:
            self._markers.seconds = seconds
            self._follow_markers()

    @property
    def marked(self) -> tuple[Obstacle, ...]:
        """What a simulator holds: the obstacles with their velocities, and nothing only sensed."""
        return self._markers.marked

    def _connect(self) -> None:
        node = self._node
        if self._camera:  # before anything is published, so that no node takes the scene for known
            self.fault = FeedReader(node, partial(self.sense, SEEN), self._camera).first_fault
            self._markers.put_sensed(SEEN, (), self.fault)
        self._goals = node.create_publisher(String, GOAL, LATCHED)
        self._obstacles = node.create_publisher(String, OBSTACLES, LATCHED)
        self.feedback = Feedback(node, self, self._clock)
        self._views = SceneViews(node, lambda: self.scenario, self._markers.message)
        self.seen_at = self._clock()
        self._publish_goal()
        self._publish_obstacles()
        self._targets = Inbox(node, self._take_targets)
        for topic in GOAL_TOPICS:
            hear = partial(self._hear_target, topic)
            listen_to_anyone(node, topic.message_type, topic.name, hear)
        listen_to_anyone(node, MarkerArray, "obstacles", Inbox(node, self._take_markers).put)
        node.listen(String, PROGRESS, self._hear_progress, LATCHED)
        node.create_service(CancelGoal, "cancel", self._serve_cancel)
        node.create_timer(_CHORE_PERIOD, self._do_chores)

    def _pass_on(self, number: int, state: str, cause: str) -> None:
        self.feedback.hear_driver(number, state, cause)

    def _hear_progress(self, message: String) -> None:
        self._pass_on(*json_fields(message.data, number=int, state=str, cause=str))

    def _hear_target(self, topic: GoalTopic, message: bytes) -> None:
        if not self._views.is_echo(stamp := stamp_in(message)):
            self._targets.put((topic, stamp, message))

    def _take_targets(self, waiting: list[tuple[GoalTopic, int, bytes]]) -> None:
        """The newest that states a goal counts, and those before it are not even read."""
        while waiting:
            topic, stamp, message = waiting.pop()
            try:
                if self.goal_lock:
                    raise InputError(f"{self.goal_lock}; wait until all steps are done")
                goal = topic.goal_in(message, self._as_read)
            except InputError as error:
                self.feedback.dismiss(stamp, "refused", str(error))
                self._node.refuse(topic.name, error)
                continue
            for passed in {it for _, it, _ in waiting} - {0, stamp, self.order.stamp}:
                self.feedback.dismiss(passed, "replaced")
            is_repeat = stamp == self.order.stamp if stamp else not self.order.is_cancelled
            if not (is_repeat and goal_line(goal) == self.goal_line):
                self.set_goal(goal, stamp)
            return

    def _serve_cancel(
        self, request: CancelGoal.Request, response: CancelGoal.Response
    ) -> CancelGoal.Response:
        """As for an action: a stamp cancels a goal of that time or earlier, and none any goal."""
        self._targets.hand_on()
        until = request.goal_info.stamp.sec * 10**9 + request.goal_info.stamp.nanosec
        if until and self.order.stamp > until:
            response.return_code = response.ERROR_UNKNOWN_GOAL_ID
        elif self.order.is_cancelled:
            response.return_code = response.ERROR_GOAL_TERMINATED
        else:
            self._set_order(replace(self.order, is_cancelled=True))
            response.goals_canceling = [self.feedback.goal_info()]
        return response

    def _set_order(self, order: Order) -> None:
        self.order = order
        self._publish_goal()
        self._on_change()
        self.feedback.follow_order()

    def _take_markers(self, waiting: list[bytes]) -> None:
        self._markers.apply_serialised(waiting)
        self._follow_markers()

    def _do_chores(self) -> None:
        if self._markers.expire():
            self._follow_markers()
        self._views.catch_up()

    def _follow_markers(self) -> None:
        """While there is a fault the obstacles stay as they were, since it may hide one of them."""
        before, self.fault = self.fault, self._markers.fault
        obstacles = self.scenario.obstacles if self.fault else self._markers.obstacles
        if (lines := self._codec.write(obstacles)) != self.lines:
            self.lines = lines
            self._replace(obstacles=obstacles)
        elif self.fault == before and not self._markers.is_hidden:
            return
        self.seen_at = self._clock()
        self._publish_obstacles()
        self._on_change()
        self._views.obstacles.refresh()
        if self.fault != before:
            self._node.status["scene"] = self.fault or "understood"
            if self.fault:
                self._node.get_logger().error(f"holding the arm: {self.fault}")

    def _publish_goal(self) -> None:
        self._goals.publish(String(data=f"{json.dumps(asdict(self.order))}\n{self.goal_line}"))

    def _publish_obstacles(self) -> None:
        first = json.dumps({"seen_at": self.seen_at, "fault": self.fault or ""})
        self._obstacles.publish(String(data="\n".join([first, *self.lines])))
