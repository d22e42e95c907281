"""Pick and place through the launch file: in the simulator, and on stand-ins with a gripper."""
# ruff: noqa: F811

import json

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="no ROS 2 is installed")

from hardware_stage import stage  # noqa: F401

from hrl_abstraction import load_scenario
from hrl_abstraction.hardware.profile import GripperProfile

pytestmark = pytest.mark.xdist_group("real_time")
BLOCK = load_scenario("marrtino_servo_pick")
HAND = {
    "interface": "joint_trajectory",
    "name": "finger",
    "topic": "/hand",
    "open": 0.04,
    "closed": 0,
}


def summary_of(stage):
    return json.loads((stage.folder / "out/summary.json").read_text())


def test_the_can_is_taken_to_the_bin_in_the_simulator(hrl, tmp_path):
    arguments = "scenario:=arm7_pick", "run:=follower", "out:=out", "namespace:=steps"
    done = hrl("launch", "reacher.launch.xml", *arguments)
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["steps_done"] == 3, done.stderr
    assert summary["success"], summary["failure"]
    left = summary["steps"][1]["object"]
    assert left["position"] == pytest.approx([0.1, 0.52, 0.048], abs=0.01)


def test_a_servo_on_the_arms_bus_moves_the_block(stage):
    rig = stage.set_up("emulated_feetech", BLOCK)
    assert stage.finish(stage.launch("run:=follower", "out:=out")) == 0, stage.log
    [block] = rig.stand_in.gripper.objects
    assert block.centre == pytest.approx([0.29, 0.107, 0.115], abs=0.025)
    recorded = summary_of(stage)["steps"][1]["object"]["position"]
    assert np.linalg.norm(block.centre - recorded) < 0.005
    assert not stage.arm.has_touched


def test_a_grasp_that_finds_nothing_stops_the_arm_and_says_so(stage):
    rig = stage.set_up("emulated_position", BLOCK, rate=20.0, gripper=GripperProfile(**HAND))
    rig.stand_in.gripper.objects.clear()
    assert stage.finish(stage.launch("run:=follower", "out:=out")) == 1
    assert "closed on nothing" in summary_of(stage)["failure"]
    assert rig.remote.is_stopped
    assert BLOCK.goal.misses(BLOCK.robot, stage.arm.motion[0][None]) < 1.5
