import numpy as np
import pytest

from hrl_abstraction.abstraction.partition import Cut
from hrl_abstraction.mazes.abstraction.box_graph import BoxGraph
from hrl_abstraction.mazes.abstraction.box_values import BoxValues
from hrl_abstraction.mazes.abstraction.reachability import halved


def grid(side, axes=2):
    """Unit boxes; the side is a power of 2."""
    return halved(np.array([[0] * axes, [side] * axes]), side**axes)


def cost(graph, start, goal, hopeful=True):
    return graph.costs_to(np.array([goal]), hopeful)[0, start]


def taught(graph):
    values = BoxValues.untried(graph)
    for _ in range(60):
        for edge, (_, target) in enumerate(graph.edges):
            values.learn(edge, 1.0, target)
    return values


def test_an_untried_grid_gives_a_value_map_of_manhattan_distances():
    partition = grid(4, axes=3)
    goal = partition.locate(np.zeros((1, 3)))
    solved = BoxGraph(partition, failure_cost=1).value_map(goal, ("a", "b", "c"), discount=0.5)
    points = np.random.default_rng(0).uniform(0, 4, (50, 3))
    assert solved.cost(points) == pytest.approx(np.floor(points).sum(axis=1))
    assert solved.value(points) == pytest.approx(0.5 ** np.floor(points).sum(axis=1))


def test_failures_divert_the_route_in_their_own_direction_only():
    graph = BoxGraph(grid(2), failure_cost=1)
    a, b = graph.partition.locate(np.array([[0, 0], [2, 0]]))
    graph.record(np.full(3, a), np.full(3, b), arrived=np.zeros(3, bool))
    assert (cost(graph, a, b), cost(graph, b, a)) == (3, 1)
    graph.record(np.full(3, a), np.full(3, b), arrived=np.ones(3, bool))
    assert cost(graph, a, b) == 1 + 3 / 4


def test_a_cautious_plan_keeps_to_the_way_that_robots_went_however_the_boxes_are_cut():
    corners = np.array([[0.5, 0.5], [3.5, 0.5], [3.5, 3.5], [0.5, 3.5]])
    graph = BoxGraph(grid(4), failure_cost=3)
    graph.record_paths(corners[:-1], corners[1:])
    start, goal = graph.partition.locate(corners[[0, -1]])
    assert cost(graph, start, goal) == 3
    assert cost(graph, start, goal, hopeful=False) == 9 * (1 + 3 / 2)


def test_moves_between_boxes_that_do_not_touch_count_for_no_edge():
    graph = BoxGraph(grid(2), failure_cost=1)
    diagonal = graph.partition.locate(np.array([[0, 0], [2, 2]]))
    graph.record(diagonal, diagonal[::-1], arrived=np.array([True, False]))
    assert not graph.arrivals.any() and not graph.failures.any()


def test_q_learning_converges_to_the_shortest_paths():
    graph = BoxGraph(grid(4), failure_cost=1)
    values = taught(graph)
    learned = np.array([values.costs_from(box) for box in range(16)])
    assert learned == pytest.approx(graph.costs_to(np.arange(16)).T, abs=1e-3)


def test_values_are_carried_over_a_split():
    coarse = grid(4)
    before = taught(BoxGraph(coarse, failure_cost=1))
    finer = coarse.split([Cut(5, 0, coarse.centres[5, 0])])
    after = before.carried_over(BoxGraph(finer, failure_cost=1))
    parents = coarse.locate(finer.centres)
    for box, parent in enumerate(parents):
        assert after.costs_from(box) == pytest.approx(before.costs_from(parent)[parents])
