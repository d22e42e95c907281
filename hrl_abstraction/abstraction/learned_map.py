"""Give the learned abstraction what it may know of a scenario, and what an earlier run found."""

import zlib
from pathlib import Path

import numpy as np

from hrl_abstraction.abstraction.learned.experience import EXPERIENCE_FILE, Experience, JointSpace
from hrl_abstraction.abstraction.learned.explorer import MAX_JOINTS, Explorer
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.scenario import SAVED_SCENARIO, Scenario, load_scenario

TIP_NOISE = 0.002  # m along each axis, as from a marker that a camera follows


def sensed_tips(scenario: Scenario, poses: Floats) -> Floats:
    """What a sensor reads of the tip. The poses seed its noise, so all who listen hear the same."""
    tips, rng = scenario.tips(poses), np.random.default_rng(zlib.crc32(poses.tobytes()))
    return tips + rng.normal(0.0, TIP_NOISE, tips.shape)


def new_explorer(scenario: Scenario, run: Path | None = None) -> Explorer:
    """An explorer that knows the joint limits, and has the experience of a run in this scene."""
    scenario.check_goal_is_position("the learned abstraction")
    robot, axes = scenario.robot, len(scenario.target)
    if robot.joint_count > MAX_JOINTS:
        raise InputError(
            f"{scenario.source}: robot: has {robot.joint_count} joints, and the learned "
            f"abstraction takes {MAX_JOINTS} at most; use joint-graph"
        )
    space = JointSpace(robot.joint_names, robot.lower, robot.upper, robot.radian)
    if run is None:
        return Explorer(space, Experience.empty(robot.joint_count, axes))
    experience = Experience.load(run / EXPERIENCE_FILE, robot.joint_count, axes)
    known = load_scenario(run / SAVED_SCENARIO)
    if _solids(known) != _solids(scenario):
        raise InputError(
            f"{scenario.source}: the robot or the obstacles are not those that {run} has mapped; "
            "change only the start and the target, or train a new map"
        )
    return Explorer(space, experience)


def solve_from_experience(scenario: Scenario, reuse: Path | None) -> ValueMap:
    """The map that follows from what a run found in this scene."""
    if reuse is None:
        raise InputError("abstraction: learned cannot be solved before training; give another")
    return explored_map(new_explorer(scenario, reuse), scenario)


def explored_map(explorer: Explorer, scenario: Scenario) -> ValueMap:
    """The explorer's map from the scenario's start to its goal."""
    scenario.check_goal_is_position("the learned abstraction")
    return explorer.solve(scenario.start, scenario.target, scenario.tolerance)


def _solids(scenario: Scenario) -> tuple[object, ...]:
    """All that decides where the arm is in contact."""
    robot = scenario.robot
    return robot.model_hash, robot.profile.floor, robot.holding, set(scenario.obstacles)
