"""The hardware bridge, its watchdog, its preflight check and `hrl hardware`."""
# ruff: noqa: E402, F811

import contextlib
import dataclasses
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

rclpy = pytest.importorskip("rclpy", reason="no ROS 2 is installed")

from guard_bench import upright_profile, upright_scenario, write_profile
from hardware_stage import stage  # noqa: F401
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, String
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker, MarkerArray

from hrl_abstraction.errors import InputError
from hrl_abstraction.hardware.device import DeviceError
from hrl_abstraction.hardware.setup import load_setup
from hrl_abstraction.ros import markers, messages
from hrl_abstraction.ros.hardware import controller, preflight
from hrl_abstraction.ros.hardware.connect import connect
from hrl_abstraction.ros.hardware.emulator import EmulatedDriver
from hrl_abstraction.ros.hardware.turn import turn
from hrl_abstraction.ros.link import ArmLink
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import load_scenario

pytestmark = pytest.mark.xdist_group("real_time")  # one at a time, as each has several processes
OPEN = dataclasses.replace(load_scenario("reacher3_trap01"), obstacles=())


class Pusher:
    """Answers each of the bridge's states with the same efforts, while there are any."""

    def __init__(self, stage):
        self.efforts, self._names = None, stage.rig.setup.robot.joint_names
        prefix = stage.rig.namespace
        self._commands = stage.node.create_publisher(JointState, f"{prefix}/joint_commands", 1)
        stage.node.listen(JointState, f"{prefix}/joint_states", self._answer, 1)

    def _answer(self, _):
        if self.efforts is not None:
            effort = np.array(self.efforts)
            self._commands.publish(messages.joint_message(self._names, 0, effort=effort))


