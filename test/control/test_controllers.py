"""A policy, the follower and a tracker are used in one way."""

import dataclasses
import json
import subprocess
import sys

import numpy as np
import pytest

import hrl_abstraction as hrl
from hrl_abstraction.control.actions import commander
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.follower import Follower
from hrl_abstraction.control.tracker import Tracker
from hrl_abstraction.world.simulator import Simulator

MAKERS = {
    "policy": lambda scenario: hrl.load_policy("reacher3").controller(scenario),
    "follower": lambda scenario: Follower(scenario, hrl.plan(scenario)),
    "tracker": lambda scenario: Tracker(scenario, *np.full((3, 1, 3), 0.2)),
}


@pytest.mark.parametrize("kind", MAKERS)
def test_one_arm_gets_the_command_that_it_would_among_many(kind):
    scenario = hrl.load_scenario("reacher3_trap01")
    positions, velocities = np.random.default_rng(0).uniform(-0.05, 0.05, (2, 4, 3))
    many = MAKERS[kind](scenario)(positions, velocities)
    one = MAKERS[kind](scenario)(positions[2], velocities[2])
    assert (many.shape, one.shape) == ((4, 3), (3,))
    assert one.any()
    np.testing.assert_allclose(one, many[2], atol=1e-3)


def test_an_episode_can_be_given_up():
    scenario = hrl.load_scenario("reacher3_trap01")
    [motion] = play(
        scenario,
        Simulator(scenario),
        MAKERS["tracker"](scenario),
        gives_up=lambda state: state.positions[0, 0] > 0.1,
    )
    assert motion.positions[-2, 0] <= 0.1 < motion.positions[-1, 0]


def test_a_policy_follows_its_stored_map_on_its_own_scenario_only(tmp_path):
    scenario, other = hrl.load_scenario("reacher3_trap01"), hrl.load_scenario("reacher3_trap02")
    planned = hrl.plan(scenario)
    hrl.load_policy("reacher3").save(tmp_path / "policy.safetensors")
    scenario.save(tmp_path)
    dataclasses.replace(planned, costs=planned.costs + 100).save(tmp_path / "value_map.npz")
    assert hrl.load_policy(tmp_path).value_map(scenario).costs.min() >= 100
    assert hrl.load_policy(tmp_path).value_map(other).costs.min() < 100


def test_the_follower_is_evaluated_like_a_policy(hrl, tmp_path):
    assert "name one with --scenario" in hrl("evaluate", "follower").stderr
    done = hrl("evaluate", "follower", "--scenario", "reacher3_trap01", "--out", "run")
    assert done.returncode == 0, done.stderr
    assert json.loads((tmp_path / "run/summary.json").read_text())["success_rate"] >= 0.9
    for name in ("trajectory.csv", "scenario.yaml", "settings.json", "report.html"):
        assert (tmp_path / "run" / name).is_file()


def test_the_python_interface_imports_only_what_is_used():
    code = """if True:
        import sys, hrl_abstraction as hrl
        assert "numpy" not in sys.modules
        hrl.load_policy("reacher3").controller(hrl.load_scenario("reacher3_trap01"))
        assert "torch" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_no_action_that_is_added_to_the_follower_can_take_the_arm_far_from_its_route():
    scenario = hrl.load_scenario("marrtino5_poles1")
    value_map, plant = hrl.plan(scenario), Simulator(scenario)
    command, away = commander("follower", scenario, value_map), np.eye(5)
    first = plant.reset(np.tile(scenario.start, (5, 1)))
    for motion in play(scenario, plant, lambda *state: command(away, *state), first):
        assert 0.01 < np.linalg.norm(motion.positions[-1] - value_map.route[-1]) < 0.15
