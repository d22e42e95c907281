"""The abstractions of the reaching task, by the names that users type."""

from typing import Literal, Protocol

from hrl_abstraction.abstraction.joint_graph import JointGraph
from hrl_abstraction.abstraction.tip_grid import TipGrid
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.scenario import Scenario

AbstractionName = Literal["tip-grid", "joint-graph", "learned"]
KNOWS = {  # what each is told beforehand
    None: "the target",
    "learned": "the target and the joint limits",
    "tip-grid": "the target and the obstacles",
    "joint-graph": "the target, the obstacles and the arm's geometry",
}


class Abstraction(Protocol):
    """A coarse model of the reaching task."""

    def solve(self, scenario: Scenario) -> ValueMap:
        """Its value map, over joints or tip coordinates; an InputError if there is no way."""


def plan(scenario: Scenario, name: str | None, cell_size: float | None = None) -> ValueMap:
    """Solve the named abstraction of a scenario."""
    abstractions: dict[str, Abstraction] = {
        "tip-grid": TipGrid(cell_size),
        "joint-graph": JointGraph(),
    }
    if name not in abstractions:
        known = " or ".join(abstractions)
        raise InputError(f"abstraction: {name} cannot be solved before training; give {known}")
    return abstractions[name].solve(scenario)
