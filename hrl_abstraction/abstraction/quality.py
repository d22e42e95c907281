"""How good an abstraction of a finite goal MDP is, computed from the two models.

The measures are those of Cipollone et al. (2025), and the loss of obeying. A *block* is the set of
ground states with one abstract state; `blocks` is the map phi, as an array. A policy is an array
with an action for each state.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from hrl_abstraction.abstraction.mdp import GoalMdp, value_iteration
from hrl_abstraction.arrays import Floats, Ints

TOLERANCE = 1e-10  # values or probabilities this close differ only by rounding


@dataclass(frozen=True)
class Quality:
    """An abstraction's measures, over the ground states that can be reached from the start.

    Attributes:
        value_approximation: nu.
        abstract_similarity: epsilon, between the optimal and the biased-optimal policy.
        exploration_loss: The most value that the biased-optimal policy loses in any state.
        loss_bound: Theorem 1's bound on that.
        obeying_losses: (states,) the loss of obeying the abstraction; NaN where out of reach.
    """

    value_approximation: float
    abstract_similarity: float
    exploration_loss: float
    loss_bound: float
    obeying_losses: Floats


def assess(ground: GoalMdp, abstract: GoalMdp, phi: Ints, start: int) -> Quality:
    """Measure `abstract` as a guide to `ground`."""
    kept = reachable_states(ground, start)
    mdp, blocks = _restricted(ground, kept), phi[kept]
    values = value_iteration(mdp)
    optimal = mdp.action_values(values).argmax(axis=1)
    biased = biased_optimal_policy(mdp, value_iteration(abstract)[blocks], optimal)
    nu = value_approximation(mdp, blocks, values)
    epsilon = abstract_similarity(mdp, blocks, optimal, biased)
    loss = (policy_values(mdp, optimal) - policy_values(mdp, biased)).max()
    shortfall = values - obeying_values(mdp, abstract, blocks)
    obeying_losses = np.full(len(phi), np.nan)
    obeying_losses[kept] = np.where(shortfall > TOLERANCE, shortfall, 0.0)
    bound = loss_bound(len(np.unique(blocks)), epsilon, nu, mdp.discount)
    return Quality(nu, epsilon, float(loss), bound, obeying_losses)


def loss_bound(blocks: int, epsilon: float, nu: float, discount: float) -> float:
    """Theorem 1: the most that a policy can lose, at similarity epsilon to the optimal one."""
    return 2 * blocks * (epsilon + discount * nu) / (1 - discount) ** 2


def value_approximation(mdp: GoalMdp, blocks: Ints, values: Floats) -> float:
    """Nu: half the widest range of values over the states in which one block enters another."""
    source, target = _possible_moves(mdp).nonzero()
    crossing = blocks[source] != blocks[target]
    source, target = source[crossing], target[crossing]
    doors, door = np.unique([blocks[source], blocks[target]], axis=1, return_inverse=True)
    low, high = np.full(doors.shape[1], np.inf), np.full(doors.shape[1], -np.inf)
    np.minimum.at(low, door, values[target])
    np.maximum.at(high, door, values[target])
    return float((high - low).max(initial=0.0) / 2)


def abstract_similarity(mdp: GoalMdp, blocks: Ints, first: Ints, second: Ints) -> float:
    """Epsilon: the largest gap in the chance of staying k steps, then entering a given block."""
    states = np.arange(len(blocks))
    membership = sparse.csr_array((np.ones(len(blocks)), (states, blocks)))
    disputed = sparse.diags_array(np.isin(blocks, blocks[first != second]).astype(float))
    stays, exits = [], []
    for policy in (first, second):
        moves = (disputed @ policy_moves(mdp, policy)).tocoo()
        stays.append(_with_weights(moves, blocks[moves.row] == blocks[moves.col]))
        exits.append(_with_weights(moves, blocks[moves.row] != blocks[moves.col]) @ membership)
    epsilon = 0.0
    # The largest exit probability never grows with k, so once it is below epsilon we are done.
    while max(exits[0].max(), exits[1].max()) > max(epsilon, TOLERANCE):
        epsilon = max(epsilon, float(abs(exits[0] - exits[1]).max()))
        exits = [stay @ leave for stay, leave in zip(stays, exits, strict=True)]
    return epsilon


def biased_optimal_policy(mdp: GoalMdp, potentials: Floats, policy: Ints) -> Ints:
    """Solve the MDP with shaped rewards by policy iteration. Ties keep the action of `policy`."""
    states = np.arange(len(policy))
    arrival = mdp.goals + mdp.discount * potentials
    rewards = np.stack([moves @ arrival - potentials for moves in mdp.transitions], axis=1)
    rewards[mdp.goals] = 0.0
    while True:
        values = _accumulate(policy_moves(mdp, policy), rewards[states, policy], mdp.discount)
        worth = rewards + mdp.discount * np.stack([m @ values for m in mdp.transitions], axis=1)
        improves = ~mdp.goals & (worth.max(axis=1) > worth[states, policy] + TOLERANCE)
        if not improves.any():
            return policy
        policy = np.where(improves, worth.argmax(axis=1), policy)


def obeying_values(mdp: GoalMdp, abstract: GoalMdp, blocks: Ints) -> Floats:
    """The optimal values if a block can be left only for where a best abstract action leads.

    Any other move out of the block, slips included, leaves the agent where it was.
    """
    worth = abstract.action_values(value_iteration(abstract))
    is_best = worth >= (1 - TOLERANCE) * worth.max(axis=1, keepdims=True)
    named = _mix(abstract, is_best.astype(float)) + sparse.eye_array(len(worth))
    transitions = []
    for moves in (matrix.tocoo() for matrix in mdp.transitions):
        is_open = named[blocks[moves.row], blocks[moves.col]] > 0
        ends = np.where(is_open, moves.col, moves.row)
        transitions.append(sparse.csr_array((moves.data, (moves.row, ends)), shape=moves.shape))
    return value_iteration(replace(mdp, transitions=tuple(transitions)))


def policy_values(mdp: GoalMdp, policy: Ints) -> Floats:
    """Each state's true value under a policy."""
    moves = policy_moves(mdp, policy)
    return _accumulate(moves, moves @ mdp.goals.astype(float), mdp.discount)


