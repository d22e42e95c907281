"""Robots, maps and policies: what leaves no run folder, and needs no PyTorch."""

import logging
import os
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from hrl_abstraction.abstraction import catalogue
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.robot import Robot, load_robot
from hrl_abstraction.world.scenario import Scenario, load_scenario

if TYPE_CHECKING:
    from hrl_abstraction.control.pilots import Pilot
    from hrl_abstraction.control.policy import Policy

PathLike: TypeAlias = str | os.PathLike[str]
_log = logging.getLogger(__name__)


def import_robot(
    description: PathLike,
    tip: str,
    *,
    out: PathLike | None = None,
    hold: Mapping[str, float] | None = None,
    packages: Mapping[str, PathLike] | None = None,
    arguments: Mapping[str, object] | None = None,
    srdf: PathLike | None = None,
    limits: PathLike | None = None,
    servo: str | Mapping[str, str] | None = None,
) -> Robot:
    """Read an unedited URDF, xacro or MJCF. What is decided on your behalf is logged.

    Args:
        tip: The link that must reach the goal.
        out: A new PROFILE.yaml to keep it in, for `load_robot` and for scenario files.
        hold: Joints to keep still, and where, in rad or m.
        packages: The folders of packages that cannot be found otherwise.
        arguments: Values for a xacro's arguments.
        srdf, limits: MoveIt's SRDF and `joint_limits.yaml`, if they are not beside the file.
        servo: For an arm that takes positions, such as `stiff`; or one such name for each joint.
    """
    from hrl_abstraction.experiments.robot import run  # trimesh is slow to import
    from hrl_abstraction.world.importer.servos import EVERY_JOINT

    options = run.ImportOptions(
        tip,
        hold or {},
        {name: expanded(folder) for name, folder in (packages or {}).items()},
        {name: str(value) for name, value in (arguments or {}).items()},
        expanded(srdf) if srdf else None,
        expanded(limits) if limits else None,
        {EVERY_JOINT: servo} if isinstance(servo, str) else servo or {},
    )
    source = expanded(description)
    with tempfile.TemporaryDirectory() as scratch:
        profile = expanded(out) if out else Path(scratch, f"{source.name.split('.')[0]}.yaml")
        _, (_, *notes) = run.import_robot(source, profile, options)
        robot = load_robot(profile)
    for note in notes:
        _log.warning("%s: %s", source.name, note)
    return robot if out else replace(robot, path=source.absolute())


def plan(
    scenario: Scenario | PathLike,
    abstraction: str = catalogue.DEFAULT_ABSTRACTION,
    cell_size: float | None = None,
) -> ValueMap:
    """Solve a coarse model of a scenario. The joint graph's map also has a `route` of poses.

    Args:
        cell_size: Of the tip grid, in metres.

    Raises:
        NoRouteError: If the joint graph finds no way.
    """
    name = abstraction.lower()
    if cell_size is not None and "cell_size" not in catalogue.abstraction_named(name).options:
        raise InputError(f"cell_size: {name} has no cells; leave it out, or plan the tip-grid")
    if cell_size is not None and not 0 < cell_size < float("inf"):
        raise InputError(f"cell_size: is {cell_size}; give metres above 0")
    loaded = scenario if isinstance(scenario, Scenario) else load_scenario(scenario)
    loaded.check_has_one_goal("a value map")
    return catalogue.plan(loaded, name, cell_size)


def load_policy(name: PathLike) -> "Policy | Pilot":
    """What drives an arm. Its `controller(scenario)` gives a command for each state.

    Args:
        name: A run of `train` or `adapt`, a policy's file, a shipped policy's robot, or `follower`.
    """
    from hrl_abstraction.control.pilots import load_pilot

    pilot = load_pilot(os.fspath(name))
    return pilot.policy or pilot


def expanded(path: PathLike) -> Path:
    """With ~ as a shell would read it."""
    return Path(path).expanduser()
