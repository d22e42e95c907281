"""What a live controller has been told of its goal and its obstacles."""

from collections.abc import Sequence
from dataclasses import replace

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.giving_way.danger import Danger
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.motion import STALE, MotionEstimator, Sightings, Track
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import Scenario

_LEAD = 0.07  # s by which the follower trails a goal that moves
_OLDEST = 0.05  # s; a goal that is not heard of for longer is led no further


class Sight:
    """`now` is on the controller's own clock, and a `stamp` on the clock of whoever saw.

    Attributes:
        goal: The newest.
        scenario: With the obstacles that stand, and the goal to aim at, which is ahead of one that
            moves. It is replaced only by a different one.
    """

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.goal = scenario, scenario.goal
        self._estimator, self._goal_sightings = MotionEstimator(scenario.robot), Sightings()
        self._tracks: list[Track] = []
        self._goal_velocity: Floats | None = None
        self._goal_seen_at = self._obstacles_seen_at = 0.0

    @property
    def goal_moves(self) -> bool:
        return self._goal_velocity is not None

    def see_goal(self, goal: Goal, stamp: float, now: float) -> None:
        self.goal, self._goal_seen_at = goal, now
        self._goal_velocity = self._goal_sightings.add(stamp, goal.point)

    def see_obstacles(self, obstacles: Sequence[Obstacle], stamp: float, now: float) -> None:
        standing, self._tracks = self._estimator.see([each.at(0.0) for each in obstacles], stamp)
        self._obstacles_seen_at = now
        self._stand(standing)

    def look(self, now: float, leads: bool) -> Danger:
        """Bring `scenario` up to date. What is no longer heard of stands where it was last seen."""
        goal, age = self.goal, now - self._goal_seen_at
        if age > STALE or not leads:
            self._goal_velocity = None
        if self._goal_velocity is not None:
            lead = self._goal_velocity * (min(age, _OLDEST) + _LEAD)
            goal = goal.at(self.scenario.robot, goal.point + lead)
        if goal is not self.scenario.goal:
            self.scenario = self.scenario.in_same_scene(goal=goal)
        if self._tracks and now > self._obstacles_seen_at + STALE:
            self._stand((*self.scenario.obstacles, *(each.obstacle for each in self._tracks)))
            self._tracks = []
        return Danger(self._tracks, now - self._obstacles_seen_at)

    def _stand(self, obstacles: tuple[Obstacle, ...]) -> None:
        if obstacles != self.scenario.obstacles:
            self.scenario = replace(self.scenario, obstacles=obstacles)
