"""What a policy sees, each part scaled to about +-1."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hrl_abstraction.abstraction.value_map import TIP_COORDINATES, ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.controller import arm_rows
from hrl_abstraction.control.kernels.sensing import COST_SCALE, observe_arms, observe_map
from hrl_abstraction.errors import InputError
from hrl_abstraction.geometry.chain import Chain
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario


@dataclass(eq=False, slots=True)
class MapReading:
    """What a map says at (n, axes) points. Observation and reward share each look-up."""

    value_map: ValueMap
    points: Floats
    _descent: tuple[Floats, Floats] | None = None

    @property
    def value(self) -> Floats:
        return self.value_map.value(self.points)

    @property
    def cost(self) -> Floats:
        return self.descent[0]

    @property
    def descent(self) -> tuple[Floats, Floats]:
        self._descent = self._descent or self.value_map.descent(self.points)
        return self._descent


def read_map(scenario: Scenario, value_map: ValueMap, poses: Floats) -> MapReading:
    """The map where arms in (arms, joints) poses are, whichever coordinates it has."""
    if value_map.coordinates == scenario.robot.joint_names:
        return MapReading(value_map, poses)
    places = np.hstack([poses, scenario.tips(poses)])
    return MapReading(value_map, places[:, map_columns(scenario, value_map)])


def map_columns(scenario: Scenario, value_map: ValueMap) -> list[int]:
    """Where each of the map's coordinates is, among the joints and then the tip's."""
    coordinates = value_map.coordinates
    names = scenario.robot.joint_names + TIP_COORDINATES[: len(scenario.target)]
    if not set(coordinates) <= set(names):
        raise InputError(f"value map: its coordinates {coordinates} must be among {names}")
    return [names.index(name) for name in coordinates]


def tips_of_states(scenario: Scenario, value_map: ValueMap) -> Floats | None:
    """(states, 3) where each has its tip, if the map is over all joints or over the tip."""
    centres, axes = value_map.centres, len(scenario.target)
    if value_map.coordinates == scenario.robot.joint_names:
        return kinematics_of(scenario.robot).tips(centres)
    if value_map.coordinates == TIP_COORDINATES[:axes]:
        return np.hstack([centres, np.tile(scenario.target_point[axes:], (len(centres), 1))])
    return None


@dataclass(frozen=True, eq=False)
class Observer:
    """Positions, their sines and cosines, speeds and the tip's offset from where it must end.

    Attributes:
        sees_slope: Whether to add the value map's slope, how that changes a little further down
            (`turn`), and the cost that is left.
    """

    robot: Robot
    sees_slope: bool

    def __call__(
        self, targets: Floats, positions: Floats, velocities: Floats, reading: MapReading | None
    ) -> Floats:
        """The (arms, len(names)) observations. `targets` has a row for each arm, or one for all."""
        poses, speeds = arm_rows(self.robot, positions, velocities)
        assert len(targets) and targets.shape[1] == self._axes
        seen = np.empty((len(poses), len(self.names)), np.float32)
        observe_arms(*self._constants, targets, poses, speeds, seen)
        if self.sees_slope:
            assert reading is not None and len(reading.points) == len(poses)
            observe_map(*self._descent(reading), seen)
        return seen

    @cached_property
    def names(self) -> tuple[str, ...]:
        joints = self.robot.joint_names
        names = [f"{part}_{j}" for part in ("position", "sin", "cos", "speed") for j in joints]
        names += [f"offset_{axis}" for axis in "xyz"[: self._axes]]
        if self.sees_slope:
            names += [*(f"{part}_{j}" for part in ("slope", "turn") for j in joints), "cost"]
        return tuple(names)

    def columns(self, part: str) -> slice:
        """Where a per-joint part, such as `speed`, is in an observation."""
        first = self.names.index(f"{part}_{self.robot.joint_names[0]}")
        return slice(first, first + self.robot.joint_count)

    def scaling(self) -> dict[str, list[float]]:
        """The constants that a saved policy's inputs depend on."""
        keys = ("position_middle", "position_half_range", "speed", "offset", "cost")
        robot, (_, cruise, reach) = self.robot, self._constants
        middle, half_range = (robot.upper + robot.lower) / 2, (robot.upper - robot.lower) / 2
        values: tuple[Any, ...] = middle, half_range, cruise * robot.radian, reach, COST_SCALE
        return {key: np.atleast_1d(value).tolist() for key, value in zip(keys, values, strict=True)}

    def _descent(self, reading: MapReading) -> tuple[Floats, Floats, Floats]:
        """The cost, the slope, and the slope an extent further down."""
        value_map, (cost, slope) = reading.value_map, reading.descent
        if value_map.coordinates == self.robot.joint_names:
            ahead = value_map.descent(reading.points - slope * value_map.extents[0])[1]
        else:  # its slope says nothing of joints
            slope = ahead = np.zeros((len(slope), self.robot.joint_count))
        own = np.ascontiguousarray  # a map may be a user's
        return own(cost, float), own(slope, float), own(ahead, float)

    @cached_property
    def _axes(self) -> int:
        return kinematics_of(self.robot).tip_axes

    @cached_property
    def _constants(self) -> tuple[Chain, float, float]:
        kinematics = kinematics_of(self.robot)
        return kinematics.chain, self.robot.profile.cruise_speed, round(kinematics.reach, 2)
