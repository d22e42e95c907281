"""Random layouts that can be solved, but not by moving straight to the target."""

import contextlib
import dataclasses
from collections.abc import Iterator

import numpy as np

from hrl_abstraction.abstraction.joint_graph import JointGraph, NoRouteError
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.goals.position import PositionGoal
from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.scenes.furniture import KINDS
from hrl_abstraction.world.scenes.generator import generate_scene

_MAX_REJECTS, _MAX_UNFURNISHED = 2000, 20  # in a row
_ROOM = 0.015  # m that the start pose, and some pose at the target, keep from everything


def random_layouts(
    like: Scenario, rng: np.random.Generator, roaming: float = 0.0
) -> Iterator[tuple[Scenario, ValueMap]]:
    """Endless layouts with the robot, timing and kind of goal of `like`, and their maps.

    In each the straight move in joint space to the goal is blocked, and the joint graph finds a
    route. An arm that is driven through its model gets furniture, unless it is planar. Others get
    two to four copies of `like`'s obstacles.

    Args:
        roaming: The share of the latter that start from a random pose instead of `like`'s.
    """
    if like.robot.profile.max_acceleration and kinematics_of(like.robot).tip_axes == 3:
        return _furnished(like, rng)
    return _scattered(like, rng, roaming)


def _furnished(like: Scenario, rng: np.random.Generator) -> Iterator[tuple[Scenario, ValueMap]]:
    kinds, rejects = list(KINDS), 0
    while kinds and (rejects := rejects + 1) < _MAX_UNFURNISHED:
        kind = kinds[rng.integers(len(kinds))]
        try:
            scene = generate_scene(kind, like.robot, "joints", int(rng.integers(2**31)))
        except InputError:  # this arm cannot reach into such furniture
            kinds.remove(kind)
            continue
        [grasp] = scene.goal.joint_poses(like.robot, scene.start[None])
        goal = like.goal.moved_to(like.robot, grasp)
        layout = dataclasses.replace(
            like, name="random", start=scene.start, goal=goal, obstacles=scene.obstacles
        )
        try:
            value_map = JointGraph(max_poses=100_000).solve(layout)
        except NoRouteError:
            continue
        rejects = 0
        yield layout, value_map
    yield from _scattered(like, rng, roaming=0.0)


def _scattered(
    like: Scenario, rng: np.random.Generator, roaming: float
) -> Iterator[tuple[Scenario, ValueMap]]:
    if not like.obstacles:
        raise InputError(f"{like.source}: obstacles: random layouts copy these; add at least one")
    bare, rejects = Collider(like.robot, ()), 0
    while (rejects := rejects + 1) < _MAX_REJECTS:
        start, goal = _inner_poses(like, 2, rng)
        start = start if rng.random() < roaming else like.start
        if (bare.clearance(np.array([start, goal])) < _ROOM).any():
            continue
        target = like.goal.moved_to(like.robot, goal)
        layout = dataclasses.replace(like, name="random", start=start, goal=target)
        goals = _goal_poses(layout, bare, rng)
        if not len(goals):
            continue
        layout = dataclasses.replace(layout, obstacles=_obstacles(layout, goals[0], rng))
        if value_map := _map_if_hard_but_solvable(layout, goals):
            rejects = 0
            yield layout, value_map
    raise InputError(
        f"{like.source}: obstacles: no solvable layout came of these; try smaller ones"
    )


def another_target(scenario: Scenario, rng: np.random.Generator) -> Floats:
    """A random target in the same scene that is as those of `random_layouts` are."""
    bare = Collider(scenario.robot, ())
    for _ in range(_MAX_REJECTS):
        target = scenario.tips(_inner_poses(scenario, 1, rng))[0]
        layout = dataclasses.replace(scenario, goal=PositionGoal(target, scenario.tolerance))
        goals = _goal_poses(layout, bare, rng)
        if len(goals) and _map_if_hard_but_solvable(layout, goals):
            return layout.target
    raise InputError(f"{scenario.source}: obstacles: they block the way to no target; add some")


def random_goal(like: Scenario, rng: np.random.Generator) -> Goal:
    """The scenario's kind of goal at a random pose, to which its arm has a way from the start."""
    robot, collider = like.robot, like.collider
    for _ in range(_MAX_REJECTS):
        [pose] = poses = _inner_poses(like, 1, rng)
        if collider.clearance(poses)[0] <= _ROOM:
            continue
        goal = like.goal.moved_to(robot, pose)
        if goal.is_met(robot, like.start[None])[0]:
            continue
        with contextlib.suppress(NoRouteError):
            if collider.touches(np.array([[like.start, pose]]))[0]:
                JointGraph(max_poses=3000).path(like.in_same_scene(goal=goal))
            return goal
    raise InputError(f"{like.source}: obstacles: they leave a way to no random goal; remove some")


def _map_if_hard_but_solvable(layout: Scenario, goals: Floats) -> ValueMap | None:
    collider = layout.collider
    room = min(collider.clearance(layout.start[None])[0], collider.clearance(goals).max())
    if room <= _ROOM or not collider.touches(np.array([[layout.start, goals[0]]]))[0]:
        return None
    try:
        return JointGraph(max_poses=3000).solve(layout)
    except InputError:
        return None


def _inner_poses(like: Scenario, count: int, rng: np.random.Generator) -> Floats:
    middle = (like.robot.lower + like.robot.upper) / 2
    return middle + 0.9 * (random_poses(like.robot, count, rng) - middle)


def _goal_poses(layout: Scenario, bare: Collider, rng: np.random.Generator) -> Floats:
    """Poses that reach the target, the nearest to the start first."""
    guesses = np.vstack([layout.start, _inner_poses(layout, 24, rng)])
    poses = layout.goal.joint_poses(layout.robot, guesses)
    poses = poses[(layout.goal.misses(layout.robot, poses) < 0.1) & (bare.clearance(poses) > 0)]
    return poses[np.linalg.norm((poses - layout.start) / layout.robot.radian, axis=1).argsort()]


def _obstacles(layout: Scenario, goal: Floats, rng: np.random.Generator) -> tuple[Obstacle, ...]:
    """One on the way of the direct move, and the others wherever the tip might go."""
    on_the_way = layout.start + rng.uniform(0.25, 0.85) * (goal - layout.start)
    poses = np.vstack([on_the_way, _inner_poses(layout, int(rng.integers(1, 4)), rng)])
    places = kinematics_of(layout.robot).tips(poses)
    places[:, :2] *= rng.uniform(0.65, 1.0, (len(places), 1))
    models = (
        layout.obstacles[index] for index in rng.integers(len(layout.obstacles), size=len(places))
    )
    return tuple(
        model.model_copy(update={"position": tuple(place[: len(model.position)].tolist())})
        for model, place in zip(models, places, strict=True)
    )
