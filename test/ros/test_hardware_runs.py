"""The launch files on stand-in arms. Success is judged at the arm too, not only in the report."""
# ruff: noqa: F811

import dataclasses
import json

import numpy as np
import psutil
import pytest

pytest.importorskip("rclpy", reason="no ROS 2 is installed")

from geometry_msgs.msg import Point, PointStamped
from guard_bench import write_profile
from hardware_stage import stage  # noqa: F401
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from hrl_abstraction.experiments.reach.train import run_training
from hrl_abstraction.hardware.setup import load_setup
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.ros import messages
from hrl_abstraction.ros.hardware.emulator import EmulatedDriver
from hrl_abstraction.world.scenario import load_scenario

pytestmark = pytest.mark.xdist_group("real_time")  # one at a time, as each has several processes
LEVEL = load_scenario("reacher3_trap01")
NO_EFFORTS = {"if_bridge_dies": None, "driver_adds_gravity": None}
SERVO = dataclasses.replace(load_scenario("marrtino_servo_poles"), duration=3.0)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """A policy for each arm, trained in simulation."""
    settings, folder = TrainSettings(polish_steps=0), tmp_path_factory.mktemp("runs")
    return {
        scenario: run_training(scenario, settings, folder / scenario.name, quiet=True, draws=False)[
            0
        ]
        for scenario in (LEVEL, SERVO)
    }


def miss(arm, scenario):
    tip = scenario.tips(arm.data.qpos[None].copy())[0]
    return np.linalg.norm(tip - scenario.target)


def summary_of(stage):
    return json.loads((stage.folder / "out/summary.json").read_text())


def untidy(state):
    """Out of order, among other joints, and with no velocities."""
    names, positions = ["wheel", *state.name[::-1]], [float("nan"), *state.position[::-1]]
    return JointState(header=state.header, name=names, position=positions)


def test_a_policy_reaches_through_a_forward_controller_until_it_is_killed(stage, runs):
    rig = stage.set_up("emulated_effort", LEVEL)
    stage.forgive_stalls()
    rig.stand_in.alter = untidy
    launcher = stage.launch(f"run:={runs[LEVEL]}", "out:=out")
    stage.wait((stage.folder / "out/report.html").exists)
    assert summary_of(stage)["success"]
    assert miss(stage.arm, LEVEL) < LEVEL.tolerance

    targets = stage.node.create_publisher(PointStamped, f"{rig.namespace}/target", messages.LATCHED)
    targets.publish(PointStamped(point=Point(x=0.28, y=-0.03)))
    children = psutil.Process(launcher.pid).children()
    learner = next(p for p in children if "hrl_abstraction.ros.learner" in p.cmdline())
    stage.wait(lambda: rig.speed > 2)
    learner.kill()
    assert stage.finish(launcher) == 1
    assert "the learner died of SIGKILL" in stage.log
    assert rig.speed < 0.1
    assert not stage.arm.has_touched


@pytest.mark.parametrize("hardware", ["emulated_feetech", "emulated_trajectory"])
def test_a_policy_reaches_on_an_arm_that_takes_positions(hardware, stage, runs):
    stage.set_up(hardware, SERVO)
    launcher = stage.launch(f"run:={runs[SERVO]}", "out:=out", "keep_running:=false")
    assert stage.finish(launcher) == 0, stage.log
    assert miss(stage.arm, SERVO) < SERVO.tolerance
    assert not stage.arm.has_touched


def test_the_optimiser_homes_a_position_controller_and_reaches(stage):
    joints = [
        {"joint": name, "name": f"arm_{name}", "sign": -1, "offset": 90, "max_speed": 3}
        for name in SERVO.robot.joint_names[::-1]
    ]
    fields = {"command": "position", "unit": "degrees", "safe_action": "keep_goal"}
    profile = write_profile(stage.folder, "emulated_effort", joints=joints, **fields, **NO_EFFORTS)
    stage.set_up(profile, SERVO)
    stage.arm.data.qpos[:] = [0.5, -0.3, 0.2, 0.1, 0.3]
    assert stage.finish(stage.launch("mode:=optimize", "out:=out")) == 0, stage.log
    assert miss(stage.arm, SERVO) < SERVO.tolerance
    assert not stage.arm.has_touched


def test_further_training_homes_between_episodes_and_never_trips_the_guard(stage, runs):
    short = dataclasses.replace(LEVEL, start=np.array([0.5, 1.2, 0.8]), duration=0.5)
    rig, modes = stage.set_up("emulated_effort", short), []
    stage.forgive_stalls()
    stage.node.listen(String, f"{rig.namespace}/guard", lambda m: modes.append(m.data), 100)
    scenario = f"scenario:={stage.folder / 'rig/scenario.yaml'}"
    options = "mode:=train", "max_steps:=25", "out:=out"
    assert stage.finish(stage.launch(f"run:={runs[LEVEL]}", scenario, *options)) == 0, stage.log
    assert summary_of(stage)["env_steps"] == 25  # too few to succeed from fresh weights
    assert modes.count("homing") >= 3
    assert {mode for mode in modes if "stopped" in mode} <= {"stopped: the bridge is ending"}
    assert not stage.arm.has_touched


def test_an_arm_without_feedback_replays_once_its_start_is_confirmed(stage, runs):
    rig = stage.set_up("emulated_effort", LEVEL)  # only for its namespace and its loop
    joints = [
        {"joint": name, "topic": f"{rig.namespace}/{name}", "sign": -1, "offset": 5, "max_speed": 1}
        for name in SERVO.robot.joint_names
    ]
    fields = {"interface": "joint_topics", "command": "position", "unit": "degrees", "rate": 20}
    fields |= {"safe_action": "keep_goal", "timeout": 1, **NO_EFFORTS}
    profile = write_profile(stage.folder, "emulated_effort", joints=joints, **fields)
    arm = EmulatedDriver(stage.node, load_setup(profile, SERVO)).arm
    arguments = [f"hardware:={profile}", f"namespace:={rig.namespace}"]
    alone = stage.hrl("launch", "bridge.launch.xml", *arguments, "scenario:=marrtino_servo_poles")
    assert stage.finish(alone) == 2
    assert f"/emulated{rig.namespace}/joint0 = 5" in stage.log
    np.testing.assert_array_equal(arm.data.qpos, SERVO.start)
    arguments += [f"run:={runs[SERVO]}", "at_start:=true", "out:=out"]
    assert stage.finish(stage.hrl("launch", "reacher.launch.xml", *arguments)) == 0, stage.log
    assert summary_of(stage)["replay"] is True
    assert miss(arm, SERVO) < SERVO.tolerance
    assert not arm.has_touched
