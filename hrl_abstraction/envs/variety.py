"""The options of the Gymnasium environments, and the scenario and map that each episode gets."""

import contextlib
import os
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from hrl_abstraction.abstraction.catalogue import DEFAULT_ABSTRACTION, plan
from hrl_abstraction.abstraction.random_layouts import random_goal, random_layouts
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.control.actions import Actions
from hrl_abstraction.envs.guidance import rule_named
from hrl_abstraction.errors import InputError, NoRouteError
from hrl_abstraction.schema import Schema
from hrl_abstraction.world.quantities import Coordinate
from hrl_abstraction.world.scenario import Scenario, load_scenario

AnyScenario = Scenario | str | os.PathLike[str]
_MOST_DRAWS = 20  # in a row, for which the abstraction finds no way
_CURE = "change that, or make another environment"


class EnvOptions(Schema):
    """What `gymnasium.make` takes besides `scenario`."""

    guidance: str = "none"
    abstraction: str | None = None
    """What the map comes from; by default, the one that the guidance was made for."""
    discount: float = Field(default=0.99, ge=0, le=1)
    """The learner's, for `rs`."""
    start_noise: float = Field(default=0.0, ge=0)
    """Radians by which each joint's start may be moved."""
    vary: Literal["goal", "layout"] | None = None
    """What each reset draws anew."""
    observes: Literal["map", "arm"] | None = None
    """By default the map, if the guidance is `progress` or the layout varies."""
    actions: Actions = "own"
    render_mode: Literal["rgb_array"] | None = None
    width: int = Field(default=480, ge=16, le=4096)
    height: int = Field(default=480, ge=16, le=4096)
    camera: tuple[Coordinate, Coordinate, Coordinate] | None = None
    """Where it stands. It looks at the middle of the arm's workspace."""

    @property
    def sees_map(self) -> bool:
        is_usual = rule_named(self.guidance).sees_slope or self.vary == "layout"
        return self.observes == "map" if self.observes else is_usual

    @property
    def planner(self) -> str | None:
        """The abstraction to solve, if anything needs a map."""
        usual = rule_named(self.guidance).abstraction
        if usual or self.sees_map or self.actions == "follower":
            return self.abstraction or usual or DEFAULT_ABSTRACTION
        return None


class Layout(NamedTuple):
    """What an episode is in."""

    scenario: Scenario
    value_map: ValueMap | None


class Variety:
    """A scenario, and others like it."""

    def __init__(self, scenario: AnyScenario, options: EnvOptions) -> None:
        self._vary, self._planner = options.vary, options.planner
        loaded = _loaded(scenario)
        if options.vary:
            loaded.check_is_one_reach("vary")
        self.own = self._planned(loaded)

    def drawn(self, rng: np.random.Generator) -> Layout:
        """With another goal or layout, which has a way to its goal."""
        like = self.own.scenario
        for _ in range(_MOST_DRAWS):
            with contextlib.suppress(NoRouteError):
                if self._vary == "goal":
                    return self._planned(like.in_same_scene(goal=random_goal(like, rng)))
                layout, value_map = next(random_layouts(like.as_known(), rng))
                layout = layout.in_same_scene(mismatch=like.mismatch)
                is_planned = self._planner == DEFAULT_ABSTRACTION
                return Layout(layout, value_map) if is_planned else self._planned(layout)
        raise InputError(
            f"{like.source}: {self._planner} finds no way in any new {self._vary}; use joint-graph"
        )

    def asked_for(self, changes: Mapping[str, Any]) -> Layout:
        """What a reset's options name: a `scenario`, or keys of one. The spaces must suit it."""
        own, keys = self.own.scenario, dict(changes)
        asked = _loaded(keys.pop("scenario", own))
        asked = asked.changed(**keys) if keys else asked
        if asked.robot.model_hash != own.robot.model_hash:
            raise InputError(f"{asked.source}: robot: must be {own.robot.name}; {_CURE}")
        if not np.array_equal(asked.goal.aim.matrix, own.goal.aim.matrix):
            raise InputError(f"{asked.source}: must have {own.name}'s kind of goal; {_CURE}")
        return self._planned(asked)

    def _planned(self, scenario: Scenario) -> Layout:
        return Layout(scenario, plan(scenario, self._planner) if self._planner else None)


def _loaded(scenario: AnyScenario) -> Scenario:
    loaded = scenario if isinstance(scenario, Scenario) else load_scenario(scenario)
    loaded.check_has_one_goal("an environment")
    return loaded
