"""`mode:=optimize`, watched from outside by a plain ROS node."""

import json
import subprocess
import sys
import time

import numpy as np
import pytest

rclpy = pytest.importorskip("rclpy")

from geometry_msgs.msg import Point, PointStamped  # noqa: E402
from rclpy.executors import SingleThreadedExecutor  # noqa: E402
from rclpy.qos import DurabilityPolicy, QoSProfile  # noqa: E402
from sensor_msgs.msg import JointState  # noqa: E402
from trajectory_msgs.msg import JointTrajectory  # noqa: E402

pytestmark = pytest.mark.xdist_group("real_time")  # one at a time, as each has several processes
LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# A long period and a gentle motion, so that a busy machine's late commands do no harm.
SLOW_BALL = """
robot: ball
start: [-0.1, 0]
target: [0.1, 0]
tolerance: 0.04
control_period: 0.2
duration: 4
"""


class Watcher:
    def __init__(self, folder, *arguments, file="reacher.launch.xml"):
        (folder / "ball.yaml").write_text(SLOW_BALL)
        self.context = rclpy.Context()
        self.context.init()
        self.node = rclpy.create_node("watcher", namespace="planned", context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.plans, self.states, self.commands = [], [], []
        subscribe = self.node.create_subscription
        subscribe(JointTrajectory, "joint_trajectory", self.plans.append, LATCHED)
        subscribe(JointState, "joint_states", self.states.append, 100)
        subscribe(JointState, "joint_commands", self.commands.append, 100)
        self.targets = self.node.create_publisher(PointStamped, "target", LATCHED)
        command = [sys.executable, "-m", "hrl_abstraction", "launch", file]
        command += ["mode:=optimize", "scenario:=ball.yaml", "namespace:=planned"]
        self.launch = subprocess.Popen([*command, *arguments], cwd=folder)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.launch.terminate()
        self.launch.wait(60)
        self.node.destroy_node()
        self.context.shutdown()

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            self.executor.spin_once(0.05)


def test_it_publishes_its_plan_drives_the_arm_and_follows_a_new_target(tmp_path):
    with Watcher(tmp_path, "max_speed:=0.5", "keep_running:=true", "out:=run") as watcher:
        watcher.until(lambda: watcher.plans and (tmp_path / "run/report.html").exists())
        assert json.loads((tmp_path / "run/summary.json").read_text())["success"]
        plan = watcher.plans[0]
        rows = np.loadtxt(tmp_path / "run/trajectory.csv", delimiter=",", skiprows=1)
        assert plan.joint_names == ["joint0", "joint1"]
        assert plan.points[-1].time_from_start.sec == 4
        assert rows[:, 1:3] == pytest.approx(np.array([p.positions for p in plan.points]), abs=0.04)

        watcher.targets.publish(PointStamped(point=Point(x=0.1, y=0.15)))
        watcher.until(lambda: len(watcher.plans) == 2 and watcher.states[-1].position[1] > 0.11)
        assert list(watcher.plans[1].points[0].positions) == pytest.approx([0.1, 0], abs=0.04)


def test_without_a_plan_nothing_is_sent_and_the_node_fails(tmp_path):
    command = [sys.executable, "-m", "hrl_abstraction.ros.optimizer", "--ros-args"]
    command += ["-r", "__ns:=/planned", "-p", "mode:=optimize", "-p", "scenario:=ball.yaml"]
    command += ["-p", "out:=run", "-p", "max_speed:=0.01"]
    with Watcher(tmp_path, file="bridge.launch.xml") as watcher:
        watcher.until(lambda: watcher.states)  # or all may be over before the watcher is found
        optimizer = subprocess.Popen(command, cwd=tmp_path)
        watcher.until(lambda: optimizer.poll() is not None)
    assert optimizer.returncode == 1
    assert "no solution" in json.loads((tmp_path / "run/summary.json").read_text())["failure"]
    assert list(watcher.states[-1].position) == pytest.approx([-0.1, 0])
    assert not watcher.plans
    assert not watcher.commands
