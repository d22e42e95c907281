"""Give the learned abstraction what it may know of a scenario, and what an earlier run found."""

from pathlib import Path

import numpy as np

from hrl_abstraction.abstraction.learned.experience import EXPERIENCE_FILE, Experience, JointSpace
from hrl_abstraction.abstraction.learned.explorer import MAX_JOINTS, Explorer
from hrl_abstraction.abstraction.value_map import VALUE_MAP_FILE, ValueMap, load_value_map
from hrl_abstraction.errors import InputError
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.world.scenario import SAVED_SCENARIO, Scenario, load_scenario


def new_explorer(scenario: Scenario, run: Path | None = None) -> Explorer:
    """An explorer that knows the joint limits, and has the experience of a run in this scene."""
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
    if (known.robot.model_hash, set(known.obstacles)) != (
        robot.model_hash,
        set(scenario.obstacles),
    ):
        raise InputError(
            f"{scenario.source}: the robot or the obstacles are not those that {run} has mapped; "
            "change only the start and the target, or train a new map"
        )
    return Explorer(space, experience)


def training_explorer(
    scenario: Scenario, settings: TrainSettings, resumed: Path | None
) -> Explorer:
    """The explorer that a run starts with, or goes on with."""
    if resumed and (resumed / EXPERIENCE_FILE).exists():
        return new_explorer(scenario, resumed)
    return new_explorer(scenario, Path(settings.reuse).expanduser() if settings.reuse else None)


def recalled_map(run: Path, scenario: Scenario) -> ValueMap:
    """The map that a run's policy was tested on or, for another target, one from its experience."""
    explorer, known = new_explorer(scenario, run), load_scenario(run / SAVED_SCENARIO)
    if np.array_equal(known.target, scenario.target) and np.array_equal(
        known.start, scenario.start
    ):
        return load_value_map(run / VALUE_MAP_FILE)
    return explorer.solve(scenario.start, scenario.target, scenario.tolerance)
