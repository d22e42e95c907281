"""How a node ends."""

import pytest

pytest.importorskip("rclpy", reason="no ROS 2 is installed")

from rclpy.exceptions import InvalidHandle

from hrl_abstraction.ros.runtime import tool_node


def test_a_node_is_destroyed_before_its_process_exits_or_jazzy_would_crash():
    with tool_node("brief") as node:
        node.spin_quickly()
        timer = node.create_timer(1.0, print)
    with pytest.raises(InvalidHandle):
        timer.reset()
