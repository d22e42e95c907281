"""What a live controller has been told of its goal and its obstacles."""

from collections.abc import Sequence
from dataclasses import replace

from hrl_abstraction.control.giving_way.danger import Danger
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.motion import STALE, MotionEstimator, Track
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import Scenario


class Sight:
    """Times are the controller's own seconds.

    Attributes:
        scenario: With the newest goal, and the obstacles that stand. It is replaced only by a
            different one.
    """

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self._estimator = scenario, MotionEstimator(scenario.robot)
        self._tracks: list[Track] = []
        self._seen_at = 0.0

    def see_goal(self, goal: Goal) -> None:
        if goal is not self.scenario.goal:
            self.scenario = self.scenario.in_same_scene(goal=goal)

    def see_obstacles(self, obstacles: Sequence[Obstacle], stamp: float, now: float) -> None:
        seen = [each.at(0.0) for each in obstacles]
        standing, self._tracks = self._estimator.see(seen, stamp)
        self._seen_at = now
        self._stand(standing)

    def danger(self, now: float) -> Danger:
        """What moves. One that is no longer heard of is taken to stand where it was last seen."""
        if self._tracks and now > self._seen_at + STALE:
            self._stand((*self.scenario.obstacles, *(each.obstacle for each in self._tracks)))
            self._tracks = []
        return Danger(self._tracks, now - self._seen_at)

    def _stand(self, obstacles: tuple[Obstacle, ...]) -> None:
        if obstacles != self.scenario.obstacles:
            self.scenario = replace(self.scenario, obstacles=obstacles)
