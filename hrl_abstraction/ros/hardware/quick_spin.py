"""Spin a node that is in a real arm's loop with as little delay as rclpy allows."""

from typing import Any

from hrl_abstraction.ros.runtime import HrlNode


def spin_quickly(node: HrlNode) -> None:
    """The usual executor rebuilds its wait set for each message, which takes most of the loop."""
    try:
        from rclpy.experimental import EventsExecutor
    except ImportError:  # early releases of Jazzy
        return
    node._spinner.remove_node(node)
    executor: Any = EventsExecutor()
    executor.add_node(node)
    node._spinner = executor
