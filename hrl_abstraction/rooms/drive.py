"""A wheeled robot on a floor plan, with continuous pose and speed."""

import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from hrl_abstraction.arrays import Floats
from hrl_abstraction.rooms.floor_plan import Cell, FloorPlan
from hrl_abstraction.rooms.grid import INTERACT

DRIVE_ACTIONS = ("turn left", "faster", "turn right", "slower", INTERACT, "wait")
DRIVE_SLIP = 0.03  # the probability that a random action replaces the chosen one
TURN = math.radians(40)
SPEED_CHANGE = 0.2  # cells per step
TOP_SPEED = 0.6  # cells per step


class DriveEnv(gymnasium.Env[Floats, Any]):
    """Starts at rest, facing up. A wall stops it dead. Pays nothing: add an `AutomatonProduct`.

    It observes column, row, the heading's cosine and sine, and those two times the speed.
    """

    def __init__(self, plan: FloorPlan, start: Cell) -> None:
        columns, rows = plan.size
        low = [-0.5, -0.5, -1, -1, -TOP_SPEED, -TOP_SPEED]
        high = [columns - 0.5, rows - 0.5, 1, 1, TOP_SPEED, TOP_SPEED]
        self.observation_space = spaces.Box(np.array(low, np.float32), np.array(high, np.float32))
        self.action_space = spaces.Discrete(len(DRIVE_ACTIONS))
        self._plan, self._start = plan, start

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        self._position = np.array(self._start, np.float32)
        self._heading, self._speed = math.pi / 2, 0.0
        return self._observe(), {}

    def step(self, action: int) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        if self.np_random.random() < DRIVE_SLIP:
            action = int(self.np_random.integers(len(DRIVE_ACTIONS)))
        match DRIVE_ACTIONS[action]:
            case "turn left":
                self._heading += TURN
            case "turn right":
                self._heading -= TURN
            case "faster":
                self._speed = min(self._speed + SPEED_CHANGE, TOP_SPEED)
            case "slower":
                self._speed = max(self._speed - SPEED_CHANGE, 0.0)
        # Rows count downwards.
        velocity = self._speed * math.cos(self._heading), -self._speed * math.sin(self._heading)
        ahead = self._position + np.array(velocity, np.float32)
        if self._is_clear(nearest_cell(self._position), nearest_cell(ahead)):
            self._position = ahead
        else:
            self._speed = 0.0
        return self._observe(), 0.0, False, False, {}

    def events(self, action: int, observation: Floats) -> list[str]:
        """What an automaton reads: the region's letter, and whether `interact` was chosen."""
        region = self._plan.region_at[nearest_cell(observation)]
        return [region, INTERACT] if DRIVE_ACTIONS[action] == INTERACT else [region]

    def _is_clear(self, here: Cell, there: Cell) -> bool:
        """A diagonal step needs a free cell beside it, or it would slip between two walls."""
        free = self._plan.region_at
        return there in free and ((here[0], there[1]) in free or (there[0], here[1]) in free)

    def _observe(self) -> Floats:
        cos, sin = math.cos(self._heading), math.sin(self._heading)
        pose = [*self._position.tolist(), cos, sin]
        return np.array([*pose, self._speed * cos, self._speed * sin], np.float32)


def nearest_cell(observation: Floats) -> Cell:
    """The cell that the robot is in."""
    column, row = observation[:2].tolist()
    return round(column), round(row)