def test_every_fault_stops_the_arm_until_it_is_cleared(stage):
    joints = write_profile(stage.folder, "emulated_effort", {"max_speed": 0.5})
    bent = dataclasses.replace(OPEN, start=np.array([0, 0, 1.7]))  # near joint2's stop
    rig = stage.set_up(joints, bent, if_bridge_dies="drive_timeout", margin=0.06)
    driver, pusher = rig.stand_in, Pusher(stage)
    stage.forgive_stalls()
    best_effort = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
    states = stage.node.create_publisher(JointState, rig.setup.profile.states_topic, best_effort)
    driver.alter = lambda state: states.publish(state)
    launcher = stage.launch(file="bridge.launch.xml")
    stage.wait(lambda: rig.remote.status == "idle")
    rig.run_until(lambda: False, 0.3)
    for rehearsal in ("sim", "emulated_effort"):
        node = HrlNode(f"learner_{rehearsal}", rig.namespace)
        with ThreadPoolExecutor(1) as thread, pytest.raises(InputError, match="drives another arm"):
            link = thread.submit(ArmLink, node, OPEN, Experiment(hardware=rehearsal))
            stage.wait(link.done)
            link.result()
        node.destroy_node()
    assert driver.commands_heard == 0

    obstacles = stage.node.create_publisher(
        MarkerArray, f"{rig.namespace}/obstacles", messages.LATCHED
    )
    stage.wait(obstacles.get_subscription_count)
    pusher.efforts = [30.0, 0, 0]
    stage.wait(lambda: rig.speed > 0.4)
    obstacles.publish(MarkerArray(markers=[Marker(ns="part", type=Marker.MESH_RESOURCE)]))
    stage.wait(lambda: rig.remote.status.startswith("holding: marker 0 in 'part': type:"))
    stage.wait(lambda: rig.speed < 0.01)
    assert stage.arm.data.qpos[0] < 1  # so it is not its limit that holds it
    obstacles.publish(MarkerArray(markers=[Marker(ns="part", action=Marker.DELETE)]))
    stage.wait(lambda: rig.remote.status == "following" and rig.speed > 0.4)

    ahead = bent.tips(stage.arm.motion[0][None] + [0.6, 0, 0])[0]
    ball = Obstacle(shape="sphere", position=(*ahead, 0.015), radius=0.01)
    obstacles.publish(markers.obstacles_message([ball], 0))
    gap = Collider(bent.robot, [ball], horizon=1.0).clearances
    stage.wait(lambda: gap(stage.arm.motion[0][None])[0, 1] < 0.07 and rig.speed < 0.05)
    assert gap(stage.arm.motion[0][None])[0, 1] > 0.055
    obstacles.publish(markers.obstacles_message([], 0))

    def strike(fault, reason, clear=rig.clear_stop):
        pusher.efforts = [-30.0 * np.sign(stage.arm.data.qpos[0] or 1), 0, 0]
        stage.wait(lambda: rig.remote.status == "following" and rig.speed > 0.4)
        alter = driver.alter
        fault()
        stage.wait(lambda: rig.remote.is_stopped)
        assert reason in rig.remote.status
        driver.alter, pusher.efforts = alter, None
        stage.wait(lambda: rig.speed < 0.01)
        assert rig.remote.is_stopped
        if clear:
            clear()
            stage.wait(lambda: rig.remote.status == "holding")

    def command(action):
        assert stage.finish(stage.hrl("hardware", action, "--namespace", rig.namespace)) == 0

    def with_nan(state):
        state.position[1] = np.nan
        return state

    strike(lambda: command("stop"), "stop topic", lambda: command("clear"))
    strike(lambda: setattr(pusher, "efforts", None), "no command")
    strike(lambda: setattr(pusher, "efforts", [np.nan, 0, 0]), "NaN")
    strike(lambda: setattr(driver, "alter", lambda _: None), "no joint state")
    strike(lambda: setattr(driver, "alter", with_nan), "position of joint1 is NaN")

    stranger = stage.node.create_publisher(Float64MultiArray, rig.setup.profile.commands_topic, 1)

    def send_a_wrong_length():
        stage.arm.step = lambda: None  # the drive's own brakes
        while driver.is_active:
            stranger.publish(Float64MultiArray(data=[0.0]))
            rig.run_until(lambda: False, 0.01)
        driver.report()
        stage.wait(lambda: rig.remote.is_stopped)
        stage.arm.step, driver.is_active = step, True
        driver.report()

    step = stage.arm.step
    strike(send_a_wrong_length, "the controller stage is inactive")

    def jam():
        stage.arm.data.qfrc_applied[2] = 150
        stage.wait(lambda: rig.remote.is_stopped)
        stage.arm.data.qfrc_applied[2] = 0

    strike(jam, "joint2 is at its stop")
    reset = stage.node.create_client(Trigger, f"{rig.namespace}/reset")
    stage.wait(reset.service_is_ready)
    stage.wait((backing_out := reset.call_async(Trigger.Request())).done)
    assert backing_out.result().success, backing_out.result().message
    np.testing.assert_allclose(stage.arm.motion[0], bent.start, atol=0.02)
    strike(jam, "joint2 is at its stop", clear=None)

    launcher.terminate()
    assert stage.finish(launcher) == 0
    rig.run_until(lambda: False, 0.1)
    heard = driver.commands_heard
    rig.remote.status, bridge = "", rig.start("bridge")
    stage.wait(lambda: rig.remote.status, bridge)
    assert rig.remote.status.startswith("stopped: joint2 is at its stop")
    bridge.terminate()
    assert stage.finish(bridge) == 0
    assert stage.finish(stage.hrl("hardware", "clear", rig.setup.path)) == 0
    with connect(stage.node, rig.setup) as guard:
        assert (guard.mode, driver.commands_heard) == ("idle", heard)


def geared_upright(folder):
    """Heavy rotors, so that a late command on a busy computer does not throw the arm about."""
    upright = upright_scenario()
    robot = dataclasses.replace(
        upright.robot,
        path=folder / "upright.yaml",
        name="upright",
        profile=upright.robot.profile.model_copy(update={"armature": (0.2,)}),
        armature=np.full(5, 0.2),
    )
    return dataclasses.replace(upright, robot=robot)


