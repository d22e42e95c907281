"""What a hardware profile must say, and which robots may drive its arm."""

import re
import shutil

import numpy as np
import pytest
from guard_bench import write_profile

from hrl_abstraction.control.policy import POLICY_FILE
from hrl_abstraction.errors import InputError
from hrl_abstraction.files import locate, shipped_names
from hrl_abstraction.hardware.profile import load_hardware
from hrl_abstraction.hardware.setup import load_setup
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.world.scenario import load_scenario

EFFORT, BUS = "emulated_effort", "emulated_dynamixel"
FEETECH, CURRENT = "emulated_feetech", "emulated_dynamixel_current"
SCENARIOS = {
    name: load_scenario(load_hardware(name)[0].scenario) for name in (EFFORT, BUS, FEETECH, CURRENT)
}


@pytest.mark.parametrize(
    "name", [name for name in shipped_names("config/hardware") if "emulated" not in name]
)
def test_a_template_is_refused_until_it_is_filled_in(name, tmp_path):
    with pytest.raises(InputError, match=rf"{name}.yaml: scenario and \d+ more: still FILL_IN"):
        load_hardware(name)
    values = {"sign": -1, "offset": 512, "lower": -1, "upper": 1, "max_speed": 1, "max_effort": 9}
    values |= {"rate": 100, "safe_action": "zero_effort", "if_bridge_dies": "watchdog"}
    values |= {
        "driver_adds_gravity": "true",
        "baud_rate": 57600,
        "commands_topic": "/arm/goals",
        "torque_constant": 2,
    }
    counts = iter(range(1, 99))

    def fill(blank):
        own = {"id": str(next(counts)), "topic": f"/joint{next(counts)}/command"}
        return f"{blank[1]}: {(values | own).get(blank[1], 'mine')}"

    text = locate(name, "config/hardware").read_text()
    (tmp_path / "arm.yaml").write_text(re.sub(r"(\w+): FILL_IN", fill, text))
    assert load_hardware(tmp_path / "arm.yaml")[0].scenario == "mine"


@pytest.mark.parametrize(
    ("shipped", "each_joint", "changes", "message"),
    [
        (EFFORT, {}, {"if_bridge_dies": None}, "if_bridge_dies: missing, and a forward controller"),
        (EFFORT, {}, {"driver_adds_gravity": None}, "driver_adds_gravity: missing; give true if"),
        (EFFORT, {}, {"safe_action": "keep_goal"}, "safe_action: for this arm, use one of"),
        (EFFORT, {}, {"safe_action": "drive_timeout"}, "needs if_bridge_dies: drive_timeout"),
        (EFFORT, {}, {"rate": 30}, "rate: 30 Hz gives 0.6 states"),
        (EFFORT, {}, {"states_topic": "joint states"}, "states_topic: is 'joint states'"),
        (EFFORT, {"max_effort": 1.5}, {}, "max_effort: is 1.5, and reacher3 may ask for 200"),
        (EFFORT, {"sign": 2}, {}, "joints[0].sign: is 2; give 1 or -1"),
        (EFFORT, {"joint": "joint0"}, {}, "lists reacher3's joint0 3 times"),
        (EFFORT, {"joint": "jont1"}, {}, "did you mean 'joint1'"),
        (EFFORT, {"lower": 0.5}, {}, "the scenario starts at 0, outside the usable range"),
        (EFFORT, {"lower": -90}, {}, "lower: is -90, outside the URDF's -3.14 to 3.14; give it in"),
        (EFFORT, {"upper": 45}, {}, "give it in radians (45 degrees is 0.7854)"),
        (
            EFFORT,
            {"max_speed": 30},
            {},
            "max_speed: is 30, over the joint's 12.6; give it in rad/s",
        ),
        (BUS, {"max_speed": 10}, {}, "give it in rad/s (10 degrees/s is 0.1745)"),
        (EFFORT, {"offset": -90}, {}, "joints[0].offset: is -90, more than a turn; give it in rad"),
        (EFFORT, {}, {"homing_speed": 20}, "homing_speed: is 20, over 2; give it in rad/s"),
        (EFFORT, {}, {"margin": 5}, "margin: is 5, more than the arm's reach; give it in m"),
        (BUS, {"id": 3}, {}, "joints[1].id: give each joint one of its own"),
        (BUS, {"offset": 900}, {}, "a servo has 0 to 1023"),
        (BUS, {}, {"command": "effort"}, "dynamixel takes no efforts"),
        (BUS, {"offset": None}, {}, "joints[0].offset: missing"),
        (BUS, {}, {"calibration": "mine.json"}, "calibration: dynamixel reads none"),
        (FEETECH, {}, {"calibration": "mine.json"}, "calibration: there is no /"),
        (CURRENT, {"torque_constant": None}, {}, "joints[0].torque_constant: missing"),
        (CURRENT, {}, {"driver_adds_gravity": True}, "a servo adds nothing to its current"),
        (CURRENT, {}, {"safe_action": "drive_timeout"}, "use one of: zero_effort, gravity_effort"),
        (BUS, {}, {"unit": "si"}, "unit: give counts"),
    ],
)
def test_a_fault_names_its_file_and_field(shipped, each_joint, changes, message, tmp_path):
    path = write_profile(tmp_path, shipped, each_joint, **changes)
    with pytest.raises(InputError, match=f"{re.escape(str(path))}: .*{re.escape(message)}"):
        load_setup(path, SCENARIOS[shipped])


