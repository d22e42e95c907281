"""Inverse kinematics, for any aim that is linear in the tip's state, from 16 guesses at once.

The terms of a step are written once, for arrays of numbers and for arrays of `Lanes`.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import types

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.banded import solve_banded
from hrl_abstraction.geometry.chain import CHAIN, POSE_SIZE, Chain, tip_state
from hrl_abstraction.geometry.compiled import FLOATS, FLOATS_2D, allocating, compiled, entry
from hrl_abstraction.geometry.lanes import (
    WIDTH,
    Bits,
    as_lanes,
    larger,
    root,
    smaller,
    splat,
    where,
)

_STEPS = 40
_STOP_ROOM = 0.002  # rad that a solution keeps from each stop, if the joint's range allows
_LONGEST_STEP = 0.8  # rad
_EXACT = 1e-5  # squared tolerances


class Aim(NamedTuple):
    """`matrix @ tip state - target` should vanish. `radii` is each row's tolerance, in metres."""

    matrix: Floats
    target: Floats
    radii: Floats


class Scratch(NamedTuple):
    """Room for `add_aim` to work in. `target` is the aim's, or one near it."""

    target: Floats
    frames: Floats
    state: Floats
    slopes: Floats
    row: Floats


AIM = types.NamedTuple([FLOATS_2D, FLOATS, FLOATS], Aim)


@allocating
def scratch_for(chain: Chain, aim: Aim) -> Scratch:
    """For one pose."""
    joints = len(chain.joints)
    frames, size = np.empty((len(chain.axes) + 2, 4, 3)), POSE_SIZE + joints
    return Scratch(aim.target, frames, np.empty(size), np.empty((joints, size)), np.empty(joints))


@compiled
def add_square(band: Floats, pull: Floats, residual: Any, slopes: Floats, weight: Any) -> None:
    """Add the Gauss-Newton terms of `weight * residual ** 2` to a system for `solve_banded`."""
    for i in range(len(slopes)):
        scaled, later = weight * slopes[i], slopes[i:]
        pull[i] -= scaled * residual
        for k in range(len(later)):
            band[i, k] += scaled * later[k]


@compiled
def add_aim(
    chain: Chain,
    aim: Aim,
    pose: Floats,
    weight: float,
    blur: Any,
    band: Floats,
    pull: Floats,
    scratch: Scratch,
) -> tuple[Any, Any]:
    """Add the aim's terms for a step in radians, with each tolerance wider by `blur` metres.

    Returns the squared miss in tolerances, and in metres.
    """
    target, frames, state, slopes, row = scratch
    tip_state(chain, pose, frames, state, slopes)
    miss = error = 0 * blur
    for condition in range(len(target)):
        residual = -target[condition]
        for joint in range(len(pose)):
            row[joint] = 0.0
        for column in range(aim.matrix.shape[1]):
            factor = aim.matrix[condition, column]
            if factor:
                residual += factor * state[column]
                for joint in range(len(pose)):
                    row[joint] += factor * chain.joints[joint].radian * slopes[joint, column]
        radius, squared = aim.radii[condition] + blur, residual * residual
        add_square(band, pull, residual, row, weight / (radius * radius))
        miss, error = miss + squared * aim.radii[condition] ** -2, error + squared
    return miss, error


@compiled
def _advance(chain: Chain, pose: Floats, step: Floats, held: Floats, moving: Bits) -> None:
    """Take a step, and note the side on which each joint was held back by its stop."""
    longest = splat(_LONGEST_STEP)
    for index in range(len(pose)):
        longest = larger(longest, abs(step[index]))
    for index in range(len(pose)):
        joint = chain.joints[index]
        room = min(_STOP_ROOM * joint.radian, (joint.upper - joint.lower) / 4)
        move = step[index] * (joint.radian * _LONGEST_STEP) / longest
        wanted = pose[index] + where(moving & (abs(move) < np.inf), move, 0)
        if joint.wraps:  # past one stop, the same angle may lie within the other
            wanted -= where(wanted > max(joint.upper, joint.lower + math.tau), math.tau, 0)
            wanted += where(wanted < min(joint.lower, joint.upper - math.tau), math.tau, 0)
        pose[index] = smaller(larger(wanted, joint.lower + room), joint.upper - room)
        held[index] = wanted - pose[index]


@compiled
def _descend(
    chain: Chain, aim: Aim, pose: Floats, held: Floats, band: Floats, pull: Floats, scratch: Scratch
) -> None:
    """Far off, every row counts alike and steps are damped. Near the end they are Newton's own."""
    blur, before, moving = splat(0.1), splat(np.inf), (1 << WIDTH) - 1
    for step in range(_STEPS):
        for index in range(len(pose)):
            pull[index] = 0.0
            for column in range(len(pose)):
                band[index, column] = 0.0
        miss, error = add_aim(chain, aim, pose, 1.0, blur, band, pull, scratch)
        is_stuck = (error > 0.99 * before) & (before >= error) & (step > 5) * moving
        moving &= (miss > _EXACT) & ~is_stuck
        if not moving:
            break
        for index in range(len(pose)):
            is_pressed = (held[index] * pull[index] > 0) & (step > 0) * moving
            damping = 1e-6 * band[index, 0] + 0.003 * smaller(miss, 1) + 1e-6
            band[index, 0] += where(is_pressed, 1e12, damping)
        solve_banded(band, pull)
        _advance(chain, pose, pull, held, moving)
        blur, before = 0.5 * root(error), error


@entry(CHAIN, AIM, FLOATS_2D, FLOATS_2D)
def reach_for(chain: Chain, aim: Aim, slacks: Floats, poses: Floats) -> None:
    """Move each pose, within the limits, until it meets the aim or gets no nearer.

    `slacks` has rows for the first poses, or none: how many tolerances off the target each aims.
    """
    joints, size = poses.shape[1], POSE_SIZE + poses.shape[1]
    target = np.empty((len(aim.target), WIDTH), np.float32)
    vectors = np.empty((4, joints, WIDTH), np.float32)
    pose, held, pull, row = (
        as_lanes(vectors[0]),
        as_lanes(vectors[1]),
        as_lanes(vectors[2]),
        as_lanes(vectors[3]),
    )
    band = as_lanes(np.empty((joints, joints, WIDTH), np.float32))
    scratch = Scratch(
        as_lanes(target),
        as_lanes(np.empty((len(chain.axes) + 2, 4, 3, WIDTH), np.float32)),
        as_lanes(np.empty((size, WIDTH), np.float32)),
        as_lanes(np.empty((joints, size, WIDTH), np.float32)),
        row,
    )
    for first in range(0, len(poses), WIDTH):
        for lane in range(WIDTH):
            index = min(first + lane, len(poses) - 1)
            for joint in range(joints):
                vectors[0, joint, lane] = poses[index, joint]
            for condition in range(len(target)):
                slack = slacks[index, condition] if index < len(slacks) else 0.0
                target[condition, lane] = aim.target[condition] + slack * aim.radii[condition]
        _descend(chain, aim, pose, held, band, pull, scratch)
        for index in range(first, min(first + WIDTH, len(poses))):
            for joint in range(joints):
                poses[index, joint] = vectors[0, joint, index - first]
