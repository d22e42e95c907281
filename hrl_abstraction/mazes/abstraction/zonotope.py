"""Sound bounds on what a ReLU network can output for a box of inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hrl_abstraction.arrays import Floats

ROUNDING_MARGIN = 1e-9  # relative; far above what float64 loses in a small network


class Layer(NamedTuple):
    """The affine map `weights @ x + bias`."""

    weights: Floats
    bias: Floats


@dataclass(frozen=True)
class Zonotope:
    """The set of `centre + generators @ e`, for every e with entries in [-1, 1]."""

    centre: Floats
    generators: Floats

    @classmethod
    def from_box(cls, box: Floats) -> "Zonotope":
        """The box with these (2, axes) corners."""
        low, high = box.astype(float)
        return cls((low + high) / 2, np.diag((high - low) / 2))

    def bounds(self) -> Floats:
        """(2, axes) the corners of the smallest box that holds the set."""
        radius = np.abs(self.generators).sum(axis=1)
        return np.array([self.centre - radius, self.centre + radius])

    def affine(self, layer: Layer) -> "Zonotope":
        """The exact image under a layer."""
        return Zonotope(layer.weights @ self.centre + layer.bias, layer.weights @ self.generators)

    def relu(self) -> "Zonotope":
        """A superset of the image under max(x, 0).

        Where low < 0 < high, max(x, 0) - slope * x stays within [0, -slope * low] for the slope
        high / (high - low). That band becomes one new generator.
        """
        low, high = self.bounds()
        crossing = (low < 0) & (high > 0)
        slope = np.divide(high, high - low, out=(high > 0).astype(float), where=crossing)
        half_band = np.where(crossing, -slope * low / 2, 0.0)
        generators = np.hstack([slope[:, None] * self.generators, np.diag(half_band)[:, crossing]])
        return Zonotope(slope * self.centre + half_band, generators)


def output_bounds(network: Sequence[Layer], box: Floats) -> Floats:
    """(2, outputs) corners that hold the output for every input in the box.

    The network has a ReLU after each layer but the last.
    """
    image = Zonotope.from_box(box)
    for layer in network[:-1]:
        image = image.affine(layer).relu()
    low, high = image.affine(network[-1]).bounds()
    margin = ROUNDING_MARGIN * (1 + np.maximum(np.abs(low), np.abs(high)))
    return np.array([low - margin, high + margin])


def gradient_bounds(network: Sequence[Layer], box: Floats) -> Floats:
    """(outputs, inputs) magnitudes that the network's slopes do not exceed in the box."""
    image, slopes = Zonotope.from_box(box), np.eye(box.shape[1])
    for layer in network[:-1]:
        image = image.affine(layer)
        slopes = (image.bounds()[1] > 0)[:, None] * (np.abs(layer.weights) @ slopes)
        image = image.relu()
    return np.abs(network[-1].weights) @ slopes
