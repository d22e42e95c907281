"""A partition of joint space that is fine only where some moves get through and others do not."""

import numpy as np

from hrl_abstraction.abstraction.learned.belief import Belief
from hrl_abstraction.abstraction.partition import Cut, Partition

MAX_BOXES = 3000
_STARTING_BOXES = 512
_BLOCKED_SIDE = 0.5  # rad; a larger box is not given up for contacts in one part of it
_MIXED_SIDE = 0.25  # rad; a box with both outcomes is halved until it is no larger


def refined_partition(belief: Belief) -> Partition:
    """Halve boxes across their longest side until each is free, untried, blocked or small.

    A box has both outcomes if its samples do, or if a culprit's surface seems to pass through it.
    """
    space, poses, contacts = belief.space, belief.experience.poses, belief.experience.contacts
    partition = Partition.whole(np.array([space.lower, space.upper]))
    homes = np.zeros(len(poses), dtype=int)
    while True:
        count, sides = len(partition), partition.extents / space.radian
        longest = sides.max(axis=1)
        touched, visits = np.bincount(homes[contacts], None, count), np.bincount(homes, None, count)
        minority = np.minimum(touched, visits - touched)
        is_mixed = (minority > 0) | (np.abs(belief.to_culprits(partition.centres)) < longest / 2)
        allowed = np.select([is_mixed, touched > 0], [_MIXED_SIDE, _BLOCKED_SIDE], np.inf)
        boxes = np.flatnonzero((longest > allowed) | (count < _STARTING_BOXES))
        # With too little room left, the boxes whose samples disagree most come first.
        boxes = boxes[np.argsort(-minority[boxes], kind="stable")][: MAX_BOXES - count]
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
