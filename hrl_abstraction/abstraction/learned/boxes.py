"""A partition of joint space that is fine only where some moves get through and others do not."""

import numpy as np

from hrl_abstraction.abstraction.learned.experience import Experience, JointSpace
from hrl_abstraction.abstraction.partition import Cut, Partition

MAX_BOXES = 4000
_STARTING_BOXES = 512
_BLOCKED_SIDE = 0.5  # rad; a larger box is not given up for contacts in one part of it
_MIXED_SIDE = 0.25  # rad; a box with both outcomes is halved until it is no larger


def refined_partition(space: JointSpace, experience: Experience) -> Partition:
    """Halve boxes across their longest side until each is free, untried, blocked or small."""
    partition = Partition.whole(np.array([space.lower, space.upper]))
    poses, contacts = experience.poses, experience.contacts
    homes = np.zeros(len(poses), dtype=int)
    while True:
        count, sides = len(partition), partition.extents / space.radian
        touched, visits = np.bincount(homes[contacts], None, count), np.bincount(homes, None, count)
        allowed = np.select([touched == 0, touched == visits], [np.inf, _BLOCKED_SIDE], _MIXED_SIDE)
        boxes = np.flatnonzero((sides.max(axis=1) > allowed) | (count < _STARTING_BOXES))
        # With too little room left, the most evenly divided boxes come first.
        boxes = boxes[np.argsort(-np.minimum(touched, visits - touched)[boxes], kind="stable")]
        boxes = boxes[: MAX_BOXES - count]
        if not len(boxes):
            return partition
        axes = sides.argmax(axis=1)
        middles = partition.centres[np.arange(count), axes]
        upper_halves = np.arange(count)
        upper_halves[boxes] = count + np.arange(len(boxes))
        is_upper = poses[np.arange(len(poses)), axes[homes]] >= middles[homes]
        homes = np.where(is_upper, upper_halves[homes], homes)
        cuts = zip(boxes.tolist(), axes[boxes].tolist(), middles[boxes].tolist(), strict=True)
        partition = partition.split(Cut(*cut) for cut in cuts)
