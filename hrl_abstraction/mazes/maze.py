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
        bounds: (2, 2) the low and the high corner of the maze.
        walls: (walls, 4) each as x0, y0, x1, y1. For drawing: no agent reads them.
        start: (2,) where episodes begin, before jitter.
        goal: (2,) the goal of test episodes.
        goal_radius: How near to a goal counts as there.
        episode_steps: The time limit.
        ends_on_success: Whether reaching the goal ends a training episode.
        states: (episodes, n) what the agent observes now; x and y come first.
        goals: (episodes, 2) each episode's goal.
    """

    bounds: Floats
    walls: Floats
    start: Floats
    goal: Floats
    goal_radius: float
    episode_steps: int
    ends_on_success: bool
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
    def reached(self, positions: Floats, goals: Floats) -> Bools:
        """Whether each position counts as being at its goal."""

    @abstractmethod
    def reward(self, positions: Floats, goals: Floats) -> Floats:
        """The task's reward for arriving at each position."""

    @abstractmethod
    def egocentric(self, states: Floats, offsets: Floats) -> Floats:
        """The robot's own body and an (n, 2) offset as it sees them: nothing of where it is."""

    def tilt(self, states: Floats) -> Floats:
        """How far each robot leans: 0 upright, 0.5 on its side and 1 on its back."""
        return np.zeros(len(states))

    def fallen(self, states: Floats) -> Bools:
        """Which robots can no longer walk."""
        return self.tilt(states) > 0.5


class MazeEnv(gymnasium.Env[Any, Any]):
    """One episode of a maze at a time, with the observation that hindsight replay expects.

    `reset(options={"test": True})` begins a test episode.
    """

    def __init__(self, maze: Maze) -> None:
        self.maze = maze
        place = spaces.Box(-np.inf, np.inf, (2,), np.float64)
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
        self._succeeded |= bool(maze.reached(maze.states[0, :2], maze.goals[0]))
        return (
            self._observe(),
            float(maze.reward(maze.states[0, :2], maze.goals[0])),
            self._succeeded and maze.ends_on_success,
            self._steps >= maze.episode_steps,
            {"is_success": self._succeeded},
        )

    def compute_reward(self, achieved_goal: Floats, desired_goal: Floats, info: Any) -> Floats:
        """The reward had the goal been another, for `HerReplayBuffer`."""
        return self.maze.reward(achieved_goal, desired_goal)

    def _observe(self) -> dict[str, Floats]:
        state = self.maze.states[0]
        return {
            "observation": state.copy(),
            "achieved_goal": state[:2].copy(),
            "desired_goal": self.maze.goals[0].copy(),
        }
