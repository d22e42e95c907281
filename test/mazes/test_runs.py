import json
import shutil
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from gliders import GliderMaze, gliding_agent
from safetensors.numpy import load_file

from hrl_abstraction.abstraction.value_map import from_columns
from hrl_abstraction.errors import InputError
from hrl_abstraction.mazes.abstraction.zonotope import output_bounds
from hrl_abstraction.mazes.presets import new_agent
from hrl_abstraction.mazes.run import run_star
from hrl_abstraction.mazes.settings import StarSettings
from hrl_abstraction.mazes.star.storage import borrow_controller, latest_checkpoint
from hrl_abstraction.mazes.star.training import Schedule, final_test, train
from hrl_abstraction.sweeps.jobs import run_job
from hrl_abstraction.sweeps.suite import load_suite

SNAKE = "size: [6, 4]\nwalls: [[1.4, 0, 1.6, 3], [3.9, 1, 4.2, 4]]\nstart: [0, 0]\ngoal: [6, 4]\n"


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    return run_star(StarSettings(maze="four_rooms"), tmp_path_factory.mktemp("solved"))


@pytest.fixture
def snake(tmp_path):
    (tmp_path / "snake.yaml").write_text(SNAKE)
    return str(tmp_path / "snake.yaml")


def agent_for(maze, controller=None, **choices):
    settings = StarSettings(maze=maze, **choices)
    agent = new_agent(settings, settings.read_layout())
    if controller:
        borrow_controller(controller, agent)
    return agent


def learned_state(run):
    """Every array of the checkpoint, but not its notes, which hold the time taken."""
    files = latest_checkpoint(run).iterdir()
    return {(f.name, key): array.tobytes() for f in files for key, array in load_file(f).items()}


def test_star_solves_a_maze_from_two_boxes_and_counts_pretraining(solved):
    folder, summary = solved
    assert summary["success"] and summary["success_rate"] >= 0.95
    assert 12_000 == summary["pretraining_steps"] < summary["env_steps"] < 200_000
    assert summary["regions"] > 2
    assert json.loads((folder / "summary.json").read_text()) == {"format": 1, **summary}
    assert (folder / "report.html").read_text().count("<img") == 3


def test_the_learned_partition_is_saved_as_a_value_map(solved):
    table = np.genfromtxt(solved[0] / "value_map.csv", delimiter=",", names=True)
    value_map = from_columns({name: table[name] for name in table.dtype.names})
    assert value_map.extents.prod(axis=1).sum() == pytest.approx(9)
    at_start, at_goal = value_map.value(np.array([[0.0, 0.0], [3.0, 0.0]]))
    assert 0 < at_start < at_goal == 1


@pytest.mark.parametrize(
    ("commander", "refining"), [("planning", True), ("learned", True), ("planning", False)]
)
def test_gara_needs_refinement_but_not_the_walls(solved, snake, tmp_path, commander, refining):
    agent = agent_for(
        snake, solved[0], method="gara", commander=commander, boxes=1, refinement=refining
    )
    del agent.maze.walls
    train(agent, tmp_path, Schedule(0, 60_000 if refining else 14_000))
    rate = final_test(agent, seed=0).succeeded.mean()
    assert rate >= 0.95 if refining else rate == 0


def test_the_forward_model_learns_a_wall_and_stays_within_its_bounds():
    model, rng = agent_for("u_maze").model, np.random.default_rng(0)
    starts, aim = rng.uniform(0, 3, (300 * 128, 2)), np.array([2.5, 1.0])
    targets = np.tile([aim - 0.5, aim + 0.5], (len(starts), 1, 1))
    moves = {"start": starts, "target": targets, "end": np.where(starts[:, 1:] < 1.5, 1.0, aim)}
    model.fit(moves, np.arange(len(starts)).reshape(300, 128))
    for box, end in (([[0, 0], [1, 1]], [1, 1]), ([[0, 2], [1, 3]], aim)):
        predicted = model.predict(rng.uniform(*box, (128, 2)), targets[:128])
        low, high = output_bounds(model.sent_to(targets[0]), np.array(box))
        assert np.abs(predicted - end).mean() < 0.1
        assert ((low - 1e-5 <= predicted) & (predicted <= high + 1e-5)).all()  # float32
        assert (high - low < 1).all()


