"""`hrl optimize` and `hrl compare`, as commands and through ROS."""

import json

import numpy as np
import pytest

from hrl_abstraction.experiments.reach.optimize import run_optimization
from hrl_abstraction.trajopt.settings import OptimizeSettings
from hrl_abstraction.world.scenario import load_scenario

BALL = """
robot: ball
start: [-0.2, 0]
target: [0.2, 0]
tolerance: 0.05
control_period: 0.04
duration: 2
obstacles: [{shape: sphere, position: [0, 0.03, 0.025], radius: 0.05}]
"""


def summary_of(folder):
    return json.loads((folder / "summary.json").read_text())


def figures_of(folder):
    """The ball's mean error and energy, from its trajectory file alone."""
    rows = np.loadtxt(folder / "trajectory.csv", delimiter=",", skiprows=1)
    error = np.linalg.norm(rows[1:, 1:3] - [0.2, 0], axis=1).mean()
    return error, 0.04 * np.square(rows[:, 5:] / 20).sum()


@pytest.fixture(autouse=True)
def scenario_file(tmp_path):
    (tmp_path / "<ball>.yaml").write_text(BALL)


def test_optimize_keeps_to_the_mean_error_asked_for(hrl, tmp_path):
    done = hrl("optimize", "<ball>.yaml", "--max-mean-error", 0.08, "--out", "run")
    assert done.returncode == 0, done.stderr
    error, energy = figures_of(tmp_path / "run")
    assert 0.079 < error <= 0.08
    assert summary_of(tmp_path / "run")["energy"] == pytest.approx(energy)
    assert "&lt;ball&gt;" in (tmp_path / "run/report.html").read_text()


def test_no_solution_leaves_its_cause_and_no_trajectory(tmp_path):
    scenario, impossible = load_scenario(tmp_path / "<ball>.yaml"), {"max_mean_error": 0.001}
    folder, _ = run_optimization(scenario, OptimizeSettings(**impossible), tmp_path / "run")
    assert summary_of(folder)["success"] is False
    assert "larger mean error" in summary_of(folder)["failure"]
    assert not (folder / "trajectory.csv").exists()


def test_compare_refuses_a_missing_policy_before_it_writes(hrl, tmp_path):
    done = hrl("compare", "<ball>.yaml", "--run", "nowhere", "--out", "run")
    assert (done.returncode, (tmp_path / "run").exists()) == (2, False)
    assert "nowhere" in done.stderr


def test_compare_gives_the_same_figures_in_process_and_through_ros(hrl, tmp_path):
    done = hrl("compare", "<ball>.yaml", "--polish-steps", 0, "--out", "direct")
    assert done.returncode == 0, done.stderr
    names = ("policy", "follower", "optimizer", "optimizer_matched")
    figures = {name: figures_of(tmp_path / "direct" / name) for name in names}
    (error, energy), (matched_error, least) = figures["policy"], figures["optimizer_matched"]
    summary = summary_of(tmp_path / "direct")
    assert matched_error <= error
    assert summary["energy_ratio"] == pytest.approx(energy / least)
    assert summary["energy_ratio"] > 1
    assert summary["methods"]["policy"]["env_steps"] > 0
    page = (tmp_path / "direct/report.html").read_text()
    assert all(text in page for text in ("image/gif", "clearance (m)", "geometry and dynamics"))

    pytest.importorskip("rclpy")
    arguments = "scenario:=<ball>.yaml", "run:=direct/training", "out:=ros", "namespace:=compared"
    done = hrl("launch", "compare.launch.xml", *arguments)
    assert done.returncode == 0, done.stderr
    for name in names:
        assert figures_of(tmp_path / "ros" / name) == pytest.approx(figures[name], rel=1e-3)
