"""Scenarios and goals from code, with the keys and the checks that a file has."""

import os
from pathlib import Path
from typing import Any

from hrl_abstraction.errors import InputError, naming
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.goals import GOALS, kind_of
from hrl_abstraction.world.robot import Robot, load_robot
from hrl_abstraction.world.scenario import Scenario, ScenarioFile, scenario_of

_GOAL_KEYS = {key for kind in GOALS for key in kind.known_keys()}


def make_scenario(robot: Robot | str | os.PathLike[str], **keys: Any) -> Scenario:
    """A scenario from the keys of a scenario file. Paths are from the working directory.

    Args:
        robot: A robot, a shipped name or a profile's path.
        keys: Lists may be arrays, and obstacles `Obstacle`s. There may also be a `name`, and a
            `goal` in place of the keys that state one.
    """
    loaded = _loaded(robot)
    name = str(keys.pop("name", loaded.name))
    return _built(loaded, keys, name, name)


def make_goal(robot: Robot | str | os.PathLike[str], **keys: Any) -> Goal:
    """A goal from its keys in a scenario file, such as `target` and `tolerance`."""
    with naming("goal"):
        try:
            kind = kind_of(keys)
        except ValueError as error:
            raise InputError(str(error)) from None
    stated = kind.parse(keys, "goal")
    with naming("goal"):
        return stated.goal(_loaded(robot))


def changed(scenario: Scenario, **changes: Any) -> Scenario:
    """What `Scenario.changed` gives."""
    file = scenario.as_file()
    keys = {key: value for key, value in file if key not in ("robot", "goal", "model")}
    goal = file.goal.model_dump() if file.goal else {}
    # A tolerance in metres must not become one in radians, so another kind of goal starts afresh.
    places = {"target", "target_joints"} - goal.keys()
    if any(changes.get(key) is not None for key in ("goal", "steps", *places)):
        del keys["steps"]
    else:
        keys |= goal
    robot = _loaded(changes.pop("robot", scenario.robot))
    name = str(changes.pop("name", scenario.name))
    built = _built(robot, keys | changes, name, f"{name}, as changed")
    keeps_fit = "model" not in changes and robot.bare is scenario.robot.bare
    return built.with_fit(scenario.robot.fit) if keeps_fit else built


def _loaded(robot: Robot | str | os.PathLike[str]) -> Robot:
    with naming("robot"):
        return robot if isinstance(robot, Robot) else load_robot(os.fspath(robot))


def _built(robot: Robot, keys: dict[str, Any], name: str, source: str) -> Scenario:
    if (goal := keys.pop("goal", None)) is not None:
        if not isinstance(goal, Goal):
            raise InputError(f"{source}: goal: is {goal!r:.60}; give `target`, or a `make_goal`")
        for key in keys.keys() & _GOAL_KEYS:
            raise InputError(f"{source}: goal and {key} both state the goal; keep one")
        keys |= goal.as_keys().model_dump()
    file = ScenarioFile.parse({**keys, "robot": robot.name}, source)
    return scenario_of(file, robot.bare, Path(), name, source)
