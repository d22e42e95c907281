"""What becomes of each goal, on `feedback`. A message has the stamp of the goal that it is about.

The bridge alone publishes it, so its messages are in order whatever drives the arm.
"""

import math
from collections.abc import Callable

from action_msgs.msg import GoalInfo
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.qos import QoSProfile

from hrl_abstraction.ros import messages
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.ros.scene import Scene
from hrl_abstraction.world.plant import ArmState

FEEDBACK = QoSProfile(depth=100, durability=messages.LATCHED.durability)
_PERIOD = 0.1  # s between messages while the state stays the same
_SETTLING_SECONDS = 0.1  # at the goal, so that passing through it is not reaching it
ENDS = ("reached", "failed", "cancelled")
_LEVELS = {
    **dict.fromkeys(["blocked", "held", "cancelled", "replaced"], DiagnosticStatus.WARN),
    **dict.fromkeys(["failed", "refused"], DiagnosticStatus.ERROR),
}


def feedback_message(stamp: int, state: str, cause: str = "", **more: object) -> DiagnosticArray:
    """One status, whose `message` is the state, and whose values are the rest."""
    values = [KeyValue(key=key, value=str(each)) for key, each in {"cause": cause, **more}.items()]
    level = _LEVELS.get(state, DiagnosticStatus.OK)
    status = DiagnosticStatus(level=level, name="goal", message=state, values=values)
    return DiagnosticArray(header=messages.header(stamp), status=[status])


class Feedback:
    """Puts together what the bridge sees of the arm, and what the arm's driver reports."""

    def __init__(self, node: HrlNode, scene: Scene, clock: Callable[[], float]) -> None:
        self._scene, self._clock, self._order = scene, clock, scene.order
        self._publisher = node.create_publisher(DiagnosticArray, "feedback", FEEDBACK)
        self._arm: ArmState | None = None
        self._stop, self._contact, self._driver = "", "", (-1, "", "")
        self._met_since = self._due = math.inf
        self._said, self._said_at = ("", ""), -math.inf

    def restart(self) -> None:
        """Begin the goal's time, and forget any contact. A reset does so too."""
        self._contact, self._due = "", self._clock() + self._scene.scenario.duration

    def watch(self, arm: ArmState | None, stop: str = "") -> None:
        """Take the first arm's newest state, if there is one, and why a guard has stopped it."""
        scenario, self._stop = self._scene.scenario, stop
        if arm:
            self._arm = arm
            if arm.contacts[0] and not self._contact:
                culprits = scenario.collider.contact_at(arm.positions[0], within=0.01)
                self._contact = culprits or "the arm touched something"
        self._judge()

    def hear_driver(self, number: int, state: str, cause: str) -> None:
        """Take what a `Scene.report` says."""
        self._driver = number, state, cause
        self._judge()

    def follow_order(self) -> None:
        """Answer a new goal, or a cancellation."""
        before, self._order = self._order, self._scene.order
        if self._order.number != before.number:
            if self._arm and self._said[0] not in ENDS:
                self.dismiss(before.stamp, "replaced")
            self._said = "", ""
            self.restart()
        self._judge()

    def dismiss(self, stamp: int, state: str, cause: str = "") -> None:
        """Give the last word on a goal that is not in force."""
        self._publisher.publish(feedback_message(stamp, state, cause))

    def goal_info(self) -> GoalInfo:
        """The goal in force."""
        return GoalInfo(stamp=messages.header(self._order.stamp).stamp)

    def _judge(self) -> None:
        if not self._arm:
            return
        scenario, pose, now = self._scene.scenario, self._arm.positions[:1], self._clock()
        is_met = scenario.goal.is_met(scenario.robot, pose)[0]
        self._met_since = min(self._met_since, now) if is_met else math.inf
        if (state := self._state(now)) == self._said and now < self._said_at + _PERIOD:
            return
        self._said, self._said_at = state, now
        if state[0] == "reached":
            self._due = math.inf
        distance = float(scenario.goal.errors(scenario.robot, pose)[0])
        about = {"distance": f"{distance:.6f}", "goal": self._scene.goal_line}
        self._publisher.publish(feedback_message(self._order.stamp, *state, **about))

    def _state(self, now: float) -> tuple[str, str]:
        number, state, cause = self._driver
        if number != self._order.number:
            state, cause = "planning", ""
        if self._order.is_cancelled:
            return "cancelled", ""
        if fault := self._stop or self._contact:
            return "failed", fault
        if self._scene.fault:
            state, cause = "held", self._scene.fault
        elif now >= self._met_since + _SETTLING_SECONDS and state != "giving way":
            return "reached", ""
        if now > self._due and state != "failed":
            duration = self._scene.scenario.duration
            return "failed", f"not reached in {duration:g} s: {cause or f'still {state}'}"
        return state, cause
