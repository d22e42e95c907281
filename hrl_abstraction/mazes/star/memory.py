"""Recent experience as named columns, and a way for Stable-Baselines3 to learn from it."""

from collections.abc import Callable
from typing import Any, TypeVar

import gymnasium
import numpy as np
import torch
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.type_aliases import ReplayBufferSamples

Columns = dict[str, np.ndarray[Any, Any]]
Learner = TypeVar("Learner", bound=OffPolicyAlgorithm)


class Memory:
    """A table that only grows, in amortised constant time per row."""

    def __init__(self) -> None:
        self._columns: Columns = {}
        self._rows = 0

    def __len__(self) -> int:
        return self._rows

    @property
    def columns(self) -> Columns:
        """A view of every row, oldest first."""
        return {name: column[: self._rows] for name, column in self._columns.items()}

    def add(self, **rows: np.ndarray[Any, Any]) -> None:
        """Append rows, given as one array per column."""
        end = self._rows
        for name, values in rows.items():
            column = self._columns.get(name, values[:0])
            end = self._rows + len(values)
            if end > len(column):
                column = np.resize(column, (2 * end, *column.shape[1:]))
            column[self._rows : end] = values
            self._columns[name] = column
        self._rows = end

    def sample(self, count: int, rng: np.random.Generator) -> Columns:
        """Copies of rows drawn uniformly."""
        chosen = rng.integers(self._rows, size=count)
        return {name: column[chosen] for name, column in self._columns.items()}


def build_learner(
    algorithm: type[Learner], inputs: int, actions: gymnasium.Space[Any], width: int, **options: Any
) -> Learner:
    """A learner with two hidden layers that never steps an environment itself."""
    shapes: gymnasium.Env[Any, Any] = gymnasium.Env()
    shapes.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (inputs,))
    shapes.action_space = actions
    network = {"net_arch": [width, width], "optimizer_kwargs": {"fused": True}}
    learner = algorithm(
        "MlpPolicy", shapes, buffer_size=1, policy_kwargs=network, device="cpu", **options
    )
    learner.set_logger(Logger(None, []))
    return learner


def train_on(learner: OffPolicyAlgorithm, draw: Callable[[], Columns], updates: int) -> None:
    """Make gradient steps, each on a batch from `draw` with the fields of a replay sample."""
    learner.replay_buffer = _Drawn(draw)  # type: ignore[assignment]
    learner.train(gradient_steps=updates, batch_size=0)


class _Drawn:
    def __init__(self, draw: Callable[[], Columns]) -> None:
        self._draw = draw

    def sample(self, batch_size: int, env: object) -> ReplayBufferSamples:
        batch = {
            name: torch.as_tensor(values.reshape(len(values), -1), dtype=torch.float32)
            for name, values in self._draw().items()
        }
        return ReplayBufferSamples(**batch)