def test_the_watchdog_holds_the_arm_up_when_the_bridge_hangs_or_is_killed(stage):
    rig = stage.set_up(upright_profile(stage.folder, 0.3), geared_upright(stage.folder))
    stage.forgive_stalls()
    pusher, bridge = Pusher(stage), rig.start("bridge")
    stage.wait(lambda: rig.remote.status == "idle")
    (watchdog,) = psutil.Process(bridge.pid).children()
    stage.callback(lambda: watchdog.is_running() and watchdog.kill())
    for fault in (signal.SIGSTOP, signal.SIGKILL):
        pusher.efforts = [0, 1.5, 0, 0, 0] if fault == signal.SIGSTOP else [0, -1.5, 0, 0, 0]
        stage.wait(lambda: rig.remote.status == "following" and rig.speed > 0.2)
        bridge.send_signal(fault)
        pusher.efforts, struck_at = None, stage.arm.data.qpos.copy()
        heard = rig.stand_in.commands_heard
        stage.wait(lambda heard=heard: rig.stand_in.commands_heard > heard + 100)
        stage.wait(lambda: rig.speed < 0.05)
        np.testing.assert_allclose(stage.arm.data.qpos, struck_at, atol=0.1)
        if fault == signal.SIGSTOP:
            bridge.send_signal(signal.SIGCONT)
            stage.wait(lambda: rig.remote.is_stopped)
            rig.clear_stop()
    others = stage.node.create_publisher(Float64MultiArray, rig.setup.profile.commands_topic, 1)

    def has_let_go():
        others.publish(Float64MultiArray(data=[0.01] * 5))
        return not watchdog.is_running() or watchdog.status() == psutil.STATUS_ZOMBIE

    stage.wait(has_let_go)
    unwatched = rig.setup.profile.model_copy(update={"if_bridge_dies": "drive_timeout"})
    with connect(stage.node, dataclasses.replace(rig.setup, profile=unwatched)) as guard:
        assert "the last bridge was killed" in guard.reason


def stamped(offset):
    def alter(state):
        state.header.stamp.sec += offset
        return state

    return alter


def renamed(state):
    return JointState(header=state.header, name=["joint0", "joint_1", "joint2"], position=[0.0] * 3)


def frozen(state):
    return JointState(header=messages.header(5), name=state.name, position=state.position)


@pytest.mark.parametrize(
    ("changes", "alter", "message"),
    [
        ({"states_topic": "/absent"}, None, "states_topic: nothing publishes /absent"),
        ({"states_topic": "/words"}, None, "/words carries std_msgs/msg/String"),
        ({"commands_topic": "/absent"}, None, "commands_topic: nothing subscribes to /absent"),
        ({"commands_topic": "/latched"}, None, "QoS mismatch with stage on /latched"),
        ({"rate": 150}, None, "rate: is 150 Hz"),
        ({}, renamed, "has no 'joint1'; did you mean 'joint_1'"),
        ({}, frozen, "stand still; start the driver's clock"),
        ({}, stamped(-60), "synchronise the driver's clock"),
    ],
    ids=["states", "type", "commands", "qos", "rate", "joint", "stopped clock", "other clock"],
)
def test_the_preflight_names_what_is_wrong(changes, alter, message, stage, monkeypatch):
    monkeypatch.setattr(preflight if "commands_topic" in changes else controller, "PATIENCE", 0.7)
    rig, latched = stage.set_up("emulated_effort", OPEN), DurabilityPolicy.TRANSIENT_LOCAL
    rig.stand_in.alter = alter or rig.stand_in.alter
    context = rclpy.Context()  # one participant cannot give a topic two types
    context.init()
    stage.callback(context.shutdown)
    (talker := rclpy.create_node("talker", context=context)).create_publisher(String, "/words", 1)
    stage.callback(talker.destroy_node)
    stage.node.listen(Float64MultiArray, "/latched", print, QoSProfile(depth=1, durability=latched))
    setup = dataclasses.replace(rig.setup, profile=rig.setup.profile.model_copy(update=changes))
    with pytest.raises(DeviceError, match=message), connect(stage.node, setup):
        pass
    assert rig.stand_in.commands_heard == 0


@pytest.mark.parametrize(
    ("joints", "message"),
    [
        (["joint0", "joint1", "joint2", "gripper"], "stage takes joint0, joint1, joint2, gripper"),
        (["joint1", "joint0", "joint2"], "list the same, in the same order"),
        (["joint0", "joint1", "joint2"], "commands_topic: the controller stage is inactive"),
    ],
    ids=["length", "order", "inactive"],
)
def test_the_preflight_asks_the_controller(joints, message, stage):
    stage.node.declare_parameter("joints", joints)
    rig = stage.set_up("emulated_effort", OPEN)
    rig.stand_in.is_active = False
    with pytest.raises(DeviceError, match=message), connect(stage.node, rig.setup):
        pass
    assert rig.stand_in.commands_heard == 0


