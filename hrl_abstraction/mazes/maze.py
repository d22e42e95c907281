"""What every maze offers, for many episodes at once and as a Gymnasium environment."""

from abc import ABC, abstractmethod
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from hrl_abstraction.arrays import Bools, Floats


class Maze(ABC):
    """A robot among walls, simulated for a batch of episodes that start together.

    Attributes:
        axes: The names of the coordinates that boxes span; x and y come first. Where lengths on
            them are compared, a radian counts as a unit, which takes about as long.
        bounds: (2, axes) the low and the high corner of the space that boxes divide.
        walls: (walls, 4) each as x0, y0, x1, y1. For drawing: no agent reads them.
        start: (axes,) where episodes begin, before jitter.
        goal: The goal of test episodes, on the first two or three axes.
        goal_radius: How near to a goal counts as there.
        episode_steps: The time limit.
        ends_on_success: Whether reaching the goal ends a training episode.
        can_fall: Whether the robot can end up unable to move, for the rest of an episode.
        states: (episodes, n) what the agent observes now; x and y come first.
        goals: (episodes, 2 or 3) each episode's goal.
    """

    axes: tuple[str, ...] = ("x", "y")
    bounds: Floats
    walls: Floats
    start: Floats
    goal: Floats
    goal_radius: float
    episode_steps: int
    ends_on_success: bool
    can_fall = False
    action_space: spaces.Space[Any]
    state_space: spaces.Box
    states: Floats
    goals: Floats

    @abstractmethod
    def reset(self, episodes: int, rng: np.random.Generator, test: bool = False) -> None:
        """Begin a batch of episodes."""

    @abstractmethod
    def step(self, actions: np.ndarray[Any, Any], running: Bools) -> None:
        """Advance the running episodes by one action each; `states` becomes a new array."""

    @abstractmethod
    def reached(self, places: Floats, goals: Floats) -> Bools:
        """Whether each place counts as being at its goal."""

    @abstractmethod
    def reward(self, places: Floats, goals: Floats) -> Floats:
        """The task's reward for arriving at each place."""

    @abstractmethod
    def egocentric(self, states: Floats, offsets: Floats) -> Floats:
        """The robot's own body and an (n, 2) offset as it sees them: nothing of where it is."""

    def place(self, states: Floats) -> Floats:
        """(..., axes) the coordinates of states in the space that boxes divide."""
        return states[..., : len(self.axes)]

    @property
    def steered(self) -> Bools:
        """(axes,) the coordinates that a robot on level ground can choose."""
        return np.isin(self.axes, ("x", "y", "yaw"))

    def landmarks(self) -> dict[str, Floats]:
        """By name, areas besides the walls, as x0, y0, x1, y1. For drawing: no agent reads them."""
        return {}

    def tilt(self, states: Floats) -> Floats:
        """How far each robot leans: 0 upright, 0.5 on its side and 1 on its back."""
        return np.zeros(len(states))

    def fallen(self, states: Floats) -> Bools:
        """Which robots can no longer walk."""
        return self.tilt(states) > 0.5


class MazeEnv(gymnasium.Env[Any, Any]):
    """One episode of a maze at a time, with the observation that hindsight replay expects.

    `reset(options={"test": True})` begins a test episode. In `info`, `is_success` says whether the
    goal has been reached at any step, and `at_goal` whether it is at this one.
    """

    def __init__(self, maze: Maze) -> None:
        self.maze = maze
        place = spaces.Box(-np.inf, np.inf, maze.goal.shape, np.float64)
        self.action_space = maze.action_space
        self.observation_space = spaces.Dict(
            observation=maze.state_space, achieved_goal=place, desired_goal=place
        )
        self._steps = 0
        self._succeeded = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Floats], dict[str, Any]]:
        super().reset(seed=seed)
        self.maze.reset(1, self.np_random, test=bool(options and options.get("test")))
        self._steps, self._succeeded = 0, False
        return self._observe(), {}

    def step(self, action: Any) -> tuple[dict[str, Floats], float, bool, bool, dict[str, Any]]:
        maze = self.maze
        maze.step(np.asarray(action)[None], np.ones(1, dtype=bool))
        self._steps += 1
        place = maze.place(maze.states[0])
        self._succeeded |= bool(at_goal := maze.reached(place, maze.goals[0]))
        return (
            self._observe(),
            float(maze.reward(place, maze.goals[0])),
            self._succeeded and maze.ends_on_success,
            self._steps >= maze.episode_steps,
            {"is_success": self._succeeded, "at_goal": bool(at_goal)},
        )

    def compute_reward(self, achieved_goal: Floats, desired_goal: Floats, info: Any) -> Floats:
        """The reward had the goal been another, for `HerReplayBuffer`."""
        return self.maze.reward(achieved_goal, desired_goal)

    def _observe(self) -> dict[str, Floats]:
        state = self.maze.states[0]
        return {
            "observation": state.copy(),
            "achieved_goal": state[: len(self.maze.goal)].copy(),
            "desired_goal": self.maze.goals[0].copy(),
        }
