"""The forward model: where the robot ends up when it is sent to a box."""

import numpy as np
import torch
from torch import nn

from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.mazes.abstraction.zonotope import Layer
from hrl_abstraction.mazes.star.adam import Adam
from hrl_abstraction.mazes.star.memory import Columns
from hrl_abstraction.mazes.star.networks import Network

WIDTH = 32
STEP_SIZE = 5e-3  # at first; it falls to nothing in each fit
PUBLISHED_STEP_SIZE = 1e-3
SQUARED_BELOW = 0.1  # in move lengths. Beyond, the squared error would blur a wall's two sides.


class ForwardModel(nn.Module):
    """A ReLU network from a start and the centre of the target to the end of the move.

    As `published`, it also sees the target's size, and learns by the squared error.
    """

    def __init__(self, bounds: Floats, move_length: float, published: bool = False) -> None:
        super().__init__()
        axes = bounds.shape[1]
        self._move_length, self._published = move_length, published
        self._middle, self._scale = bounds.mean(axis=0), 8 / np.ptp(bounds, axis=0)
        self.layers = nn.Sequential(
            nn.Linear((2 + published) * axes, WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, axes),
        )
        self._network = Network(self.layers)

    def predict(self, starts: Floats, targets: Floats) -> Floats:
        """(n, axes) where each move ends. The targets are (n, 2, axes) corners."""
        shortfalls = self._network(self._inputs(starts, targets))
        return targets.mean(axis=1) + self._move_length * shortfalls

    def misses(self, moves: Columns, rows: Ints) -> Floats:
        """(rows, axes) how far off it is for these moves."""
        return self.predict(moves["start"][rows], moves["target"][rows]) - moves["end"][rows]

    def fit(self, moves: Columns, batches: Ints) -> None:
        """One gradient step on each batch, a row of indices of moves."""
        optimizer = torch.optim.Adam(self.parameters(), PUBLISHED_STEP_SIZE)
        adam = Adam(optimizer)
        for index, rows in enumerate(batches):
            slopes = self.misses(moves, rows) / self._move_length
            if not self._published:
                optimizer.param_groups[0]["lr"] = STEP_SIZE * (1 - index / len(batches))
                slopes = (slopes / SQUARED_BELOW).clip(-1, 1)
            self._network.set_gradients(slopes / slopes.size)
            adam.step()

    def sent_to(self, target: Floats) -> list[Layer]:
        """The network from start to end for one target, in the maze's own coordinates."""
        first, *middle, last = (
            Layer(layer.weight.detach().double().numpy(), layer.bias.detach().double().numpy())
            for layer in self.layers
            if isinstance(layer, nn.Linear)
        )
        # The inputs are affine in the start, so they fold into the first layer.
        starts = np.vstack([np.zeros(target.shape[1]), np.eye(target.shape[1])])
        inputs = self._inputs(starts, np.tile(target, (len(starts), 1, 1)))
        fixed, of_start = inputs[0], (inputs[1:] - inputs[0]).T
        length, aim = self._move_length, target.mean(axis=0)
        return [
            Layer(first.weights @ of_start, first.weights @ fixed + first.bias),
            *middle,
            Layer(length * last.weights, length * last.bias + aim),
        ]

    def _inputs(self, starts: Floats, targets: Floats) -> Floats:
        way = (targets.mean(axis=1) - starts) / self._move_length
        size = [np.ptp(targets, axis=1) * self._scale / 4] if self._published else []
        return np.hstack([(starts - self._middle) * self._scale, way, *size])
