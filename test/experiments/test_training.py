"""`hrl train`, `evaluate`, `plan` and `export`, mostly as real commands."""

import csv
import itertools
import json
import signal
import subprocess
import sys
import time

import mujoco
import numpy as np
import onnxruntime
import pytest
import safetensors
import torch

from hrl_abstraction.abstraction.random_layouts import random_layouts
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.follower import Follower
from hrl_abstraction.control.observation import Observer
from hrl_abstraction.control.pilots import load_pilot, pilot_and_scenario
from hrl_abstraction.control.policy import load_policy
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.reach.evaluate import run_evaluation
from hrl_abstraction.experiments.reach.export import export_network
from hrl_abstraction.experiments.reach.survey import run_survey
from hrl_abstraction.experiments.reach.train import run_training
from hrl_abstraction.learning import recipes
from hrl_abstraction.learning.learners import new_learner
from hrl_abstraction.learning.networks import card_for, snapshot
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.world.models import mujoco_spec
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.scenes.generator import generate_scene
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import score


def train(out, scenario="reacher3_trap01", resume=False, **options):
    settings = TrainSettings(**options)
    return run_training(load_scenario(scenario), settings, out, resume, quiet=True, draws=False)[1]


def test_the_default_command_solves_a_trap_and_leaves_a_whole_run(hrl, tmp_path):
    done = hrl("train", "reacher3_trap01", "--polish-steps", "2e4", "--out", "<b>run")
    assert done.returncode == 0, done.stderr
    run = tmp_path / "<b>run"
    summary = json.loads((run / "summary.json").read_text())
    assert summary["success"]
    assert summary["success_rate"] >= 0.95
    assert summary["steps_to_success"] + 19_000 < summary["env_steps"] < 40_000
    assert list(run.glob("tensorboard/events*"))
    assert (run / "report.html").read_text().count("data:image") == 5

    # The efforts alone, replayed through MuJoCo's RK4, give each next row and touch nothing.
    with (run / "trajectory.csv").open() as stream:
        header, *rows = csv.reader(stream)
    assert header[:2] + header[-1:] == ["time", "position_joint0", "effort_joint2"]
    rows, scenario = np.array(rows, dtype=float), load_scenario(run / "scenario.yaml")
    model = mujoco_spec(scenario.robot, scenario.obstacles).compile()
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_RK4
    data = mujoco.MjData(model)
    assert len(rows) == 101
    for row, following in itertools.pairwise(rows):
        data.qpos[:], data.qvel[:], data.ctrl[:] = row[1:4], row[4:7], row[7:]
        mujoco.mj_step(model, data, 2)
        np.testing.assert_allclose(data.qvel, following[4:7], atol=0.05)
        assert data.ncon == 0
    assert np.linalg.norm(data.site("tip").xpos[:2] - scenario.target) < scenario.tolerance

    again = hrl("train", "reacher3_trap01", "--out", run)
    assert (again.returncode, again.stderr.count("\n")) == (2, 1)
    assert "already holds a run" in again.stderr
    assert json.loads((run / "summary.json").read_text()) == summary
    replayed = run_evaluation(run, out=tmp_path / "replay")[1]
    assert replayed["mean_error"] == summary["mean_error"]


def test_a_seed_gives_the_same_run_whatever_the_thread_count(tmp_path):
    for name, seed, threads in (("first", 1, 1), ("second", 1, 2), ("other", 2, 1)):
        torch.set_num_threads(threads)
        train(tmp_path / name, seed=seed, stop="first-success")
    first, second, other = (
        (tmp_path / name / "policy.safetensors").read_bytes()
        for name in ("first", "second", "other")
    )
    assert first == second != other


@pytest.mark.parametrize(
    "options",
    [
        {"guidance": "none"},
        {"guidance": "rs", "preset": "paper"},
        {"guidance": "rhd", "algo": "sac"},
    ],
    ids=str,
)
def test_a_run_keeps_to_its_budget_and_resumes_from_it(options, tmp_path):
    summary = train(tmp_path, max_steps=600, **options)
    assert (summary["success"], summary["env_steps"]) == (False, 600)
    assert train(tmp_path, resume=True, max_steps=800, **options)["env_steps"] == 800
    with pytest.raises(InputError, match="seed was 0, and is now 1"):
        train(tmp_path, resume=True, seed=1, **options)


def test_the_tip_grid_teaches_an_open_layout(tmp_path):
    assert train(
        tmp_path, "reacher3_table1_env1", guidance="rhv", max_steps=60_000, stop="first-success"
    )["success"]


def checkpointed_steps(run):
    if not (run / "checkpoint.safetensors").exists():
        return 0
    with safetensors.safe_open(run / "checkpoint.safetensors", "np") as file:
        return json.loads(file.metadata()["notes"])["steps"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=lambda number: number.name)
def test_a_stopped_run_goes_on_from_its_step_count(stop, hrl, tmp_path):
    command = [sys.executable, "-m", "hrl_abstraction", "train", "reacher3_trap03", "--seed", "3"]
    run = tmp_path / "run"
    with subprocess.Popen(
        [*command, "--guidance", "none", "--out", run], stderr=subprocess.PIPE
    ) as process:
        while not checkpointed_steps(run) and process.poll() is None:
            time.sleep(0.1)
        process.send_signal(stop)
        errors = process.communicate()[1].decode()
    steps = checkpointed_steps(run)
    if stop == signal.SIGINT:
        assert process.returncode == 1
        assert f"stopped and saved at step {steps:,}" in errors
    hrl("train", "reacher3_trap03", "--out", run, "--resume", "--max-steps", steps + 4000)
    summary = json.loads((run / "summary.json").read_text())
    assert summary["env_steps"] == steps + 4000
    assert summary["curve"][0][0] <= steps


