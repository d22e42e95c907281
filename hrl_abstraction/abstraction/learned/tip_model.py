"""Where the tip is at any pose, fitted to where it was seen."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import linalg

from hrl_abstraction.abstraction.learned.experience import JointSpace
from hrl_abstraction.arrays import Floats

_SAMPLES_PER_WEIGHT = 3
_FIRST_NOISE, _LEAST_NOISE = 1e-3, 1e-5  # m
_ROUNDS, _NEGLIGIBLE = 12, 1e-8
_PROBE = 1e-4  # rad, for finite differences


@dataclass(frozen=True, eq=False)
class TipModel:
    """A sum over every product of 1, sin q and cos q, with one factor per joint.

    Any chain of hinges has this form, whatever its links, and sliders do with 1, q and q squared.
    So a fit to a few hundred poses also holds far from them, and finds goals yet unvisited.

    Attributes:
        weights: (3 ** joints, axes).
        noise: Metres: the standard deviation of the samples about it, along each axis.
    """

    space: JointSpace
    weights: Floats
    noise: float = 0.0

    @classmethod
    def fit(cls, space: JointSpace, poses: Floats, tips: Floats) -> Self:
        """Bayesian least squares, which also learns the noise and how large each weight may be.

        Most of a real arm's weights are 0. They are soon held there, so no noise feeds them.
        """
        every = max(1, len(poses) // (600 + _SAMPLES_PER_WEIGHT * 3 ** len(space.names)))
        features, tips = _features(space, poses[::every]), tips[::every]
        weights = np.zeros((features.shape[1], tips.shape[1]))
        if not tips.any():
            return cls(space, weights)
        gram, moments = features.T @ features, features.T @ tips
        variances = np.full(len(gram), np.square(tips).mean() / 2 ** len(space.names))
        noise = _FIRST_NOISE**2
        for _ in range(_ROUNDS):
            kept = np.flatnonzero(variances > _NEGLIGIBLE * variances.max())
            scales = np.sqrt(variances[kept])
            scaled = gram[np.ix_(kept, kept)] * np.outer(scales, scales) / noise
            doubt = linalg.inv(scaled + np.eye(len(kept)), assume_a="pos")
            weights[:] = 0
            weights[kept] = (doubt * np.outer(scales, scales)) @ moments[kept] / noise
            determined = np.maximum(1 - doubt.diagonal(), 1e-12)
            variances[:] = 0
            variances[kept] = np.square(weights[kept]).mean(axis=1) / determined
            misfit = np.square(features @ weights - tips).sum() / tips.shape[1]
            noise = max(misfit / max(len(tips) - determined.sum(), 1.0), _LEAST_NOISE**2)
        return cls(space, weights, noise**0.5)

    def __call__(self, poses: Floats) -> Floats:
        return _features(self.space, poses) @ self.weights

    def outlines(self, poses: Floats) -> Floats:
        """(n, joints, 2, axes) the two ends of each link, as far as the tip's motion tells.

        The tip, averaged over whole turns of a joint and all after it, lies on that joint's axis.
        In the model, that average is what is left without their sines and cosines.
        """
        features, joints = _features(self.space, poses), len(self.space.names)
        strides = 3 ** np.arange(joints, -1, -1)
        points = np.stack([features[:, ::every] @ self.weights[::every] for every in strides], 1)
        links = np.stack([points[:, :-1], points[:, 1:]], axis=2)
        is_hinge = (self.space.radian == 1)[:, None, None]  # nothing tells where a slider's link is
        return np.where(is_hinge, links, points[:, None, -1:])

    @cached_property
    def reach(self) -> float:
        """Metres: half the width of the space that the tip can get to."""
        shape = (200, len(self.space.names))
        tips = self(np.random.default_rng(0).uniform(self.space.lower, self.space.upper, shape))
        return float(np.ptp(tips, axis=0).max() / 2)

    def reach_for(self, targets: Floats, guesses: Floats, rounds: int = 15) -> Floats:
        """Move each of the (n, joints) guesses until its tip is at its target, if it can be."""
        space, poses = self.space, guesses
        inset = 0.1 * space.radian
        for _ in range(rounds):
            tips = self(poses)
            slopes = np.stack(
                [self(poses + move) - tips for move in np.diag(_PROBE * space.radian)], 2
            )
            gram = slopes @ slopes.mT
            damping = 1e-3 * np.trace(gram, axis1=1, axis2=2)[:, None, None] + 1e-30
            pulls = np.linalg.solve(
                gram + damping * np.eye(tips.shape[1]), (targets - tips)[..., None]
            )
            moves = _PROBE * (slopes.mT @ pulls)[..., 0]
            moves /= np.maximum(np.linalg.norm(moves, axis=1, keepdims=True) / 0.6, 1.0)
            poses = np.clip(poses + moves * space.radian, space.lower + inset, space.upper - inset)
        return poses


def _features(space: JointSpace, poses: Floats) -> Floats:
    features = np.ones((len(poses), 1))
    for q, radian in zip(poses.T / space.radian[:, None], space.radian, strict=True):
        factors = np.column_stack([q**0, *((np.sin(q), np.cos(q)) if radian == 1 else (q, q**2))])
        features = (features[:, :, None] * factors[:, None]).reshape(
            len(poses), 3 * features.shape[1]
        )
    return features
