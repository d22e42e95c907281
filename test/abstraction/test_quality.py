import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from hrl_abstraction.abstraction import quality
from hrl_abstraction.abstraction.mdp import GoalMdp, value_iteration
from hrl_abstraction.rooms.page import assess_rooms
from hrl_abstraction.rooms.task import Task

seeds = given(st.integers(0, 2**32 - 1))
quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)


def random_problem(seed):
    """A small goal MDP, blocks with the goal in its own, and a random policy.

    Low discounts and actions that differ little keep Theorem 1's bound below 1, where it can fail.
    """
    rng = np.random.default_rng(seed)
    states, actions = rng.integers(3, 7), 2
    common = rng.dirichlet(np.full(states, 0.3), size=states)
    own = rng.dirichlet(np.full(states, 0.3), size=(actions, states))
    difference = rng.choice([0.02, 0.2, 1.0])
    moves = (1 - difference) * common + difference * own
    goals = np.arange(states) == 0
    mdp = GoalMdp(tuple(map(sparse.csr_array, moves)), goals, rng.uniform(0.05, 0.8))
    blocks = np.where(goals, 0, rng.integers(1, 4, size=states))
    return mdp, blocks, rng.integers(actions, size=states)


def optimal_policy(mdp):
    return mdp.action_values(value_iteration(mdp)).argmax(axis=1)


@quick
@seeds
def test_theorem_1_bounds_the_loss_of_any_policy(seed):
    mdp, blocks, policy = random_problem(seed)
    values = value_iteration(mdp)
    nu = quality.value_approximation(mdp, blocks, values)
    epsilon = quality.abstract_similarity(mdp, blocks, optimal_policy(mdp), policy)
    loss = (values - quality.policy_values(mdp, policy)).max()
    assert loss <= quality.loss_bound(len(set(blocks)), epsilon, nu, mdp.discount) + 1e-9


@quick
@seeds
def test_similarity_matches_its_definition(seed):
    mdp, blocks, policy = random_problem(seed)
    dense = np.array([moves.toarray() for moves in mdp.transitions])

    def leaving(actions, start, block, k):
        moves, inside = dense[actions, np.arange(len(blocks))], blocks == blocks[start]
        return (np.linalg.matrix_power(moves * inside, k) @ moves)[start, blocks == block].sum()

    cases = itertools.product(range(1, len(blocks)), set(blocks), range(12))
    best = optimal_policy(mdp)
    gaps = [abs(leaving(best, *c) - leaving(policy, *c)) for c in cases if blocks[c[0]] != c[1]]
    assert quality.abstract_similarity(mdp, blocks, best, policy) == pytest.approx(max(gaps))


@quick
@seeds
def test_any_potential_that_is_zero_at_the_goal_keeps_the_optimum(seed):
    mdp, _, policy = random_problem(seed)
    potentials = np.random.default_rng(seed).uniform(-3, 3, len(policy)) * ~mdp.goals
    biased = quality.biased_optimal_policy(mdp, potentials, policy)
    assert quality.policy_values(mdp, biased) == pytest.approx(value_iteration(mdp), abs=1e-8)


def test_a_potential_that_is_low_at_the_goal_changes_the_optimum():
    go, stay = sparse.csr_array([[0.0, 1], [0, 1]]), sparse.csr_array(np.eye(2))
    mdp = GoalMdp((go, stay), np.array([False, True]), 0.9)
    assert quality.biased_optimal_policy(mdp, np.array([0, -2.0]), np.array([0, 0]))[0] == 1


def test_nu_is_half_the_range_of_values_behind_a_wide_door():
    task = Task.parse({"map": "abG\nab#", "start": [0, 0], "goal": "G"}, "test")
    values = value_iteration(task.model("grid", 0.98)[0])[::2]
    upper, lower = (values[task.plan.cell_index[1, row]] for row in (0, 1))
    assert assess_rooms(task).figures["value_approximation"] == pytest.approx((upper - lower) / 2)


@pytest.mark.parametrize("name", ["rooms8", "rooms8_faulty_b", "rooms8_faulty_c"])
def test_only_the_loss_of_obeying_exposes_a_faulty_graph(name):
    task = Task.load(name)
    assessment = assess_rooms(task)
    figures = assessment.figures
    assert figures["value_approximation"] == figures["exploration_loss"] == 0
    stranded = {
        region
        for region, loss in zip(task.plan.region_at.values(), assessment.cell_losses, strict=True)
        if loss > 0.3
    }
    if name == "rooms8":
        assert (figures["obeying_loss_at_start"], stranded) == (0, set())
    else:  # every room that is sent through p waits there for a door that does not exist
        assert figures["obeying_loss_at_start"] == pytest.approx(figures["start_value"])
        assert stranded == set("gbryp")
