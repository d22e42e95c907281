"""The abstractions of the reaching task, by the names that users type."""

from typing import Protocol

from hrl_abstraction.abstraction.joint_graph import JointGraph
from hrl_abstraction.abstraction.tip_grid import TipGrid
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.world.scenario import Scenario


class Abstraction(Protocol):
    """A coarse model of the reaching task."""

    def solve(self, scenario: Scenario) -> ValueMap:
        """Its value map, over joints or tip coordinates; an InputError if there is no way."""


def plan(scenario: Scenario, name: str, cell_size: float | None = None) -> ValueMap:
    """Solve the named abstraction of a scenario."""
    abstractions: dict[str, Abstraction] = {
        "tip-grid": TipGrid(cell_size),
        "joint-graph": JointGraph(),
    }
    return abstractions[name].solve(scenario)
