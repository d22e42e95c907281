"""Where the tip is at any pose, fitted to where it was seen."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import linalg

from hrl_abstraction.abstraction.learned.experience import JointSpace
from hrl_abstraction.arrays import Floats

_SAMPLES_PER_WEIGHT = 3
_PROBE = 1e-4  # rad, for finite differences


@dataclass(frozen=True, eq=False)
class TipModel:
    """A sum over every product of 1, sin q and cos q, with one factor per joint.

    Any chain of hinges has this form, whatever its links, and sliders do with 1, q and q squared.
    So a fit to a few hundred poses also holds far from them, and finds goals yet unvisited.

    Attributes:
        weights: (3 ** joints, axes).
    """

    space: JointSpace
    weights: Floats

    @classmethod
    def fit(cls, space: JointSpace, poses: Floats, tips: Floats) -> Self:
        """Least squares, with the smallest weights among those that fit equally well."""
        every = max(1, len(poses) // (100 + _SAMPLES_PER_WEIGHT * 3 ** len(space.names)))
        features = _features(space, poses[::every])
        return cls(space, linalg.lstsq(features, tips[::every], 1e-12, lapack_driver="gelsy")[0])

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
