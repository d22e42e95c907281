"""The abstractions of the reaching task, by the names that users type."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hrl_abstraction.abstraction.joint_graph import JointGraph
from hrl_abstraction.abstraction.learned.explorer import Explorer
from hrl_abstraction.abstraction.learned_map import new_explorer, solve_from_experience
from hrl_abstraction.abstraction.tip_grid import TipGrid
from hrl_abstraction.abstraction.value_map import VALUE_MAP_FILE, ValueMap, load_value_map
from hrl_abstraction.options import look_up
from hrl_abstraction.plugins import Table
from hrl_abstraction.world.scenario import SAVED_SCENARIO, Scenario, ScenarioFile


@dataclass(frozen=True)
class Abstraction:
    """A coarse model of the reaching task.

    Attributes:
        solve: From a scenario to a value map, or an InputError if there is no way. It is also
            given, by name, those of `plan`'s options that the abstraction takes.
        knows: What it is told beforehand, for reports to quote.
        guidance: The one that it was made for.
        options: Those of `hrl train` that are only for some abstractions, and that it takes.
        explorer: For one that is learned by moving: makes what hears the arms and saves what they
            found, from a scenario and an earlier run in it.
    """

    solve: Callable[..., ValueMap]
    knows: str
    guidance: str = "progress"
    options: tuple[str, ...] = ()
    explorer: Callable[[Scenario, Path | None], Explorer] | None = None


DEFAULT_ABSTRACTION = "joint-graph"
_OWN = {
    "joint-graph": Abstraction(
        JointGraph().solve,
        knows="the target, the obstacles and the arm's geometry",
        options=("random_layouts",),
    ),
    "tip-grid": Abstraction(
        lambda scenario, cell_size: TipGrid(cell_size).solve(scenario),
        knows="the target and the obstacles",
        guidance="rhv",
        options=("cell_size",),
    ),
    "learned": Abstraction(
        solve_from_experience,
        knows="the target and the joint limits",
        options=("reuse",),
        explorer=new_explorer,
    ),
}
ABSTRACTIONS = Table("abstractions", Abstraction, _OWN)


def abstraction_named(name: str) -> Abstraction:
    """The abstraction, or an InputError."""
    return look_up(ABSTRACTIONS, name, "abstraction")


def plan(
    scenario: Scenario,
    abstraction: str = DEFAULT_ABSTRACTION,
    cell_size: float | None = None,
    reuse: Path | None = None,
) -> ValueMap:
    """Solve an abstraction of a scenario.

    Args:
        reuse: A run with this abstraction. If it ran this very scenario, its map is the answer,
            so that its results hold whatever becomes of the planners.
    """
    scenario.check_has_one_goal("a single value map")
    scenario = scenario.as_known()
    if reuse and _has_map_of(reuse, scenario):
        return load_value_map(reuse / VALUE_MAP_FILE)
    chosen, options = abstraction_named(abstraction), {"cell_size": cell_size, "reuse": reuse}
    return chosen.solve(scenario, **{key: options[key] for key in options if key in chosen.options})


def explorer_of(scenario: Scenario, abstraction: str | None, run: Path | None) -> Explorer | None:
    """If the abstraction is learned by moving, its explorer, knowing what a run has found."""
    make = abstraction_named(abstraction).explorer if abstraction else None
    return make(scenario.as_known(), run) if make else None


def _has_map_of(run: Path, scenario: Scenario) -> bool:
    if not ((run / VALUE_MAP_FILE).is_file() and (run / SAVED_SCENARIO).is_file()):
        return False
    files = ScenarioFile.read(run / SAVED_SCENARIO), scenario.as_file()
    stored, given = (file.model_copy(update={"mismatch": None, "model": None}) for file in files)
    return stored == given
