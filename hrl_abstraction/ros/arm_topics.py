"""A bridge's side of the one-arm topics, the same for the simulator and for a real arm."""

import time

from sensor_msgs.msg import JointState, Joy
from std_msgs.msg import String
from visualization_msgs.msg import Marker

from hrl_abstraction.ros import messages
from hrl_abstraction.ros.markers import arm_marker
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.scenario import Scenario

_DRAWING_PERIOD = 0.04  # s


class ArmPublisher:
    """Publishes `joint_states` and `contacts`, and for RViz `arm` and `robot_description`."""

    def __init__(self, node: HrlNode, scenario: Scenario) -> None:
        self.scenario, self._drawn_at = scenario, 0.0
        self._states = node.create_publisher(JointState, "joint_states", messages.STREAM)
        self._contacts = node.create_publisher(Joy, "contacts", messages.STREAM)
        self._markers = node.create_publisher(Marker, "arm", 1)
        self._description = node.create_publisher(String, "robot_description", messages.LATCHED)
        self._description.publish(String(data=scenario.robot.urdf))

    @property
    def is_heard(self) -> bool:
        """Whether anything listens."""
        return any(
            p.get_subscription_count() for p in (self._states, self._contacts, self._markers)
        )

    def publish(self, state: ArmState, stamp: int) -> None:
        """Show the first arm of a state."""
        joints, contact = messages.arm_messages(self.scenario.robot.joint_names, state, stamp)
        self._contacts.publish(contact)
        self._states.publish(joints)
        is_due = time.monotonic() > self._drawn_at + _DRAWING_PERIOD
        if is_due and self._markers.get_subscription_count():
            self._drawn_at = time.monotonic()
            self._markers.publish(arm_marker(self.scenario, state.positions[0], stamp))
