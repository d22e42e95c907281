"""The follower in a graph."""

from typing import Any

import numpy as np

from hrl_abstraction.control.exported.arm import Arm
from hrl_abstraction.control.exported.maps import descent
from hrl_abstraction.control.exported.tensors import Tensor, norm, row_of, where
from hrl_abstraction.control.follower import Follower
from hrl_abstraction.control.kernels.curve import STEP, Curve
from hrl_abstraction.control.kernels.steering import ASTRAY

_SLOPE = np.diag([1.0, 2, 3], -1)  # takes the powers 0 to 3 of a number to their derivatives
_ORDERS = np.array([np.eye(4), _SLOPE, _SLOPE @ _SLOPE])


def follow(follower: Follower, pose: Tensor, velocities: Tensor, extra: Any = 0.0) -> Tensor:
    """As calling it."""
    (radian, period, damping, lead, _), curve = follower.law, follower.curve
    arm, speeds, end = Arm(follower.robot), velocities / radian, curve.breaks[-1]
    along, back = _way_back(follower, pose)
    here = _place(curve, along)
    speed = (speeds * here[1]).sum().at_least(0)
    push = _push(follower, along, speed, (1 - norm(back) / ASTRAY).at_least(0))
    if lead:
        ahead = _place(curve, (along + (speed + push * lead).at_least(0) * lead).at_most(end))
        goals = pose + (ahead[0] - here[0] + back / 2) * radian
        return goals + extra + arm.sag(goals)
    ahead = _place(curve, (along + speed * (period / 2)).at_most(end))
    correction = (damping / 2) ** 2 * back - damping * (speeds - speed * here[1])
    wanted = (push * ahead[1] + speed * speed * ahead[2] + correction) * radian + extra
    return arm.efforts_within_limits(pose, velocities, wanted, period, midway=True)


def _way_back(follower: Follower, pose: Tensor) -> tuple[Tensor, Tensor]:
    curve, scaled = follower.curve, pose / follower.law.radian
    nearest = row_of(_alongs(curve), norm(scaled - curve.points.T).argmin())
    place = _place(curve, nearest)
    beyond = ((scaled - place[0]) * place[1]).sum().clip(-STEP, STEP)
    along = (nearest + beyond).clip(0, curve.breaks[-1])
    back = _place(curve, along)[0] - scaled
    apart = norm(back)
    slope = descent(follower.value_map, pose)[1]
    back = where(apart > follower.law.tube, -apart * slope, back)
    return along, back / (apart / ASTRAY).at_least(1)


def _push(follower: Follower, along: Tensor, speed: Tensor, pace: Tensor) -> Tensor:
    law, timing, alongs = follower.law, follower.timing, _alongs(follower.curve)

    def top_speed(along: Tensor) -> Tensor:
        point = (along > alongs[1:-1]).count()
        share = ((along - row_of(alongs, point)) / follower.curve.step).clip(0, 1)
        return row_of(timing.speeds, point) + share * row_of(np.diff(timing.speeds), point)

    now, soon = top_speed(along), top_speed(along + speed * law.period)
    push = pace * (soon - now) / law.period + law.damping * (pace * now - speed)
    point = (along > alongs[1:]).count()
    capped = speed.at_most(row_of(timing.speeds, point))
    excess = row_of(timing.by_speed, point) * (capped * capped) - row_of(timing.at_rest, point)
    return push.at_most(-excess.max())


def _place(curve: Curve, along: Tensor) -> Tensor:
    """(3, joints) the pose, the heading and the bend."""
    piece = (along > np.append(curve.breaks[1:-1], np.inf)).count()
    powers = (along - row_of(curve.breaks, piece)) ** np.arange(4)
    return _ORDERS @ powers @ row_of(curve.terms, piece)


def _alongs(curve: Curve) -> np.ndarray:
    return curve.step * np.arange(curve.points.shape[1])
