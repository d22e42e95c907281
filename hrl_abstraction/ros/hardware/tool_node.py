"""A node that belongs to no experiment, and so outlives the death of any node in one."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import rclpy
from rclpy.signals import SignalHandlerOptions

from hrl_abstraction.interrupts import deferred_interrupts
from hrl_abstraction.ros.runtime import HrlNode, discovery_range


@contextmanager
def tool_node(name: str, ros_arguments: Sequence[str] = ()) -> Iterator[HrlNode]:
    """Within the block, Ctrl-C makes the node's waits raise InterruptError."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = discovery_range(os.environ)
    with deferred_interrupts():
        rclpy.init(args=list(ros_arguments), signal_handler_options=SignalHandlerOptions.NO)
        try:
            yield HrlNode(name)
        finally:
            rclpy.shutdown()
