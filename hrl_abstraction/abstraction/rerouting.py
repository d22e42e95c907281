"""A new route from an old one, when the arm, the goal or the scene has moved a little."""

import numpy as np

from hrl_abstraction.abstraction.joint_graph import Route, relaxed_route, route_through
from hrl_abstraction.abstraction.paths import length, resample
from hrl_abstraction.abstraction.route_map import SPACING
from hrl_abstraction.abstraction.routes.finding import LEAST_ROOM, find_path
from hrl_abstraction.abstraction.routes.margin import survey
from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.scenario import Scenario

WELL_MET = 0.7  # of the goal's tolerance; a route that ends within it needs no new end
_FARTHEST = 0.5  # rad that a route's end may move. For more, a planner may find a better one.
_COARSE = 0.15  # rad between the poses that are kept
_EASING = 1.0  # rad by which a joint at its stop is drawn in, for each that an end moves
_CROWDED = 1.75  # the cost of a radian at half the margin from a thing or a stop
_ROOM, _TRIES = 0.012, 600  # m; poses, which take about a millisecond


def rest_of(route: Floats, pose: Floats, radian: Floats) -> Floats:
    """From a pose, along what is left of a route."""
    nearest = int(np.square((route - pose) / radian).sum(axis=1).argmin())
    return np.vstack([pose, route[min(nearest + 1, len(route) - 1) :]])


def mended(scenario: Scenario, old: Floats) -> Route | None:
    """From the scenario's start to its goal, near the old route's poses. None if that is hard."""
    robot, goal, collider = scenario.robot, scenario.goal, scenario.collider
    end = old[-1:]
    if goal.misses(robot, end)[0] > WELL_MET:
        end = goal.joint_poses(robot, end)
        if not len(end) or (moved := length(np.vstack([old[-1], end]), robot.radian)) > _FARTHEST:
            return None
        end = _eased(scenario, end, moved)
    kept = resample(rest_of(old, scenario.start, robot.radian), robot.radian, _COARSE)
    path = np.vstack([scenario.start, kept[2:-2], end])
    rooms = survey(*collider.tables, path)[2]
    if not rooms.min() > min(_ROOM / 3, *rooms[[0, -1]] / 2) > 0 or collider.touches(path[None]):
        return searched(scenario, end[0])
    if len(path) == 2:  # to relax a short hop that has room would only undo the easing
        hop = resample(path, robot.radian, SPACING)
        if survey(*collider.tables, hop)[0].max() < _CROWDED:
            return route_through(scenario, hop)
    return relaxed_route(scenario, path, float(min(_ROOM, rooms.min())))


def searched(scenario: Scenario, end: Floats) -> Route | None:
    """From the scenario's start to one pose at its goal, by a short search."""
    ends, tables = np.array([scenario.start, end]), scenario.collider.tables
    rooms = survey(*tables, ends)[2]
    if rooms.min() <= LEAST_ROOM or scenario.collider.at_stop(ends).any():
        return None
    path, _, room = find_path(*tables, ends, np.zeros(2), rooms, _ROOM, _TRIES, 0)
    return relaxed_route(scenario, path, room) if len(path) else None


def _eased(scenario: Scenario, end: Floats, moved: float) -> Floats:
    """(1, joints) drawn towards mid-range, or a spare joint would drift to its stop in time."""
    robot = scenario.robot
    off_middle = (2 * end - robot.lower - robot.upper) / (robot.upper - robot.lower)
    guess = end - _EASING * moved * off_middle * np.abs(off_middle) * robot.radian
    return np.vstack([scenario.goal.joint_poses(robot, guess), end])[:1]
