"""What a policy sees, each part scaled to about +-1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hrl_abstraction.abstraction.value_map import TIP_COORDINATES, ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

_COST_SCALE = 2.0  # rad


@dataclass(frozen=True, eq=False)
class MapReading:
    """What a map says at (n, axes) points. Observation and reward share each look-up."""

    value_map: ValueMap
    points: Floats

    @property
    def value(self) -> Floats:
        return self.value_map.value(self.points)

    @property
    def cost(self) -> Floats:
        return self.descent[0]

    @cached_property
    def descent(self) -> tuple[Floats, Floats]:
        return self.value_map.descent(self.points)


def read_map(scenario: Scenario, value_map: ValueMap, poses: Floats) -> MapReading:
    """The map where arms in (arms, joints) poses are, whichever coordinates it has."""
    coordinates, joints = value_map.coordinates, scenario.robot.joint_names
    if coordinates == joints:
        return MapReading(value_map, poses)
    tips = scenario.tips(poses)
    names = joints + TIP_COORDINATES[: tips.shape[1]]
    if not set(coordinates) <= set(names):
        raise InputError(f"value map: its coordinates {coordinates} must be among {names}")
    columns = [names.index(name) for name in coordinates]
    return MapReading(value_map, np.hstack([poses, tips])[:, columns])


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
        self, goal: Goal, positions: Floats, velocities: Floats, reading: MapReading | None
    ) -> Floats:
        """The (arms, len(names)) observations."""
        middle, half_range, speed, reach = self._scales
        angles = positions / self.robot.radian
        parts = [(positions - middle) / half_range, np.sin(angles), np.cos(angles)]
        offsets = kinematics_of(self.robot).tips(positions)[:, : len(goal.point)] - goal.point
        parts += [velocities / speed, offsets / reach]
        if self.sees_slope:
            assert reading is not None
            parts += [*self._slope_and_turn(reading), np.tanh(reading.cost[:, None] / _COST_SCALE)]
        return np.concatenate(parts, axis=1, dtype=np.float32)

    @cached_property
    def names(self) -> tuple[str, ...]:
        joints = self.robot.joint_names
        names = [f"{part}_{j}" for part in ("position", "sin", "cos", "speed") for j in joints]
        names += [f"offset_{axis}" for axis in "xyz"[: kinematics_of(self.robot).tip_axes]]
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
        values: tuple[Floats | float, ...] = (*self._scales, _COST_SCALE)
        return {key: np.atleast_1d(value).tolist() for key, value in zip(keys, values, strict=True)}

    def _slope_and_turn(self, reading: MapReading) -> list[Floats]:
        value_map, slope = reading.value_map, reading.descent[1]
        if value_map.coordinates != self.robot.joint_names:  # its slope says nothing of joints
            return [np.zeros((len(slope), self.robot.joint_count))] * 2
        ahead = reading.points - slope * value_map.extents[0]
        return [slope, value_map.descent(ahead)[1] - slope]

    @cached_property
    def _scales(self) -> tuple[Floats, Floats, Floats, float]:
        robot = self.robot
        reach = round(kinematics_of(robot).reach, 2)
        speed = robot.profile.cruise_speed * robot.radian
        return (robot.upper + robot.lower) / 2, (robot.upper - robot.lower) / 2, speed, reach
