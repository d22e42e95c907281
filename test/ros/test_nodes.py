"""The nodes as real processes, with this test as another rclpy node among them."""

import itertools
import json
import signal
import subprocess
import sys
import time
import uuid
from collections import defaultdict

import numpy as np
import psutil
import pytest
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory

from hrl_abstraction import adapt
from hrl_abstraction.abstraction.catalogue import plan
from hrl_abstraction.abstraction.value_map import from_columns
from hrl_abstraction.experiments.reach.train import run_training
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.simulator import Simulator

rclpy = pytest.importorskip("rclpy", reason="no ROS 2 is installed")

from action_msgs.srv import CancelGoal  # noqa: E402
from diagnostic_msgs.msg import DiagnosticArray  # noqa: E402
from geometry_msgs.msg import Point, PointStamped  # noqa: E402
from rclpy.executors import SingleThreadedExecutor  # noqa: E402
from sensor_msgs.msg import JointState, PointCloud2  # noqa: E402
from std_msgs.msg import String  # noqa: E402
from std_srvs.srv import Trigger  # noqa: E402
from visualization_msgs.msg import MarkerArray  # noqa: E402

from hrl_abstraction.ros import messages  # noqa: E402
from hrl_abstraction.ros.markers import obstacles_message  # noqa: E402

ENDLESS = ("scenario:=reacher3_trap03", "guidance:=none")


