"""What a live controller has been told of its goal and its obstacles."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.follower import trailing_seconds
from hrl_abstraction.control.giving_way.danger import Danger
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.motion import STALE, MotionEstimator, Sightings, Track
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import Scenario

_FINE = 0.003  # m or rad; within a wider tolerance, the arm would go after it in hops
_NOISE, _STEADYING = 2.5, 0.85  # jitters within which a goal is averaged; the share that is kept
_OLDEST = 0.05  # s; a goal that is not heard of for longer is led no further


class Sight:
    """`now` is on the controller's own clock, and a `stamp` on the clock of whoever saw.

    Attributes:
        goal: The newest.
        scenario: With the obstacles that stand, and the goal to aim at, which is ahead of one that
            moves and amid one that jitters. It is replaced only by a different one.
    """

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.goal = scenario, scenario.goal
        self._estimator, self._goal_sightings = MotionEstimator(scenario.robot), Sightings()
        self._tracks: list[Track] = []
        self._steadied = scenario.goal.point
        self._goal_seen_at = self._obstacles_seen_at = 0.0

    def see_goal(self, goal: Goal, stamp: float, now: float) -> None:
        self.goal, self._goal_seen_at = goal, now
        self._goal_sightings.add(stamp, goal.point)
        offset = self._steadied - goal.point
        is_noise = np.linalg.norm(offset) < _NOISE * self._goal_sightings.jitter
        self._steadied = goal.point + _STEADYING * is_noise * offset

    def see_obstacles(self, obstacles: Sequence[Obstacle], stamp: float, now: float) -> None:
        standing, self._tracks = self._estimator.see([each.at(0.0) for each in obstacles], stamp)
        self._obstacles_seen_at = now
        self._stand(standing)

    def look(self, now: float, pose: Floats | None = None) -> Danger:
        """Bring `scenario` up to date. What is no longer heard of stands where it was last seen.

        Args:
            pose: The arm's. Without it, the aim is just the newest goal.
        """
        age = now - self._goal_seen_at
        goal = self._aim(age, pose) if pose is not None and age < STALE else self.goal
        if goal is not self.scenario.goal:
            self.scenario = self.scenario.in_same_scene(goal=goal)
        if self._tracks and now > self._obstacles_seen_at + STALE:
            self._stand((*self.scenario.obstacles, *(each.obstacle for each in self._tracks)))
            self._tracks = []
        return Danger(self._tracks, now - self._obstacles_seen_at)

    def _aim(self, age: float, pose: Floats) -> Goal:
        goal, robot = self.goal, self.scenario.robot
        if (velocity := self._goal_sightings.velocity) is not None:
            seconds = min(age, _OLDEST) + trailing_seconds(robot, self.scenario.control_period)
            ahead = goal.at(robot, goal.point + velocity * seconds)
            ahead = replace(ahead, tolerance=min(goal.tolerance, _FINE))
            ends = ahead.joint_poses(robot, pose[None])
            return ahead if len(ends) and not self.scenario.collider.touches(ends[None]) else goal
        return goal if (self._steadied == goal.point).all() else goal.at(robot, self._steadied)

    def _stand(self, obstacles: tuple[Obstacle, ...]) -> None:
        if obstacles != self.scenario.obstacles:
            self.scenario = replace(self.scenario, obstacles=obstacles)
