"""Two finite models of moving about a floor plan: from room to room, and from cell to cell."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hrl_abstraction.abstraction.mdp import GoalMdp
from hrl_abstraction.envs.automaton import Automaton
from hrl_abstraction.rooms.floor_plan import FloorPlan

INTERACT = "interact"  # the event of choosing that action; a region's event is its letter
GRID_ACTIONS = ("left", "up", "right", "down", INTERACT, "wait")
GRID_SLIP = 0.04  # the probability that a random action replaces the chosen one
DOOR_SUCCESS = 0.9


@dataclass(frozen=True)
class Motion:
    """How a robot moves between finitely many places, whatever its task.

    Attributes:
        regions: The letter of each place.
        actions: The name of each action.
        moves: One sparse (places, places) matrix of probabilities per action.
    """

    regions: Sequence[str]
    actions: Sequence[str]
    moves: Sequence[sparse.csr_array]

    def with_task(self, automaton: Automaton, discount: float) -> GoalMdp:
        """The exact model of `AutomatonProduct`, whose state is `place * stages + stage`."""
        stages = len(automaton.stages)
        same_stage = sparse.eye_array(stages)
        plain, interacting = (self._reading(automaton, extra) for extra in ((), (INTERACT,)))
        transitions = tuple(
            sparse.kron(moves, same_stage, "csr") @ (interacting if action == INTERACT else plain)
            for action, moves in zip(self.actions, self.moves, strict=True)
        )
        goals = np.tile(np.arange(stages) == automaton.accepting, len(self.regions))
        return GoalMdp(transitions, goals, discount)

    def _reading(self, automaton: Automaton, extra_events: Collection[str]) -> sparse.csr_array:
        """Advances the stage by the events of the place just reached."""
        by_region = {
            region: sparse.coo_array(automaton.transition_matrix({region, *extra_events}))
            for region in set(self.regions)
        }
        return sparse.block_diag([by_region[region] for region in self.regions], "csr")


def room_motion(
    regions: Sequence[str], doors: Collection[tuple[str, str]], interact: bool
) -> Motion:
    """One go-to action per region. It works through a door, either way, and else does nothing."""
    joined = {frozenset(door) for door in doors}
    stay = _certain(range(len(regions)))
    moves = []
    for target, letter in enumerate(regions):
        ends = [target if {here, letter} in joined else i for i, here in enumerate(regions)]
        moves.append(DOOR_SUCCESS * _certain(ends) + (1 - DOOR_SUCCESS) * stay)
    actions = [f"to {letter}" for letter in regions]
    if interact:
        return Motion(regions, [*actions, INTERACT], [*moves, stay])
    return Motion(regions, actions, moves)


def grid_motion(plan: FloorPlan) -> Motion:
    """`GRID_ACTIONS` on the free cells, in reading order."""
    ends = [[plan.cell_index[end] for end in plan.moves_from(cell)] for cell in plan.cell_index]
    stay = _certain(range(len(ends)))
    intended = [*(_certain(heading) for heading in zip(*ends, strict=True)), stay, stay]
    slip = sum(intended[1:], intended[0]) / len(intended)
    moves = [(1 - GRID_SLIP) * move + GRID_SLIP * slip for move in intended]
    return Motion(list(plan.region_at.values()), GRID_ACTIONS, moves)


def _certain(ends: Sequence[int]) -> sparse.csr_array:
    """The transition matrix that takes place i to `ends[i]`."""
    places = len(ends)
    return sparse.csr_array((np.ones(places), (np.arange(places), ends)), shape=(places, places))
