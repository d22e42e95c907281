"""Robots, scenarios and goals from code are those of files, and are refused as files are."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import hrl_abstraction as hrl

TRAP, SHELF = hrl.load_scenario("reacher3_trap01"), hrl.load_scenario("arm7_shelf")
BALL = {"shape": "sphere", "position": np.array([0.1, -0.2, 0.02]), "radius": np.float32(0.03125)}


def test_the_keys_of_a_file_make_its_scenario():
    keys = SHELF.as_file().model_dump(exclude_none=True)
    made = hrl.make_scenario(**keys | {"start": SHELF.start, "obstacles": SHELF.obstacles})
    assert made.as_file() == SHELF.as_file()
    assert made.robot is hrl.load_robot("arm7")  # and so shares its compiled tables


def test_a_change_keeps_the_rest_and_leaves_the_original():
    moved = TRAP.changed(target=np.array([0.1, 0.2]), obstacles=[BALL], mismatch={"payload": 1})
    assert (moved.target.tolist(), moved.tolerance) == ([0.1, 0.2], TRAP.tolerance)
    assert (moved.obstacles[0].solid.radius, moved.mismatch.payload) == (0.03125, 1)
    assert moved.changed(mismatch=None).mismatch is None
    assert TRAP.as_file() == hrl.load_scenario("reacher3_trap01").as_file()
    assert SHELF.changed(duration=5).goal.as_keys() == SHELF.goal.as_keys()
    assert not len(SHELF.changed(orientation=None).goal.directions()[0])


def test_a_goal_of_another_kind_takes_the_place_of_the_old_one():
    joints = SHELF.start + 0.01
    goal = hrl.make_goal("arm7", target_joints=joints, tolerance=0.002)
    for changed in (SHELF.changed(goal=goal), SHELF.changed(target_joints=joints, tolerance=0.002)):
        assert changed.goal.is_met(SHELF.robot, np.array([joints, SHELF.start])).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"targt": [0, 0]}, "unknown key 'targt'; did you mean 'target'"),
        ({"target": [100, 200]}, "target: is out of reach.*millimetres"),
        ({"target": np.array([np.nan, 0])}, r"target\[0\]: should be a finite number"),
        ({"start": [0, 0]}, "start: has 2 numbers"),
        ({"target_joints": [0, 1, 0]}, "tolerance: missing"),
        ({"goal": TRAP.goal, "tolerance": 0.1}, "goal and tolerance both state the goal"),
        ({"goal": [0.1, 0.2]}, "give `target`"),
        ({"obstacles": [BALL | {"position": [0.1, 0, 0]}]}, "start: is blocked"),
        ({"obstacles": [{"shape": "mesh", "file": Path("no.stl")}]}, "no.stl: no such file"),
        ({"robot": "reacher4"}, "robot: .*did you mean 'reacher3'"),
    ],
)
def test_a_bad_change_is_named(changes, message):
    with pytest.raises(hrl.InputError, match=message):
        TRAP.changed(**changes)


def test_a_bad_obstacle_or_goal_raises_our_own_error():
    with pytest.raises(hrl.InputError, match="Obstacle: radius: "):
        hrl.Obstacle(shape="sphere", position=(0, 0, 1), radius=-1)
    with pytest.raises(hrl.InputError, match=r"goal: .* two kinds of goal"):
        hrl.make_goal("ball", target=[0, 0], target_joints=[0, 0], tolerance=0.1)


def test_an_arm_that_was_imported_to_no_file_is_whole_in_what_is_saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arm = hrl.import_robot(Path(__file__).parents[1] / "data/bent_arm/arm.urdf", tip="tip")
    assert not list(tmp_path.iterdir())
    start = (arm.lower + arm.upper) / 2
    keys = {"tolerance": 0.01, "control_period": 0.02, "duration": 3, "floor": False}
    scenario = hrl.make_scenario(arm, start=start, target_joints=start + 0.02, **keys)
    scenario.save("kept")
    assert hrl.load_scenario("kept").robot.model_hash == arm.model_hash


def test_a_scenario_can_be_sent_to_another_process():
    route = hrl.plan(SHELF).route
    np.testing.assert_array_equal(hrl.plan(pickle.loads(pickle.dumps(SHELF))).route, route)
