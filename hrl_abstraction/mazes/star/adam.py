"""Adam's step, compiled. On small networks, torch spends most of its own on bookkeeping."""

from functools import cached_property

import numpy as np
import torch

from hrl_abstraction.geometry.compiled import SINGLE, SINGLES, entry
from hrl_abstraction.mazes.star.networks import Array


class Adam:
    """Steps a torch optimiser's parameters, with its settings and in its state.

    That state is taken over at the first step, so a checkpoint must be loaded before then.
    """

    def __init__(self, optimizer: torch.optim.Optimizer) -> None:
        self._optimizer = optimizer
        self._parameters = optimizer.param_groups[0]["params"]
        self._values = [parameter.detach().numpy().ravel() for parameter in self._parameters]
        self._ends = np.cumsum([len(value) for value in self._values]).tolist()

    def step(self) -> None:
        """Use the gradients that the parameters hold."""
        options, (count, mean, square) = self._optimizer.param_groups[0], self._state
        count += 1
        mean_rate, square_rate = (1 - beta for beta in options["betas"])
        mean_share, square_share = (1 - beta ** float(count) for beta in options["betas"])
        numbers = mean_rate, square_rate, square_share, options["lr"] / mean_share, options["eps"]
        for value, gradient, end in zip(self._values, self._gradients, self._ends, strict=True):
            own = slice(end - len(value), end)
            adam_step(value, gradient, mean[own], square[own], options["weight_decay"], *numbers)

    @cached_property
    def _gradients(self) -> list[Array]:
        return [parameter.grad.numpy().ravel() for parameter in self._parameters]

    @cached_property
    def _state(self) -> tuple[Array, Array, Array]:
        """The count of steps and both moments as flat arrays, of which torch's become views."""
        count, (mean, square) = np.zeros((), np.float32), np.zeros((2, self._ends[-1]), np.float32)
        for parameter, end in zip(self._parameters, self._ends, strict=True):
            own = slice(end - parameter.numel(), end)
            views = {"step": count, "exp_avg": mean[own], "exp_avg_sq": square[own]}
            state = self._optimizer.state[parameter]
            for name, view in views.items():
                shared = torch.from_numpy(view).view(() if name == "step" else parameter.shape)
                state[name] = shared.copy_(state[name]) if name in state else shared
        return count, mean, square


@entry(*4 * [SINGLES], *6 * [SINGLE])
def adam_step(
    values: Array,
    gradients: Array,
    means: Array,
    squares: Array,
    decay: float,
    mean_rate: float,
    square_rate: float,
    square_share: float,
    step_size: float,
    floor: float,
) -> None:
    """One parameter's, in a single pass over its arrays."""
    for index in range(len(values)):
        gradient = gradients[index] + decay * values[index]
        means[index] += mean_rate * (gradient - means[index])
        squares[index] += square_rate * (gradient * gradient - squares[index])
        values[index] -= step_size * means[index] / (np.sqrt(squares[index] / square_share) + floor)
