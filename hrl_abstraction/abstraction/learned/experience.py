"""What an arm has found out by moving: where it was free, where it touched, where its tip was."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from hrl_abstraction.arrays import Bools, Floats, Ints
from hrl_abstraction.errors import InputError
from hrl_abstraction.files import read_arrays, write_arrays

EXPERIENCE_FILE = "experience.npz"
_RESOLUTION = 0.1  # rad; one free and one touching sample are kept in each cube of this side
_STOP_TOUCH = 0.04  # rad from a stop, within which a contact says nothing about obstacles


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
        repeats: (n,) how often the same has happened there.
        steps: (n,) how many steps had been heard by then.
    """

    poses: Floats
    tips: Floats
    contacts: Bools
    repeats: Ints
    steps: Ints

    @classmethod
    def empty(cls, joints: int, axes: int) -> Self:
        """That of an arm which has not moved yet."""
        counts = np.empty(0, int)
        return cls(np.empty((0, joints)), np.empty((0, axes)), np.empty(0, bool), counts, counts)

    def with_news(self, news: Self, space: JointSpace) -> Self:
        """This, and those of the new samples that say something it does not."""
        at_stop = news.contacts & (space.to_stops(news.poses).min(axis=1) < _STOP_TOUCH)
        poses, tips, contacts, repeats, steps = (
            np.concatenate([old, vars(news)[name][~at_stop]]) for name, old in vars(self).items()
        )
        cubes = np.column_stack([poses / space.radian // _RESOLUTION, contacts]).astype(
            np.int16, order="C"
        )
        keys = cubes.view(f"V{cubes.itemsize * cubes.shape[1]}").ravel()
        _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
        kept, repeats = np.sort(firsts), np.bincount(firsts[kinds], repeats).astype(int)
        return type(self)(poses[kept], tips[kept], contacts[kept], repeats[kept], steps[kept])

    def until(self, steps: int) -> Self:
        """What was known after this many steps."""
        return type(self)(*(column[self.steps <= steps] for column in vars(self).values()))

    def save(self, path: Path) -> None:
        """Write the arrays as an .npz file."""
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
                file["repeats"].astype(int).reshape(count).clip(1),
                file["steps"].astype(int).reshape(count),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{path}: holds no map of this arm ({error}); name a run that was trained on it "
                "with --abstraction learned"
            ) from None
