"""The tip grid and the joint graph, against closed forms and the simulator."""

import dataclasses

import numpy as np
import pytest

from hrl_abstraction.abstraction.joint_graph import JointGraph
from hrl_abstraction.abstraction.paths import length
from hrl_abstraction.abstraction.tip_grid import TipGrid
from hrl_abstraction.abstraction.value_map import from_columns
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.follower import Follower
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.goals.joints import JointGoal
from hrl_abstraction.world.goals.position import PositionGoal
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import load_robot
from hrl_abstraction.world.scenario import Scenario, load_scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import score


def ball_among(*obstacles):
    start, target = np.array([-0.3, 0.0]), np.array([0.3, 0.0])
    return Scenario(
        "ball",
        "ball.yaml",
        load_robot("ball"),
        start,
        PositionGoal(target, 0.02),
        0.02,
        2.0,
        obstacles,
    )


def wall(y, width):
    return Obstacle(shape="box", position=(0, y), size=(0.02, width, 0.1))


@pytest.mark.parametrize("name", ["reacher3_trap01", "marrtino5_poles1"])
def test_an_empty_grid_is_worth_the_discount_to_the_manhattan_distance(name):
    scenario = dataclasses.replace(load_scenario(name), obstacles=())
    grid = TipGrid(cell_size=0.1, discount=0.9).solve(scenario)
    cells = np.abs(grid.centres - scenario.target).sum(axis=1) / 0.1
    np.testing.assert_allclose(grid.values, 0.9**cells)
    np.testing.assert_allclose(grid.costs, 0.1 * cells, atol=1e-12)


def test_the_grid_goes_round_a_wall():
    grid = TipGrid(cell_size=0.1).solve(ball_among(wall(0, 0.44)))
    assert grid.cost(np.array([[-0.3, 0.0]]))[0] == pytest.approx(0.6 + 2 * 0.3)


def test_a_grid_with_no_path_or_too_many_cells_is_refused():
    with pytest.raises(InputError, match=r"ball\.yaml: obstacles: no path"):
        TipGrid().solve(ball_among(wall(0, 2)))
    with pytest.raises(InputError, match=r"--cell-size: .* limit is 500,000"):
        TipGrid(cell_size=1e-9).solve(ball_among())


def test_the_route_round_a_post_is_near_the_shortest_with_the_margin():
    scenario = ball_among(Obstacle(shape="cylinder", position=(0, 0), radius=0.1, height=0.1))
    route = JointGraph().route(scenario)
    radius = 0.1 + 0.025 + 0.03  # post, ball and margin: two tangents and an arc
    shortest = 2 * np.sqrt(0.3**2 - radius**2) + 2 * radius * np.arcsin(radius / 0.3)
    assert length(route.poses, np.ones(2)) == pytest.approx(shortest, rel=0.03)
    assert route.clearance.min() > 0.02


def test_the_joint_graph_finds_a_narrow_door_and_says_when_it_is_shut():
    door = ball_among(wall(0.73, 1), wall(-0.33, 1))  # 6 cm wide at y = 0.2, for a 5 cm ball
    route = JointGraph().route(door)
    assert not door.collider.touches(route.poses[None])[0]
    with pytest.raises(InputError, match=r"ball\.yaml: obstacles: no route"):
        JointGraph(max_poses=2000).route(ball_among(wall(0.72, 1), wall(-0.32, 1)))


@pytest.mark.parametrize("name", ["reacher3_trap03", "reacher3_trap07", "marrtino5_poles4"])
def test_the_slope_leads_the_simulated_arm_to_the_target(name):
    scenario = load_scenario(name)
    follower = Follower(scenario, JointGraph().solve(scenario))
    assert score(scenario, *play(scenario, Simulator(scenario), follower)).success


def test_the_cost_is_continuous_and_falls_against_the_slope():
    scenario, rng = load_scenario("reacher3_trap01"), np.random.default_rng(0)
    value_map, route = JointGraph().solve(scenario), JointGraph().route(scenario)
    near = route.poses[:-8] + rng.normal(0, 0.03, route.poses[:-8].shape)
    costs, slopes = value_map.descent(near)
    assert (np.linalg.norm(slopes, axis=1) <= 1 + 1e-9).all()
    assert (value_map.cost(near - 0.05 * slopes) < costs).all()
    across = np.linspace(scenario.start, [0.5, -1, 1], 5000)
    jumps = [np.abs(np.diff(value_map.cost(across[::stride]))).max() for stride in (1, 10)]
    assert jumps[0] < jumps[1] / 5


@pytest.mark.parametrize("abstraction", [TipGrid(), JointGraph()])
def test_a_map_is_rebuilt_from_its_columns(abstraction, tmp_path):
    value_map = abstraction.solve(load_scenario("reacher3_trap05"))
    value_map.save(tmp_path / "map.npz")
    rebuilt = from_columns(np.load(tmp_path / "map.npz"))
    points = np.random.default_rng(0).uniform(-0.3, 0.3, (50, len(value_map.coordinates)))
    np.testing.assert_array_equal(rebuilt.value(points), value_map.value(points))
    np.testing.assert_array_equal(rebuilt.descent(points)[1], value_map.descent(points)[1])


def test_the_tip_grid_refuses_a_goal_that_is_more_than_a_position():
    scenario = ball_among()
    joints = JointGoal.of(scenario.robot, np.array([0.3, 0.0]), 0.01)
    with pytest.raises(InputError, match="target_joints: the tip grid takes only a position"):
        TipGrid().solve(dataclasses.replace(scenario, goal=joints))


def test_the_tip_grid_goes_round_a_wall_of_no_thickness(tmp_path):
    (tmp_path / "sheet.obj").write_text("v 0 -.2 0\nv 0 .2 0\nv 0 .2 1\nv 0 -.2 1\nf 1 2 3 4\n")
    sheet = Obstacle(shape="mesh", file=tmp_path / "sheet.obj", position=(0.013, 0, 0))
    grid = TipGrid(cell_size=0.05)
    round_sheet, round_box = (grid.solve(ball_among(each)) for each in (sheet, wall(0, 0.4)))
    np.testing.assert_array_equal(round_sheet.values, round_box.values)
