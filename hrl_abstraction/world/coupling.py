"""How a robot's movable joints follow from its driven ones. A mimic joint is not driven."""

from dataclasses import dataclass
from functools import cached_property

import mujoco
import numpy as np

from hrl_abstraction.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Coupling:
    """Each movable joint is at `multiplier * pose[driver] + offset`, in MuJoCo's order.

    A pose, and every per-joint array outside a MuJoCo or Pinocchio model, has driven joints only.

    Attributes:
        driven: Which movable joint each entry of a pose is.
    """

    names: tuple[str, ...]
    driven: Ints
    drivers: Ints
    multipliers: Floats
    offsets: Floats

    @classmethod
    def of(cls, model: mujoco.MjModel) -> "Coupling":
        """MuJoCo reads a URDF's <mimic> as an equality. Raises a ValueError for an odd one."""
        names = tuple(model.joint(index).name for index in range(model.njnt))
        followers, leaders = model.eq_obj1id, np.arange(model.njnt)
        offsets, multipliers = np.zeros(model.njnt), np.ones(model.njnt)
        leaders[followers] = model.eq_obj2id
        offsets[followers], multipliers[followers] = model.eq_data[:, :2].T
        for joint in followers:
            if leaders[joint] in followers or not multipliers[joint]:
                raise ValueError(f"joint {names[joint]}: its <mimic> must move with a driven joint")
        driven = np.setdiff1d(np.arange(model.njnt), followers)
        return cls(names, driven, driven.searchsorted(leaders), multipliers, offsets)

    @cached_property
    def matrix(self) -> Floats:
        """(driven, movable): how fast each joint moves, per unit of a driven one's speed."""
        return np.eye(len(self.driven))[:, self.drivers] * self.multipliers

    def positions(self, poses: Floats) -> Floats:
        """Of all movable joints, for (..., driven) poses."""
        return poses @ self.matrix + self.offsets

    def speeds(self, speeds: Floats) -> Floats:
        """Of all movable joints, for (..., driven) speeds. It serves for accelerations too."""
        return speeds @ self.matrix

    def efforts(self, efforts: Floats) -> Floats:
        """What the driven joints bear of (..., movable) efforts."""
        return efforts @ self.matrix.T

    def shared(self, values: Floats) -> Floats:
        """Each driven joint's armature or damping, spread over the joints that move with it.

        Together they feel the same, and a follower that carries no mass still has some inertia.
        """
        return (values / np.bincount(self.drivers))[..., self.drivers] / self.multipliers**2
