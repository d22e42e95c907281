"""A policy's observations, in the order of `Observer.names`."""

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.chain import CHAIN, Chain, place_frames
from hrl_abstraction.geometry.compiled import FLOAT, FLOATS, FLOATS_2D, SINGLES_2D, entry

COST_SCALE = 2.0  # rad


@entry(CHAIN, FLOAT, FLOAT, FLOATS_2D, FLOATS_2D, FLOATS_2D, SINGLES_2D)
def observe_arms(
    chain: Chain,
    cruise: float,
    reach: float,
    targets: Floats,
    poses: Floats,
    speeds: Floats,
    seen: Floats,
) -> None:
    """Fill the first columns of `seen`: four for each joint, and one for each axis of a target."""
    joints, frames = len(chain.joints), np.empty((len(chain.axes) + 2, 4, 3))
    for arm in range(len(poses)):
        for index in range(joints):
            joint, position = chain.joints[index], poses[arm, index]
            middle, half_range = (joint.upper + joint.lower) / 2, (joint.upper - joint.lower) / 2
            seen[arm, index] = (position - middle) / half_range
            seen[arm, joints + index] = np.sin(position / joint.radian)
            seen[arm, 2 * joints + index] = np.cos(position / joint.radian)
            seen[arm, 3 * joints + index] = speeds[arm, index] / (cruise * joint.radian)
        place_frames(chain, poses[arm], frames)
        target = targets[arm % len(targets)]
        for axis in range(len(target)):
            seen[arm, 4 * joints + axis] = (frames[-1, 3, axis] - target[axis]) / reach


@entry(FLOATS, FLOATS_2D, FLOATS_2D, SINGLES_2D)
def observe_map(costs: Floats, slopes: Floats, slopes_ahead: Floats, seen: Floats) -> None:
    """Fill the last columns of `seen`: two for each joint, and the cost."""
    joints = slopes.shape[1]
    first = seen.shape[1] - 2 * joints - 1
    for arm in range(len(costs)):
        for joint in range(joints):
            seen[arm, first + joint] = slopes[arm, joint]
            seen[arm, first + joints + joint] = slopes_ahead[arm, joint] - slopes[arm, joint]
        seen[arm, -1] = np.tanh(costs[arm] / COST_SCALE)
