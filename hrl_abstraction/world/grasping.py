"""What a grasp and a release do to a scenario. A grasp attaches: nothing squeezes or slips."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.spatial import ConvexHull

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.body import body_of
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.goals.position import tip_pose
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.obstacles import Holding, Obstacle
from hrl_abstraction.world.outlines import core_corners, swollen
from hrl_abstraction.world.quantities import quaternion_of
from hrl_abstraction.world.robot import HELD, Robot, with_floor
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.steps import Step

GRASP_REACH = 0.03  # m from the tip or the hand, within which an object can be grasped
SKIN = 0.002  # m by which a held object may sink into another, so that it can stand on a shelf
_FARTHEST_DROP = 2.0  # m
_DENSITY, _LIGHTEST, _HEAVIEST = 500.0, 0.001, 0.5  # kg/m^3 and kg, where no mass is given


def first_leg(scenario: Scenario, margin: float = 0.0) -> Scenario:
    """The way to the first of a scenario's steps, as a scenario with one goal."""
    robot = carrying(scenario.robot, scenario.robot.holding, margin)
    source = f"{scenario.source}: steps[0]"
    return replace(scenario, source=source, robot=robot, goal=scenario.task[0].goal, task=())


def next_leg(
    scenario: Scenario, index: int, leg: Scenario, pose: Floats, margin: float = 0.0
) -> Scenario:
    """What follows the leg to the step with this index, once that is done at a pose of the joints.

    After the last step it is to stay at that step's goal.
    """
    following = min(index + 1, len(scenario.task) - 1)
    source, goal = f"{scenario.source}: steps[{following}]", scenario.task[following].goal
    return replace(
        handled(leg, scenario.task[index], pose, margin), source=source, start=pose, goal=goal
    )


@lru_cache(maxsize=2)
def legs_through(scenario: Scenario, poses: tuple[tuple[float, ...], ...]) -> list[Scenario]:
    """The first leg, and the one after each step that was done at one of these poses."""
    legs = [first_leg(scenario)]
    for index, pose in enumerate(poses):
        legs.append(next_leg(scenario, index, legs[-1], np.array(pose)))
    return legs


def handled(scenario: Scenario, step: Step, pose: Floats, margin: float = 0.0) -> Scenario:
    """The scene after a step's grasp or release, at a pose of the joints."""
    robot, obstacles = scenario.robot, scenario.obstacles
    if step.release and (held := robot.holding):
        obstacles = (*obstacles, put_down(robot, held, pose))
        return replace(scenario, robot=carrying(robot, None), obstacles=obstacles)
    if step.grasp is None:
        return scenario
    thing = named(scenario, step.grasp)
    others = tuple(each for each in obstacles if each is not thing)
    return replace(
        scenario, robot=carrying(robot, in_hand(robot, thing, pose), margin), obstacles=others
    )


def in_hand(robot: Robot, thing: Obstacle, pose: Floats) -> Holding:
    """An obstacle as the tip has it, at a pose of the joints."""
    keys = _seen_from(_square(tip_pose(robot, pose)), thing)
    return Holding.model_validate(keys | {"mass": mass_of(thing)})


def put_down(robot: Robot, held: Holding, pose: Floats) -> Obstacle:
    """The inverse of `in_hand`."""
    keys = _seen_from(np.linalg.inv(_square(tip_pose(robot, pose))), held)
    return Obstacle(**keys | {"name": held.name or HELD})


def carrying(robot: Robot, holding: Holding | None, margin: float = 0.0) -> Robot:
    """The robot with this in its hand in place of whatever is there, on its floor and its fit.

    Args:
        margin: Metres that are added to its skin. So is a servo's count, at the arm's reach.
    """
    if not (holding or robot.holding):
        return robot
    from hrl_abstraction.world.importer.fitted import with_fit  # trimesh is slow to import
    from hrl_abstraction.world.importer.held import with_held

    changed = with_floor(robot.bare, robot.profile.floor)
    count = servo.resolution * kinematics_of(changed).reach if (servo := robot.profile.servo) else 0
    changed = with_held(changed, holding, SKIN + count + margin) if holding else changed
    return with_fit(changed, robot.fit) if robot.fit else changed