def test_a_torque_robot_is_refused_on_a_position_arm():
    with pytest.raises(InputError, match="takes positions, and marrtino5 and its policies give"):
        load_setup(BUS, load_scenario("marrtino5_poles1"))


def test_order_sign_offset_and_unit_are_converted_both_ways(tmp_path):
    joints = [
        {"joint": joint, "name": name, "sign": sign, "offset": offset}
        | {"max_speed": 1, "max_effort": 200}
        for joint, name, sign, offset in [
            ("joint2", "wrist", -1, 10),
            ("joint0", "base", 1, 0),
            ("joint1", "elbow", 1, -90),
        ]
    ]
    path = write_profile(tmp_path, EFFORT, joints=joints, unit="degrees")
    setup, pose = load_setup(path, SCENARIOS[EFFORT]), np.radians([10.0, 20, 30])
    np.testing.assert_allclose(setup.readings_at(pose), [-20, 10, -70])
    np.testing.assert_allclose(setup.positions_from(np.array([-20.0, 10, -70])), pose)
    np.testing.assert_allclose(setup.device_command(np.array([1.0, 2, 3])), [-3, 1, 2])


def test_a_real_arm_runs_its_profiles_scenario_unless_asked_to_train():
    experiment = Experiment(hardware=BUS)
    assert experiment.resolved_mode == "run"
    assert experiment.load_scenario().name == "marrtino_servo_poles"
    assert Experiment(hardware=BUS, mode="train").training(SCENARIOS[BUS]).stop == "first-success"


def test_a_real_arm_is_not_put_in_the_scene_that_its_policy_was_trained_in(tmp_path):
    run = tmp_path
    shutil.copy(locate("reacher3", "config/policies", ".safetensors"), run / POLICY_FILE)
    load_scenario("reacher3_trap03").save(run)
    trained_in = Experiment(run=str(run)).load_scenario().obstacles
    found = Experiment(hardware=EFFORT, run=str(run)).load_scenario().obstacles
    assert trained_in != found == SCENARIOS[EFFORT].obstacles


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hardware": EFFORT, "algo": "sac"}, "algo:=ppo"),
        ({"hardware": EFFORT, "stop": "robust"}, "stop:=first-success"),
        ({"hardware": EFFORT, "abstraction": "learned"}, "learned finds obstacles by touching"),
        ({"hardware": EFFORT, "reuse": "runs/blind"}, "learned finds obstacles by touching"),
        ({"random_layouts": 5}, "random_layouts: a bridge serves one scene"),
    ],
)
def test_training_that_a_bridge_cannot_serve_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        Experiment(mode="train", **options).training(SCENARIOS[EFFORT])
