"""The launch files on stand-in arms. Success is judged at the arm too, not only in the report."""
# ruff: noqa: F811

import dataclasses
import json
from pathlib import Path

import numpy as np
import pinocchio
import psutil
import pytest

pytest.importorskip("rclpy", reason="no ROS 2 is installed")

from geometry_msgs.msg import Point, PointStamped
from guard_bench import write_profile
from hardware_stage import stage  # noqa: F401
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from hrl_abstraction.hardware.setup import load_setup
from hrl_abstraction.ros import markers, messages
from hrl_abstraction.ros.hardware.emulator import EmulatedDriver
from hrl_abstraction.world.models import pinocchio_model
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.trajectory import read_trajectory

pytestmark = pytest.mark.xdist_group("real_time")  # one at a time, as each has several processes
LEVEL = load_scenario("reacher3_trap01")
TRAINED = Path(__file__).parents[1] / "data/format1/trained"
NO_EFFORTS = {"if_bridge_dies": None, "driver_adds_gravity": None}
SERVO = load_scenario("marrtino_servo_poles")


def miss(arm, scenario):
    tip = scenario.tips(arm.data.qpos[None].copy())[0]
    return np.linalg.norm(tip - scenario.target)


def summary_of(stage):
    return json.loads((stage.folder / "out/summary.json").read_text())


def test_a_policy_reaches_through_a_forward_controller_until_it_is_killed(stage):
    rig = stage.set_up("emulated_effort", LEVEL)
    stage.forgive_stalls()
    launcher = stage.launch("out:=out")
    stage.wait((stage.folder / "out/report.html").exists, launcher)
    assert summary_of(stage)["success"], summary_of(stage)
    assert miss(stage.arm, LEVEL) < LEVEL.tolerance

    targets = stage.node.create_publisher(PointStamped, f"{rig.namespace}/target", messages.LATCHED)
    obstacles = stage.node.create_publisher(
        MarkerArray, f"{rig.namespace}/obstacles", messages.LATCHED
    )
    obstacles.publish(markers.obstacles_message(LEVEL.obstacles[:2], 0))
    targets.publish(PointStamped(point=Point(x=0.28, y=-0.03)))
    children = psutil.Process(launcher.pid).children()
    learner = next(p for p in children if "hrl_abstraction.ros.learner" in p.cmdline())
    stage.wait(lambda: rig.speed > 2, launcher)
    learner.kill()
    assert stage.finish(launcher) == 1
    assert "the learner died of SIGKILL" in stage.log
    assert rig.speed < 0.1
    assert not stage.arm.has_touched


@pytest.mark.parametrize("hardware", ["emulated_feetech", "emulated_trajectory"])
def test_the_follower_reaches_on_an_arm_that_takes_positions(hardware, stage):
    stage.set_up(hardware, SERVO)
    launcher = stage.launch("run:=follower", "out:=out", "keep_running:=false")
    assert stage.finish(launcher) == 0, stage.log
    assert miss(stage.arm, SERVO) < SERVO.tolerance
    assert not stage.arm.has_touched

    # Pinocchio, with the bare links and rotors, gets each step of the motion from its efforts.
    steps = np.loadtxt(stage.folder / "out/episodes/00001/physics.csv", delimiter=",", skiprows=1)
    poses, speeds, efforts = np.hsplit(steps[:, 1:], 3)
    model = pinocchio_model(SERVO.robot)
    data = model.createData()
    pushes = [pinocchio.aba(model, data, *row) for row in zip(poses, speeds, efforts, strict=True)]
    np.testing.assert_allclose(np.diff(speeds, axis=0), 0.005 * np.array(pushes[:-1]), atol=1e-3)
    recorded = read_trajectory(stage.folder / "out/trajectory.csv", SERVO)
    np.testing.assert_array_equal([poses[0], speeds[0]], [SERVO.start, 0 * SERVO.start])
    np.testing.assert_array_equal(recorded.velocities, speeds[::10])
    np.testing.assert_allclose(recorded.efforts[:-1], efforts[:-1].reshape(-1, 10, 5).mean(axis=1))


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


def test_further_training_homes_between_episodes_and_never_trips_the_guard(stage):
    short = dataclasses.replace(LEVEL, start=np.array([0.5, 1.2, 0.8]), duration=0.5)
    rig, modes = stage.set_up("emulated_effort", short), []
    stage.forgive_stalls()
    stage.node.listen(String, f"{rig.namespace}/guard", lambda m: modes.append(m.data), 100)
    scenario = f"scenario:={stage.folder / 'rig/scenario.yaml'}"
    options = "mode:=train", "max_steps:=25", "out:=out"
    assert stage.finish(stage.launch(f"run:={TRAINED}", scenario, *options)) == 0, stage.log
    assert summary_of(stage)["env_steps"] == 25  # too few to succeed from fresh weights
    assert modes.count("homing") >= 3
    assert {mode for mode in modes if "stopped" in mode} <= {"stopped: the bridge is ending"}
    assert not stage.arm.has_touched


def test_an_arm_without_feedback_replays_once_its_start_is_confirmed(stage):
    rig = stage.set_up("emulated_effort", LEVEL)  # only for its namespace and its loop
    joints = [
        {"joint": name, "topic": f"{rig.namespace}/{name}", "sign": -1, "offset": 5, "max_speed": 1}
        for name in SERVO.robot.joint_names
    ]
    fields = {"interface": "joint_topics", "command": "position", "unit": "degrees", "rate": 20}
    fields["scenario"] = "marrtino_servo_poles"
    fields |= {"safe_action": "keep_goal", "timeout": 1, "homing_speed": 1, **NO_EFFORTS}
    profile = write_profile(stage.folder, "emulated_effort", joints=joints, **fields)
    arm = EmulatedDriver(stage.node, load_setup(profile, SERVO)).arm
    arguments = [f"hardware:={profile}", f"namespace:={rig.namespace}"]
    alone = stage.hrl("launch", "bridge.launch.xml", *arguments)
    assert stage.finish(alone) == 2
    assert f"/emulated{rig.namespace}/joint0 = 5" in stage.log
    np.testing.assert_array_equal(arm.data.qpos, SERVO.start)
    arguments += ["run:=follower", "at_start:=true", "out:=out"]
    assert stage.finish(stage.hrl("launch", "reacher.launch.xml", *arguments)) == 0, stage.log
    assert summary_of(stage)["replay"] is True
    assert miss(arm, SERVO) < SERVO.tolerance
    assert not arm.has_touched