class Stage:
    """Starts processes in a namespace of their own, and listens there."""

    def __init__(self, folder):
        self.folder, self.namespace, self.processes = folder, f"t{uuid.uuid4().hex[:8]}", []
        self.context = rclpy.Context()
        self.context.init()
        self.node = rclpy.create_node("watcher", namespace=self.namespace, context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)

    def start(self, *arguments):
        command = [sys.executable, "-m", *arguments]
        self.processes.append(
            subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True)
        )
        return self.processes[-1]

    def launch(self, *arguments, file="reacher.launch.xml"):
        return self.start(
            "hrl_abstraction", "launch", file, f"namespace:={self.namespace}", *arguments
        )

    def listen(self, kind, topic, qos=1000):
        heard = []
        self.node.create_subscription(kind, topic, heard.append, qos)
        return heard

    def publisher(self, kind, topic, listeners=1):
        publisher = self.node.create_publisher(kind, topic, 10)
        self.wait(lambda: publisher.get_subscription_count() >= listeners)
        return publisher

    def wait(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline
            self.executor.spin_once(timeout_sec=0.05)


@pytest.fixture
def stage(tmp_path):
    stage = Stage(tmp_path)
    yield stage
    for process in stage.processes:
        process.terminate()
        process.communicate(timeout=60)
    stage.context.shutdown()


def nodes_of(launcher):
    children = psutil.Process(launcher.pid).children()
    return {word.rpartition(".")[2]: p for p in children for word in p.cmdline() if ".ros." in word}


@pytest.mark.parametrize(
    "options",
    [
        {"polish_steps": 4000},
        {"preset": "paper", "stop": "first-success", "max_steps": 2200},
        {"abstraction": "learned", "stop": "first-success"},
    ],
    ids=["many arms", "one arm", "learned map"],
)
def test_training_over_ros_is_training_in_one_process(options, stage):
    launcher = stage.launch("out:=ros", "seed:=4", *(f"{k}:={v}" for k, v in options.items()))
    settings = TrainSettings(seed=4, **options)
    local, summary = run_training(
        load_scenario("reacher3_trap01"), settings, stage.folder / "local", draws=False
    )
    errors = launcher.communicate()[1]
    assert launcher.returncode == (0 if summary["success"] else 1), errors
    for name in ("policy.safetensors", "trajectory.csv"):  # any other transition would alter them
        assert (stage.folder / "ros" / name).read_bytes() == (local / name).read_bytes()


def test_adapting_over_ros_is_adapting_in_one_process(stage):
    scenario = stage.folder / "heavy.yaml"
    text = load_scenario("reacher3_trap01").as_file().to_yaml()
    scenario.write_text(text + "mismatch: {payload: 5, delay: 0.02, noise: 0.0002}\n")
    launcher = stage.launch("mode:=adapt", f"scenario:={scenario}", "seconds:=4", "out:=ros")
    local = adapt("follower", scenario, seconds=4, out=stage.folder / "local").folder
    errors = launcher.communicate()[1]
    assert launcher.returncode == 0, errors
    assert (stage.folder / "ros/model.yaml").read_bytes() == (local / "model.yaml").read_bytes()


def test_the_bridge_steps_once_per_answer_and_matches_joints_by_name(stage):
    states = stage.listen(JointState, "joint_states")
    stage.launch(file="bridge.launch.xml")
    commands = stage.publisher(JointState, "joint_commands")
    stage.wait(lambda: len(states) > 1)
    first = states[-1]
    names, efforts = ["gripper", "joint2", "joint0", "joint1"], [9.0, 30.0, 10.0, 20.0]
    commands.publish(JointState(name=names, effort=[0.0] * 4))  # answers no state
    commands.publish(JointState(header=first.header, name=names, effort=[float("nan")] * 4))
    commands.publish(JointState(header=first.header, name=names, effort=efforts))
    stage.wait(lambda: states[-1].header != first.header)
    simulator = Simulator(load_scenario("reacher3_trap01"))
    simulator.reset(np.zeros((1, 3)))
    assert (
        list(states[-1].velocity)
        == simulator.step(np.array([[10.0, 20, 30]])).velocities[0].tolist()
    )
    reset = stage.node.create_client(Trigger, "reset")
    stage.wait(reset.service_is_ready)
    reset.call_async(Trigger.Request())
    stage.wait(lambda: not any(states[-1].velocity))
    stamps = [messages.stamp_of(state) for state in states]
    assert stamps == sorted(stamps)
    assert len(set(stamps)) == 3


def test_in_real_time_an_answer_acts_for_one_step_however_late_the_next_is(stage):
    states = stage.listen(JointState, "joint_states")
    stage.launch("mode:=run", file="bridge.launch.xml")
    commands = stage.publisher(JointState, "joint_commands")
    stage.wait(lambda: len(states) > 1)
    names, efforts = ["joint0", "joint1", "joint2"], [1.5, 0.0, 0.0]

    def pushes():
        return [index for index, state in enumerate(states) if list(state.effort) == efforts]

    while not pushes():  # an answer counts only if its state is still the newest
        heard = len(states)
        commands.publish(JointState(header=states[-1].header, name=names, effort=efforts))
        stage.wait(lambda heard=heard: len(states) > heard)
    stage.wait(lambda: len(states) > pushes()[0] + 6)
    assert len(pushes()) == 1


class Operator:
    """A program that sends goals, and learns what becomes of each."""

    def __init__(self, stage):
        self.stage, self.feedback = stage, stage.listen(DiagnosticArray, "feedback")
        self.states = stage.listen(JointState, "joint_states")
        self.targets = stage.publisher(PointStamped, "target")
        self.obstacles = stage.publisher(MarkerArray, "obstacles")
        self.stamps = itertools.count(1)

    def send(self, x, y):
        header = messages.header(stamp := next(self.stamps))
        self.targets.publish(PointStamped(header=header, point=Point(x=float(x), y=float(y))))
        return stamp

    def said(self, stamp):
        statuses = (it.status[0] for it in self.feedback if messages.stamp_of(it) == stamp)
        return {it.message: {each.key: each.value for each in it.values} for it in statuses}

    def outcome(self, stamp, state):
        self.stage.wait(lambda: state in self.said(stamp), 60)
        return self.said(stamp)[state]

    def wait_periods(self, count):
        goal = len(self.states) + count
        self.stage.wait(lambda: len(self.states) >= goal)
        return np.array([state.position for state in self.states[goal - count : goal]])


def test_a_live_run_answers_each_goal_and_keeps_each_episode_through_a_kill(stage):
    scenario, run = load_scenario("reacher3_trap05"), stage.folder / "run"
    maps = stage.listen(PointCloud2, "value_map", messages.LATCHED)
    launcher = stage.launch("mode:=run", "scenario:=reacher3_trap05", "out:=run", "bag:=true")
    user = Operator(stage)
    stage.wait(lambda: maps and (run / "summary.json").exists())
    heard, planned = from_columns(messages.table_of(maps[0])), plan(scenario, "joint-graph")
    np.testing.assert_array_equal(heard.waypoints, planned.waypoints)

    assert "finite" in user.outcome(user.send(np.nan, 0), "refused")["cause"]
    far = user.outcome(first := user.send(2, 0), "blocked")
    assert "out of reach" in far["cause"]
    assert float(far["distance"]) == pytest.approx(np.hypot(*(scenario.target - [2, 0])), abs=0.03)

    lid = Obstacle(name="lid", shape="box", position=(0.2, 0.1), size=(0.06, 0.06, 0.1))
    user.obstacles.publish(obstacles_message([lid], 0))  # in place of all others
    user.wait_periods(30)
    second = user.send(0.2, 0.1)
    assert "'lid'" in user.outcome(second, "blocked")["cause"]
    assert "replaced" in user.said(first)
    cancel = stage.node.create_client(CancelGoal, "cancel")
    stage.wait(cancel.service_is_ready)
    cancel.call_async(CancelGoal.Request())
    user.outcome(second, "cancelled")
    user.obstacles.publish(obstacles_message([], 0))
    assert np.ptp(user.wait_periods(30), axis=0).max() < 0.01  # though its way is free now

    user.obstacles.publish(obstacles_message([lid], 0))
    user.wait_periods(10)
    user.outcome(third := user.send(0.2, 0.1), "blocked")
    user.obstacles.publish(obstacles_message([], 0))
    assert float(user.outcome(third, "reached")["distance"]) < scenario.tolerance

    user.wait_periods(30)
    poses = set()
    for step in range(50):  # a stream, and then the end of the process that records it
        ball = Obstacle(name="ball", shape="sphere", position=(-1, step / 100, 0), radius=0.05)
        user.obstacles.publish(obstacles_message([ball], 0))
        last = user.send(0.2, 0.1 - step / 500)
        poses.add(tuple(user.wait_periods(1)[0]))
    user.outcome(last, "reached")
    user.wait_periods(30)
    nodes_of(launcher)["learner"].kill()
    assert "the learner died of SIGKILL" in launcher.communicate()[1]

    *_, unblocked, streamed = sorted((run / "episodes").iterdir())
    summary = json.loads((streamed / "summary.json").read_text())
    assert summary["ended"] == "a kill"
    assert summary["scenes"] > 10
    assert json.loads((unblocked / "summary.json").read_text())["success"]
    assert load_scenario(streamed).obstacles[0].position == (-1, 0.49, 0)

    bag = defaultdict(list)
    with (run / "bag/bag.mcap").open("rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()])
        for _, channel, _, message in reader.iter_decoded_messages():
            bag[channel.topic.removeprefix("/recorded/")].append(message)
    assert len(poses & {tuple(state.position) for state in bag["joint_states"]}) > 40
    assert bag["scene/changing"][-1].markers[1].pose.position.y == 0.49
    assert bag["target"][-1].point.y == 0.1 - 49 / 500
    assert {"cancelled", "reached"} <= {each.status[0].message for each in bag["feedback"]}


def test_the_follower_runs_over_ros(stage):
    launcher = stage.launch("run:=follower", "out:=run", "keep_running:=false")
    errors = launcher.communicate()[1]
    assert launcher.returncode == 0, errors
    assert "The follower on" in (stage.folder / "run/report.html").read_text()


def test_a_twin_is_refused_and_a_dead_node_stops_the_rest(stage):
    launcher = stage.launch(*ENDLESS, "out:=run")
    stage.wait((stage.folder / "run/checkpoint.safetensors").exists)
    twin = stage.launch(*ENDLESS, "out:=twin")
    assert twin.communicate()[1].count("already running") == 1
    assert (twin.returncode, launcher.poll()) == (2, None)
    assert not (stage.folder / "twin").exists()
    nodes = nodes_of(launcher)
    nodes["bridge"].kill()
    assert "the bridge died of SIGKILL" in launcher.communicate()[1]
    assert launcher.returncode == 1
    assert not any(node.is_running() for node in nodes.values())


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
def test_stopping_the_launcher_saves_and_leaves_no_process(stop, stage):
    launcher = stage.launch(*ENDLESS, "out:=run")
    checkpoint = stage.folder / "run/checkpoint.safetensors"
    stage.wait(checkpoint.exists)
    nodes, stopped_at = nodes_of(launcher), time.time()
    launcher.send_signal(stop)
    launcher.communicate()  # returns once every node has let go of the pipe
    assert len(nodes) == 3
    assert checkpoint.stat().st_mtime > stopped_at - 0.05
    assert (
        json.loads((stage.folder / "run/settings.json").read_text())["settings"]["guidance"]
        == "none"
    )


def test_without_a_launcher_a_node_misses_its_dead_peer(stage):
    beats = stage.listen(String, "heartbeat")
    planner, bridge = (
        stage.start(f"hrl_abstraction.ros.{name}", "--ros-args", "-r", f"__ns:=/{stage.namespace}")
        for name in ("planner", "bridge")
    )
    stage.wait(
        lambda: all(sum(name in beat.data for beat in beats) > 4 for name in ("planner", "bridge"))
    )
    bridge.kill()
    assert "the bridge has died" in planner.communicate(timeout=60)[1]
    assert planner.returncode == 1


def test_bad_input_is_reported_once(stage):
    launcher = stage.launch("scenario:=reacher3_trap1")
    errors = launcher.communicate()[1]
    assert (launcher.returncode, errors.count("\n")) == (2, 1), errors
    assert "did you mean" in errors