@pytest.mark.parametrize(("maze", "steps"), [("u_maze", 2400), ("ant_maze_cam", 240)])
def test_pretraining_keeps_to_the_budget_and_resumes(tmp_path, maze, steps):
    train(agent_for(maze), tmp_path, Schedule(0, steps // 8))
    agent = agent_for(maze)
    progress = train(agent, tmp_path, Schedule(0, steps // 4))
    assert steps // 4 - 8 < progress.env_steps == len(agent.controller.memory) <= steps // 4
    with pytest.raises(InputError, match="not fully trained"):
        agent_for(maze, tmp_path)


def test_a_run_stopped_by_a_signal_resumes_to_the_same_result(solved, snake, tmp_path):
    settings = StarSettings(maze=snake, commander="learned", controller=solved[0], max_steps=17_400)
    options = ["--commander", "learned", "--controller", solved[0], "--out", tmp_path / "stopped"]
    command = [sys.executable, "-m", "hrl_abstraction", "star", snake, *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        for _ in range(2):  # the second check comes after some training
            assert "success" in process.stderr.readline()
        process.send_signal(signal.SIGTERM)
        assert "--resume" in process.stderr.read()
    assert process.returncode == 1
    # What kill -9 leaves if it strikes during a save.
    shutil.copytree(latest_checkpoint(solved[0]), tmp_path / "stopped/.checkpoint-0000099.partial")

    resumed, _ = run_star(settings, tmp_path / "stopped", resume=True)
    straight, _ = run_star(settings, tmp_path / "straight")
    assert learned_state(resumed) == learned_state(straight)


def test_a_borrowed_controller_gives_the_run_that_its_lender_had(solved, tmp_path):
    train(agent_for("four_rooms", solved[0]), tmp_path, Schedule(0, 200_000))
    assert learned_state(tmp_path) == learned_state(solved[0])


def test_a_wrong_controller_is_refused_before_a_folder_is_made(solved, tmp_path):
    for maze, run, message in (("ant_maze", solved[0], "robot"), ("u_maze", tmp_path, "no check")):
        with pytest.raises(InputError, match=message):
            run_star(StarSettings(maze=maze, controller=run), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_budget_is_spent_whole_and_only_checks_that_steer_are_counted(solved, tmp_path):
    folder, early = solved
    final_test_steps = 100 * early["episode_length"]
    expected = early["env_steps"] + early["test_steps"] - final_test_steps
    assert early["steps_to_success"] == early["counted_steps"] == pytest.approx(expected)
    budget = early["env_steps"] + 1000
    settings = StarSettings(maze="four_rooms", stop="budget", max_steps=budget)
    _, late = run_star(settings, shutil.copytree(folder, tmp_path / "on"), resume=True)
    assert budget - 2 < late["counted_steps"] == late["env_steps"] <= budget
    assert late["success_rate_at_last_step"] == late["success_rate"] >= 0.95


def test_an_ant_that_passes_its_goal_succeeds_at_some_step_but_not_at_the_last():
    agent = gliding_agent(GliderMaze(), seed=0)
    agent.maze.goal = np.array([8.0, 0.0])
    agent.controller.act = lambda states, subgoals: np.tile([1.0, 0.0], (len(states), 1))
    episodes = agent.test(3, np.random.default_rng(0), to_the_end=True)
    assert episodes.succeeded.all() and not episodes.at_goal.any()
    assert (episodes.steps_to_goal < 40).all() and (episodes.lengths == 500).all()


def test_the_published_method_solves_a_maze_without_pretraining(tmp_path):
    _, summary = run_star(StarSettings(maze="u_maze", preset="paper", seed=1), tmp_path)
    assert summary["success_rate"] >= 0.95 and summary["pretraining_steps"] == 0


def test_the_published_method_resumes_to_the_same_result(tmp_path):
    for name, budgets in (("stopped", (3300, 3600)), ("straight", (3600,))):
        for budget in budgets:
            agent = agent_for("two_paths", preset="paper")
            agent.tuning = replace(agent.tuning, check_episodes=1)
            agent.maze.goal = np.array([99.0, 99.0])  # so that every episode is of 300 steps
            train(agent, tmp_path / name, Schedule(0, budget, stops_early=False))
    assert learned_state(tmp_path / "stopped") == learned_state(tmp_path / "straight")


def test_a_suites_run_goes_on_from_where_its_worker_left_it(solved, tmp_path):
    suite = "tables: [{name: T, command: star, layouts: [four_rooms], methods: {m: {}}}]"
    (tmp_path / "suite.yaml").write_text(suite)
    [job] = load_suite(tmp_path / "suite.yaml", 1)[1]
    workplace = shutil.copytree(solved[0], tmp_path / "unfinished")
    (workplace / "summary.json").unlink()
    saved = f"{latest_checkpoint(workplace).name}/controller.safetensors"
    outcome = run_job(replace(job, workplace=workplace))
    assert json.loads(outcome.files["summary.json"])["success"]
    assert outcome.files[saved] == (solved[0] / saved).read_bytes()  # with the time taken
