"""A course: a route that the follower can take, and when the arm would be where on it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hrl_abstraction.abstraction.joint_graph import map_round, route_through
from hrl_abstraction.abstraction.paths import along, between, resample
from hrl_abstraction.abstraction.rerouting import WELL_MET, rest_of
from hrl_abstraction.abstraction.route_map import SPACING
from hrl_abstraction.abstraction.value_map import SmoothValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.follower import Follower, top_acceleration
from hrl_abstraction.control.timing import Shares
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

_ABSORBED = 0.2  # of the cruise speed, which the follower sheds without a jerk
_ROOM = 0.004  # m that a course must keep, or half of what it had
_MISS_PER_RADIAN, _LAST_STRETCH = 0.05, 0.1  # m for each radian that is left; rad
_SETTLING = 0.04  # s of its speed that an arm goes on for, beyond its braking


@dataclass(frozen=True, eq=False)
class Course:
    """The route of a map over the joints."""

    scenario: Scenario
    value_map: SmoothValueMap

    @cached_property
    def follower(self) -> Follower:
        return Follower(self.scenario, self.value_map)

    def is_free(self, scenario: Scenario, pose: Floats) -> bool:
        """Whether the rest of it has room in a scene that may have changed since it was laid."""
        if scenario.collider is self.scenario.collider:
            return True
        rest = rest_of(self.value_map.route, pose, scenario.robot.radian)
        room = scenario.collider.least_clearance(rest, _ROOM)
        return room >= self._least_room and not scenario.collider.touches(rest[None])[0]

    def leads_to(self, goal: Goal, pose: Floats) -> bool:
        """Whether it ends at a goal, or so near that this does not matter yet."""
        robot, route = self.scenario.robot, self.value_map.route
        if goal is self.scenario.goal or goal.misses(robot, route[-1:])[0] < WELL_MET:
            return True
        left = float(np.linalg.norm((route[-1] - pose) / robot.radian))
        return bool(goal.errors(robot, route[-1:])[0] < _MISS_PER_RADIAN * (left - _LAST_STRETCH))

    @cached_property
    def _least_room(self) -> float:
        return self.scenario.collider.least_clearance(self.value_map.route, 2 * _ROOM) / 2

    def poses_at(self, seconds: Floats, pose: Floats, velocity: Floats) -> Floats:
        """(n, joints) where an arm in this state will be, so many seconds from now."""
        times, poses, _ = self.follower.forecast(pose, velocity)
        return between(seconds, times, poses)

    def suits(self, pose: Floats, velocity: Floats) -> bool:
        """Whether an arm can turn into it smoothly, without braking first."""
        robot, kept = self.scenario.robot, self.follower.forecast(pose, velocity)[2]
        lost = np.abs(velocity - kept) / robot.radian
        return bool(lost.max() < _ABSORBED * robot.profile.cruise_speed)


def course_along(scenario: Scenario, path: Floats) -> Course:
    """Just this way, whatever the goal is."""
    poses = resample(path, scenario.robot.radian, SPACING)
    return Course(scenario, map_round(scenario, route_through(scenario, poses)))


def stopping(scenario: Scenario, route: Floats | None, pose: Floats, velocity: Floats) -> Course:
    """The shortest stop along the route that an arm is on, or with none straight ahead."""
    robot = scenario.robot
    speed = float(np.linalg.norm(velocity / robot.radian))
    heading = velocity / max(speed, 1e-9)
    distance = speed**2 / (2 * top_pushes(robot, pose, -heading[None])[0]) + _SETTLING * speed
    if route is None or distance < SPACING:
        route = np.array([pose, pose + distance * heading]).clip(robot.lower, robot.upper)
    path = rest_of(route, pose, robot.radian)
    return course_along(scenario, along(path, robot.radian, np.linspace(0, distance, 8)))


def top_pushes(robot: Robot, pose: Floats, headings: Floats) -> Floats:
    """The rad/s^2 with which an arm can set off from a pose along each of (n, joints) headings."""
    pushes = np.vstack([0 * pose, headings])
    poses = np.tile(pose, (len(pushes), 1))
    efforts = kinematics_of(robot).inverse_dynamics(poses, 0 * pushes, pushes)
    needed = efforts[1:] - efforts[0]
    room = np.maximum(robot.effort_limit - np.sign(needed) * efforts[0], 0.01 * robot.effort_limit)
    by_effort = np.abs(needed) / (Shares().effort * room)
    by_limit = np.abs(headings / robot.radian) / top_acceleration(robot)
    return np.asarray(1 / np.maximum(by_effort, by_limit).max(axis=1, initial=1e-9))
