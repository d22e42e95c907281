"""The whole-arm abstraction: collision-free poses, and the cost from each to reach the goal."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from hrl_abstraction.abstraction.goal_poses import goal_poses
from hrl_abstraction.abstraction.paths import costs_along, length
from hrl_abstraction.abstraction.route_map import LOOKAHEAD, OFF_ROUTE, SPACING, TUBE, cone_map
from hrl_abstraction.abstraction.routes.band import GOAL_DWELL, MISS, relaxed
from hrl_abstraction.abstraction.routes.finding import LEAST_ROOM, find_path
from hrl_abstraction.abstraction.routes.margin import survey
from hrl_abstraction.abstraction.routes.surroundings import surroundings
from hrl_abstraction.abstraction.value_map import SmoothValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import Cause, NoRouteError
from hrl_abstraction.world.faults import contact_cure, goal_fault, start_fault
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

_TIGHT, _WIDE = 0.002, 0.015  # m of clearance: an arm crawls, and goes at full speed
_LEVER = 0.5  # of the reach: about how far a radian moves the hand
_ROOM = 0.012  # m that the first search asks for
_FIRST_TRIES, _PATIENCE = 2000, 100  # poses: in the first search, and to improve on a path
_DETOUR = 1.2  # times the direct distance, and a radian more, over which a way is long
_NODES_PER_JOINT = 8  # tried round the route


@dataclass(frozen=True)
class Route:
    """A contact-free path from the start to the goal.

    Attributes:
        poses: (n, joints), at most `SPACING` apart.
        clearance: (n,) metres to the floor and the obstacles, up to the planner's margin.
        costs: (n,) what remains to the end.
    """

    poses: Floats
    clearance: Floats
    costs: Floats


class _Found(NamedTuple):
    """What `find_path` returns."""

    path: Floats
    cost: float
    room: float


@dataclass(frozen=True)
class JointGraph:
    """Finds a route first, relaxes it, and maps only the poses round it.

    It knows the arm's geometry and the obstacles, but no dynamics. The same scenario always gives
    the same map.

    Attributes:
        max_poses: How many poses the search may try before it gives up.
        max_batches: Of `goal_poses`, if not all. The first two come from one quick look.
    """

    max_poses: int = 1_000_000
    max_batches: int | None = None

    def solve(self, scenario: Scenario) -> SmoothValueMap:
        """The map of its `route`."""
        return map_round(scenario, self.route(scenario))

    def route(self, scenario: Scenario) -> Route:
        """The best path found from the start, or a NoRouteError."""
        searches = self._searches(scenario, _ROOM, _PATIENCE)
        best = next(found for found in searches if len(found.path))
        if best.cost > _DETOUR * length(best.path[[0, -1]], scenario.robot.radian) + 1:
            # Other goal poses may have a better way.
            best = min(best, next(searches, best), key=lambda found: found.cost)
        return relaxed_route(scenario, best.path, best.room)

    def path(self, scenario: Scenario) -> Floats:
        """The (corners, joints) of the first free path found. It is short, but may pass close."""
        searches = self._searches(scenario, _ROOM / 3, patience=0)
        return next(found.path for found in searches if len(found.path))

    def _searches(self, scenario: Scenario, room: float, patience: int) -> Iterator[_Found]:
        """Ever longer ones, to more goal poses, and with less room for as long as they fail."""
        robot, collider = scenario.robot, scenario.collider
        ends = kinematics_of(robot).rows(scenario.start[None])
        spent, has_path = 0, False
        for more in islice(goal_poses(scenario), self.max_batches):
            ends = np.concatenate([ends, more])
            rates, _, rooms = survey(*collider.tables, ends)
            if rooms[0] <= LEAST_ROOM or collider.at_stop(ends[0]):
                raise _blocked_start(scenario)
            tries = min(spent + _FIRST_TRIES, self.max_poses - spent)
            if not (tries and (rooms[1:] > LEAST_ROOM).any()):
                continue
            staying = MISS * scenario.goal.misses(robot, ends) ** 2 + GOAL_DWELL * (rates - 1)
            found = _Found(
                *find_path(*collider.tables, ends, staying, rooms, room, tries, patience)
            )
            yield found
            spent, has_path = spent + tries, has_path or len(found.path) > 0
            room = room if has_path else max(room / 2, LEAST_ROOM)
        if not has_path:
            raise _why_not(scenario, ends[1:], spent)


def relaxed_route(scenario: Scenario, path: Floats, room: float) -> Route:
    """A shorter, smoother and roomier one than a path to the goal that has so many metres."""
    chain, tables = kinematics_of(scenario.robot).chain, scenario.collider.tables
    return route_through(scenario, relaxed(*tables, chain, scenario.goal.aim, path, room, SPACING))


def route_through(scenario: Scenario, poses: Floats) -> Route:
    """The route that has just these poses."""
    rates, clearance, _ = survey(*scenario.collider.tables, poses)
    return Route(poses, clearance, costs_along(poses, scenario.robot.radian, rates))


def map_round(scenario: Scenario, route: Route) -> SmoothValueMap:
    """The route's poses, and poses round it that have a way back to it."""
    robot, tables = scenario.robot, scenario.collider.tables
    nodes, aims, lengths = surroundings(
        *tables, route.poses, route.costs, TUBE, _NODES_PER_JOINT * robot.joint_count
    )
    next_costs = route.costs[aims]
    off_route = nodes, route.poses[aims], next_costs + OFF_ROUTE * lengths, next_costs
    room = _room_along(robot, route)
    return cone_map(robot.joint_names, robot.radian, route.poses, route.costs, room, off_route)


