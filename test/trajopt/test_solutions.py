"""What the optimiser finds, against closed forms, published figures and the simulator."""

import dataclasses

import numpy as np
import pytest
import trimesh
from convex_solids import point_distances

from hrl_abstraction.abstraction.joint_graph import JointGraph
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.follower import Follower
from hrl_abstraction.trajopt.optimizer import optimize
from hrl_abstraction.trajopt.problem import _solver_for
from hrl_abstraction.trajopt.settings import OptimizeSettings
from hrl_abstraction.world.goals.axis import AxisGoal
from hrl_abstraction.world.goals.joints import JointGoal
from hrl_abstraction.world.goals.position import PositionGoal
from hrl_abstraction.world.importer.held import with_held
from hrl_abstraction.world.mismatch import Mismatch
from hrl_abstraction.world.obstacles import Holding, Obstacle
from hrl_abstraction.world.robot import load_robot
from hrl_abstraction.world.scenario import Scenario, load_scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import least_clearance, score


def solve(scenario, **settings):
    result = optimize(scenario, OptimizeSettings(**settings))
    assert result.failure is None
    return result.rehearsal


def ball(*obstacles, duration=2.0, tolerance=0.03):
    start, target = np.array([-0.3, 0.0]), np.array([0.3, 0.0])
    return Scenario(
        "ball",
        "ball",
        load_robot("ball"),
        start,
        PositionGoal(target, tolerance),
        0.02,
        duration,
        obstacles,
    )


def test_the_papers_weights_give_its_figures_on_environment_1():
    result = solve(load_scenario("reacher3_table1_env1"), weights="paper").score
    assert result.mean_error == pytest.approx(0.083, rel=0.1)
    assert result.energy == pytest.approx(0.10, rel=0.1)


def test_the_least_energy_at_a_mean_error_is_the_closed_forms():
    """A mass that covers d in time T by the best quartic spends 19.2 d^2 / T^3 of squared
    acceleration, and runs up 0.4 d T of error. The ball's damping adds 48/35 d^2 / T."""
    scenario, distance, seconds = ball(), 0.6, 0.8
    wanted = 0.4 * distance * seconds / scenario.duration
    result = solve(scenario, max_mean_error=wanted).score
    seconds += 0.015 / 0.4  # the score samples each step's end, and the simulator leads by 5 ms
    least = (19.2 * distance**2 / seconds**3 + 48 / 35 * distance**2 / seconds) / 20**2
    assert 0.99 * wanted < result.mean_error <= wanted
    assert result.energy == pytest.approx(least, rel=0.04)


@pytest.mark.parametrize(
    "name", ["reacher3_table1_env3", "marrtino5_poles3", "marrtino_servo_poles"]
)
def test_it_solves_each_kind_of_robot_within_its_limits(name):
    scenario = load_scenario(name)
    rehearsal = solve(scenario)
    assert np.abs(rehearsal.trajectory.efforts / scenario.robot.effort_limit).max() < 1
    assert least_clearance(scenario, rehearsal.trajectory) > 0.001


def test_both_solvers_and_the_cold_start_find_the_same_optimum():
    scenario = load_scenario("reacher3_table1_env3")
    first = solve(scenario, solver="fatrop").score
    for other in (solve(scenario, solver="ipopt").score, solve(scenario, guess="cold").score):
        assert other.mean_error == pytest.approx(first.mean_error, rel=0.02)
        assert other.energy == pytest.approx(first.energy, rel=0.04)


@pytest.mark.parametrize(
    "obstacle",
    [
        Obstacle(shape="box", position=(0, 0.02), size=(0.002, 0.3, 0.1), yaw=0.2),
        Obstacle(shape="cylinder", position=(0, 0.02), radius=0.1, height=0.05),
        Obstacle(shape="sphere", position=(0, 0.02, 0.025), radius=0.1),
    ],
    ids=lambda obstacle: obstacle.shape,
)
def test_it_passes_each_shape_at_the_margin_and_never_hops_it_between_knots(obstacle):
    scenario = ball(obstacle)
    tips = scenario.tips(solve(scenario, margin=0.01).motion.poses(50))
    centres = np.column_stack([tips, np.full(len(tips), 0.025)])
    assert 0.0099 < point_distances(obstacle, centres).min() - 0.025 < 0.014


def test_it_passes_a_slot_with_2_mm_on_each_side():
    sides = [Obstacle(shape="box", position=(0, y), size=(0.1, 1, 0.1)) for y in (0.557, -0.497)]
    path = solve(ball(*sides)).trajectory.positions
    assert np.interp(0, *path.T) == pytest.approx(0.03, abs=0.002)


def test_it_keeps_the_margin_from_a_cloud(tmp_path):
    points = np.column_stack([np.zeros(200), np.linspace(-0.1, 0.15, 200), np.full(200, 0.025)])
    np.save(tmp_path / "fence.npy", points)
    scenario = ball(Obstacle(shape="points", file=str(tmp_path / "fence.npy"), radius=0.005))
    poses = solve(scenario, margin=0.01).motion.poses(50)
    assert 0.0099 < np.linalg.norm(poses[:, None] - points[:, :2], axis=2).min() - 0.03 < 0.014


