"""What `hrl evaluate RUN` and `run:=` can name: a saved policy, the follower, or the observer."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from hrl_abstraction.abstraction.catalogue import DEFAULT_ABSTRACTION, plan
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.control.actions import Actions
from hrl_abstraction.control.compensation import Compensated, compensated
from hrl_abstraction.control.controller import Controller
from hrl_abstraction.control.follower import Follower
from hrl_abstraction.control.policy import POLICY_FILE, load_policy
from hrl_abstraction.control.timing import Shares
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.fit import Fit, fit_of_run
from hrl_abstraction.world.scenario import SAVED_SCENARIO, Scenario, load_scenario

_OBSERVER_GAIN, _OBSERVER_SHARES = 0.8, Shares(effort=0.4)  # the best on a Panda


@dataclass(frozen=True)
class Pilot:
    """A maker of controllers.

    Attributes:
        kind: What reports call it.
        make: Makes one from what is known of a scenario, and its `value_map`.
        value_map: Plans the map that the controller needs, if it `needs_map`.
        abstraction: What it follows or was trained with; `cell_size` is its option.
        check_fits: Raises an InputError for a scenario that it cannot run.
        actions: What its choices are, which says whether it knows the nominal dynamics.
        run: The folder that it was saved in.
        fit: The dynamics that it knows in place of the nominal ones.
    """

    kind: str
    make: Callable[..., Controller]
    value_map: Callable[[Scenario], ValueMap | None]
    needs_map: bool
    abstraction: str | None
    cell_size: float | None = None
    check_fits: Callable[[Scenario], None] = lambda scenario: None
    actions: Actions = "own"
    run: Path | None = None
    fit: Fit | None = None

    def controller(self, scenario: Scenario, value_map: ValueMap | None) -> Controller:
        """One for an episode of the scenario."""
        return self.make(scenario.as_known(self.fit), value_map)

    @property
    def name(self) -> str:
        adds = self.kind == "policy" and self.actions == "follower"
        return "adapted " * bool(self.fit) + self.kind + " added to the follower" * adds

    @property
    def own_scenario(self) -> Path | None:
        path = self.run / SAVED_SCENARIO if self.run else None
        return path if path and path.is_file() else None


def _follower(scenario: Scenario, value_map: ValueMap) -> Controller:
    return compensated(scenario, Follower(scenario, value_map))


def _observer(scenario: Scenario, value_map: ValueMap) -> Controller:
    """The follower with nothing fitted: a keen disturbance observer, and a period's prediction."""
    nominal = replace(scenario, robot=scenario.robot.nominal)
    follower = Follower(nominal, value_map, _OBSERVER_SHARES)
    delay = nominal.robot.delay + scenario.control_period
    return Compensated(nominal, follower, delay, _OBSERVER_GAIN)


FOLLOWER = Pilot(
    "follower", _follower, plan, needs_map=True, abstraction=DEFAULT_ABSTRACTION, actions="follower"
)
OBSERVER = replace(FOLLOWER, kind="observer", make=_observer)


def load_pilot(name: str | Path) -> Pilot:
    """`follower`, `observer`, a run of the follower, or whatever `load_policy` takes."""
    if not (folder := Path(name).expanduser()).joinpath(POLICY_FILE).exists():
        if _is_followers(folder):
            return replace(FOLLOWER, run=folder, fit=fit_of_run(folder))
        for pilot in (FOLLOWER, OBSERVER):
            if str(name).lower() == pilot.kind:
                return pilot
    policy = load_policy(name)
    return Pilot(
        kind="policy",
        make=policy.controller,
        value_map=policy.value_map,
        needs_map=policy.card.sees_slope,
        abstraction=policy.card.abstraction,
        cell_size=policy.card.cell_size,
        check_fits=policy.check_fits,
        actions=policy.card.actions,
        run=policy.folder,
        fit=policy.fit,
    )


def _is_followers(run: Path) -> bool:
    """Whether it is a finished run of the follower. Without its summary it may lack its fit."""
    try:
        ran = json.loads((run / "settings.json").read_bytes())["settings"]["policy"]
    except (OSError, ValueError, LookupError, TypeError):
        return False
    return str(ran).lower() == FOLLOWER.kind and (run / "summary.json").is_file()


def pilot_and_scenario(run: str | Path, scenario: str | Path | None) -> tuple[Pilot, Scenario]:
    """A pilot, and a scenario that it fits: the one named, or else its run's own."""
    pilot = load_pilot(run)
    if not (scenario := scenario or pilot.own_scenario):
        raise InputError(f"{run}: has no scenario of its own; name one with --scenario")
    loaded = load_scenario(scenario)
    pilot.check_fits(loaded)
    return pilot, loaded
