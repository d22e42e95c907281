"""Relax a free path like an elastic band: short, smooth, and with room on all sides.

Its knots minimise stretch, bending and crowding by Levenberg-Marquardt steps, each of which is
taken only if the path stays free. The start stays put, and the end slides among the goal's poses.
"""

import math

import numpy as np

from hrl_abstraction.abstraction.routes.margin import (
    PENALTY,
    STOP_MARGIN,
    gaps_in_margin,
    into_stop,
    margin_of,
)
from hrl_abstraction.abstraction.routes.space import (
    Space,
    between,
    copy_pose,
    distance,
    is_free,
    length_of,
    space_of,
)
from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.banded import solve_banded
from hrl_abstraction.geometry.chain import CHAIN, Chain
from hrl_abstraction.geometry.compiled import FLOAT, FLOATS_2D, allocating, compiled, entry
from hrl_abstraction.geometry.inverse import AIM, Aim, Scratch, add_aim, add_square, scratch_for
from hrl_abstraction.geometry.model import MODEL, WORK, Model, Work

MISS = 8.0  # cost of ending a whole tolerance from the goal
GOAL_DWELL = 0.3  # the last pose counts as this many radians of path, as the arm stays there
_BENDING = 0.03  # cost per radian of path, at a curvature of 1 / rad
_CORE, _CORE_PENALTY = 0.25, 10.0  # in this share of a margin, a stiffer spring joins in
_ROUNDS = ((3, 25), (1, 10))  # the knots' spacing, in final spacings, and the most steps
_LEAST_GAIN = 0.05  # rad; after a step that gains less, the round ends
_LONGEST_STEP = 0.2  # rad
_NEAR_ENOUGH = 0.3**2  # squared tolerances


@allocating
def subdivided(space: Space, path: Floats, spacing: float) -> Floats:
    """The same path, with knots added until none are more than `spacing` radians apart."""
    total = length_of(space.per_radian, path)
    knots, count = np.empty((2 * len(path) + int(total / spacing), path.shape[1])), 1
    copy_pose(path[0], knots[0])
    for corner in range(1, len(path)):
        leg = distance(space.per_radian, path[corner - 1], path[corner])
        parts = max(math.ceil(leg / spacing), 2 if len(path) == 2 else 1)
        for part in range(parts):
            between(path[corner - 1], path[corner], (part + 1) / parts, knots[count])
            count += 1
    return knots[:count]


@allocating
def _stiffness(count: int, spacing: float) -> Floats:
    """(count, 3) the band of one joint's springs, which resist stretching and bending."""
    stiffness = np.zeros((count, 3))
    springs = ((-1.0, 1.0, 0.0), 0.5 / spacing), ((1.0, -2.0, 1.0), _BENDING / spacing**3)
    for order, (stencil, weight) in enumerate(springs):
        for first in range(count - 1 - order):
            for i in range(order + 2):
                for k in range(order + 2 - i):
                    stiffness[first + i, k] += weight * stencil[i] * stencil[i + k]
    return stiffness


@compiled
def _add_springs(
    space: Space, knots: Floats, stiffness: Floats, band: Floats, pull: Floats
) -> float:
    count, joints = knots.shape
    cost = 0.0
    for knot in range(count):
        for k in range(min(3, count - knot)):
            spring, here, there = stiffness[knot, k], knot * joints, (knot + k) * joints
            for joint in range(joints):
                band[here + joint, k * joints] += spring
                # Each row of the stiffness sums to 0, so only differences matter.
                apart = (knots[knot + k, joint] - knots[knot, joint]) * space.per_radian[joint]
                pull[here + joint] -= spring * apart
                pull[there + joint] += spring * apart
                cost -= spring * apart**2
    return cost


@allocating
def _add_crowding(space: Space, knots: Floats, spacing: float, band: Floats, pull: Floats) -> float:
    count, joints = knots.shape
    cost, slopes = 0.0, np.empty(joints)
    for gap in gaps_in_margin(space.model, space.work, knots):
        weight, first = GOAL_DWELL if gap.pose == count - 1 else spacing, gap.pose * joints
        for penalty, share in ((PENALTY, 1.0), (_CORE_PENALTY, _CORE)):
            depth = 1 - gap.metres / (share * margin_of(gap))
            if depth > 0:
                for joint in range(joints):
                    slopes[joint] = -gap.slopes[joint] / space.per_radian[joint]
                    slopes[joint] /= share * margin_of(gap)
                add_square(band[first:], pull[first:], depth, slopes, penalty * weight)
                cost += penalty * weight * depth**2
    for knot in range(count):
        weight = PENALTY * (GOAL_DWELL if knot == count - 1 else spacing)
        for joint in range(joints):
            depth = into_stop(space.model.joints[joint], knots[knot, joint])
            if depth:
                band[knot * joints + joint, 0] += weight / STOP_MARGIN**2
                pull[knot * joints + joint] -= weight * depth / STOP_MARGIN
                cost += weight * depth**2
    return cost


