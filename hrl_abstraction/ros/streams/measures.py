"""A target that circles, and the time from a message to the first command that it changes."""

import dataclasses
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from hrl_abstraction.abstraction.joint_graph import JointGraph, NoRouteError
from hrl_abstraction.abstraction.paths import length
from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.ros.goal_topics import POINT_TOLERANCE
from hrl_abstraction.ros.streams.client import NOISE, Client
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.goals.position import PositionGoal
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import Scenario

SPEED = 0.1  # m/s
_RADIUS, _WIDER = 0.12, 1.4  # of the reach; a circle so much wider must be in reach too
_STOPPED = 0.2  # of the target's speed, below which the tip counts as stopped
_CHANGED = 0.01  # of an effort's limit, or in radians of a servo's goal
_TRIES, _PLANNER = 200, JointGraph(max_poses=2000)


@dataclasses.dataclass(frozen=True)
class Circle:
    """A level one, round which the target goes at `SPEED`."""

    centre: Floats
    radius: float

    def at(self, seconds: float) -> Floats:
        angle = SPEED * seconds / self.radius
        return self.centre + self.radius * np.array([np.cos(angle), np.sin(angle), 0.0])

    @property
    def lap_seconds(self) -> float:
        return 2 * np.pi * self.radius / SPEED


def free_circle(scenario: Scenario) -> Circle:
    """Of seeded ones ever further from the start, the first that the tip can go round."""
    robot, rng = scenario.robot, np.random.default_rng(0)
    kinematics = kinematics_of(robot)
    for spread in np.linspace(0.0, 2.0, _TRIES):
        (start,) = scenario.moved_starts(1, spread, rng)
        circle, steps = Circle(kinematics.tips(start[None])[0], _RADIUS * kinematics.reach), []
        with suppress(NoRouteError):
            for seconds in np.linspace(0, 2 * circle.lap_seconds, 25):
                point = circle.centre + _WIDER * (circle.at(seconds) - circle.centre)
                goal = PositionGoal(point[: len(scenario.target)], POINT_TOLERANCE)
                route = _PLANNER.route(scenario.in_same_scene(start=start, goal=goal))
                start = route.poses[-1]
                steps.append((length(route.poses, robot.radian), route.clearance.min()))
            if max(step for step, _ in steps) < 0.6 and min(room for _, room in steps) > 0.01:
                return circle
    raise InputError(f"{scenario.source}: obstacles: leave no room for a circle; take some away")


def follow(client: Client, circle: Circle, seconds: float, began: float) -> dict[str, Any]:
    """Stream the target. Errors are from where it truly is as each state of the arm comes.

    The delay is from a target's message to the pilot's report of its first command for it.
    """
    poses, truths = [], []
    delays: list[float] = []

    def send() -> None:
        client.send_target(circle.at(time.monotonic() - began) + client.rng.normal(0, NOISE, 3))

    def hear_pose(pose: Floats) -> None:
        poses.append(pose[0])
        truths.append(circle.at(time.monotonic() - began))

    client.on_tick, client.on_pose, client.on_delay = send, hear_pose, delays.append
    client.run_until(lambda: False, seconds)
    client.on_tick, client.on_pose, client.on_delay = _ignore, _ignore, _ignore
    tips = kinematics_of(client.scenario.robot).tips(np.array(poses))
    errors = 1000 * np.linalg.norm(tips - truths, axis=1)
    speeds = np.linalg.norm(np.diff(tips, axis=0), axis=1) / client.scenario.control_period
    is_stopped = speeds < _STOPPED * SPEED
    return {
        **_spread("error_mm", errors),
        "stops": int(np.diff(is_stopped.astype(int), prepend=0).clip(0).sum()),
        "slowest_mm_per_s": 1000 * float(speeds.min()),
        **_spread("delay_ms", 1000 * np.array(delays or [np.nan])),
    }


def reactions(client: Client, trials: int) -> dict[str, Any]:
    """From rest: a new target, and the removal of an obstacle that blocks the target."""
    to_target, to_obstacle = [], []
    for _ in range(trials):
        to_target.append(_reaction(client, partial(client.send_target, _next_lid(client).centre)))
        client.await_state("reached")
        client.send_obstacle(lid := _next_lid(client))
        client.run_until(lambda: False, 0.05)
        client.send_target(lid.centre)
        client.await_state("blocked")
        to_obstacle.append(_reaction(client, partial(client.remove_obstacle, lid)))
        client.await_state("reached")
    return {
        **_spread("target_to_command_ms", 1000 * np.array(to_target)),
        **_spread("obstacle_to_command_ms", 1000 * np.array(to_obstacle)),
    }


def _next_lid(client: Client) -> Obstacle:
    """A ball that is clear of the arm, and blocks a random target that is otherwise in reach."""
    scenario, pose = client.scenario, client.pose
    kinematics, dimensions = kinematics_of(scenario.robot), len(scenario.target)
    radius = scenario.tolerance + kinematics.reach / 15
    for tip in kinematics.tips(scenario.moved_starts(_TRIES, 0.5, client.rng)):
        lid = Obstacle(name="lid", shape="sphere", position=tip.tolist(), radius=radius)
        if Collider(scenario.robot, [lid]).clearances(pose)[0, 1] > 0.02:
            goal = PositionGoal(tip[:dimensions], POINT_TOLERANCE)
            with suppress(NoRouteError):
                _PLANNER.route(scenario.in_same_scene(start=pose[0], goal=goal))
                return lid
    raise InputError(f"{scenario.source}: obstacles: leave no room for targets; take some away")


def _reaction(client: Client, send: Callable[[], object]) -> float:
    """It waits for steady commands, and sends at a random moment of a period."""
    robot, period = client.scenario.robot, client.scenario.control_period
    step = _CHANGED * (robot.effort_limit if robot.drive == "effort" else robot.radian)
    commands: list[Floats] = []
    client.on_command = commands.append

    def is_steady() -> bool:
        return len(commands) > 8 and (np.ptp(commands[-8:], axis=0) < step / 4).all()

    client.run_until(is_steady, 10.0)
    client.run_until(lambda: False, client.rng.uniform(0, period))
    resting, began = commands[-1], time.monotonic()
    send()
    client.run_until(lambda: (np.abs(commands[-1] - resting) > step).any(), 10.0)
    client.on_command = _ignore
    return time.monotonic() - began


def _spread(name: str, values: Floats) -> dict[str, float]:
    shares = {"median": 50, "p99": 99, "max": 100}
    return {f"{name}_{label}": float(np.percentile(values, at)) for label, at in shares.items()}


def _ignore(*_: object) -> None:
    pass
