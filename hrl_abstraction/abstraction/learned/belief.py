"""How costly each pose looks, given an arm's experience. The untried is presumed free."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from hrl_abstraction.abstraction.learned.experience import Experience, JointSpace
from hrl_abstraction.arrays import Floats, Ints

MARGIN = 0.2  # rad from a contact, within which moves cost more
_BLOCKED_COST = 60.0  # per radian
_MARGIN_COST = 10.0  # per radian, at a contact or a joint stop
_STOP_MARGIN = 0.15  # rad
_SPREAD = 0.3  # rad over which a contact casts doubt on untried poses
_REPEATS = 30  # of a contact, that double its cost
_LAST_WEIGHT = 0.5


@dataclass(frozen=True, eq=False)
class Belief:
    """Distances to samples count a joint less the nearer it is to the tip.

    A joint cannot free the links before it, so a contact says more along the later joints.
    """

    space: JointSpace
    experience: Experience

    def gaps(self, poses: Floats) -> Floats:
        """(n,) radians to the nearest contact; infinite where it no longer matters."""
        return self._nearest_contacts(poses)[0]

    def risks(self, poses: Floats) -> Floats:
        """(n,) from 0 to 1: high where a contact is near, and no free pose is nearer."""
        return self._risks(poses, self.gaps(poses))

    def rates(self, poses: Floats) -> Floats:
        """(n,) the cost of moving one radian at each pose."""
        gaps, nearest = self._nearest_contacts(poses)
        room = np.column_stack([gaps / MARGIN, self.space.to_stops(poses) / _STOP_MARGIN])
        crowding = np.square(np.maximum(1 - room, 0.0)).sum(axis=1)
        blocked = _BLOCKED_COST * self._risks(poses, gaps) * self._stubbornness[nearest]
        return 1 + _MARGIN_COST * crowding + blocked

    def _nearest_contacts(self, poses: Floats) -> tuple[Floats, Ints]:
        return self._trees[1].query(poses * self._weights, distance_upper_bound=2.5 * _SPREAD)

    def _risks(self, poses: Floats, gaps: Floats) -> Floats:
        risks, near = np.zeros(len(poses)), np.flatnonzero(np.isfinite(gaps))
        free = self._trees[0].query(poses[near] * self._weights, distance_upper_bound=_SPREAD)[0]
        doubt = np.minimum(free / (gaps[near] + 1e-9), 1.0) ** 3
        risks[near] = doubt * np.exp(-np.square(gaps[near] / _SPREAD))
        return risks

    @cached_property
    def _stubbornness(self) -> Floats:
        """For each contact, and last for none: a wall that is tried again and again costs more."""
        return np.append(1 + self.experience.repeats[self.experience.contacts] / _REPEATS, 1.0)

    @cached_property
    def _weights(self) -> Floats:
        return np.linspace(1.0, _LAST_WEIGHT, len(self.space.names)) / self.space.radian

    @cached_property
    def _trees(self) -> list[KDTree]:
        """Of the free samples, and of the contacts."""
        poses, contacts = self.experience.poses * self._weights, self.experience.contacts
        return [KDTree(poses[chosen], balanced_tree=False) for chosen in (~contacts, contacts)]
