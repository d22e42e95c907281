"""Ways to the goal from where the arm is now: mended, searched for, or round what moves."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from hrl_abstraction.abstraction.joint_graph import map_round
from hrl_abstraction.abstraction.rerouting import mended, searched
from hrl_abstraction.abstraction.value_map import SmoothValueMap, ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.giving_way.courses import Course
from hrl_abstraction.control.giving_way.danger import AHEAD, CLEAR, Danger
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.scenario import Scenario

Planner = Callable[[Scenario], ValueMap | None]
_SEARCH_PAUSE, _DETOUR_PAUSE = 0.25, 0.1  # s after a failure, so that none takes every period
_SAME_POSE = 0.01  # rad
_COPIES = 5  # of a moving obstacle, that a detour goes round
_SLACK = 0.2  # s before and after it is in the way, that they cover


class Navigator:
    """It keeps the last route to the goal, and makes the next one from that if it can.

    Attributes:
        guide: That route's poses.
        cause: Why the planner found no route, until there is one.
    """

    def __init__(self, plan: Planner | None) -> None:
        self._plan = plan
        self.guide: Floats | None = None
        self.cause: str | None = None
        self._direct: Course | None = None
        self._asked: tuple[Scenario, Floats, Floats | None] | None = None
        self._next_search = self._next_detour = 0.0

    def ways(
        self, scenario: Scenario, pose: Floats, velocity: Floats, danger: Danger, now: float
    ) -> Iterator[Course]:
        """The direct way, and then, if that will not do, a detour."""
        if not (direct := self._direct_way(scenario, pose, now)):
            return
        yield direct
        if danger.tracks and now >= self._next_detour:
            self._next_detour = now + _DETOUR_PAUSE
            if detour := _detour(direct, direct.poses_at(AHEAD, pose, velocity), danger):
                yield detour

    def search(self, scenario: Scenario, now: float) -> ValueMap | None:
        """The planner's map, unless it has just failed."""
        if not self._plan or now < self._next_search:
            return None
        try:
            return self._plan(scenario)
        except InputError as error:
            self.cause = str(error).removeprefix(f"{scenario.source}: ")
            self._next_search = now + _SEARCH_PAUSE
            return None

    def _direct_way(self, scenario: Scenario, pose: Floats, now: float) -> Course | None:
        if self._asked and self._asked[0] is scenario and self._asked[2] is self.guide:
            moved = np.abs((pose - self._asked[1]) / scenario.robot.radian).max()
            if moved < _SAME_POSE:
                return self._direct
        here, is_paused = scenario.in_same_scene(start=pose), now < self._next_search
        route = None if self.guide is None else mended(here, self.guide)
        value_map = map_round(here, route) if route else self.search(here, now)
        self._direct = Course(here, value_map) if isinstance(value_map, SmoothValueMap) else None
        if self._direct:
            self.guide, self.cause = self._direct.value_map.route, None
        self._asked = (scenario, pose, self.guide) if self._direct or not is_paused else None
        return self._direct


def _detour(direct: Course, motion: Floats, danger: Danger) -> Course | None:
    """A way round the places where the obstacles are while they are in a motion's way."""
    scenario, ends, copies = direct.scenario, direct.value_map.route[[0, -1]], []
    for track in danger.tracks:
        if len(near := AHEAD[danger.depths(track, motion) > CLEAR / 2] + danger.age):
            seconds = np.linspace(max(near[0] - _SLACK, 0), near[-1] + _SLACK, _COPIES)
            rows = track.shifted(np.tile(ends, (_COPIES, 1, 1)), seconds[:, None])
            rooms = (
                track.mover.clearance(rows.reshape(2 * _COPIES, -1)).reshape(_COPIES, 2).min(axis=1)
            )
            copies += track.swept(seconds[rooms > 0.01])
    if not copies:
        return None
    route = searched(replace(scenario, obstacles=(*scenario.obstacles, *copies)), ends[1])
    return Course(scenario, map_round(scenario, route)) if route else None
