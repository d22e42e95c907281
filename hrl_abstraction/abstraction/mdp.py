"""Finite goal MDPs, and value iteration."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from hrl_abstraction.arrays import Bools, Floats


@dataclass(frozen=True)
class GoalMdp:
    """Pays 1 on entering a goal state, and nothing afterwards.

    Attributes:
        transitions: One sparse (states, states) matrix of probabilities per action.
        goals: (states,) which states are goals.
        discount: Per step.
    """

    transitions: tuple[sparse.csr_array, ...]
    goals: Bools
    discount: float

    def action_values(self, values: Floats) -> Floats:
        """One Bellman backup: (states,) values to (states, actions), 0 in a goal."""
        arrival = np.where(self.goals, 1.0, self.discount * values)
        backed_up = np.stack([moves @ arrival for moves in self.transitions])
        return np.where(self.goals, 0.0, backed_up).T


def value_iteration(mdp: GoalMdp, tolerance: float = 1e-12) -> Floats:
    """The optimal value of each state, 0 in a goal and where no goal can be reached.

    The tolerance is relative, so that the tiny values far from the goal are still ordered.
    """
    values: Floats = np.zeros(len(mdp.goals))
    while True:
        improved = mdp.action_values(values).max(axis=1)
        if (improved - values <= tolerance * improved).all():
            return improved
        values = improved


def steps_to_goal(mdp: GoalMdp) -> Floats:
    """The fewest transitions from each state to a goal; infinite where there is no path."""
    possible = sum(mdp.transitions[1:], mdp.transitions[0]) > 0
    goals = np.flatnonzero(mdp.goals)
    return csgraph.dijkstra(possible.T, indices=goals, unweighted=True, min_only=True)
