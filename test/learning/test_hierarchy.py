from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import TimeLimit, TransformObservation
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from hrl_abstraction.abstraction.mdp import GoalMdp, value_iteration
from hrl_abstraction.learning.counting import CountedModel
from hrl_abstraction.learning.hierarchy import Level, PlannedLevel, learn_hierarchy
from hrl_abstraction.learning.tabular import DelayedQLearning, QLearning, Ramp
from hrl_abstraction.rooms.finite import FiniteEnv

DISCOUNT = 0.9
RATE, RANDOM = Ramp(0.3, 0.005, 20_000), Ramp(1, 1, 1)
q_learning = partial(QLearning, discount=DISCOUNT, learning_rate=RATE, exploration=RANDOM)


def corridor(cells, goal=-1, discount=DISCOUNT, slip=0.0):
    """Action 0 goes left and 1 right, unless the robot slips and stays."""
    steps = (np.eye(cells)[np.clip(np.arange(cells) + way, 0, cells - 1)] for way in (-1, 1))
    moves = tuple(sparse.csr_array((1 - slip) * step + slip * np.eye(cells)) for step in steps)
    return GoalMdp(moves, np.arange(cells) == goal % cells, discount)


def level(mdp, learner, steps, phi=None, limit=30, **options):
    def make_env():
        return TimeLimit(FiniteEnv(mdp, 0), limit)

    return Level("corridor", make_env, learner, mdp.discount, steps, phi, tests=2, **options)


class Recorder:
    """Acts at random and keeps every transition that it is given."""

    def __init__(self, env, seed):
        self.rng, self.transitions = np.random.default_rng(seed), []

    def act(self, state):
        return int(self.rng.integers(2))

    best_action = act

    def update(self, *transition):
        self.transitions.append(transition)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 2**31), st.floats(0.5, 0.999), st.booleans())
def test_shaped_returns_telescope(seed, discount, return_invariant):
    above = corridor(4, discount=0.7)
    phi = np.random.default_rng(seed).integers(4, size=5)
    potentials = value_iteration(above)[phi]
    biased = Recorder(None, seed)
    ground = corridor(5, discount=discount, slip=0.1)
    guided = level(ground, Recorder, 120, phi.item, 10, make_biased_learner=lambda *_: biased)
    result = learn_hierarchy([PlannedLevel("above", above), guided], seed, return_invariant)[-1]

    unbiased = result.policy.transitions
    assert [t[:2] + t[3:] for t in unbiased] == [t[:2] + t[3:] for t in biased.transitions]
    assert len(result.episodes) >= 12
    for end, length, completed, reported in result.episodes:
        weights = discount ** np.arange(length)
        plain, shaped = (
            weights @ [reward for _, _, reward, *_ in transitions[end - length : end]]
            for transitions in (unbiased, biased.transitions)
        )
        last = 0 if return_invariant else potentials[unbiased[end - 1][3]]
        assert plain == pytest.approx(completed * weights[-1])
        assert shaped == pytest.approx(plain + discount**length * last - potentials[0])
        assert reported == pytest.approx(shaped)


@pytest.mark.parametrize(
    ("learner", "tolerance"),
    [
        (q_learning, 0.02),
        (partial(CountedModel, discount=DISCOUNT), 0.01),
        (partial(DelayedQLearning, discount=DISCOUNT, samples=100), 0.04),
        (partial(DelayedQLearning, discount=DISCOUNT, samples=100, optimistic=False), 0.04),
    ],
)
def test_a_misleading_guide_does_not_bias_the_result(learner, tolerance):
    mdp = corridor(5, slip=0.1)
    backwards = PlannedLevel("backwards", corridor(5, goal=0, discount=0.5))
    guided = level(mdp, learner, 20_000, lambda cell: cell, make_biased_learner=q_learning)
    policy = learn_hierarchy([backwards, guided])[-1].policy
    assert [policy.best_action(cell) for cell in range(4)] == [1, 1, 1, 1]
    learned = [policy.value(cell) for cell in range(5)]
    assert learned == pytest.approx(value_iteration(mdp), abs=tolerance)


def test_a_chain_of_four_levels_solves_what_the_same_steps_alone_cannot():
    def learner(env, seed):
        discount = 1 - 0.5 / env.observation_space.n
        rate, exploration = Ramp(0.5, 0.5, 1), Ramp(0.3, 0.3, 1)
        return QLearning(env, seed, discount=discount, learning_rate=rate, exploration=exploration)

    def stretch(cells, steps, phi):
        mdp = corridor(cells + 1, discount=1 - 0.5 / (cells + 1))
        return level(mdp, learner, steps, phi, limit=2 * cells)

    chain = [stretch(5, 500, None), *(stretch(n, 400 * n, lambda c: c // 2) for n in (10, 20, 40))]
    results = learn_hierarchy(chain)
    assert [result.env_steps for result in results] == [500, 4_500, 12_500, 28_500]
    assert results[-1].scores[-1] == (28_500, 1.0, 40)
    assert learn_hierarchy([stretch(40, 28_500, None)])[0].scores[-1].success_rate == 0


def test_falling_into_a_hole_does_not_count_as_completing_an_episode():
    lake = partial(gymnasium.make, "FrozenLake-v1", desc=["SH", "HG"], is_slippery=False)
    (result,) = learn_hierarchy([Level("lake", lake, q_learning, DISCOUNT, 200, tests=1)])
    assert min(episode.length for episode in result.episodes) == 1
    assert not any(episode.completed for episode in result.episodes)


def test_the_top_level_cannot_be_guided():
    with pytest.raises(ValueError, match="no level above"):
        learn_hierarchy([level(corridor(3), q_learning, 10, phi=int)])


@pytest.mark.parametrize("return_steps", [1, 3])
def test_dueling_dqn_learns_a_corridors_values(return_steps):
    from hrl_abstraction.learning.dueling import DuelingDqn

    def make_env():
        space = gymnasium.spaces.Box(0, 12, (1,))
        cells = TimeLimit(FiniteEnv(corridor(4), 0), 6)
        return TransformObservation(cells, lambda cell: np.float32([3 * cell]), space)

    learner = partial(
        DuelingDqn,
        discount=DISCOUNT,
        learning_rate=Ramp(1e-2, 1e-3, 5_000),
        exploration=Ramp(1, 0.05, 2_000),
        return_steps=return_steps,
    )
    (result,) = learn_hierarchy([Level("corridor", make_env, learner, DISCOUNT, 5_000, tests=1)])
    assert result.scores[-1] == (5_000, 1.0, 3)
    learned = [result.policy.value(np.float32([3 * cell])) for cell in range(3)]
    assert learned == pytest.approx([0.81, 0.9, 1], abs=0.06)
