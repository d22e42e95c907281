"""The joint graph on a 7-joint arm in furniture, with Pinocchio and Coal as the judges."""

from dataclasses import replace

import numpy as np
import pytest
from reference_arms import Reference, cloud_obstacle, densely, mesh_obstacle, open_box

import hrl_abstraction as hrl
from hrl_abstraction.abstraction.joint_graph import JointGraph, NoRouteError
from hrl_abstraction.abstraction.paths import length
from hrl_abstraction.world.goals.joints import JointGoal
from hrl_abstraction.world.goals.pose import PoseGoal
from hrl_abstraction.world.goals.position import PositionGoal, tip_pose
from hrl_abstraction.world.importer.held import with_held
from hrl_abstraction.world.obstacles import Holding, Obstacle
from hrl_abstraction.world.scenes.furniture import KINDS
from hrl_abstraction.world.scenes.generator import GOALS, generate_scene

DOWN = np.diag([-1.0, 1, -1])  # the hand's turn at the start


def arm7_among(*obstacles, goal_at=(0.4, 0.4, 0.15)):
    goal = PoseGoal(np.array(goal_at), 0.005, DOWN, 0.05)
    return replace(hrl.load_scenario("arm7_bin"), goal=goal, obstacles=obstacles)


def ball(name, position, radius):
    return Obstacle(name=name, shape="sphere", position=position, radius=radius)


def checked_route(scenario):
    route = hrl.plan(scenario).route
    np.testing.assert_allclose(route[0], scenario.start)
    assert scenario.goal.is_met(scenario.robot, route[-1:])[0]
    assert ((route > scenario.robot.lower) & (route < scenario.robot.upper)).all()
    assert not is_blocked(scenario, route)
    return route


def is_blocked(scenario, path):
    return Reference(scenario.robot, scenario.obstacles).touches(densely(path, 0.005))


def refusal(scenario):
    with pytest.raises(NoRouteError) as caught:
        JointGraph(max_poses=5000).solve(scenario)
    return caught.value.cause, str(caught.value)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("seed", "goal"), list(enumerate(GOALS)))
def test_a_free_route_leads_to_every_kind_of_goal_in_every_kind_of_scene(kind, seed, goal):
    checked_route(generate_scene(kind, "arm7", goal, seed))


def test_a_scenario_always_gets_the_same_map():
    first, second = (hrl.plan(hrl.load_scenario("arm7_cage")) for _ in range(2))
    np.testing.assert_array_equal(first.route, second.route)
    np.testing.assert_array_equal(first.costs, second.costs)


def test_in_the_open_the_route_is_as_short_as_the_way_to_a_known_goal_pose():
    scenario = arm7_among()
    for move in np.random.default_rng(0).uniform(-0.4, 0.4, (10, 7)):
        tip = tip_pose(scenario.robot, scenario.start + move)
        route = checked_route(replace(scenario, goal=PoseGoal(tip[:, 3], 0.005, tip[:, :3], 0.05)))
        assert length(route, scenario.robot.radian) < 1.05 * np.linalg.norm(move)


def test_a_nearer_goal_pose_that_is_free_but_fenced_off_is_passed_over():
    """A planar arm meets a pose in just two ways, and its first link cannot pass a post."""
    scenario, nearer = hrl.load_scenario("reacher3_trap01"), np.array([0.9, -1.0, 0.5])
    tip = tip_pose(scenario.robot, nearer)
    goal = PoseGoal(tip[:2, 3], 0.001, tip[:, :3], 0.01)
    scenario = replace(scenario, start=np.array([0.1, -1.0, 0.5]), goal=goal, obstacles=())
    np.testing.assert_allclose(checked_route(scenario)[-1], nearer, atol=0.05)

    posts = [ball(None, (0.05 * np.cos(a), 0.05 * np.sin(a), tip[2, 3]), 0.002) for a in (0.5, 3)]
    fenced = replace(scenario, obstacles=tuple(posts))
    assert not is_blocked(fenced, np.array([nearer, nearer]))
    assert checked_route(fenced)[-1, 1] == pytest.approx(1.0, abs=0.05)


def test_a_blocked_start_names_the_link_and_the_obstacle():
    cause, message = refusal(arm7_among(ball("lamp", (0, 0.08, 0.2), 0.03)))
    assert cause == "blocked start"
    assert "start: is blocked, as link1 touches 'lamp'" in message


def test_a_blocked_goal_names_the_link_and_the_obstacle():
    cause, message = refusal(arm7_among(ball("egg", (0.4, 0.45, 0.15), 0.01)))
    assert cause == "blocked goal"
    assert "target: is blocked" in message
    assert "left_finger touches 'egg'" in message


def test_an_unreachable_goal_says_by_how_much():
    far = PositionGoal(np.array([1.2, 0, 0.34]), 0.005)  # the arm is 0.935 m from shoulder to tip
    cause, message = refusal(replace(arm7_among(), goal=far))
    assert cause == "unreachable goal"
    assert "target: is out of reach: arm7 gets no nearer than 0.26" in message


def test_a_time_out_names_what_is_in_the_way():
    """The shoulder's hub is longer than it is wide, so a stud beside it stops the first joint."""
    scenario = arm7_among(ball("stud", (0.095, 0, 0.34), 0.005))
    goal = JointGoal.of(scenario.robot, 1.57 * np.eye(7)[0], 0.01)
    cause, message = refusal(replace(scenario, start=np.zeros(7), goal=goal))
    assert cause == "time-out"
    assert "no route was found among 5,000 poses" in message
    assert "link2 touches 'stud'" in message


@pytest.mark.parametrize("shape", ["mesh", "points"])
def test_the_hand_goes_into_a_hollow_bin(shape, tmp_path):
    mesh, place = open_box([0.25, 0.25, 0.3]), {"position": (0.4, 0.4, 0.25), "yaw": 0.2}
    tub = (
        mesh_obstacle(tmp_path, mesh, **place)
        if shape == "mesh"
        else cloud_obstacle(tmp_path, mesh.subdivide(iterations=3).vertices, 0.02, **place)
    )
    scenario = arm7_among(tub)
    assert is_blocked(scenario, checked_route(scenario)[[0, -1]])


def test_the_route_leaves_room_for_a_held_object():
    wall = Obstacle(shape="box", position=(0.45, 0.25), size=(0.4, 0.02, 0.4))
    empty_handed = arm7_among(wall, goal_at=(0.35, 0.45, 0.3))
    rod = Holding(shape="cylinder", radius=0.01, height=0.2, position=(0, 0, 0.08), mass=0.3)
    holding = replace(empty_handed, robot=with_held(empty_handed.robot, rod))
    assert is_blocked(holding, checked_route(empty_handed))
    checked_route(holding)


def test_the_margin_shrinks_to_a_goal_with_2_mm_beside_each_finger():
    """The fingers are 88 mm apart."""
    block = Obstacle(shape="box", position=(0.4, 0.4), size=(0.1, 0.084, 0.17))
    checked_route(arm7_among(block))
