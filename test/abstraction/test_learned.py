"""The abstraction that an arm learns by moving."""

import dataclasses
import subprocess
import sys

import numpy as np
import pytest

from hrl_abstraction.abstraction.learned.belief import Belief
from hrl_abstraction.abstraction.learned.boxes import refined_partition
from hrl_abstraction.abstraction.learned.experience import Experience, JointSpace
from hrl_abstraction.abstraction.learned.explorer import Explorer
from hrl_abstraction.abstraction.learned.tip_model import TipModel
from hrl_abstraction.abstraction.learned_map import TIP_NOISE, new_explorer, sensed_tips
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.reach.evaluate import run_evaluation
from hrl_abstraction.experiments.reach.train import run_training, train_task
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.world.goals.joints import JointGoal
from hrl_abstraction.world.goals.position import PositionGoal
from hrl_abstraction.world.kinematics import random_poses
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.simulator import Simulator

PLANE = JointSpace(("a", "b"), np.full(2, -2.0), np.full(2, 2.0), np.full(2, 0.99))  # two sliders
LEARNED = TrainSettings(abstraction="learned", stop="first-success", max_steps=60_000)


def explorer_beside_a_wall():
    """Has been everywhere left of a wall at a = 0, which ends at b = 1."""
    poses = np.random.default_rng(0).uniform([-2, -1.9], [0.1, 1.9], (4000, 2))
    explorer = Explorer(PLANE, Experience.empty(2, 2))
    for _ in range(10):
        explorer.hear(poses, poses, (poses[:, 0] > 0) & (poses[:, 1] < 1))
    return explorer


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    out = tmp_path_factory.mktemp("learned")
    return run_training(load_scenario("reacher3_trap01"), LEARNED, out, quiet=True)


@pytest.mark.parametrize("name", ["ball_paper01", "reacher3_trap01", "marrtino5_poles1"])
def test_a_tip_model_fitted_to_noisy_tips_near_the_start_holds_far_from_it(name):
    scenario, rng = load_scenario(name), np.random.default_rng(0)
    near = scenario.moved_starts(1000, 1.0, rng)
    model = TipModel.fit(new_explorer(scenario).space, near, sensed_tips(scenario, near))
    anywhere = random_poses(scenario.robot, 100, rng)
    misses = np.linalg.norm(model(anywhere) - scenario.tips(anywhere), axis=1)
    assert np.median(misses) < scenario.tolerance
    assert model.noise == pytest.approx(TIP_NOISE, rel=0.1)


def test_boxes_are_small_only_where_outcomes_differ():
    experience = explorer_beside_a_wall().experience
    space = dataclasses.replace(PLANE, lower=np.full(2, -9.1), upper=np.full(2, 9.0))
    tip_at_rest = TipModel(space, np.zeros((9, 2)))  # which leaves only the samples to go by
    partition = refined_partition(Belief(space, experience, tip_at_rest))
    homes = partition.locate(experience.poses)
    mixed = np.intersect1d(homes[experience.contacts], homes[~experience.contacts])
    assert len(mixed)
    assert partition.extents[mixed].max() <= 0.25
    assert partition.extents[np.abs(partition.centres[:, 0]) > 1].max(axis=1).min() > 0.5


def test_contacts_give_away_where_an_obstacle_stands():
    scenario, rng = load_scenario("reacher3_trap05"), np.random.default_rng(0)
    poses = random_poses(scenario.robot, 20_000, rng)
    room = scenario.collider.clearances(poses)[:, 1]
    poses, contacts = poses[room > -0.002], room[room > -0.002] < 0
    explorer = new_explorer(scenario)
    for _ in range(2):
        explorer.hear(poses, scenario.tips(poses), contacts)
    found = explorer.belief(scenario.tolerance).culprits.centres
    for obstacle in scenario.obstacles:
        assert np.linalg.norm(found - obstacle.position, axis=1).min() < 0.01


def test_the_map_leads_round_a_wall_into_untried_space():
    pose, goal = np.array([-1.0, 0.0]), np.array([0.9, 0.0])
    value_map, way = explorer_beside_a_wall().solve(pose, goal, 0.05), []
    for _ in range(300):
        way.append(pose := pose - 0.03 * value_map.descent(pose[None])[1][0])
    assert np.linalg.norm(pose - goal) < 0.05
    assert min(b for a, b in way if 0 < a < 0.1) > 1


