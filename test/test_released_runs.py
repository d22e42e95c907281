"""What release 0.1.0 stored still opens, gives the same result, and can be built on."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
from safetensors.numpy import load_file

from hrl_abstraction.cli.main import main
from hrl_abstraction.rooms.run import load_policy

STORED = Path(__file__).parent / "data/format1"
POLICIES = {
    "trained": "reacher3_trap03",
    "learned": "reacher3_trap03",
    "tip_grid": "ball_paper01",
    "servo": "marrtino_servo_poles",
    "imported": "arms/toy_reach.yaml",
}
MOTION = ("success", "mean_error", "energy", "time_to_target", "episode_length")


@pytest.fixture(autouse=True)
def _work_in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "copy"))


def run(command):
    return main(command.split())


def summary(folder):
    return json.loads(Path(folder, "summary.json").read_text())


def assert_as_stored(folder, name, figures):
    stored, now = summary(STORED / name), summary(folder)
    expected = {key: stored[key] for key in figures}
    assert {key: now[key] for key in figures} == pytest.approx(expected, rel=1e-4)


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def sweep_rows(folder="sweep"):
    with Path(folder, "runs.csv").open() as stream:
        return {(row["table"], int(row["seed"])): row for row in csv.DictReader(stream)}


def kept_tables():
    """The tables whose first run is still the one that the release made."""
    rows, stored = sweep_rows(), sweep_rows(STORED / "sweep")
    return {table for (table, _), row in stored.items() if row.items() <= rows[table, 0].items()}


@pytest.mark.parametrize("name", POLICIES)
def test_a_policy_moves_as_it_did(name):
    assert run(f"evaluate {name} --out again") == 0
    assert_as_stored("again", name, MOTION)
    then, now = (
        np.genfromtxt(Path(folder, "trajectory.csv"), delimiter=",", names=True)
        for folder in (name, "again")
    )
    for column in then.dtype.names:
        np.testing.assert_allclose(now[column], then[column], atol=1e-3, err_msg=column)


@pytest.mark.parametrize("name", POLICIES)
def test_a_policy_is_exported(name):
    assert run(f"export {name} --out controller.onnx") == 0
    assert [each.name for each in onnx.load("controller.onnx").graph.output] == ["command"]
    assert run(f"export {name} --network --out policy.onnx") == 0
    metadata = {each.key: each.value for each in onnx.load("policy.onnx").metadata_props}
    meaning = {"servo": "steps", "imported": "accelerations"}.get(name, "efforts")
    assert metadata["action"] == meaning
    assert ("action_scale" in json.loads(metadata["card"])) == (meaning == "efforts")


def test_resuming_a_finished_training_changes_no_result():
    assert run("train ball_paper01 --resume --out tip_grid") == 0
    assert_as_stored("tip_grid", "tip_grid", (*MOTION, "env_steps", "steps_to_success"))


@pytest.mark.parametrize("name", ["trained", "learned", "servo", "imported"])
def test_a_training_goes_on_from_its_checkpoint(name):
    assert run(f"train {POLICIES[name]} --resume --polish-steps 2000 --out {name}") == 0
    then, now = summary(STORED / name), summary(name)
    assert now["env_steps"] > then["env_steps"]
    assert now["steps_to_success"] == then["steps_to_success"]
    assert now["curve"][: len(then["curve"])] == then["curve"]
    assert now["curve"][-1][1] < 1.5 * then["mean_error"]  # the last test's mean error


def test_a_learned_map_and_its_policy_are_reused():
    assert run("train reacher3_trap03 --reuse learned --polish-steps 0 --out second") == 0
    assert summary("second")["steps_to_success"] < summary("learned")["steps_to_success"] / 2
    with np.load("learned/experience.npz") as then, np.load("second/experience.npz") as now:
        assert set(map(tuple, then["poses"])) <= set(map(tuple, now["poses"]))


def test_a_star_agent_is_restored_and_succeeds_as_it_did():
    assert run("star u_maze --resume --out star") == 0
    figures = ("success_rate", "env_steps", "regions", "reachability_cuts")
    assert_as_stored("star", "star", figures)
    then, now = (
        np.loadtxt(folder / "star/value_map.csv", delimiter=",", skiprows=1)
        for folder in (STORED, Path())
    )
    np.testing.assert_allclose(now[:, :4], then[:, :4], rtol=1e-6)  # the boxes


def test_a_star_controller_is_lent():
    run("star u_maze --controller star --max-steps 12100 --out second")
    assert_as_stored("second", "star", ["pretraining_steps"])
    (lent,), (used,) = (
        Path(f).glob("checkpoint-*/controller.safetensors") for f in ("star", "second")
    )
    then, now = load_file(lent), load_file(used)
    weights = [name for name in then if name.endswith(".weight")]
    assert weights
    assert all(np.array_equal(now[name], then[name]) for name in weights)


def test_a_rooms_policy_takes_as_many_steps_as_it_did():
    policy, env = load_policy(Path("rooms"))
    lengths = []
    for seed in range(200):
        state, _ = env.reset(seed=seed)
        steps, ended, timed_out = 0, False, False
        while not (ended or timed_out):
            state, _, ended, timed_out, _ = env.step(policy.best_action(state))
            steps += 1
        lengths.append(steps)
    assert np.mean(lengths) == pytest.approx(summary("rooms")["episode_length"], rel=0.03)


def test_a_rooms_run_is_kept_if_finished_and_else_repeated_exactly():
    assert run("hierarchy rooms4 --resume --out rooms") == 0
    assert summary("rooms") == summary(STORED / "rooms")
    Path("rooms/summary.json").unlink()
    assert run("hierarchy rooms4 --resume --out rooms") == 0
    figures = ("success_rate", "episode_length", "env_steps", "steps_to_success")
    assert_as_stored("rooms", "rooms", figures)


def test_a_half_finished_sweep_runs_only_the_rest():
    assert run("benchmark suite.yaml --resume --workers 1 --out sweep") == 0
    assert kept_tables() == {"Ball", "Toy", "Rooms", "Maze"}
    assert len(sweep_rows()) == len(list(Path("sweep/runs").glob("*/*"))) == 7
    assert summary("sweep")["from_other_versions"] == 4
    assert sweep_rows()["Ball", 0]["folder"] in Path("sweep/report.html").read_text()


@pytest.mark.parametrize(
    ("edits", "kept"),
    [
        (
            [
                ("suite.yaml", "max_steps: 6000", "max_steps: 5000"),
                ("arms/toy_reach.yaml", "radius: 0.042", "radius: 0.04"),
            ],
            {"Ball", "Maze"},
        ),
        (
            [
                ("suite.yaml", "joint-graph:", "joint-graph: {command: plan}"),
                ("arms/toy.yaml", "cruise_speed: 2.5", "cruise_speed: 2.0"),
            ],
            {"Rooms", "Maze"},
        ),
    ],
    ids=["option and obstacle", "command and robot"],
)
def test_a_sweep_repeats_the_runs_whose_settings_have_changed(edits, kept):
    for change in edits:
        edit(*change)
    assert run("benchmark suite.yaml --resume --seeds 1 --workers 1 --out sweep") == 0
    assert kept_tables() == kept
