"""Searches for routes in a changing scene, of which none keeps the next scene waiting long."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from hrl_abstraction.abstraction.joint_graph import JointGraph, NoRouteError, map_round
from hrl_abstraction.abstraction.rerouting import mended
from hrl_abstraction.abstraction.value_map import SmoothValueMap, ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.scenario import Scenario

_QUICK = JointGraph(max_poses=6000, max_batches=2)
_SLIGHT = 0.02  # m
_REST = 5  # times as long as a long search has failed for, before the next begins


@dataclass(frozen=True)
class Answer:
    """A map, or why there is none.

    Attributes:
        scene: The `Scene.id` that it is for.
        seconds: That it took.
        is_cut_short: Whether a longer search might find one.
    """

    scenario: Scenario
    scene: int
    seconds: float
    value_map: ValueMap | None = None
    cause: str = ""
    is_cut_short: bool = False


def answer(solve: Callable[[Scenario], ValueMap], scenario: Scenario, scene: int) -> Answer:
    """What a solver makes of a scene."""
    began = time.perf_counter()
    try:
        value_map = solve(scenario)
    except InputError as error:
        cause = str(error).removeprefix(f"{scenario.source}: ")
        is_cut_short = isinstance(error, NoRouteError) and error.cause != "blocked start"
        return Answer(scenario, scene, time.perf_counter() - began, None, cause, is_cut_short)
    return Answer(scenario, scene, time.perf_counter() - began, value_map)


def is_slight(before: Scenario, after: Scenario) -> bool:
    """Whether the goal and each obstacle have only shifted a little, as noise shifts them."""
    first, second = before.goal.aim.target, after.goal.aim.target
    if first.shape != second.shape or len(before.obstacles) != len(after.obstacles):
        return False
    return math.dist(first, second) < _SLIGHT and all(
        old is new or (old.solid == new.solid and math.dist(old.centre, new.centre) < _SLIGHT)
        for old, new in zip(before.obstacles, after.obstacles, strict=True)
    )


class Searches:
    """The joint graph's: a quick one for each scene, and where that fails a long one in a thread.

    The kernel lets go of the interpreter, so new scenes are answered meanwhile. A route that took
    long to find is mended to suit them.
    """

    def __init__(self) -> None:
        self._hard: Answer | None = None
        self._found: list[Answer] = []
        self._route: Floats | None = None
        self._is_needed, self._free_at = False, 0.0

    def quick(self, scenario: Scenario, scene: int) -> Answer:
        result = answer(self._solve_quickly, scenario, scene)
        self._is_needed = result.is_cut_short
        self._hard = result if self._is_needed else None
        return result

    def late_answer(self) -> Answer | None:
        """That of a long search, if the newest quick one was cut short too. Call it often."""
        found = self._found.pop() if self._found else None
        if found and isinstance(found.value_map, SmoothValueMap):
            self._route, self._hard = found.value_map.route, None
        if self._hard and time.monotonic() > self._free_at:
            hard, self._hard, self._free_at = self._hard, None, math.inf
            threading.Thread(target=self._search, args=[hard], daemon=True).start()
        return found if self._is_needed else None

    def _solve_quickly(self, scenario: Scenario) -> ValueMap:
        route = None if self._route is None else mended(scenario, self._route)
        self._route = route.poses if route else None
        return map_round(scenario, route) if route else _QUICK.solve(scenario)

    def _search(self, hard: Answer) -> None:
        result = answer(JointGraph().solve, replace(hard.scenario), hard.scene)  # its own collider
        self._found.append(result)
        self._free_at = time.monotonic() + (0 if result.value_map else _REST * result.seconds)
