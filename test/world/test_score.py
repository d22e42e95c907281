"""A score against its definitions, on motions written out by hand."""

import dataclasses
import re

import numpy as np
import pytest
from scipy.optimize import least_squares

from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import Trajectory, score, trajectories_of

LINKS = [0.1, 0.1, 0.11]  # of reacher3
UPRIGHT = {"target": [0, 0, 0.591], "tolerance": 0.05}


def at_rest(scenario, pose):
    poses = np.tile(pose, (scenario.steps + 1, 1))
    rest, period = 0.0 * poses, scenario.control_period
    return Trajectory(scenario.robot.joint_names, period, poses, rest, rest, rest.any(axis=1))


def resting_after(scenario, arrival, contact_row=None):
    """A trajectory of reacher3 that jumps from the start to the target at the given row."""

    def miss(pose):
        return np.array([np.cos(pose.cumsum()), np.sin(pose.cumsum())]) @ LINKS - scenario.target

    goal = least_squares(miss, np.ones(3)).x
    rows = np.arange(scenario.steps + 1)
    return dataclasses.replace(
        at_rest(scenario, goal),
        positions=np.where(rows[:, None] < arrival, scenario.start, goal),
        efforts=np.where(rows[:, None] < scenario.steps, [100.0, 0, 0], 0),
        contacts=rows == contact_row,
    )


def test_a_score_follows_its_definitions():
    scenario = load_scenario("reacher3_table1_env1")
    result = score(scenario, resting_after(scenario, 46))
    assert result.success
    assert result.time_to_target == pytest.approx(0.46)
    assert result.energy == pytest.approx(0.5 * 0.5**2)
    assert result.mean_error == pytest.approx(0.9 * np.hypot(0.385, 0.185), rel=1e-3)
    assert "last tenth" in score(scenario, resting_after(scenario, 47)).failure
    assert "contact at 0.03" in score(scenario, resting_after(scenario, 10, contact_row=3)).failure
    in_the_way = load_scenario("reacher3_table1_env3")
    failure = score(in_the_way, resting_after(in_the_way, 10)).failure
    assert re.search(r"between two control steps: link\d touches obstacles\[\d\]$", failure)


def test_a_contact_names_the_link_and_the_obstacle(load, tmp_path):
    (tmp_path / "scan.xyz").write_text("0.14 0.05 0.015\n1 1 1\n")  # on the second link's way
    scan = {"name": "scan", "shape": "points", "file": "scan.xyz", "radius": 0.002}
    scenario = load(robot="reacher3", start=[0, 0, 0], target=[0.1, 0.2], obstacles=[scan])
    simulator = Simulator(scenario)
    states = [simulator.reset(np.zeros((1, 3)))]
    states += [simulator.step(np.array([[20.0, 0, 0]])) for _ in range(15)]
    failure = score(scenario, *trajectories_of(scenario, states)).failure
    assert re.fullmatch(r"contact at 0\.\d\d s: link1 touches 'scan'", failure)


@pytest.mark.parametrize(
    ("keys", "miss"),
    [
        (UPRIGHT | {"tolerance": 0.01}, r"0\.0[1-4]\d m away$"),
        (UPRIGHT | {"orientation": {"rpy": [0, 0, 0], "tolerance": 0.05}}, "turned 0.060 rad off"),
        (
            UPRIGHT | {"orientation": {"axis": [0, 0, 1], "along": [0, 0, 1], "tolerance": 0.05}},
            "pointing 0.060 rad off",
        ),
        ({"target": None, "target_joints": [0] * 5}, "with joint1 0.060 rad off"),
    ],
)
def test_a_failure_says_what_was_missed(keys, miss, load):
    scenario = load(robot="marrtino5", start=[0] * 5, **keys)
    assert score(scenario, at_rest(scenario, np.zeros(5))).success
    leaning = score(scenario, at_rest(scenario, [0, 0.06, 0, 0, 0]))
    assert re.search(f"it ends .*{miss}", leaning.failure)
    assert leaning.time_to_target is None


@pytest.mark.parametrize(("robot", "counts"), [("marrtino5", 0), ("marrtino_servo", 1)])
def test_no_success_above_the_speed_limit_but_for_a_servos_one_count(robot, counts, load):
    scenario = load(robot=robot, start=[0] * 5, target=None, target_joints=[0] * 5)
    allowed = scenario.robot.speed_limit[2] + counts * np.radians(300 / 1023) / 0.02  # an AX-12's
    results = []
    for speed in (0.999 * allowed, 1.001 * allowed):
        velocities = np.zeros((scenario.steps + 1, 5))
        velocities[10, 2] = -speed
        motion = dataclasses.replace(at_rest(scenario, np.zeros(5)), velocities=velocities)
        results.append(score(scenario, motion))
    assert results[0].success
    assert f"too fast at 0.20 s: {scenario.robot.joint_names[2]} reaches" in results[1].failure