@allocating
def _return_to_goal(chain: Chain, aim: Aim, pose: Floats, scratch: Scratch) -> float:
    """A step along the goal's poses leaves them, as they curve. Returns the squared miss."""
    band, pull = np.empty((len(pose), len(pose))), np.empty(len(pose))
    for correction in range(3):
        band.fill(0.0)
        pull.fill(0.0)
        miss = add_aim(chain, aim, pose, 1.0, 0.0, band, pull, scratch)[0]
        if miss < _NEAR_ENOUGH or correction == 2:
            break
        for joint in range(len(pose)):
            band[joint, 0] += 1.0
        solve_banded(band, pull)
        share = 1 - 0.5 * math.sqrt(_NEAR_ENOUGH / miss)
        for joint in range(len(pose)):
            pose[joint] += share * pull[joint] * chain.joints[joint].radian
    return float(miss)


@compiled
def _is_within_limits(space: Space, knots: Floats) -> bool:
    for knot in range(len(knots)):
        for joint in range(knots.shape[1]):
            limits = space.model.joints[joint]
            if not limits.lower < knots[knot, joint] < limits.upper:
                return False
    return True


@allocating
def _relax(space: Space, chain: Chain, aim: Aim, knots: Floats, steps: int) -> Floats:
    count, joints = knots.shape
    spacing = max(length_of(space.per_radian, knots) / (count - 1), 0.03)
    stiffness = _stiffness(count, spacing)
    band, pull = np.empty((count * joints, 2 * joints + 1)), np.empty(count * joints)
    scratch, last = scratch_for(chain, aim), (count - 1) * joints
    tried, step, longest = knots.copy(), np.empty(0), _LONGEST_STEP
    cost, allowed_miss, share = np.inf, 0.0, 1.0
    for attempt in range(steps + 1):
        band.fill(0.0)
        pull.fill(0.0)
        miss = add_aim(chain, aim, tried[-1], MISS, 0.0, band[last:], pull[last:], scratch)[0]
        allowed_miss = allowed_miss if attempt else max(miss, 0.6**2)
        new_cost = MISS * miss + _add_crowding(space, tried, spacing, band, pull)
        new_cost += _add_springs(space, tried, stiffness, band, pull)
        is_better = new_cost < cost and miss <= allowed_miss and _is_within_limits(space, tried)
        if is_better and (not attempt or is_free(space, tried)):
            gain, cost = cost - new_cost, new_cost
            knots, tried = tried, knots
            if gain < _LEAST_GAIN or attempt == steps:
                break
            for row in range(len(pull)):
                band[row, 0] += 0.05 + (1 - longest / _LONGEST_STEP) * 2
            solve_banded(band[joints:], pull[joints:])
            step, farthest = pull.copy(), 1e-12
            for row in range(joints, len(step)):
                farthest = max(farthest, abs(step[row]))
            share = min(1.0, longest / farthest)
            longest = min(_LONGEST_STEP, 2 * longest)
        elif attempt:
            share, longest = share / 3, longest / 3
        else:
            break
        for knot in range(1, count):
            for joint in range(joints):
                move = share * step[knot * joints + joint] / space.per_radian[joint]
                tried[knot, joint] = knots[knot, joint] + move
        _return_to_goal(chain, aim, tried[-1], scratch)
    return knots


@entry(MODEL, WORK, CHAIN, AIM, FLOATS_2D, FLOAT, FLOAT)
def relaxed(
    model: Model, work: Work, chain: Chain, aim: Aim, path: Floats, room: float, spacing: float
) -> Floats:
    """A better path than one that has this `room`, with knots at most `spacing` radians apart."""
    space = space_of(model, work, room / 3, 0)
    for coarseness, steps in _ROUNDS:
        path = _relax(space, chain, aim, subdivided(space, path, coarseness * spacing), steps)
    return subdivided(space, path, spacing)
