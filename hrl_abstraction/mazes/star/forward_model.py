"""The forward model: where the robot is k steps after being sent to a box."""

import numpy as np
import torch
from torch import nn

from hrl_abstraction.arrays import Floats
from hrl_abstraction.mazes.abstraction.zonotope import Layer

WIDTH = 32
LEARNING_RATE = 5e-3


class ForwardModel(nn.Module):
    """A ReLU network from a start and an aim (the centre of the box) to the end of the move."""

    def __init__(self, bounds: Floats, move_length: float) -> None:
        super().__init__()
        axes = bounds.shape[1]
        self._move_length = move_length
        # The inputs are the start within the space, and the way to the aim in move lengths.
        # That is affine in the start, so `sent_to` can fold it into the first layer.
        scale = 8 / np.ptp(bounds, axis=0)
        self._of_start = np.vstack([np.diag(scale), -np.eye(axes) / move_length])
        self._of_aim = np.vstack([np.zeros((axes, axes)), np.eye(axes) / move_length])
        self._shift = np.concatenate([-scale * bounds.mean(axis=0), np.zeros(axes)])
        self.layers = nn.Sequential(
            nn.Linear(2 * axes, WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, axes),
        )

    def predict(self, starts: Floats, aims: Floats) -> Floats:
        """(n, axes) where each move ends."""
        with torch.inference_mode():
            return aims + self._move_length * self.layers(self._inputs(starts, aims)).numpy()

    def fit(self, starts: Floats, aims: Floats, ends: Floats) -> None:
        """One gradient step for each batch; the arrays are (batches, n, axes)."""
        optimizer = torch.optim.Adam(self.parameters(), LEARNING_RATE, fused=True)
        shortfalls = torch.as_tensor((ends - aims) / self._move_length, dtype=torch.float32)
        for index, inputs in enumerate(self._inputs(starts, aims)):
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - index / len(starts))
            # Nearly the absolute error: the squared one would blur the two sides of a wall.
            loss = nn.functional.smooth_l1_loss(self.layers(inputs), shortfalls[index], beta=0.1)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()

    def sent_to(self, aim: Floats) -> list[Layer]:
        """The network from start to end for one aim, in the maze's own coordinates."""
        first, *middle, last = (
            Layer(layer.weight.detach().double().numpy(), layer.bias.detach().double().numpy())
            for layer in self.layers
            if isinstance(layer, nn.Linear)
        )
        fixed_inputs = self._of_aim @ aim + self._shift
        return [
            Layer(first.weights @ self._of_start, first.weights @ fixed_inputs + first.bias),
            *middle,
            Layer(self._move_length * last.weights, self._move_length * last.bias + aim),
        ]

    def _inputs(self, starts: Floats, aims: Floats) -> torch.Tensor:
        inputs = starts @ self._of_start.T + aims @ self._of_aim.T + self._shift
        return torch.as_tensor(inputs, dtype=torch.float32)
