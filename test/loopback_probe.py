"""Run with nothing set, in a network namespace of its own: prints where our node listens."""

import json
import os
import socket
import subprocess
import sys

import psutil

DRIVER = """
import rclpy
from std_msgs.msg import String

rclpy.init()
node = rclpy.create_node("driver")
answers = node.create_publisher(String, "answers", 1)
node.create_subscription(String, "questions", answers.publish, 1)
rclpy.spin(node)
"""


def main():
    from std_msgs.msg import String

    from hrl_abstraction.ros.runtime import tool_node

    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    driver, heard = subprocess.Popen([sys.executable, "-c", DRIVER], env=os.environ.copy()), []
    try:
        with tool_node("probe") as node:
            node.listen(String, "answers", heard.append, 1)
            questions = node.create_publisher(String, "questions", 1)
            node.create_timer(0.1, lambda: questions.publish(String()))
            node.wait_for(lambda: heard, 60, "the driver did not answer")
            print(json.dumps([each.laddr.ip for each in psutil.Process().net_connections()]))
    finally:
        driver.kill()  # rclpy's own handler can miss a SIGTERM
        driver.wait()


if __name__ == "__main__":
    main()
