"""Inverse kinematics, for any aim that is linear in the tip's state."""

from typing import NamedTuple

import numpy as np
from numba import types

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.banded import solve_banded
from hrl_abstraction.geometry.chain import CHAIN, POSE_SIZE, Chain, tip_state
from hrl_abstraction.geometry.compiled import FLOATS, FLOATS_2D, allocating, compiled, entry

_STEPS = 30
_STOP_ROOM = 0.002  # rad that a solution keeps from each stop, if the joint's range allows
_LONGEST_STEP = 0.8  # rad
_EXACT = 1e-6  # squared tolerances


class Aim(NamedTuple):
    """`matrix @ tip state - target`, in tolerances, should vanish."""

    matrix: Floats
    target: Floats


class Scratch(NamedTuple):
    """Room for `add_aim` to work in."""

    frames: Floats
    state: Floats
    slopes: Floats
    row: Floats


AIM = types.NamedTuple([FLOATS_2D, FLOATS], Aim)


@allocating
def scratch_for(joints: int) -> Scratch:
    """For an arm with this many joints."""
    size = POSE_SIZE + joints
    frames = np.empty((joints + 2, 4, 3))
    return Scratch(frames, np.empty(size), np.empty((joints, size)), np.empty(joints))


@compiled
def add_square(band: Floats, pull: Floats, residual: float, slopes: Floats, weight: float) -> None:
    """Add the Gauss-Newton terms of `weight * residual ** 2` to a system for `solve_banded`."""
    for i in range(len(slopes)):
        scaled = weight * slopes[i]
        pull[i] -= scaled * residual
        for k in range(len(slopes) - i):
            band[i, k] += scaled * slopes[i + k]


@compiled
def add_aim(
    chain: Chain,
    aim: Aim,
    pose: Floats,
    weight: float,
    band: Floats,
    pull: Floats,
    scratch: Scratch,
) -> float:
    """Add the aim's terms, for a step in radians, and return its squared miss."""
    frames, state, slopes, row = scratch
    tip_state(chain, pose, frames, state, slopes)
    miss = 0.0
    for condition in range(len(aim.target)):
        residual = -aim.target[condition]
        for joint in range(len(pose)):
            row[joint] = 0.0
        for column in range(aim.matrix.shape[1]):
            factor = aim.matrix[condition, column]
            if factor:
                residual += factor * state[column]
                for joint in range(len(pose)):
                    row[joint] += factor * slopes[joint, column] * chain.joints[joint].radian
        add_square(band, pull, residual, row, weight)
        miss += residual**2
    return miss


@compiled
def _advance(chain: Chain, pose: Floats, step: Floats, held: Floats) -> None:
    """Take a step, and note the side on which each joint was held back by its stop."""
    longest = _LONGEST_STEP
    for move in step:
        longest = max(longest, abs(move))
    for index in range(len(pose)):
        joint = chain.joints[index]
        room = min(_STOP_ROOM * joint.radian, (joint.upper - joint.lower) / 4)
        wanted = pose[index] + step[index] * joint.radian * _LONGEST_STEP / longest
        pose[index] = min(max(wanted, joint.lower + room), joint.upper - room)
        held[index] = wanted - pose[index]


@entry(CHAIN, AIM, FLOATS_2D)
def reach_for(chain: Chain, aim: Aim, poses: Floats) -> None:
    """Move each pose, within the limits, until it meets the aim or gets no nearer."""
    count = poses.shape[1]
    scratch, band, pull = scratch_for(count), np.empty((count, count)), np.empty(count)
    held = np.empty(count)
    for row in range(len(poses)):
        pose, before = poses[row], np.inf
        held.fill(0.0)
        for step in range(_STEPS):
            band.fill(0.0)
            pull.fill(0.0)
            miss = add_aim(chain, aim, pose, 1.0, band, pull, scratch)
            if miss < _EXACT or (step > 5 and 0.99 * before < miss <= before):
                break
            before = miss
            for index in range(count):
                # Damping by the miss takes short steps far off, and Newton's own near the end.
                is_pressed = held[index] * pull[index] > 0
                band[index, 0] += 1e12 if is_pressed else 0.1 * miss + 1e-3
            solve_banded(band, pull)
            _advance(chain, pose, pull, held)
