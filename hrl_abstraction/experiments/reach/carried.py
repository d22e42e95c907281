"""Where a task's objects are along a motion, for every kind of picture."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.grasping import handled, named, pose_of
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import HELD
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.steps import Step
from hrl_abstraction.world.trajectory import Trajectory, legs_of

Stretches = Sequence[tuple[Scenario, Floats]]
"""A motion's (n, joints) poses in parts, each with the scenario that holds in it."""


def stretches_of(scenario: Scenario, trajectory: Trajectory) -> Stretches:
    """A row at which a step is done belongs to the part before."""
    legs = enumerate(legs_of(scenario, trajectory))
    return [(leg, trajectory.positions[rows][bool(index) :]) for index, (leg, rows) in legs]


def unladen(scenario: Scenario) -> Scenario:
    """With what a task's arm holds at the start as one more obstacle, as it may be put down."""
    is_laden = scenario.task and scenario.robot.holding
    step = Step(scenario.goal, release=True)
    return handled(scenario, step, scenario.start) if is_laden else scenario


def at_each_goal(scenario: Scenario) -> list[Scenario]:
    """The scenario with each step's goal in turn, or as it is."""
    return [replace(scenario, goal=step.goal, task=()) for step in scenario.task] or [scenario]


def carried_indices(scenario: Scenario) -> list[int]:
    """Of the obstacles in the `unladen` scene that the hand holds at some time."""
    grasped = map(scenario.obstacles.index, scenario.graspable)
    return [*grasped, *range(len(scenario.obstacles), len(unladen(scenario).obstacles))]


def displacements(
    scenario: Scenario, stretches: Stretches, is_timed: bool = True
) -> dict[int, Floats]:
    """For each obstacle that is carried or moves, (n, 3, 4) how it has left its first place.

    Args:
        is_timed: Whether the poses are a motion's, a control period apart, and not a route's.
    """
    moves: dict[int, Floats] = {}
    rows = sum(len(poses) for _, poses in stretches)
    for index, obstacle in enumerate(scenario.obstacles):
        if obstacle.velocity and is_timed:
            moves[index] = np.tile(np.eye(3, 4), (rows, 1, 1))
            moves[index][..., 3] = np.outer(range(rows), obstacle.drift * scenario.control_period)
    for index in carried_indices(scenario):
        thing = unladen(scenario).obstacles[index]
        poses = np.concatenate([_poses(str(thing.name), *part) for part in stretches])
        moves[index] = poses @ np.linalg.inv(pose_of(thing))
    return moves


def _poses(name: str, leg: Scenario, poses: Floats) -> Floats:
    held = leg.robot.holding
    if held and (held.name or HELD) == name:
        return kinematics_of(leg.robot).frames(poses)[:, -1] @ pose_of(held)
    return np.tile(pose_of(named(leg, name))[:3], (len(poses), 1, 1))