@pytest.mark.parametrize("options", [{}, {"preset": "paper"}, {"algo": "sac"}], ids=str)
def test_a_saved_policy_and_its_onnx_act_as_the_learner_does(options, tmp_path):
    scenario = load_scenario("marrtino5_poles1")
    settings = TrainSettings(**options).resolved(scenario.robot)
    observer = Observer(scenario.robot, settings.rule.sees_slope)
    recipe = recipes.phases(settings, scenario, one_arm=False)[0]
    learner = new_learner(settings, recipe, scenario, seed=0).model
    for weights in learner.policy.parameters():
        weights.data += 0.02 * torch.randn_like(weights)
    snapshot(learner, card_for(scenario, settings)).save(tmp_path / "policy.safetensors")
    export_network(load_pilot(tmp_path), tmp_path / "policy.onnx")
    observations = np.random.default_rng(0).uniform(-1, 1, (50, len(observer.names))).astype("f4")
    expected = learner.predict(observations, deterministic=True)[0]
    session = onnxruntime.InferenceSession(
        tmp_path / "policy.onnx", providers=["CPUExecutionProvider"]
    )
    assert expected.std() > 0.02
    np.testing.assert_allclose(load_policy(tmp_path)(observations), expected, atol=1e-5)
    np.testing.assert_allclose(
        session.run(None, {"observation": observations})[0], expected, atol=1e-5
    )


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ("marrtino5_poles1", "is marrtino5, and the policy is for reacher3"),
        ("reacher3_table1_env1", "control_period: must be 0.02"),
    ],
)
def test_a_policy_is_refused_where_it_does_not_fit(scenario, message):
    with pytest.raises(InputError, match=message):
        pilot_and_scenario("reacher3", scenario)


def test_a_policy_is_refused_on_a_changed_model(tmp_path):
    scenario = load_scenario("reacher3_trap01")
    profile = scenario.robot.save(tmp_path)
    profile.write_text(profile.read_text().replace("armature: [1.0]", "armature: 0.5"))
    (tmp_path / "s.yaml").write_text(
        scenario.as_file().to_yaml().replace("reacher3", "reacher3.yaml")
    )
    with pytest.raises(InputError, match="URDF or profile has changed"):
        pilot_and_scenario("reacher3", tmp_path / "s.yaml")


def test_a_pickle_is_not_a_policy(tmp_path):
    torch.save({"weights": torch.zeros(3)}, tmp_path / "policy.safetensors")
    with pytest.raises(InputError, match="not a policy"):
        load_policy(tmp_path)


@pytest.mark.parametrize(
    ("robot", "like"), [("reacher3", "reacher3_trap01"), ("marrtino5", "marrtino5_poles1")]
)
def test_a_shipped_policy_solves_random_layouts(robot, like, tmp_path):
    summary = run_survey(robot, like, 4, tmp_path, seed=7)[1]
    assert summary["success_rate"] == 1
    assert len(summary["table"]) == 10


def test_a_policy_for_any_scene_ignores_the_pose(tmp_path):
    train(tmp_path, random_layouts=2, max_steps=2000)
    policy = load_policy(tmp_path)
    used = np.array(policy.card.observation_names)[np.abs(policy.layers[0][0]).any(axis=1)]
    assert {name.split("_")[0] for name in used} == {"speed", "slope", "cost"}


def test_plan_draws_a_map_and_bad_input_leaves_no_folder(hrl, tmp_path):
    refused = hrl("plan", "marrtino5_poles1", "--abstraction", "tip-grid", "--cell-size", "1e-4")
    assert (refused.returncode, list(tmp_path.iterdir())) == (2, [])
    assert hrl("plan", "marrtino5_poles1", "--abstraction", "tip-grid").returncode == 0
    (report,) = tmp_path.glob("runs/*/report.html")
    assert "data:image/png" in report.read_text()


@pytest.mark.parametrize("kind", ["position", "pose", "axis", "joints"])
def test_random_layouts_have_the_scenarios_kind_of_goal_and_can_be_followed(kind):
    like = generate_scene("table", goal=kind)
    layout, value_map = next(random_layouts(like, np.random.default_rng(0)))
    assert type(layout.goal) is type(like.goal)
    assert not set(layout.obstacles) & set(like.obstacles)
    assert not like.goal.is_met(like.robot, value_map.route[-1:])[0]
    [motion] = play(layout, Simulator(layout), Follower(layout, value_map))
    assert score(layout, motion).success


def test_a_policy_for_any_scene_drives_a_large_arm_through_one_that_it_never_saw(tmp_path):
    train(tmp_path / "run", "arm7_table", random_layouts=2, max_steps=7000)
    scenario, policy = load_scenario("arm7_cage"), load_policy(tmp_path / "run")
    controllers = policy.controller(scenario), Follower(scenario, policy.value_map(scenario))
    own, followed = (play(scenario, Simulator(scenario), each)[0] for each in controllers)
    assert score(scenario, own).success
    assert np.abs(own.positions - followed.positions).max() > 1e-4
