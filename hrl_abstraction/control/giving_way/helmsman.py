"""The choice, in each period, of what to follow: a way to the goal, a stop, or a refuge."""

from collections import deque
from typing import Literal

import numpy as np

from hrl_abstraction.abstraction.rerouting import rest_of
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.giving_way.courses import Course, stopping
from hrl_abstraction.control.giving_way.danger import AHEAD, BEARABLE, CLEAR, Danger
from hrl_abstraction.control.giving_way.navigator import Navigator
from hrl_abstraction.control.giving_way.refuges import best_refuge
from hrl_abstraction.world.scenario import Scenario

Purpose = Literal["goal", "stop", "refuge"]
_WORTH_CHANGING = 0.05  # of risk
_TRAIL_STEP, _TRAIL_POSES = 0.08, 20  # rad


class Helmsman:
    """It keeps to its course for as long as that serves, so that the arm does not dither.

    Attributes:
        course: None while the arm follows a map that has no route.
        is_giving_way: Whether something that moves is why the course is not to the goal.
    """

    def __init__(self, navigator: Navigator) -> None:
        self.navigator = navigator
        self.course: Course | None = None
        self.purpose: Purpose = "goal"
        self.is_giving_way = False
        self._trail: deque[Floats] = deque(maxlen=_TRAIL_POSES)
        self._refuge: Floats | None = None
        self._rng = np.random.default_rng(0)

    def choose(
        self, scenario: Scenario, pose: Floats, velocity: Floats, danger: Danger, now: float
    ) -> None:
        """Keep the course or change it."""

        def risk_of(course: Course) -> float:
            if not danger.tracks:
                return 0.0
            return float(danger.risks(course.poses_at(AHEAD, pose, velocity)))

        trail, radian = self._trail, scenario.robot.radian
        if not trail or np.linalg.norm((pose - trail[0]) / radian) > _TRAIL_STEP:
            trail.appendleft(pose)
        course, risk = self.course, np.inf
        if course and course.is_free(scenario, pose):
            risk = risk_of(course)
            if self.purpose == "goal" and risk < BEARABLE and course.leads_to(scenario.goal, pose):
                return
        has_way = False
        for way in self.navigator.ways(scenario, pose, velocity, danger, now):
            has_way = True
            if way.suits(pose, velocity) and risk_of(way) < CLEAR:
                self.take(way, "goal")
                return
        self.is_giving_way = bool(danger.tracks) and (has_way or risk >= BEARABLE)
        is_waiting = not has_way and not self.navigator.cause  # for a planner elsewhere
        if risk < BEARABLE and (self.purpose != "goal" or is_waiting):
            return
        stop = self._stopping(scenario, pose, velocity)
        if (stop_risk := risk_of(stop)) >= CLEAR:
            refuge = self._best_refuge(scenario, danger, stop, pose, velocity)
            if min(stop_risk, refuge[0] if refuge else np.inf) > risk - _WORTH_CHANGING:
                return  # to go on is the least bad
            if refuge and refuge[0] < stop_risk and refuge[1].suits(pose, velocity):
                self.take(refuge[1], "refuge")
                return
        self.take(stop, "stop")

    def take(self, course: Course | None, purpose: Purpose) -> None:
        self.course, self.purpose = course, purpose
        if purpose == "goal":
            self.is_giving_way, self.navigator.cause = False, None
            self.navigator.guide = course.value_map.route if course else None

    def stop(self, scenario: Scenario, pose: Floats, velocity: Floats) -> None:
        """Brake along the route, and stay."""
        self.take(self._stopping(scenario, pose, velocity), "stop")

    def _stopping(self, scenario: Scenario, pose: Floats, velocity: Floats) -> Course:
        if self.course and self.purpose == "stop":
            return self.course
        route = self.course.value_map.route if self.course else None
        return stopping(scenario, route, pose, velocity)

    def _best_refuge(
        self, scenario: Scenario, danger: Danger, stop: Course, pose: Floats, velocity: Floats
    ) -> tuple[float, Course] | None:
        seconds, poses, _ = stop.follower.forecast(pose, velocity)
        radian, ways = scenario.robot.radian, [np.array(self._trail)]
        ways += [each for each in (self.navigator.guide, self._refuge) if each is not None]
        ways = [rest_of(way, poses[-1], radian) for way in ways]
        # The last of a landing takes long, and the next course need not wait for it.
        rows = np.linalg.norm((poses - poses[-1]) / radian, axis=1) > 0.02
        seconds = np.minimum(seconds, seconds[rows.sum()])
        found = best_refuge(scenario, danger, (seconds, poses), ways, self._rng)
        self._refuge = found[1].value_map.route if found else None
        return found
