"""What a policy sees, each part scaled to about +-1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.robot import Robot

_COST_SCALE = 2.0  # rad


@dataclass(frozen=True, eq=False)
class Observer:
    """Positions, their sines and cosines, speeds and the tip's offset from the target.

    Attributes:
        sees_slope: Whether to add, as `progress` does, the value map's slope, how that changes a
            little further down (`turn`), and the cost that is left.
    """

    robot: Robot
    sees_slope: bool

    def __call__(self, state: ArmState, offsets: Floats, slopes: Floats, costs: Floats) -> Floats:
        """The (arms, len(names)) observations. `slopes` holds the slope, then the turn."""
        middle, half_range, speed, reach = self._scales
        angles = state.positions / self.robot.radian
        parts = [(state.positions - middle) / half_range, np.sin(angles), np.cos(angles)]
        parts += [state.velocities / speed, offsets / reach]
        if self.sees_slope:
            parts += [slopes, np.tanh(costs[:, None] / _COST_SCALE)]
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

    @cached_property
    def _scales(self) -> tuple[Floats, Floats, Floats, float]:
        robot = self.robot
        reach = round(kinematics_of(robot).reach, 2)
        speed = robot.profile.cruise_speed * robot.radian
        return (robot.upper + robot.lower) / 2, (robot.upper - robot.lower) / 2, speed, reach
