"""A process that answers each state at once, unread: the least that any bridge in rclpy takes."""

import sys
from contextlib import suppress

from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from hrl_abstraction.errors import InterruptError
from hrl_abstraction.ros.hardware.controller import STATES
from hrl_abstraction.ros.hardware.preflight import COMMANDS
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.runtime import HrlNode, tool_node


def _echo(node: HrlNode) -> None:
    experiment = node.read_parameters(Experiment)
    profile = experiment.load_setup(experiment.load_scenario()).profile
    assert profile.emulated, "it has no guard"
    node.spin_quickly()
    commands = node.create_publisher(Float64MultiArray, profile.commands_topic, COMMANDS)
    nothing = Float64MultiArray(data=[0.0] * len(profile.joints))
    node.create_subscription(
        JointState, profile.states_topic, lambda _: commands.publish(nothing), STATES, raw=True
    )
    node.serve()


if __name__ == "__main__":
    with suppress(InterruptError), tool_node("echo", sys.argv) as node:
        _echo(node)
