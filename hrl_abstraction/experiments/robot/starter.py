"""A first scenario for any arm: a free start, and a target behind an obstacle."""

import dataclasses
import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from hrl_abstraction.abstraction.joint_graph import JointGraph
from hrl_abstraction.abstraction.paths import length
from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.goals.position import PositionGoal
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import MAX_STEPS, Scenario

PERIOD = 0.02  # s
_LAYOUTS = 8  # tried before settling for a target in the open
_ROOM = 0.08  # of the arm's reach, between it and the scene at either end


def starter_scenario(robot: Robot) -> Scenario:
    """The same arm always gets the same scenario."""
    rng, kinematics = np.random.default_rng(0), kinematics_of(robot)
    if kinematics.reach < 1e-3:
        raise InputError(f"--tip: {robot.profile.tip} only turns on the spot; choose a link beyond")
    start = _free_start(robot, rng)
    goals = _roomy_poses(robot, start, 0.9, rng)
    tips = kinematics.tips(np.vstack([start, goals]))
    apart = np.linalg.norm(tips[1:] - tips[0], axis=1) / kinematics.reach
    goals = goals[np.argsort(np.abs(apart - 0.8))]
    open_scenarios = (
        Scenario(
            name=robot.name,
            source="the first scenario",
            robot=robot,
            start=start,
            goal=PositionGoal(
                kinematics.tips(goal[None])[0, : kinematics.tip_axes].round(3),
                round(max(0.06 * kinematics.reach, 0.005), 3),
            ),
            control_period=PERIOD,
            duration=_duration(robot, length(np.array([start, goal]), robot.radian)),
            obstacles=(),
        )
        for goal in goals
    )
    first = next(open_scenarios)
    for scenario in islice(_obstructed(robot, open_scenarios, goals[1:]), _LAYOUTS):
        try:
            route = JointGraph(max_poses=5000).route(scenario)
        except InputError:
            continue
        duration = _duration(robot, length(route.poses, robot.radian))
        return dataclasses.replace(scenario, duration=duration)
    return first


def _free_start(robot: Robot, rng: np.random.Generator) -> Floats:
    """The roomy pose nearest to zero, for zero itself is often on the floor or past a limit."""
    quarter = (robot.upper - robot.lower) / 4
    home = np.clip(0.0, robot.lower + quarter, robot.upper - quarter)
    poses = _roomy_poses(robot, home, 1.0, rng)
    return poses[np.linalg.norm((poses - home) / robot.radian, axis=1).argmin()]


def _roomy_poses(robot: Robot, middle: Floats, spread: float, rng: np.random.Generator) -> Floats:
    """Poses round a middle one that are as far from contact as this arm gets, up to `_ROOM`."""
    offsets = rng.normal(size=(1000, robot.joint_count)) * rng.uniform(0, spread, (1000, 1))
    edge = np.minimum(0.3 * robot.radian, (robot.upper - robot.lower) / 4)
    poses = np.vstack([middle, middle + offsets * robot.radian])
    poses = np.clip(poses, robot.lower + edge, robot.upper - edge).round(2)
    kinematics = kinematics_of(robot)
    anything, floor = Collider(robot, (), max(_ROOM * kinematics.reach, 0.03)).clearances(poses).T
    if not (anything > 0).any():
        raise InputError("the arm touches itself in every pose tried; check its <collision> shapes")
    roomy = anything >= min(0.01, 0.8 * anything.max())
    poses = poses[roomy & (floor >= 0.8 * floor[roomy].max())]
    heights = kinematics.tips(poses)[:, 2]
    is_low = heights < min(0.3 * kinematics.reach, float(np.median(heights)))
    return poses[~(is_low & robot.profile.floor)]


def _obstructed(robot: Robot, scenarios: Iterator[Scenario], goals: Floats) -> Iterator[Scenario]:
    """Each with a ball where the tip would pass half-way, if that leaves room at both ends."""
    kinematics = kinematics_of(robot)
    floorless = dataclasses.replace(
        robot, profile=robot.profile.model_copy(update={"floor": False})
    )
    for scenario, goal in zip(scenarios, goals[:100], strict=False):
        middle = kinematics.tips((scenario.start + goal)[None] / 2)[0]
        ball = Obstacle(
            shape="sphere",
            position=middle.round(3).tolist(),
            radius=round(max(0.1 * kinematics.reach, 0.005), 3),
        )
        room = _ROOM * kinematics.reach
        ends = Collider(floorless, [ball], room).clearances(np.array([scenario.start, goal]))
        if (ends[:, 1] >= room).all():
            yield dataclasses.replace(scenario, obstacles=(ball,))


def _duration(robot: Robot, radians: float) -> float:
    """Time to go that far at half the cruise speed or acceleration, and settle, in half seconds."""
    cruising = 2 * radians / robot.profile.cruise_speed
    ramping = math.sqrt(8 * radians / (robot.profile.max_acceleration or math.inf))
    return min(math.ceil(2 * (1 + max(cruising, ramping))) / 2, MAX_STEPS * PERIOD)
