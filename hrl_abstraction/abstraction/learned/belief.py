"""How costly each pose looks, given an arm's experience. The untried is presumed free."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from hrl_abstraction.abstraction.learned.culprits import Culprits, find_culprits
from hrl_abstraction.abstraction.learned.experience import Experience, JointSpace
from hrl_abstraction.abstraction.learned.tip_model import TipModel
from hrl_abstraction.arrays import Bools, Floats, Ints

MARGIN = 0.2  # rad from a contact, within which moves cost more
STOP_MARGIN = 0.15  # rad from a joint stop, likewise
_MARGIN_COST = 10.0  # per radian, at a contact or a stop
_BLOCKED_COST = 300.0  # per radian, in a wall
_SPREAD = 0.12  # rad at which a wall's doubt on untried poses has fallen to a quarter
_HORIZON = 0.6  # rad, beyond which it is nothing
_ON_WALL = 0.1  # rad from a wall, within which a free sample excuses nothing
# A step that grazes something may end well clear of it, so a contact is a wall only if it recurs.
_WALL_REPEATS = 3
_PATIENCE = 60  # repeats of a contact that a culprit explains, before it is a wall after all
_LEVER = 0.5  # the share of the reach that a link moves in a radian, roughly
_SKIN = 0.03  # the share of the reach round a culprit that counts as part of it
# A joint cannot free the links before it, so a contact says more along the later joints.
_LAST_JOINT_WEIGHT = 0.5


@dataclass(frozen=True, eq=False)
class Belief:
    """Judges a pose by how far it is from the culprits, and from the samples they leave."""

    space: JointSpace
    experience: Experience
    model: TipModel

    def gaps(self, poses: Floats) -> Floats:
        """(n,) about how many radians there are to the nearest contact."""
        return self._gaps(poses, self.culprits.clearances(poses))

    def to_culprits(self, poses: Floats) -> Floats:
        """(n,) about how many radians there are to the nearest one's surface; negative inside."""
        return self.culprits.clearances(poses).min(axis=1, initial=np.inf) / _LEVER

    def risks(self, poses: Floats) -> Floats:
        """(n,) 0 where nothing speaks against a pose, and about 1 or more where it is blocked."""
        return self._risks(poses, self.culprits.clearances(poses))

    def rates(self, poses: Floats) -> Floats:
        """(n,) the cost of moving one radian at each pose."""
        clearances = self.culprits.clearances(poses)
        gaps, to_stops = self._gaps(poses, clearances), self.space.to_stops(poses)
        room = np.column_stack([gaps / MARGIN, to_stops / STOP_MARGIN])
        crowding = np.square(np.maximum(1 - room, 0.0)).sum(axis=1)
        return 1 + _MARGIN_COST * crowding + _BLOCKED_COST * self._risks(poses, clearances)

    @cached_property
    def culprits(self) -> Culprits:
        known = self.experience
        is_wall = known.contacts & (known.repeats > 1)
        free, walls = known.poses[~known.contacts], known.poses[is_wall]
        return find_culprits(self.model, free, walls, known.repeats[is_wall])

    def _gaps(self, poses: Floats, clearances: Floats) -> Floats:
        to_culprit = np.maximum(clearances.min(axis=1, initial=np.inf), 0) / _LEVER
        return np.minimum(self._nearest("contact", poses, 2 * MARGIN)[0], to_culprit)

    def _risks(self, poses: Floats, clearances: Floats) -> Floats:
        # What is run into again and again costs more each time.
        convictions = 0.5 + self.culprits.repeats / 300
        return self._wall_risks(poses) + np.clip(1 - clearances / _SKIN, 0, 1) ** 2 @ convictions

    def _wall_risks(self, poses: Floats) -> Floats:
        gaps, walls = self._nearest("wall", poses, _HORIZON)
        risks, near = np.zeros(len(poses)), np.flatnonzero(np.isfinite(gaps))
        gaps, free = gaps[near], self._nearest("free", poses[near], _HORIZON / 2)[0]
        doubt = np.minimum(free / (gaps + 1e-9), 1.0) ** 3
        # Steep, so that an opening beside a wall looks far better than the wall itself.
        risks[near] = doubt / (1 + np.square(gaps / _SPREAD)) ** 2
        insistence = self._wall_repeats[walls[near]] / (10 * _WALL_REPEATS)
        risks[near] += insistence * np.square(np.maximum(1 - np.square(gaps / _ON_WALL), 0.0))
        return risks

    def _nearest(self, kind: str, poses: Floats, within: float) -> tuple[Floats, Ints]:
        return self._trees[kind].query(poses * self._weights, distance_upper_bound=within)

    @cached_property
    def _weights(self) -> Floats:
        return np.linspace(1.0, _LAST_JOINT_WEIGHT, len(self.space.names)) / self.space.radian

    @cached_property
    def _unexplained(self) -> Bools:
        contacts = self.experience.contacts.copy()
        clearances = self.culprits.clearances(self.experience.poses[contacts])
        contacts[contacts] = clearances.min(axis=1, initial=np.inf) > _SKIN / 2
        # If the arm is still sent there, the culprit is wrong, and must not hide the wall.
        return contacts | (self.experience.contacts & (self.experience.repeats > _PATIENCE))

    @cached_property
    def _wall_repeats(self) -> Ints:
        repeats = self.experience.repeats[self._unexplained]
        return repeats[repeats >= _WALL_REPEATS]

    @cached_property
    def _trees(self) -> dict[str, KDTree]:
        known, poses = self.experience, self.experience.poses * self._weights
        walls = self._unexplained & (known.repeats >= _WALL_REPEATS)
        kinds = {"free": ~known.contacts, "contact": self._unexplained, "wall": walls}
        return {kind: KDTree(poses[rows], balanced_tree=False) for kind, rows in kinds.items()}