def named(scenario: Scenario, name: str) -> Obstacle:
    """The obstacle of this name."""
    for each in scenario.obstacles:
        if each.name == name:
            return each
    raise InputError(f"{scenario.source}: grasp: '{name}' is no longer in the scene; put it back")


def mass_of(thing: Obstacle) -> float:
    """Its `mass`, or else that of its convex hull in a light wood, up to half a kilogram."""
    if thing.mass:
        return thing.mass
    volume = ConvexHull(_outline(thing), qhull_options="QJ").volume
    return float(np.clip(_DENSITY * volume, _LIGHTEST, _HEAVIEST))


def check_within_reach(scenario: Scenario, step: Step, pose: Floats) -> None:
    """Raise an InputError if the step grasps something that is not at the hand."""
    if step.grasp is None:
        return
    if (metres := hand_gap(scenario.robot, named(scenario, step.grasp), pose)) > GRASP_REACH:
        raise InputError(
            f"{scenario.source}: grasp: '{step.grasp}' is {metres:.3f} m from the hand; move this "
            f"step's goal so that the tip or a finger is within {GRASP_REACH:g} m of it"
        )


def hand_gap(robot: Robot, thing: Obstacle, pose: Floats) -> float:
    """Metres from an obstacle to the tip, or to any link that is fixed to the tip."""
    kinematics = kinematics_of(robot)
    collider = Collider(robot, [thing], 100 * kinematics.reach)
    gaps, [from_tip] = collider.gaps(pose[None]), collider.cell_gaps(kinematics.tips(pose[None]))[0]
    is_hands = body_of(robot).frames[gaps["piece"]] == kinematics.chain.tip_frame
    is_to_thing = gaps["other"] >= collider.model.tree
    return float(gaps["metres"][is_hands & is_to_thing].min(initial=from_tip))


def drop_of(scenario: Scenario) -> float | None:
    """Metres from the last obstacle, which was just released, down to what is under it, if any is.

    It is judged at the corners and the middle of its underside.
    """
    *others, thing = scenario.obstacles
    corners = _outline(thing)
    underside = corners[corners[:, 2] < corners[:, 2].min() + SKIN]
    points = np.vstack([underside[:: 1 + len(underside) // 16], underside.mean(axis=0)])
    collider, fallen = Collider(scenario.robot, others, _FARTHEST_DROP), 0.0
    floor = points[:, 2].min() if scenario.robot.profile.floor else np.inf
    while fallen < _FARTHEST_DROP:  # by no more at a time than is known to be free
        gap = min(collider.cell_gaps(points - [0, 0, fallen])[0].min(), floor - fallen)
        if gap < SKIN / 10:
            return fallen
        fallen += gap
    return None


def pose_of(thing: Obstacle) -> Floats:
    """Its (4, 4) pose."""
    return _square(np.column_stack([thing.rotation, thing.centre]))


def _outline(thing: Obstacle) -> Floats:
    """Points whose hull is its own."""
    corners = core_corners(thing.pieces)
    if len(corners) > 4:  # a cloud has too many to swell
        corners = corners[ConvexHull(corners, qhull_options="QJ").vertices]
    return swollen(corners, thing.pieces.radii.max())


def _seen_from(frame: Floats, thing: Obstacle) -> dict[str, Any]:
    """Its keys, in a frame that has this (4, 4) pose in its own."""
    pose = np.linalg.solve(frame, pose_of(thing))
    place = {"position": pose[:3, 3].tolist(), "quaternion_xyzw": quaternion_of(pose[:3, :3])}
    return {
        "name": thing.name,
        "shape": thing.shape,
        "mass": thing.mass,
        **dict(thing.solid),
    } | place


def _square(pose: Floats) -> Floats:
    return np.vstack([pose, [0, 0, 0, 1]])
