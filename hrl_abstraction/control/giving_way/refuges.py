"""Where an arm can get out of the way: back, on along its route, or aside in any direction."""

from collections.abc import Sequence

import numpy as np

from hrl_abstraction.abstraction.paths import along, between
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.giving_way.courses import Course, course_along, top_pushes
from hrl_abstraction.control.giving_way.danger import AHEAD, Danger
from hrl_abstraction.world.scenario import Scenario

_MARKS = np.linspace(0.0, 1.4, 15)  # rad along each way
_STOPS = np.array([2, 6, 14])  # the marks at which it may end
_ASIDE, _FINALISTS = 24, 3
_LENGTH_PRICE = 0.1  # risk per radian
_ROOM = 0.008  # m from what stands


def best_refuge(
    scenario: Scenario,
    danger: Danger,
    braking: tuple[Floats, Floats],
    known_ways: Sequence[Floats],
    rng: np.random.Generator,
) -> tuple[float, Course] | None:
    """The least risk that was found, and its course, which begins where the arm can stop.

    Args:
        braking: The (n,) seconds and (n, joints) poses of that stop.
        known_ways: Paths from about there that are worth a try, beside random ones.
    """
    robot, (times, poses) = scenario.robot, braking
    origin, until_stop = poses[-1], np.searchsorted(AHEAD, times[-1])
    headings = rng.normal(size=(_ASIDE, robot.joint_count))
    headings *= robot.radian / np.linalg.norm(headings, axis=1, keepdims=True)
    known = [along(np.vstack([origin, way]), robot.radian, _MARKS) for way in known_ways]
    ways = np.array([*known, *(origin + _MARKS[:, None] * headings[:, None])])
    rows, ends = np.unique(_free_ends(scenario, ways), axis=0).T
    if not len(rows):
        return None
    motions = np.empty((len(rows), len(AHEAD), robot.joint_count))
    seconds = AHEAD[until_stop:] - times[-1]
    motions[:, :until_stop] = between(AHEAD[:until_stop], times, poses)
    motions[:, until_stop:] = _roughly_timed(scenario, ways[rows], _MARKS[ends], seconds)
    prices, found = _LENGTH_PRICE * _MARKS[ends], []
    for index in (danger.risks(motions) + prices).argsort()[:_FINALISTS]:
        course = course_along(scenario, ways[rows[index], : ends[index] + 1])
        motions[index, until_stop:] = course.poses_at(seconds, origin, 0 * origin)
        found.append((float(danger.risks(motions[index]) + prices[index]), course))
    return min(found, key=lambda each: each[0])


def _free_ends(scenario: Scenario, ways: Floats) -> np.ndarray:
    """(n, 2) a way's row and a mark, for each stop, or as near to it as there is room."""
    collider, (count, marks, joints) = scenario.collider, ways.shape
    rooms = collider.clearance(ways.reshape(-1, joints)).reshape(count, marks)
    inside = 0.05 * scenario.robot.radian
    is_tight = (rooms < min(_ROOM, 0.9 * rooms[0, 0])) | collider.at_stop(ways + inside)
    is_tight = (is_tight | collider.at_stop(ways - inside))[:, 1:]
    legs = (ways[:, :-1].reshape(-1, joints), ways[:, 1:].reshape(-1, joints))
    is_shut = np.logical_or.accumulate(is_tight, axis=1)
    is_shut |= collider.blocked(*legs, known=is_shut.ravel()).reshape(is_shut.shape)
    ends = np.minimum(_STOPS, np.logical_and.accumulate(~is_shut, axis=1).sum(axis=1)[:, None])
    return np.column_stack([np.nonzero(ends)[0], ends[ends > 0]])


def _roughly_timed(scenario: Scenario, ways: Floats, lengths: Floats, seconds: Floats) -> Floats:
    """(ways, seconds, joints) from rest, with no thought for bends or braking."""
    robot, step = scenario.robot, _MARKS[1]
    headings = (ways[:, 1] - ways[:, 0]) / step
    pushes = top_pushes(robot, ways[0, 0], headings)[:, None]
    fastest = np.minimum(robot.speed_limit, robot.profile.cruise_speed * robot.radian)
    speeds = 1 / np.abs(headings / fastest).max(axis=1, keepdims=True, initial=1e-9)
    rising = np.minimum(seconds, speeds / pushes)
    marks = np.minimum(pushes * rising * (seconds - rising / 2), lengths[:, None]) / step
    before = np.minimum(marks.astype(int), len(_MARKS) - 2)
    low, high = (np.take_along_axis(ways, (before + k)[..., None], axis=1) for k in (0, 1))
    return np.asarray(low + (marks - before)[..., None] * (high - low))
