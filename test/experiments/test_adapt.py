"""`hrl adapt`, and the runs that it leaves."""

import json

import numpy as np
import pytest

import hrl_abstraction as hrl
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.pilots import load_pilot, pilot_and_scenario
from hrl_abstraction.errors import InputError
from hrl_abstraction.files import read_files
from hrl_abstraction.trajopt.optimizer import optimize
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import score

MISMATCH = "mismatch: {payload: 8, armature_scale: 1.6, friction: 0.04, delay: 0.04}\n"


def written(folder, name, more=MISMATCH):
    path = folder / f"{name}.yaml"
    path.write_text(hrl.load_scenario(name).as_file().to_yaml() + more)
    return path


def episode(scenario, controller):
    return play(scenario, Simulator(scenario), controller)[0]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapt")
    scenario = str(written(folder, "reacher3_trap01"))
    return hrl.adapt("reacher3", scenario, seconds=6, out=folder / "run").folder


def test_the_run_says_what_it_cost_and_found(run):
    summary = json.loads((run / "summary.json").read_text())
    assert (summary["success"], summary["contacts"], summary["delay"]) == (True, 0, 0.04)
    assert summary["robot_seconds"] == 6
    assert len((run / "trajectory.csv").read_text().splitlines()) == 2 + 300
    assert summary["effort_error"] < summary["nominal_error"] / 10
    assert "not fitted" in (run / "report.html").read_text()


def test_an_adapted_policy_moves_the_changed_arm_as_it_moved_the_model(run, tmp_path):
    scenario = hrl.load_scenario(written(tmp_path, "reacher3_trap03"))
    wanted = episode(scenario.as_known(), hrl.load_policy("reacher3").controller(scenario))
    before, after = (
        episode(scenario, hrl.load_policy(name).controller(scenario)) for name in ("reacher3", run)
    )
    off = [np.abs(each.positions[2:] - wanted.positions[:-2]).max() for each in (before, after)]
    assert score(scenario, after).success
    assert off[1] < off[0] / 3


def test_the_optimiser_plans_on_a_scenarios_model(run, tmp_path):
    errors = []
    for more in ("", f"model: {run}\n"):
        scenario = hrl.load_scenario(written(tmp_path, "reacher3_table1_env1", MISMATCH + more))
        rehearsal = optimize(scenario).rehearsal
        executed = episode(scenario, rehearsal.motion.controller())
        errors.append(np.abs(executed.positions - rehearsal.trajectory.positions).max())
    assert errors[1] < errors[0] / 10


def test_a_follower_s_run_is_adapted_again_and_left_as_it_was(tmp_path):
    scenario = str(written(tmp_path, "reacher3_table1_env1", "mismatch: {friction: 0.05}\n"))
    done = hrl.adapt("follower", scenario, seconds=2, out=(first := tmp_path / "a"))
    assert not done.success
    assert "moved for only" in done.failure
    assert "moved for only" in load_pilot(first).fit.doubt
    files = read_files(first)
    for out in (first, first / "within"):
        with pytest.raises(InputError, match="--out: is within"):
            hrl.adapt(first, out=out)
    second = hrl.adapt(done.policy, seconds=5, out=tmp_path / "b")
    assert read_files(first) == files
    pilot, own = pilot_and_scenario(second, None)
    assert (pilot.kind, pilot.fit.doubt) == ("follower", None)
    np.testing.assert_allclose(pilot.fit.friction, 0.05 * own.robot.effort_limit, rtol=0.03)


def test_a_fit_is_refused_for_another_robot_and_when_damaged(run, tmp_path):
    with pytest.raises(InputError, match="robot: is ball, and the fit is for reacher3"):
        hrl.load_scenario(written(tmp_path, "ball_paper01", f"model: {run}\n"))
    text = (run / "model.yaml").read_text()
    (tmp_path / "fit.yaml").write_text(text.replace("mass: ", "mass: -"))
    with pytest.raises(InputError, match=r"model: .*fit.yaml: links\[0\].mass"):
        hrl.load_scenario(written(tmp_path, "reacher3_trap01", "model: fit.yaml\n"))


def test_learning_on_the_fit_moves_no_arm_and_takes_the_follower_s_place(tmp_path):
    scenario = str(written(tmp_path, "reacher3_table1_env2"))
    run = tmp_path / "run"
    summary = hrl.adapt("follower", scenario, seconds=5, learn_steps=1500, out=run).summary
    assert summary["robot_seconds"] == 5
    assert hrl.load_scenario(run / "training/scenario.yaml").mismatch is None
    assert [row["successes"] for row in summary["table"]] == [1, 1]
    again = hrl.adapt(run, seconds=2, out=tmp_path / "again")
    assert load_pilot(again).name == load_pilot(run).name == "adapted policy added to the follower"
