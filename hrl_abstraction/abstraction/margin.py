"""The cost of moving near things, which the joint graph and its route share."""

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.collision import Collider

MARGIN = 0.03  # m from an obstacle or the floor, within which moves cost more
SELF_MARGIN = 0.01  # m between links, some of which are always close
STOP_MARGIN = 0.15  # rad from a joint stop
PENALTY = 3.0  # a move that grazes something costs this much more than its length


def crowding(collider: Collider, poses: Floats, clearances: Floats) -> Floats:
    """(n, 2 + joints) how far into each margin the poses are: 0 outside it, 1 at contact."""
    robot = collider.robot
    to_stop = np.minimum(poses - robot.lower, robot.upper - poses) / robot.radian
    room = np.column_stack([clearances / [SELF_MARGIN, MARGIN], to_stop / STOP_MARGIN])
    return np.maximum(1 - room, 0.0)


def cost_rates(collider: Collider, poses: Floats, clearances: Floats) -> Floats:
    """(n,) the cost of moving one radian at each pose."""
    return 1 + PENALTY * np.square(crowding(collider, poses, clearances)).sum(axis=1)