@pytest.mark.parametrize("kind", ["pose", "position", "axis", "joints"])
def test_seven_joints_reach_every_kind_of_goal_sooner_than_the_follower(kind):
    scenario = load_scenario("arm7_shelf")
    robot, pose = scenario.robot, scenario.goal
    goals = {
        "pose": pose,
        "position": PositionGoal(pose.point, 0.005),
        "axis": AxisGoal(pose.point, 0.005, np.eye(3)[2], pose.rotation[:, 2], 0.05),
        "joints": JointGoal.of(robot, JointGraph().route(scenario).poses[-1], 0.01),
    }
    scenario = dataclasses.replace(scenario, goal=goals[kind])
    rehearsal, follower = solve(scenario), Follower(scenario, JointGraph().solve(scenario))
    followed = score(scenario, *play(scenario, Simulator(scenario), follower))
    assert rehearsal.score.time_to_target < followed.time_to_target
    assert (np.abs(rehearsal.trajectory.velocities) <= robot.speed_limit).all()
    planned = rehearsal.motion.tracker().positions
    assert np.abs(rehearsal.trajectory.positions - planned).max() < 1e-3


def test_a_tolerance_of_a_tenth_of_a_millimetre_is_met():
    """Stated in radii, this goal was so steep that FATROP never returned."""
    scenario = load_scenario("arm7_shelf")
    solve(dataclasses.replace(scenario, goal=PositionGoal(scenario.goal.point, 1e-4)))


def test_a_held_bar_keeps_the_margin_from_a_hollow_mesh(tmp_path):
    """Its ends meet several faces of one thing, of which only the nearest is ever measured."""
    posts = [
        Obstacle(shape="box", position=(x, y, 0.025), size=(0.04, 0.3, 0.1))
        for x, y in ((-0.1, 0.17), (-0.1, -0.33), (0.1, -0.17), (0.1, 0.33))
    ]
    boxes = (trimesh.creation.box(p.solid.size).apply_translation(p.position) for p in posts)
    trimesh.util.concatenate(boxes).export(tmp_path / "posts.stl")
    scenario = ball(Obstacle(shape="mesh", file=str(tmp_path / "posts.stl")))
    bar = Holding(shape="box", size=(0.02, 0.14, 0.02), mass=0.5)
    scenario = dataclasses.replace(scenario, robot=with_held(scenario.robot, bar))
    tips = scenario.tips(solve(scenario, margin=0.005).motion.poses(50))
    for post in posts:
        apart = np.abs(tips - post.position[:2]) - (0.02 + 0.01, 0.15 + 0.07)
        assert np.linalg.norm(apart.clip(0), axis=1).min() > 0.0049


def test_one_problem_is_built_for_all_of_a_robots_scenes():
    solve(load_scenario("reacher3_trap01"))
    built = _solver_for.cache_info().misses
    solve(load_scenario("reacher3_trap08"))
    solve(load_scenario("reacher3_clutter"))
    assert _solver_for.cache_info().misses == built


def test_a_start_nearer_than_the_margin_is_no_obstacle():
    solve(ball(Obstacle(shape="cylinder", position=(-0.3, 0.0755), radius=0.05, height=0.1)))


def test_a_speed_limit_binds():
    speeds = solve(load_scenario("reacher3_trap01"), max_speed=3.0).trajectory.velocities
    assert np.abs(speeds).max() == pytest.approx(3.0, rel=0.02)


def test_a_long_episode_takes_few_more_knots():
    assert len(solve(ball(duration=40.0)).motion.knots) < 60


def test_feedback_brings_a_heavier_arm_to_the_target():
    scenario = ball(tolerance=0.005)
    heavier = Simulator(scenario, [Mismatch(mass_scale=1.3)])
    assert score(scenario, *play(scenario, heavier, solve(scenario).motion.tracker())).success


def test_each_failure_names_its_cause():
    wall = Obstacle(shape="box", position=(0, 0), size=(0.05, 2, 0.1))
    assert "no route" in optimize(ball(wall)).failure
    too_soon = optimize(ball(duration=0.2))  # at full effort it covers 0.4 m
    assert too_soon.failure.startswith("no solution")
    assert too_soon.rehearsal is None
    assert optimize(ball(), OptimizeSettings(time_limit=1e-9)).failure.startswith("time-out")


def test_a_plan_that_fails_in_the_simulator_is_a_failure():
    """Servos with a step of a radian cannot follow a plan; the optimiser cannot know that."""
    scenario = load_scenario("marrtino_servo_poles")
    profile = scenario.robot.profile
    coarse = profile.model_copy(
        update={"servo": profile.servo.model_copy(update={"resolution": 1})}
    )
    robot = dataclasses.replace(scenario.robot, profile=coarse)
    result = optimize(dataclasses.replace(scenario, robot=robot, obstacles=()))
    assert result.failure.startswith(result.rehearsal.score.failure)
