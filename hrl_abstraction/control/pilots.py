"""What `hrl evaluate RUN` and `run:=` can name: a saved policy, or the follower."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hrl_abstraction.abstraction.catalogue import DEFAULT_ABSTRACTION, plan
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.control.controller import Controller
from hrl_abstraction.control.follower import Follower
from hrl_abstraction.control.policy import POLICY_FILE, load_policy
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.scenario import SAVED_SCENARIO, Scenario, load_scenario


@dataclass(frozen=True)
class Pilot:
    """A maker of controllers.

    Attributes:
        kind: What reports call it.
        make: Makes one from what is known of a scenario, and its `value_map`.
        value_map: Plans the map that the controller needs, if it `needs_map`.
        abstraction: What it follows or was trained with; `cell_size` is its option.
        check_fits: Raises an InputError for a scenario that it cannot run.
        uses_model: Whether it knows the nominal dynamics, whatever the robot's actions are.
        run: The folder that it was saved in.
    """

    kind: str
    make: Callable[..., Controller]
    value_map: Callable[[Scenario], ValueMap | None]
    needs_map: bool
    abstraction: str | None
    cell_size: float | None = None
    check_fits: Callable[[Scenario], None] = lambda scenario: None
    uses_model: bool = False
    run: Path | None = None

    def controller(self, scenario: Scenario, value_map: ValueMap | None) -> Controller:
        """One for an episode of the scenario."""
        return self.make(scenario.as_known(), value_map)

    @property
    def own_scenario(self) -> Path | None:
        path = self.run / SAVED_SCENARIO if self.run else None
        return path if path and path.is_file() else None


FOLLOWER = Pilot(
    "follower", Follower, plan, needs_map=True, abstraction=DEFAULT_ABSTRACTION, uses_model=True
)


def load_pilot(name: str | Path) -> Pilot:
    """`follower`, or whatever `load_policy` takes."""
    if str(name).lower() == FOLLOWER.kind and not Path(name, POLICY_FILE).exists():
        return FOLLOWER
    policy = load_policy(name)
    return Pilot(
        kind="policy",
        make=policy.controller,
        value_map=policy.value_map,
        needs_map=policy.card.sees_slope,
        abstraction=policy.card.abstraction,
        cell_size=policy.card.cell_size,
        check_fits=policy.check_fits,
        run=policy.folder,
    )


def pilot_and_scenario(run: str | Path, scenario: str | Path | None) -> tuple[Pilot, Scenario]:
    """A pilot, and a scenario that it fits: the one named, or else its run's own."""
    pilot = load_pilot(run)
    if not (scenario := scenario or pilot.own_scenario):
        raise InputError(f"{run}: has no scenario of its own; name one with --scenario")
    loaded = load_scenario(scenario)
    pilot.check_fits(loaded)
    return pilot, loaded
