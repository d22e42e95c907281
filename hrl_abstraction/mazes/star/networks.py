"""Stable-Baselines3's small networks, run forwards and backwards in NumPy.

At these sizes autograd costs more than the arithmetic. The arrays are views of the learner's own
parameters and gradients, so its checkpoints work as ever.
"""

from collections.abc import Iterable
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from torch import nn

from hrl_abstraction.arrays import Floats

Array = np.ndarray[Any, Any]


class Network:
    """Linear layers with a ReLU between each two, and after the last if `is_trunk`."""

    def __init__(self, modules: Iterable[object], is_trunk: bool = False) -> None:
        layers = [module for module in modules if isinstance(module, nn.Linear)]
        parameters = [parameter for layer in layers for parameter in (layer.weight, layer.bias)]
        self._values = [parameter.detach().numpy() for parameter in parameters]
        self._gradients = [np.zeros_like(value) for value in self._values]
        for parameter, gradient in zip(parameters, self._gradients, strict=True):
            parameter.grad = torch.from_numpy(gradient)
        self._layers = len(layers)
        self._rectified = len(layers) - (not is_trunk)
        # NumPy takes the maximum with a row three times as fast as with a number.
        self._zeros = [np.zeros_like(bias) for bias in self._values[1::2]]
        self._signals: list[Array] = []

    def __call__(self, inputs: Array) -> Array:
        """(n, outputs). The methods below go back through the latest call."""
        self._signals = [signal := np.asarray(inputs, np.float32)]
        for layer in range(self._layers):
            signal = signal @ self._values[2 * layer].T
            signal += self._values[2 * layer + 1]
            if layer < self._rectified:
                np.maximum(signal, self._zeros[layer], out=signal)
            self._signals.append(signal)
        return signal

    def set_gradients(self, slopes: Array) -> None:
        """Give the parameters their gradients, from the loss's slopes at the outputs."""
        for layer, own in self._backwards(slopes):
            np.matmul(own.T, self._signals[layer], out=self._gradients[2 * layer])
            own.sum(axis=0, out=self._gradients[2 * layer + 1])

    def input_slopes(self, slopes: Array) -> Array:
        """(n, inputs) the loss's slopes at the inputs, from those at the outputs."""
        *_, (_, first) = self._backwards(slopes)
        return first @ self._values[0]

    def follow(self, leader: "Network", share: float) -> None:
        """Move each parameter that share of the way to the leader's."""
        for own, other in zip(self._values, leader._values, strict=True):
            own += share * (other - own)

    def _backwards(self, slopes: Array) -> Iterable[tuple[int, Array]]:
        """Each layer, last first, with the slopes before its ReLU."""
        slopes = slopes.astype(np.float32)
        for layer in reversed(range(self._layers)):
            if layer < self._rectified:
                slopes *= self._signals[layer + 1] > 0
            yield layer, slopes
            if layer:
                slopes = np.dot(slopes, self._values[2 * layer])


def scaled(places: Floats, bounds: Floats) -> Floats:
    """Places as inputs: from -2 to 2 within the (2, axes) bounds."""
    return 4 * (places - bounds.mean(axis=0)) / np.ptp(bounds, axis=0)


def start_at_zero(*layers: nn.Module) -> None:
    """Make these output layers give 0 for any input, until they learn."""
    for parameter in nn.ModuleList(layers).parameters():
        nn.init.zeros_(parameter)


def build_learner(
    algorithm: type[OffPolicyAlgorithm],
    inputs: int,
    actions: gymnasium.Space[Any],
    widths: tuple[int, ...],
    **options: Any,
) -> Any:
    """A learner's networks and optimisers. It never steps an environment itself."""
    shapes: gymnasium.Env[Any, Any] = gymnasium.Env()
    shapes.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (inputs,))
    shapes.action_space = actions
    network = {"net_arch": list(widths)}
    return algorithm(
        "MlpPolicy", shapes, buffer_size=1, policy_kwargs=network, device="cpu", **options
    )