@pytest.mark.parametrize(
    ("others", "is_partial", "message"),
    [
        (["gripper"], True, None),
        (["gripper"], False, "it would ignore every command, so set its allow_partial_joints_goal"),
    ],
)
def test_a_trajectory_controller_may_have_other_joints(others, is_partial, message, stage):
    scenario = load_scenario("marrtino_servo_poles")
    stage.node.declare_parameter("joints", [*others, *scenario.robot.joint_names])
    stage.node.declare_parameter("allow_partial_joints_goal", is_partial)
    rig = stage.set_up("emulated_trajectory", scenario)
    verdict = pytest.raises(DeviceError, match=message) if message else contextlib.nullcontext()
    with verdict, connect(stage.node, rig.setup) as guard:
        np.testing.assert_allclose(guard.arm.positions, scenario.start)
    assert rig.stand_in.commands_heard == 0


def test_a_node_that_would_move_the_arm_wrongly_ends(stage, capfd):
    rig, nodes = stage.set_up("emulated_effort", OPEN), {}
    for changes, parameters, message in [
        ({"scenario": None}, {}, "hardware.yaml: scenario: missing"),
        ({"homing_speed": 20}, {}, "homing_speed: is 20, over 2; give it in rad/s"),
        ({}, {"abstraction": "learned"}, "abstraction: learned finds obstacles by touching"),
    ]:
        folder = shutil.copytree(rig.setup.path.parent, stage.folder / str(len(nodes)))
        profile = write_profile(folder, rig.setup.path, **changes)
        rig.namespace += "a"  # so that they can start together
        nodes[message] = rig.start("bridge", hardware=profile, **parameters)
    assert [node.wait(120) for node in nodes.values()] == [2, 2, 2]
    errors = capfd.readouterr().err
    assert [message for message in nodes if message not in errors] == []


