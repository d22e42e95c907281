"""A controller whose goal and scene may change while the arm moves."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hrl_abstraction.abstraction.catalogue import DEFAULT_ABSTRACTION
from hrl_abstraction.abstraction.joint_graph import JointGraph
from hrl_abstraction.abstraction.value_map import SmoothValueMap, ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.compensation import compensated
from hrl_abstraction.control.controller import Controller, arm_rows
from hrl_abstraction.control.follower import Follower
from hrl_abstraction.control.giving_way.courses import Course
from hrl_abstraction.control.giving_way.helmsman import Helmsman
from hrl_abstraction.control.giving_way.navigator import Navigator, Planner
from hrl_abstraction.control.giving_way.sight import Sight
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.fit import Fit
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.obstacles import MAX_OBSTACLES, Obstacle
from hrl_abstraction.world.scenario import Scenario

State = Literal["planning", "moving", "giving way", "reached", "blocked", "held"]
_MOST_POSES = 30_000  # in a search while the arm moves, which must not take many periods
_NO_MAP = "this policy observes no map, so it knows only the scene that it was trained in"


@dataclass(frozen=True)
class Status:
    """How it stands with the goal.

    Attributes:
        cause: Why the arm is blocked or held.
        distance: The goal's error, in metres.
    """

    state: State
    cause: str | None
    distance: float


@dataclass(frozen=True)
class Method:
    """How a policy or the follower gets to a goal.

    Attributes:
        steer: Makes its controller for one scene and map.
        plan: Makes that map.
        abstraction: That of the map; None if it needs none.
        compensate: Puts what is known of the arm's delay and friction round a controller.
    """

    steer: Callable[[Scenario, ValueMap | None], Controller]
    plan: Planner
    abstraction: str | None
    compensate: Callable[[Scenario, Controller], Controller] = compensated


class LiveController:
    """Call it with positions and velocities once in each control period, for the arm's command.

    It drives any number of arms until it is told of a change, and from then on one. Changes take
    effect at the next call. The follower does the stopping and the giving way, also for a policy.

    Args:
        value_map: The first to follow. Without one it plans, or raises an InputError.
        plans: If not, it only mends routes, and holds the arm until it is offered a map.
        fit: The method's own dynamics.

    Attributes:
        value_map: The last one that it followed to the goal.
    """

    def __init__(
        self,
        method: Method,
        scenario: Scenario,
        value_map: ValueMap | None = None,
        plans: bool = True,
        fit: Fit | None = None,
    ) -> None:
        scenario.check_has_one_goal("`controller`")
        may_clear, scenario = bool(scenario.movers), scenario.as_known(fit)
        self._method, self._sight = method, Sight(scenario)
        self._reroutes = method.abstraction == DEFAULT_ABSTRACTION
        plan = JointGraph(_MOST_POSES).solve if self._reroutes else method.plan
        self._helmsman = Helmsman(Navigator(plan if plans else None))
        self._outer = method.compensate(scenario, self._steer)
        self._pose, self._now = scenario.start, 0.0
        self._held_for: str | None = None
        self._offered: ValueMap | None = None
        self._planned_for: Scenario | None = None
        self._steering: tuple[Course | None, Controller] | None = None
        self.value_map: ValueMap | None = None
        if plans and not value_map:
            with suppress(*[InputError] * may_clear):  # what is in the way now may move off
                value_map = method.plan(scenario)
        self._is_live = bool(method.abstraction) and not value_map
        if not self._is_live:
            self._follow(scenario, value_map)

    def __call__(self, positions: Floats, velocities: Floats) -> Floats:
        return self._outer(positions, velocities)

    def set_goal(self, goal: Goal, seconds: float | None = None) -> None:
        """Go there instead. `seconds` is as for `set_obstacles`."""
        if not isinstance(goal, Goal):
            raise InputError(f"goal: is a {type(goal).__name__}; make one with `make_goal`")
        self._sight.see_goal(goal, self._stamp(seconds), self._now)
        self._is_live = True

    def set_obstacles(self, obstacles: Sequence[Obstacle], seconds: float | None = None) -> None:
        """The whole scene, as it was seen at `seconds` on any steady clock; by default just now."""
        if len(obstacles) > MAX_OBSTACLES or not all(isinstance(it, Obstacle) for it in obstacles):
            raise InputError(f"obstacles: give at most {MAX_OBSTACLES:,}, each an `Obstacle`")
        self._sight.see_obstacles(obstacles, self._stamp(seconds), self._now)
        self._is_live = True

    def offer(self, value_map: ValueMap, on_trust: bool = False) -> None:
        """A planner's map. Its route is mended to suit the newest scene, and used when needed.

        Args:
            on_trust: Follow just this map, and from now on only such ones. That is so anyway
                for a method that does not reroute, which must get only maps of the newest scene.
        """
        self._helmsman.navigator.cause, self._is_live = None, True
        self._reroutes &= not on_trust
        if self._reroutes and isinstance(value_map, SmoothValueMap):
            self._helmsman.navigator.guide = value_map.route
        else:
            self._offered = value_map

    def hear_no_route(self, cause: str | None) -> None:
        """A planner found none, so the arm stops unless its way is still good. None revokes it."""
        self._helmsman.navigator.cause = cause

    def hold(self, cause: str) -> None:
        """Stop, and stay still whatever comes near, until `release`."""
        self._held_for, self._is_live = cause, True

    def release(self) -> None:
        """Go on."""
        self._held_for = None

    @property
    def scenario(self) -> Scenario:
        """As it knows it: the newest goal, and the obstacles that stand still."""
        return self._sight.scenario

    @property
    def reroutes(self) -> bool:
        """Whether it mends a map of an earlier scene to suit the newest."""
        return self._reroutes

    @property
    def is_under_way(self) -> bool:
        """Whether it follows a map to the goal. Unlike `status`, this costs no kinematics."""
        helmsman = self._helmsman
        is_hindered = self._held_for or helmsman.is_giving_way or helmsman.purpose != "goal"
        return bool(self._steering and not is_hindered)

    @property
    def status(self) -> Status:
        """As of the last call."""
        goal, robot, helmsman = self._sight.goal, self._sight.scenario.robot, self._helmsman
        poses = np.atleast_2d(self._pose)
        distance = float(goal.errors(robot, poses)[0])
        if self._held_for:
            return Status("held", self._held_for, distance)
        if helmsman.is_giving_way:
            return Status("giving way", None, distance)
        if goal.is_met(robot, poses)[0]:
            return Status("reached", None, distance)
        if self.is_under_way:
            return Status("moving", None, distance)
        cause = helmsman.navigator.cause if self._method.abstraction else _NO_MAP
        return Status("blocked" if cause else "planning", cause, distance)

    def _stamp(self, seconds: float | None) -> float:
        if seconds is not None and not np.isfinite(seconds):
            raise InputError(f"seconds: is {seconds}; give a steady clock's time, or leave it out")
        return self._now if seconds is None else seconds

    def _steer(self, positions: Floats, velocities: Floats) -> Floats:
        if self._is_live:
            poses, speeds = arm_rows(self._sight.scenario.robot, positions, velocities)
            if len(poses) > 1:
                raise InputError("positions: a changing scene needs a controller for each arm")
            if not np.isfinite([poses, speeds]).all():
                raise InputError("positions and velocities: hold NaN or infinity; stop the arm")
            self._choose(poses[0], speeds[0])
        self._pose = positions
        self._now += self._sight.scenario.control_period
        assert self._steering is not None
        return self._steering[1](positions, velocities)

    def _choose(self, pose: Floats, velocity: Floats) -> None:
        danger = self._sight.look(self._now, pose if self._reroutes else None)
        scenario, helmsman = self._sight.scenario, self._helmsman
        if self._held_for:
            helmsman.stop(scenario, pose, velocity)
        elif self._reroutes:
            helmsman.choose(scenario, pose, velocity, danger, self._now)
        elif danger.tracks:
            helmsman.navigator.cause = "something moves, and only joint-graph plans round that"
            helmsman.stop(scenario, pose, velocity)
        else:
            self._choose_on_trust(scenario, pose, velocity)
        course = helmsman.course
        if course and not (self._steering and self._steering[0] is course):
            if helmsman.purpose == "goal":
                self._follow(course.scenario, course.value_map, course)
            else:
                self._steering = course, course.follower

    def _choose_on_trust(self, scenario: Scenario, pose: Floats, velocity: Floats) -> None:
        """Each scene gets a map of its own. Until then the last one serves, if its way is free."""
        helmsman, navigator = self._helmsman, self._helmsman.navigator
        value_map, self._offered = self._offered, None
        is_planned = self._planned_for is scenario
        if not (value_map or is_planned):
            value_map = navigator.search(scenario.in_same_scene(start=pose), self._now)
        if value_map or (is_planned and helmsman.purpose != "goal"):
            self._follow(scenario, value_map or self.value_map)
        elif not is_planned:
            course = helmsman.course
            if navigator.cause or not (course and course.is_free(scenario, pose)):
                helmsman.stop(scenario, pose, velocity)

    def _follow(
        self, scenario: Scenario, value_map: ValueMap | None, course: Course | None = None
    ) -> None:
        is_route = value_map and value_map.coordinates == scenario.robot.joint_names
        if is_route and isinstance(value_map, SmoothValueMap):
            course = course or Course(scenario, value_map)
        self._helmsman.take(course, "goal")
        if course and self._method.steer is Follower:
            self._steering = course, course.follower  # which the helmsman needs anyway
        else:
            self._steering = course, self._method.steer(scenario, value_map)
        self._planned_for, self.value_map = scenario, value_map