def policy_moves(mdp: GoalMdp, policy: Ints) -> sparse.csr_array:
    """(states, states) probabilities under a policy. A goal's row is empty."""
    return _mix(mdp, np.eye(len(mdp.transitions))[policy])


def expected_length(mdp: GoalMdp, policy: Ints, start: int, limit: int) -> float:
    """The mean length of a policy's episodes, each cut off after `limit` steps."""
    forward = policy_moves(mdp, policy).T
    running = (np.arange(len(policy)) == start).astype(float)
    length = 0.0
    for _ in range(limit):
        length += running.sum()
        running = (forward @ running) * ~mdp.goals
        if running.sum() < TOLERANCE:
            break
    return float(length)


def reachable_states(mdp: GoalMdp, start: int) -> Ints:
    """The states that an episode can visit, sorted."""
    return np.sort(csgraph.breadth_first_order(_possible_moves(mdp), start)[0])


def _mix(mdp: GoalMdp, weights: Floats) -> sparse.csr_array:
    """The actions' matrices summed with (states, actions) weights, and nothing leaving a goal."""
    parts = [
        sparse.diags_array(weight * ~mdp.goals) @ moves
        for weight, moves in zip(weights.T, mdp.transitions, strict=True)
    ]
    return sparse.csr_array(sum(parts[1:], parts[0]))


def _possible_moves(mdp: GoalMdp) -> sparse.csr_array:
    return _mix(mdp, np.ones((len(mdp.goals), len(mdp.transitions)))) > 0


def _restricted(mdp: GoalMdp, states: Ints) -> GoalMdp:
    transitions = tuple(moves[states][:, states] for moves in mdp.transitions)
    return GoalMdp(transitions, mdp.goals[states], mdp.discount)


def _with_weights(moves: sparse.coo_array, weights: Floats) -> sparse.csr_array:
    return sparse.csr_array((moves.data * weights, moves.coords), shape=moves.shape)


def _accumulate(moves: sparse.csr_array, rewards: Floats, discount: float) -> Floats:
    """Solve v = rewards + discount * moves @ v."""
    return linalg.spsolve((sparse.eye_array(len(rewards)) - discount * moves).tocsc(), rewards)
