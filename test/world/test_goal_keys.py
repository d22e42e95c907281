"""A scenario's keys give the goal that they describe, and are saved as they were given."""

import numpy as np
import pinocchio
import pytest

from hrl_abstraction.errors import InputError
from hrl_abstraction.world.models import pinocchio_model
from hrl_abstraction.world.robot import load_robot
from hrl_abstraction.world.scenario import load_scenario

POSE = np.array([0.4, 0.5, 0.6, 0.3, 0.2, 0.1])


def tip_at(pose):
    model = pinocchio_model(load_robot("marrtino6"))
    pinocchio.framesForwardKinematics(model, data := model.createData(), pose)
    return data.oMf[model.getFrameId("tip")].copy()


TIP = tip_at(POSE)
THERE = {"target": TIP.translation.tolist(), "tolerance": 0.5}
TURNS = {
    "quaternion": {"quaternion_xyzw": (-2 * pinocchio.Quaternion(TIP.rotation).coeffs()).tolist()},
    "rpy": {"rpy": pinocchio.rpy.matrixToRpy(TIP.rotation).tolist()},
    "axis": {"axis": [0, 0, 3], "along": TIP.rotation[:, 2].tolist()},
}
GOALS = {name: THERE | {"orientation": turn | {"tolerance": 0.05}} for name, turn in TURNS.items()}
GOALS["joints"] = {"target": None, "target_joints": POSE.tolist(), "tolerance": 0.05}


@pytest.mark.parametrize("keys", GOALS.values(), ids=GOALS)
def test_a_goal_is_met_until_the_arm_turns_by_its_tolerance(keys, load):
    scenario = load(**keys)
    bent = POSE + np.outer([0, 0.049, 0.06], np.eye(6)[1])
    assert scenario.goal.is_met(scenario.robot, bent).tolist() == [True, True, False]
    np.testing.assert_allclose(scenario.target, TIP.translation)


@pytest.mark.parametrize("keys", GOALS.values(), ids=GOALS)
def test_a_saved_goal_keeps_every_digit(keys, load, tmp_path):
    scenario = load(**keys)
    scenario.save(tmp_path)
    assert load_scenario(tmp_path / "scenario.yaml").as_file() == scenario.as_file()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"target_joints": [0] * 6}, "target and target_joints state two kinds of goal; keep one"),
        (GOALS["joints"] | {"orientation": TURNS["rpy"]}, "orientation and target_joints state"),
        ({"orientation": TURNS["rpy"] | TURNS["axis"]}, "orientation.axis and orientation.rpy"),
        ({"target": None}, "target: missing"),
        ({"target": None, "target_joints": [0, 0]}, "target_joints: has 2 numbers; give one for"),
        ({"orientation": TURNS["rpy"]}, "orientation.tolerance: missing"),
        ({"orientation": {"tolerance": 0.1}}, "orientation: give just one of quaternion_xyzw, rpy"),
        ({"orientation": {"axis": [0, 0, 1], "tolerance": 0.1}}, "orientation.along: missing"),
        ({"orientation": {"quaternion": [0, 0, 0, 1]}}, "orientation: .*mean 'quaternion_xyzw'"),
        ({"orientation": [0, 0, 0, 1]}, "orientation: expected 'key: value' lines"),
        ({"orientation": TURNS["rpy"] | {"tolerance": 5}}, "orientation.tolerance: .* 3.14"),
        (
            {"orientation": {"quaternion_xyzw": [0, 0, 0, 0], "tolerance": 0.1}},
            "orientation.quaternion_xyzw: .* is no rotation; give a unit quaternion",
        ),
        (
            {"orientation": {"axis": [0, 0, 0], "along": [0, 0, 1], "tolerance": 0.1}},
            "orientation.axis: is no direction",
        ),
    ],
)
def test_a_faulty_goal_gets_its_own_message(keys, message, load):
    with pytest.raises(InputError, match=f"mine.yaml: {message}"):
        load(**keys)
