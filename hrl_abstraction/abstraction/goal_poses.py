"""The poses at which a route may end, the most promising first."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.kinematics import random_poses
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

_FIRST_GUESSES, _FIRST_POSES = 96, 10
_LATER_GUESSES = (64, 128, 256, 256, 256, 256, 256, 256)
_SAME = 0.1  # rad; poses in one cube of this side are one choice


def goal_poses(scenario: Scenario) -> Iterator[Floats]:
    """Batches of poses that meet the goal: the nearest free ones, and then all that are found."""
    robot, goal, start = scenario.robot, scenario.goal, scenario.start
    spread, pulls = _guesses(robot)
    found = goal.joint_poses(robot, start + pulls * (spread - start))
    if len(found) > 1:
        found = _unwound(scenario, found)
        found = found[np.square((found - start) / robot.radian).sum(axis=1).argsort()]
        cubes = np.floor(found / (_SAME * robot.radian)) @ math.pi ** np.arange(len(start))
        found = found[np.sort(np.unique(cubes, return_index=True)[1])]
    free = np.flatnonzero(~scenario.collider.blocked(found, found))[:_FIRST_POSES]
    yield found[free]
    yield np.delete(found, free, axis=0)
    rng = np.random.default_rng(1)
    for count in _LATER_GUESSES:  # half of these aim off the middle, which may be taken
        slacks = rng.normal(size=(count // 2, len(goal.aim.target)))
        slacks *= rng.uniform(0.3, 0.9, (len(slacks), 1)) / np.linalg.norm(slacks, axis=1)[:, None]
        yield goal.joint_poses(robot, random_poses(robot, count, rng), slacks)


def _unwound(scenario: Scenario, poses: Floats) -> Floats:
    """With the same poses whole turns nearer to the start, where the joints and the goal allow."""
    robot = scenario.robot
    turned = poses - math.tau * np.round((poses - scenario.start) / math.tau)
    turned = np.where((robot.lower < turned) & (turned < robot.upper), turned, poses)
    turned = turned[(turned != poses).any(axis=1)]
    if not len(turned):
        return poses
    return np.concatenate([poses, turned[scenario.goal.is_met(robot, turned)]])


@lru_cache(maxsize=8)
def _guesses(robot: Robot) -> tuple[Floats, Floats]:
    """Random poses, and how far from a start towards each to guess: the first is the start."""
    pulls = np.minimum(np.linspace(0, 4, _FIRST_GUESSES), 1)[:, None]
    return random_poses(robot, _FIRST_GUESSES, np.random.default_rng(0)), pulls
