"""Several real nodes in the test's own process."""

import time
import uuid

import pytest
import rclpy
from visualization_msgs.msg import MarkerArray

from hrl_abstraction.ros.messages import LATCHED
from hrl_abstraction.ros.runtime import HrlNode


class Graph:
    """Nodes of this process, in a namespace of their own."""

    def __init__(self):
        self.nodes = []
        self.user = self.new_node()

    def new_node(self):
        self.nodes.append(HrlNode(f"node{len(self.nodes)}"))
        return self.nodes[-1]

    def wait(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            for node in self.nodes:
                node.spin_once(0.001)

    def send(self, topic, message):
        publisher = self.user.create_publisher(type(message), topic, 10)
        self.wait(publisher.get_subscription_count)
        publisher.publish(message)

    def latched(self, topic):
        heard = []
        self.user.create_subscription(MarkerArray, topic, heard.append, LATCHED)
        self.wait(lambda: heard)
        return heard[0].markers[1:]


@pytest.fixture
def graph():
    rclpy.init(args=["--ros-args", "-r", f"__ns:=/t{uuid.uuid4().hex[:8]}"])
    yield (graph := Graph())
    for node in graph.nodes:
        node.destroy_node()
    rclpy.shutdown()
