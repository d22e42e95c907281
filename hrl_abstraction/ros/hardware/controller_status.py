"""What ros2_control itself says of the controller behind a commands topic.

An inactive controller subscribes like an active one, and a command of the wrong length makes the
manager deactivate it. Neither shows on the topic.
"""

from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import ParameterValue
from rcl_interfaces.srv import GetParameters

from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.ros.runtime import HrlNode

ACTIVITY = "Controllers Activity"  # the manager's entry in /diagnostics, from Jazzy on
PARTIAL_GOALS = "allow_partial_joints_goal"
_ANSWER_SECONDS = 1.0
_REPORT_SECONDS = 2.0  # the manager reports once a second
_UNKNOWN_NODE = "_NODE_NAME_UNKNOWN_"


class ControllerStatus:
    """A driver that says nothing of itself passes, and the guard judges it by its motion."""

    def __init__(self, node: HrlNode, setup: Setup) -> None:
        self._node, self._setup, self._name = node, setup, ""
        self._states: dict[str, str] = {}
        node.create_subscription(DiagnosticArray, "/diagnostics", self._hear, 10)

    @property
    def fault(self) -> str | None:
        """By the manager's latest report."""
        if (state := self._states.get(f"{self._name}.state", "active")) == "active":
            return None
        return f"the controller {self._name} is {state}, and ignores commands; activate it"

    def preflight_fault(self) -> str | None:
        """Call it once the topic has a subscriber."""
        peer, theirs = self._controller()
        if not peer:
            return None
        self._name, ours = peer.node_name, self._setup.profile.addresses
        if cure := self._cure_for_joints(peer, ours, theirs):
            return (
                f"joints: are {', '.join(ours)}, and {self._name} takes {', '.join(theirs)}; {cure}"
            )
        self._node.spin_until(lambda: f"{self._name}.state" in self._states, _REPORT_SECONDS)
        return self.fault and f"commands_topic: {self.fault}"

    def _cure_for_joints(self, peer: Any, ours: list[str], theirs: list[str]) -> str | None:
        if not self._setup.profile.bus.takes_trajectories:
            return None if ours == theirs else "list the same, in the same order"
        if not set(ours) <= set(theirs):
            return "correct their names, or name the arm's controller"
        if len(ours) < len(theirs) and not self._parameter(peer, PARTIAL_GOALS).bool_value:
            return f"it would ignore every command, so set its {PARTIAL_GOALS}"
        return None

    def _controller(self) -> tuple[Any, list[str]]:
        """The subscriber that has a `joints` parameter, and its value."""
        node = self._node

        def peers() -> list[Any]:
            return list(node.get_subscriptions_info_by_topic(self._setup.profile.commands_topic))

        node.spin_until(lambda: all(p.node_name != _UNKNOWN_NODE for p in peers()), _ANSWER_SECONDS)
        for peer in peers():
            if peer.node_name != _UNKNOWN_NODE and (
                joints := self._parameter(peer, "joints").string_array_value
            ):
                return peer, list(joints)
        return None, []

    def _parameter(self, peer: Any, name: str) -> ParameterValue:
        """An unset one, if the node does not say."""
        node, where = self._node, f"{peer.node_namespace.rstrip('/')}/{peer.node_name}"
        client: Any = node.create_client(GetParameters, f"{where}/get_parameters")
        if not node.spin_until(client.service_is_ready, _ANSWER_SECONDS):
            return ParameterValue()
        answer = client.call_async(GetParameters.Request(names=[name]))
        values = answer.result().values if node.spin_until(answer.done, _ANSWER_SECONDS) else []
        return values[0] if values else ParameterValue()

    def _hear(self, message: DiagnosticArray) -> None:
        for status in message.status:
            if status.name.endswith(ACTIVITY):
                self._states |= {entry.key: entry.value for entry in status.values}
