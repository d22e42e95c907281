"""Adam's step in NumPy. On small networks, torch spends most of its own on bookkeeping."""

from functools import cached_property

import numpy as np
import torch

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
        gradient = np.concatenate(self._gradients)
        if options["weight_decay"]:
            gradient += options["weight_decay"] * np.concatenate(self._values)
        count += 1
        mean += (1 - options["betas"][0]) * (gradient - mean)
        square += (1 - options["betas"][1]) * (gradient * gradient - square)
        mean_share, square_share = (1 - beta ** float(count) for beta in options["betas"])
        change = mean / (np.sqrt(square / square_share) + options["eps"])
        change *= options["lr"] / mean_share
        for value, end in zip(self._values, self._ends, strict=True):
            value -= change[end - len(value) : end]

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
