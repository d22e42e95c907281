from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest

from hrl_abstraction.abstraction.partition import Partition
from hrl_abstraction.mazes.abstraction.reachability import Reachability
from hrl_abstraction.mazes.abstraction.zonotope import Layer, gradient_bounds, output_bounds


def evaluate(network, points):
    for weights, bias in network[:-1]:
        points = np.maximum(points @ weights.T + bias, 0)
    return points @ network[-1].weights.T + network[-1].bias


def corners(box):
    return np.array(list(product(*box.T)))


@pytest.mark.parametrize("axes", [1, 2, 5])
def test_no_sampled_output_leaves_the_bounds(axes):
    rng = np.random.default_rng(axes)
    for _ in range(100):
        widths = [axes, *rng.integers(1, 20, rng.integers(1, 4)), axes]
        network = [Layer(rng.normal(size=(b, a)), rng.normal(size=b)) for a, b in pairwise(widths)]
        sides = 10 ** rng.uniform(-3, 1, axes) * (rng.random(axes) < 0.9)
        box = rng.normal(size=axes) + np.array([-sides, sides])
        outputs = evaluate(network, np.vstack([corners(box), rng.uniform(*box, (300, axes))]))
        low, high = output_bounds(network, box)
        assert ((low <= outputs) & (outputs <= high)).all()
        assert (np.ptp(outputs, axis=0) <= gradient_bounds(network, box) @ (2 * sides) + 1e-9).all()


def test_bounds_keep_the_correlations_that_intervals_lose():
    # relu(x + 5) - relu(x + 3) is 2 on [-1, 1], where interval arithmetic gives [0, 4].
    network = [
        Layer(np.ones((2, 1)), np.array([5.0, 3.0])),
        Layer(np.array([[1.0, -1.0]]), np.zeros(1)),
    ]
    assert output_bounds(network, np.array([[-1], [1]])).ravel() == pytest.approx([2, 2])


def moves_right(axes):
    """A model that adds 1 to the first coordinate, and a target that it reaches from 3 on."""
    network = [Layer(np.eye(axes), np.eye(axes)[0])]
    target = np.array([[4] + [-1] * (axes - 1), [8] * axes])
    return Reachability(network, target, smallest_side=0.1, reaches_above=0.99, depth=2 * axes + 2)


@pytest.mark.parametrize("axes", [1, 2, 3, 5])
def test_refinement_separates_what_reaches_from_what_does_not(axes):
    whole = Partition.whole(np.array([[0] * axes, [4] * axes]))
    visited = np.random.default_rng(0).uniform(0, 4, (2000, axes))
    lows, highs = moves_right(axes).refine(whole, 0, visited).boxes[:, :, 0].T
    assert ((highs <= 3) | (lows >= 3)).all()


def test_what_was_never_visited_causes_no_cut():
    whole = Partition.whole(np.array([[0, 0], [4, 4]]))
    visited = np.random.default_rng(0).uniform(0, 2.9, (200, 2))
    assert len(moves_right(2).refine(whole, 0, visited)) == 1


def test_no_cut_leaves_a_side_shorter_than_its_axis_allows():
    whole = Partition.whole(np.array([[0, 0], [4, 4]]))
    visited = np.random.default_rng(0).uniform(0, 4, (200, 2))
    question = replace(moves_right(2), smallest_side=np.array([1, np.inf]))
    assert question.refine(whole, 0, visited).extents.tolist() == [[2, 4], [1, 4], [1, 4]]
