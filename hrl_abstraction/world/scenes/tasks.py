"""A task for any arm: take the can from a generated shelf, lay it in a bin, and go back.

As for a scene, no planner is asked: only a pose at each step is known to be free.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.options import look_up
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.goals.joints import JointGoal
from hrl_abstraction.world.grasping import SKIN, handled, put_down
from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.outlines import core_corners
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.scenes.furniture import KINDS
from hrl_abstraction.world.scenes.generator import GOALS, GUESSES, LEEWAYS, draw, generate_scene
from hrl_abstraction.world.scenes.measurements import ROOM, measure, roomy, rounded
from hrl_abstraction.world.steps import Step

TASK_KIND = "pick"
_APART = 0.9, 2.2  # rad round the base, from the shelf to the bin
_OFF_STOPS = 0.06  # of a joint's range
_LONGER = 2.5  # times the episode of one goal


def generate_task(
    robot: Robot | str | Path = "arm7", goal: str = "pose", seed: int = 0
) -> Scenario:
    """The `shelf` scene of this seed, with a bin beside it and three steps."""
    goal_at, shelf = look_up(GOALS, goal, "goal"), generate_scene("shelf", robot, "joints", seed)
    assert isinstance(shelf.goal, JointGoal)
    robot, at_shelf, arm = shelf.robot, shelf.goal.joints, measure(shelf.robot)
    grasp = Step(goal_at(robot, at_shelf), grasp="can")
    loaded, rng = handled(shelf, grasp, at_shelf), np.random.default_rng([seed, *b"pick"])
    shelf_side = _bearings(robot, shelf.obstacles)
    for leeway in LEEWAYS:
        aside = shelf_side.mean() - np.copysign(rng.uniform(*_APART), shelf_side.mean())
        drawn, aim = draw(KINDS["bin"], robot, leeway, rng, arm.facing + aside)
        for at_bin in _poses_near(aim, loaded.robot, at_shelf, bool(leeway), rng):
            parts = _round_can(drawn, loaded.robot, at_bin)
            obstacles, bin_side = (*shelf.obstacles, *parts), _bearings(robot, parts)
            if bin_side.min() < shelf_side.max() and shelf_side.min() < bin_side.max():
                break
            poses = np.array([arm.ready, at_shelf, at_bin])
            is_roomy = len(roomy(Collider(robot, obstacles), poses, ROOM * arm.span)) == len(poses)
            if is_roomy and Collider(loaded.robot, parts).clearance(poses[1:]).min() > SKIN / 2:
                release = Step(goal_at(robot, at_bin), release=True)
                return replace(
                    shelf,
                    name=f"{robot.name}_{TASK_KIND}_{seed:03}",
                    source=f"{TASK_KIND} {seed} for {robot.name}",
                    goal=grasp.goal,
                    task=(grasp, release, Step(goal_at(robot, arm.ready))),
                    duration=_LONGER * shelf.duration,
                    obstacles=obstacles,
                )
    raise InputError(
        f"kind: {robot.name} has no free pose with the can in any bin that was drawn; "
        "try another seed, or an arm with more joints"
    )


def _bearings(robot: Robot, parts: Sequence[Obstacle]) -> Floats:
    """Of their corners, in radians from the way that the arm faces."""
    arm, corners = measure(robot), np.vstack([core_corners(each.pieces) for each in parts])
    return np.angle((corners - arm.hub)[:, :2] @ [1, 1j] / np.exp(1j * arm.facing))


def _poses_near(
    aim: Goal, robot: Robot, pose: Floats, may_miss: bool, rng: np.random.Generator
) -> Floats:
    """A few free ones at a goal, or as near to it as the arm gets; those nearest to a pose."""
    found = kinematics_of(robot).reach_for(aim.aim, random_poses(robot, GUESSES, rng))
    inset = _OFF_STOPS * (robot.upper - robot.lower)
    found = found.clip(robot.lower + inset, robot.upper - inset)
    found = roomy(Collider(robot, ()), found[aim.is_met(robot, found) | may_miss], SKIN)
    return found[np.linalg.norm(found - pose, axis=1).argsort()][:4]


def _round_can(drawn: Sequence[Obstacle], loaded: Robot, pose: Floats) -> list[Obstacle]:
    """A bin without its own can, moved so that the one held at a pose lies on its bottom."""
    assert loaded.holding
    (bottom, *_, own), can = drawn, put_down(loaded, loaded.holding, pose)
    rise = core_corners(can.pieces)[:, 2].min() - core_corners(bottom.pieces)[:, 2].max()
    shift = np.append((can.centre - own.centre)[:2], rise)
    return [
        each.model_copy(
            update={
                "name": f"bin {each.name}",
                "position": tuple(rounded(each.centre + shift).tolist()),
            }
        )
        for each in drawn[:-1]
    ]