def test_a_fast_and_untidy_driver_is_read_once_a_period_whatever_its_rate(stage):
    rig = stage.set_up("emulated_effort", OPEN, if_bridge_dies="drive_timeout")
    rig.stand_in.alter, tick, stamp = lambda state: None, 1_000_000, time.time_ns()
    states = stage.node.create_publisher(JointState, rig.setup.profile.states_topic, 10)

    def catch_up():
        """Shuffled, among other joints, in two parts, and with no speeds."""
        nonlocal stamp
        stamp += max((time.time_ns() - stamp) // tick - 4, 0) * tick  # what would overflow a queue
        while stamp + tick <= time.time_ns():
            stamp += tick
            for names, pose in (
                (["wheel", "joint2"], [np.nan, 0.3]),
                (["joint1", "joint0"], [0.2, 0.1]),
            ):
                states.publish(messages.joint_message(names, stamp, position=np.array(pose)))

    stage.node.create_timer(0.002, catch_up)
    profile = rig.setup.profile.model_copy(update={"rate": 1000, "reports_efforts": False})
    with connect(stage.node, dataclasses.replace(rig.setup, profile=profile)) as guard:
        for tick in (1_000_000, 1_250_000, 500_000):  # noqa: B007
            times = []
            while len(times) < 15:
                times += [guard.arm.time] if turn(stage.node, guard) else []
            assert np.diff(times).min() == pytest.approx(OPEN.control_period, abs=0.0011)
        np.testing.assert_allclose(guard.arm.positions, [0.1, 0.2, 0.3])


def test_one_arm_takes_one_guard(stage):
    setup = stage.set_up("emulated_effort", OPEN, if_bridge_dies="drive_timeout").setup
    with connect(stage.node, setup), pytest.raises(DeviceError, match="already"):
        stage.enter_context(connect(stage.node, setup))
    with connect(stage.node, setup) as guard:
        assert guard.mode == "idle"  # an orderly end leaves no stop


def test_the_check_moves_only_the_joints_that_the_user_allows(stage):
    stage.set_up("emulated_effort", OPEN, if_bridge_dies="drive_timeout")
    stage.forgive_stalls()
    farthest, step = np.zeros(3), stage.arm.step
    stage.arm.step = lambda: (step(), np.maximum(farthest, abs(stage.arm.data.qpos), out=farthest))
    check = stage.hrl("hardware", "check", stage.rig.setup.path, "--move", answers="y\ny\ny\nn\n")
    assert stage.finish(check) == 1
    assert "joint0: move it by +0.15, taking the tip 5 cm towards +y?" in stage.log
    assert "joints[1]: joint1 moved wrongly" in stage.log
    assert "joint2: not tried" in stage.log
    np.testing.assert_allclose(farthest, [0.15, 0.15, 0], atol=0.04)


def test_the_check_does_not_pull_a_limp_arm_back_to_where_it_was(stage):
    rig = stage.set_up("emulated_feetech", load_scenario("marrtino_servo_poles"))
    command = [sys.executable, "-m", "hrl_abstraction", "hardware", "check", rig.setup.path]
    with open(stage.folder / "log", "w") as log:
        check = subprocess.Popen([*command, "--move"], stdin=subprocess.PIPE, stdout=log)
    stage.callback(check.kill)
    stage.wait(lambda: "joint0: move it" in stage.log)
    stage.arm.take(rig.setup.readings_at(np.full(5, -0.4)))  # as a hand would
    for _ in range(100):
        stage.arm.step()
    readings = []
    rig.stand_in.noise = lambda data: readings.append(data) or data
    stage.wait(lambda: len(readings) > 20)
    check.stdin.write(b"y\n")
    check.stdin.close()
    assert stage.finish(check) == 1
    assert "the arm has moved meanwhile" in stage.log
    assert not rig.stand_in.servos.goals_heard


def test_the_check_finds_that_the_driver_adds_gravity(stage):
    profile = upright_profile(
        stage.folder, driver_adds_gravity=True, if_bridge_dies="drive_timeout"
    )
    scenario = dataclasses.replace(geared_upright(stage.folder), control_period=0.04)
    rig = stage.set_up(profile, scenario, homing_speed=0.3)
    rig.setup.path.write_text(rig.setup.path.read_text().replace("gravity: true", "gravity: false"))
    check = stage.hrl("hardware", "check", rig.setup.path, "--move", answers="y\ny\n")
    assert stage.finish(check) == 1
    assert "driver_adds_gravity: is false, and the driver holds the arm's weight" in stage.log
    np.testing.assert_allclose(stage.arm.data.qpos, rig.setup.scenario.start, atol=0.05)


def test_a_user_can_rehearse_with_the_real_arms_profile(stage):
    stage.set_up("emulated_effort", OPEN)  # only for its loop
    profile = write_profile(stage.folder, "emulated_dynamixel", port="bus", emulated=False)
    emulator = stage.hrl("hardware", "emulate", profile)
    stage.wait(lambda: f"hardware:=emulated:{profile}" in stage.log)
    assert stage.finish(stage.hrl("hardware", "check", f"emulated:{profile}")) == 0, stage.log
    assert "joint2: reads 480 (counts), so is at 0.000" in stage.log
    real = load_setup(profile, load_scenario("marrtino_servo_poles"))
    with pytest.raises(InputError, match="its stand-in is running"), connect(stage.node, real):
        pass
    emulator.terminate()
    assert stage.finish(emulator) == 0
    assert not (stage.folder / "bus").is_symlink()


@pytest.mark.parametrize("prefix", ["", "emulated:"], ids=["shipped", "own"])
def test_a_rehearsal_does_not_reach_a_driver_on_the_usual_topics(prefix, stage, monkeypatch):
    monkeypatch.setattr(controller, "PATIENCE", 1.0)
    own = write_profile(stage.folder, "emulated_effort", emulated=False)
    EmulatedDriver(stage.node, load_setup(own, OPEN))
    rehearsal = load_setup(f"{prefix}{own}" if prefix else "emulated_effort", OPEN)
    with pytest.raises(DeviceError, match="nothing publishes /emulated/joint_states"):
        stage.enter_context(connect(stage.node, rehearsal))
    assert stage.node.count_subscribers("/arm_controller/commands") == 1
    assert stage.node.count_publishers("/arm_controller/commands") == 0
