"""What an arm has found out by moving: where it was free, where it touched, where its tip was."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from hrl_abstraction.arrays import Bools, Floats, Ints
from hrl_abstraction.errors import InputError
from hrl_abstraction.files import read_arrays, write_arrays

EXPERIENCE_FILE = "experience.npz"
_RESOLUTION = 0.1  # rad; one free and one touching sample are kept in each cube of this side
_STOP_TOUCH = 0.02  # rad from a stop, within which a contact says nothing about obstacles


@dataclass(frozen=True, eq=False)
class JointSpace:
    """All that is known of the arm beforehand.

    Attributes:
        radian: What counts as one radian: 1 for a hinge, and some length for a slider.
    """

    names: tuple[str, ...]
    lower: Floats
    upper: Floats
    radian: Floats

    def to_stops(self, poses: Floats) -> Floats:
        """(n, joints) radians from each joint to its nearer stop."""
        return np.minimum(poses - self.lower, self.upper - poses) / self.radian


@dataclass(frozen=True, eq=False)
class Experience:
    """Samples in the order they were found.

    Attributes:
        poses: (n, joints).
        tips: (n, axes) in metres.
        contacts: (n,) whether the step that ended there had a contact.
        steps: (n,) how many steps had been heard by then.
    """

    poses: Floats
    tips: Floats
    contacts: Bools
    steps: Ints

    @classmethod
    def empty(cls, joints: int, axes: int) -> Self:
        """That of an arm which has not moved yet."""
        return cls(np.empty((0, joints)), np.empty((0, axes)), np.empty(0, bool), np.empty(0, int))

    def with_news(self, news: Self, space: JointSpace) -> Self:
        """This, and those of the new samples that say something it does not."""
        at_stop = news.contacts & (space.to_stops(news.poses).min(axis=1) < _STOP_TOUCH)
        both = [
            np.concatenate([old, vars(news)[name][~at_stop]]) for name, old in vars(self).items()
        ]
        cubes = np.column_stack([both[0] / space.radian // _RESOLUTION, both[2]]).astype(np.int16)
        firsts = np.unique(cubes.view(f"V{cubes.strides[0]}"), return_index=True)[1]
        return type(self)(*(column[np.sort(firsts)] for column in both))

    def until(self, steps: int) -> Self:
        """What was known after this many steps."""
        return type(self)(*(column[self.steps <= steps] for column in vars(self).values()))

    def save(self, path: Path) -> None:
        """Write the four arrays as an .npz file."""
        write_arrays(path, vars(self))

    @classmethod
    def load(cls, path: Path, joints: int, axes: int) -> Self:
        """Read what `save` wrote, for an arm with this many joints and tip axes."""
        try:
            file = read_arrays(path)
            count = len(file["steps"])
            return cls(
                np.asarray_chkfinite(file["poses"], float).reshape(count, joints),
                np.asarray_chkfinite(file["tips"], float).reshape(count, axes),
                file["contacts"].astype(bool).reshape(count),
                file["steps"].astype(int).reshape(count),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{path}: holds no map of this arm ({error}); name a run that was trained on it "
                "with --abstraction learned"
            ) from None


@dataclass(frozen=True, eq=False)
class Belief:
    """How costly each pose looks. What is far from every contact is presumed free."""

    space: JointSpace
    experience: Experience

    SPREAD = 0.35  # rad over which a contact casts doubt on untried poses
    MARGIN = 0.25  # rad from a contact or
    STOP_MARGIN = 0.15  # from a joint stop, within which moves cost more
    MARGIN_COST, BLOCKED_COST = 4.0, 20.0  # per radian, on top of 1

    def gaps(self, poses: Floats) -> Floats:
        """(n,) radians to the nearest contact, up to three spreads."""
        reach = 3 * self.SPREAD
        gaps = self._trees[1].query(poses / self.space.radian, distance_upper_bound=reach)[0]
        return np.minimum(gaps, reach)

    def risks(self, poses: Floats, gaps: Floats) -> Floats:
        """(n,) from 0 to 1: high where a contact is near, and no free pose is nearer."""
        risks, near = np.zeros(len(poses)), np.flatnonzero(gaps < 3 * self.SPREAD)
        free = self._trees[0].query(poses[near] / self.space.radian, distance_upper_bound=1.0)[0]
        # Samples are a resolution apart, so a free one that close is as good as here.
        free = np.clip(free - _RESOLUTION, 0.0, 1.0)
        doubt = np.minimum(2 * free / (free + gaps[near] + 1e-9), 1.0) ** 2
        risks[near] = doubt * np.exp(-np.square(gaps[near] / self.SPREAD))
        return risks

    def rates(self, poses: Floats) -> Floats:
        """(n,) the cost of moving one radian at each pose."""
        gaps = self.gaps(poses)
        depths = np.column_stack(
            [gaps / self.MARGIN, self.space.to_stops(poses) / self.STOP_MARGIN]
        )
        crowding = np.square(np.maximum(1 - depths, 0.0)).sum(axis=1)
        return 1 + self.MARGIN_COST * crowding + self.BLOCKED_COST * self.risks(poses, gaps)

    @cached_property
    def _trees(self) -> tuple[KDTree, KDTree]:
        poses, contacts = self.experience.poses / self.space.radian, self.experience.contacts
        return KDTree(poses[~contacts], balanced_tree=False), KDTree(
            poses[contacts], balanced_tree=False
        )
