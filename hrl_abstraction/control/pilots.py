"""What `hrl evaluate RUN` and `run:=` can name: a saved policy, the follower, or the observer."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from hrl_abstraction.abstraction.catalogue import DEFAULT_ABSTRACTION, plan
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.control.actions import Actions
from hrl_abstraction.control.compensation import Compensated
from hrl_abstraction.control.controller import Controller
from hrl_abstraction.control.follower import Follower
from hrl_abstraction.control.live import LiveController, Method
from hrl_abstraction.control.policy import POLICY_FILE, Policy, load_policy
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
        abstraction: What it follows or was trained with; `cell_size` is its option.
        check_fits: Raises an InputError for a scenario that it cannot run.
        actions: What its choices are, which says whether it knows the nominal dynamics.
        run: The folder that it was saved in.
        fit: The dynamics that it knows in place of the nominal ones.
        policy: The network, if it has one.
        source: The name that it was loaded by.
    """

    kind: str
    method: Method
    abstraction: str | None
    cell_size: float | None = None
    check_fits: Callable[[Scenario], None] = lambda scenario: None
    actions: Actions = "own"
    run: Path | None = None
    fit: Fit | None = None
    policy: Policy | None = None
    source: str | None = None

    def __str__(self) -> str:
        return self.source or str(self.run or self.kind)

    def controller(
        self, scenario: Scenario, value_map: ValueMap | None = None, plans: bool = True
    ) -> LiveController:
        """One for an episode of the scenario."""
        return LiveController(self.method, scenario, value_map, plans, self.fit)

    def value_map(self, scenario: Scenario) -> ValueMap | None:
        """Plans the map that it follows, if it `needs_map`."""
        return self.method.plan(scenario)

    @property
    def needs_map(self) -> bool:
        return self.method.abstraction is not None

    @property
    def name(self) -> str:
        adds = self.kind == "policy" and self.actions == "follower"
        return "adapted " * bool(self.fit) + self.kind + " added to the follower" * adds

    @property
    def own_scenario(self) -> Path | None:
        path = self.run / SAVED_SCENARIO if self.run else None
        return path if path and path.is_file() else None


def _nominal(scenario: Scenario) -> Scenario:
    return replace(scenario, robot=scenario.robot.nominal)


def _observed(scenario: Scenario, inner: Controller) -> Controller:
    """With nothing fitted: a keen disturbance observer, and a period's prediction."""
    delay = scenario.robot.nominal.delay + scenario.control_period
    return Compensated(_nominal(scenario), inner, delay, _OBSERVER_GAIN)


def _gentle(scenario: Scenario, value_map: ValueMap | None) -> Controller:
    return Follower(_nominal(scenario), value_map, _OBSERVER_SHARES)


FOLLOWER = Pilot(
    "follower", Method(Follower, plan, DEFAULT_ABSTRACTION), DEFAULT_ABSTRACTION, actions="follower"
)
OBSERVER = replace(
    FOLLOWER, kind="observer", method=Method(_gentle, plan, DEFAULT_ABSTRACTION, _observed)
)


def load_pilot(name: str | Path) -> Pilot:
    """`follower`, `observer`, a run of the follower, or whatever `load_policy` takes."""
    if not (folder := Path(name).expanduser()).joinpath(POLICY_FILE).exists():
        if _is_followers(folder):
            return replace(FOLLOWER, run=folder, fit=fit_of_run(folder))
        for pilot in (FOLLOWER, OBSERVER):
            if str(name).lower() == pilot.kind:
                return pilot
    return replace(_pilot_of(load_policy(name)), source=str(name))


def _pilot_of(policy: Policy) -> Pilot:
    return Pilot(
        kind="policy",
        method=policy.method,
        abstraction=policy.card.abstraction,
        cell_size=policy.card.cell_size,
        check_fits=policy.check_fits,
        actions=policy.card.actions,
        run=policy.folder,
        fit=policy.fit,
        policy=policy,
    )


def _is_followers(run: Path) -> bool:
    """Whether it is a finished run of the follower. Without its summary it may lack its fit."""
    try:
        ran = json.loads((run / "settings.json").read_bytes())["settings"]["policy"]
    except (OSError, ValueError, LookupError, TypeError):
        return False
    return str(ran).lower() == FOLLOWER.kind and (run / "summary.json").is_file()


def pilot_and_scenario(
    run: Pilot | Policy | str | os.PathLike[str], scenario: Scenario | str | os.PathLike[str] | None
) -> tuple[Pilot, Scenario]:
    """A pilot, and a scenario that it fits: the one named, or else its run's own."""
    run = _pilot_of(run) if isinstance(run, Policy) else run
    pilot = run if isinstance(run, Pilot) else load_pilot(os.fspath(run))
    if not (scenario := scenario or pilot.own_scenario):
        raise InputError(f"{pilot}: has no scenario of its own; name one with --scenario")
    loaded = scenario if isinstance(scenario, Scenario) else load_scenario(scenario)
    pilot.check_fits(loaded)
    return pilot, loaded