def test_an_easy_near_miss_is_not_taken_for_the_goal():
    """The tip would be on target at a = -1.95, just past the usable range, and behind a wall."""

    def tips(poses):
        return np.column_stack([(poses[:, 0] + 0.25) ** 2, poses[:, 1]])

    poses = np.random.default_rng(0).uniform([-2, -1.9], [0.1, 1.9], (4000, 2))
    explorer, target = Explorer(PLANE, Experience.empty(2, 2)), np.array([1.7**2, 0.0])
    for _ in range(10):
        explorer.hear(poses, tips(poses), poses[:, 0] > 0)
    value_map = explorer.solve(np.array([-1.0, 0.0]), target, tolerance=0.15)
    end = value_map.centres[[value_map.costs.argmin()]]
    assert np.linalg.norm(tips(end) - target) < 0.15


def test_an_obstacle_right_beside_the_start_does_not_stall_it(tmp_path):
    settings = LEARNED.model_copy(update={"max_steps": 4000})
    scenario = load_scenario("reacher3_random06")
    assert run_training(scenario, settings, tmp_path, quiet=True, draws=False)[1]["success"]


def test_a_goal_that_is_more_than_a_position_is_refused_by_name():
    scenario = load_scenario("reacher3_trap01")
    goal = JointGoal.of(scenario.robot, np.ones(3), 0.05)
    with pytest.raises(InputError, match="target_joints: the learned abstraction takes only"):
        new_explorer(dataclasses.replace(scenario, goal=goal))


def test_the_learned_abstraction_cannot_import_the_world():
    code = "import sys, hrl_abstraction.abstraction.learned.explorer; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "hrl_abstraction.abstraction.learned.belief" in modules
    assert not [
        m for m in modules if m.startswith(("hrl_abstraction.world", "mujoco", "pinocchio"))
    ]


@pytest.mark.xdist_group("learned")
def test_training_is_the_same_when_only_the_simulator_has_the_obstacles(first_run, tmp_path):
    scenario = load_scenario("reacher3_trap01")
    blind = dataclasses.replace(scenario, obstacles=())
    task, settings = (
        ReachTask(blind, Simulator(scenario), "progress"),
        LEARNED.resolved(blind.robot),
    )
    train_task(task, settings, tmp_path, False, True, draws=False, explorer=new_explorer(blind))
    for name in ("policy.safetensors", "trajectory.csv"):
        assert (tmp_path / name).read_bytes() == (first_run[0] / name).read_bytes()


@pytest.mark.xdist_group("learned")
def test_a_run_keeps_its_map_and_counts_every_step_that_the_map_heard(first_run, tmp_path):
    folder, summary = first_run
    assert summary["success"]
    experience = Experience.load(folder / "experience.npz", 3, 2)
    assert experience.contacts.any()
    assert experience.repeats.sum() <= summary["env_steps"]
    assert "Learned free space" in (folder / "report.html").read_text()
    assert run_evaluation(folder, out=tmp_path)[1]["mean_error"] == summary["mean_error"]


@pytest.mark.xdist_group("learned")
def test_a_new_target_begins_with_the_map_and_a_new_scene_is_refused(first_run, tmp_path):
    settings = LEARNED.model_copy(update={"reuse": str(first_run[0])})
    scenario = dataclasses.replace(
        load_scenario("reacher3_trap01"), goal=PositionGoal(np.array([0.0, 0.2]), 0.03)
    )
    folder, summary = run_training(scenario, settings, tmp_path / "new", quiet=True, draws=False)
    before, after = (Experience.load(f / "experience.npz", 3, 2) for f in (first_run[0], folder))
    assert summary["steps_to_success"] <= first_run[1]["steps_to_success"] / 2
    np.testing.assert_array_equal(after.poses[: len(before.poses)], before.poses)
    with pytest.raises(InputError, match="obstacles are not those"):
        run_training(load_scenario("reacher3_trap02"), settings, tmp_path / "other")
    with pytest.raises(InputError, match="holds no map of this arm"):
        run_training(load_scenario("marrtino5_poles1"), settings, tmp_path / "other")