def _room_along(robot: Robot, route: Route) -> Floats:
    """From 0 where an arm must crawl to 1 where it may go at full speed.

    An arm that heads for a point L further on cuts a bend of curvature k by k L^2 / 2.
    """
    legs = np.diff(route.poses, axis=0) / robot.radian
    lengths = np.sqrt(np.square(legs).sum(axis=1)) + 1e-9
    turns = np.sqrt(np.square(np.diff(legs / lengths[:, None], axis=0)).sum(axis=1))
    bends = np.concatenate([[0.0], turns / lengths[1:], [0.0]]) + 1e-9
    sight = np.sqrt(route.clearance.clip(0) / (bends * _LEVER * kinematics_of(robot).reach))
    return np.minimum((route.clearance - _TIGHT) / (_WIDE - _TIGHT), 1.5 * sight / LOOKAHEAD - 0.5)


def _blocked_start(scenario: Scenario) -> NoRouteError:
    collider, start = scenario.collider, scenario.start
    almost = f"is all but blocked, as {collider.contact_at(start, LEAST_ROOM)}; leave 1 mm"
    return _no_route(scenario, "blocked start", "start", start_fault(collider, start) or almost)


def _why_not(scenario: Scenario, goals: Floats, tried: int) -> NoRouteError:
    collider, key = scenario.collider, scenario.goal.as_keys().known_keys()[0]
    if not len(goals):
        fault = goal_fault(collider, scenario.goal) or "is all but out of reach; move it"
        return _no_route(scenario, "unreachable goal", key, fault)
    clearances = collider.clearance(goals)
    if not tried:
        best = goals[clearances.argmax()]
        contact, cure = collider.contact_at(best, LEAST_ROOM), contact_cure(collider, best)
        fault = f"is blocked: every pose found that reaches it is in contact, and at best {contact}"
        return _no_route(scenario, "blocked goal", key, f"{fault}; {cure}")
    free = goals[clearances > 0]
    nearest = free[np.linalg.norm((free - scenario.start) / scenario.robot.radian, axis=1).argmin()]
    contact = collider.first_contact(np.array([scenario.start, nearest]))
    fault = f"no route was found among {tried:,} poses, and on the direct way {contact}"
    return _no_route(scenario, "time-out", "obstacles", f"{fault}; move the goal or an obstacle")


def _no_route(scenario: Scenario, cause: Cause, field: str, fault: str) -> NoRouteError:
    error = NoRouteError(f"{scenario.source}: {field}: {fault}")
    error.cause = cause
    return error
