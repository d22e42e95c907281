"""The whole-arm abstraction: collision-free poses, and the cost from each to reach the target."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from hrl_abstraction.abstraction.roadmap import Roadmap
from hrl_abstraction.abstraction.route import SPACING, Route, goal_costs, resample, smooth_route
from hrl_abstraction.abstraction.value_map import SmoothValueMap, value_of_cost
from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.scenario import Scenario

LOOKAHEAD = 0.3  # rad from a state to its waypoint, where there is room
_TUBE = 0.35  # rad round the route in which only its own poses are states
_OFF_ROUTE = 1.3  # unsmoothed ways cost this much more, so that none lures an arm off the route
_ROOMY = 0.012  # m of clearance at which a route is good enough to stop looking for a wider one
_START = 0  # the first node


@dataclass(frozen=True)
class JointGraph:
    """Samples poses, finds a route among them, samples again near it, and smooths it.

    It knows the arm's geometry and the obstacles, but no dynamics. The same scenario always gives
    the same map.

    Attributes:
        max_poses: How large the graph may grow before the search gives up.
    """

    max_poses: int = 20_000

    def route(self, scenario: Scenario) -> Route:
        """The best path found from the start, or an InputError if there is none."""
        return self._search(scenario)[1]

    def solve(self, scenario: Scenario) -> SmoothValueMap:
        """The route's poses, and every sampled pose that has a way to the target."""
        roadmap, route = self._search(scenario)
        robot = scenario.robot
        ahead = _waypoint_indices(route)
        samples = len(roadmap.poses)
        roadmap.exit_costs += 0.5  # other goal poses are only for arms that are far off the route
        roadmap.add(route.poses[::-4], route.costs[::-4] / _OFF_ROUTE)
        tree = roadmap.solve()
        apart = KDTree(route.poses / robot.radian).query(roadmap.poses[:samples] / robot.radian)[0]
        kept = np.flatnonzero(np.isfinite(tree.costs[:samples]) & (apart > _TUBE))
        nexts = np.where(tree.successors[kept] >= 0, tree.successors[kept], kept)
        centres = np.vstack([route.poses, roadmap.poses[kept]])
        waypoints = np.vstack([route.poses[ahead], roadmap.poses[nexts]])
        costs = np.append(route.costs, _OFF_ROUTE * tree.costs[kept])
        drops = costs - np.append(route.costs[ahead], _OFF_ROUTE * tree.costs[nexts])
        distances = np.linalg.norm((waypoints - centres) / robot.radian, axis=1)
        return SmoothValueMap(
            coordinates=robot.joint_names,
            centres=centres,
            extents=np.tile(LOOKAHEAD * robot.radian, (len(centres), 1)),
            values=value_of_cost(costs),
            costs=costs,
            waypoints=waypoints,
            rates=LOOKAHEAD
            * np.divide(drops, distances, out=np.ones(len(costs)), where=distances > 0),
        )

    def _search(self, scenario: Scenario) -> tuple[Roadmap, Route]:
        rng, robot = np.random.default_rng(0), scenario.robot
        batch = 60 * robot.joint_count**2
        roadmap = Roadmap(scenario.collider)
        roadmap.add(np.vstack([scenario.start, random_poses(robot, batch, rng)]))
        routes: list[Route] = []
        while True:
            goals = _add_goals(roadmap, scenario, 10 * robot.joint_count**2, rng)
            roadmap.join(np.array(_START), goals)
            if (path := roadmap.best_path(_START)) is not None:
                along = resample(roadmap.poses[path], robot.radian, SPACING)
                roadmap.add(_scatter(scenario, along, batch // 3, rng))
                routes.append(smooth_route(scenario, roadmap.poses[roadmap.best_path(_START)]))
                best = min(routes, key=lambda route: route.total)
                # The ends are where they must be, so only the way between can be made wider.
                enough = min(_ROOMY, 0.9 * best.clearance[0], 0.9 * best.clearance[-1])
                if best.clearance.min() >= enough or len(routes) == 2:
                    return roadmap, best
            elif len(roadmap.poses) > self.max_poses or batch > 4 * self.max_poses:
                raise _no_route(scenario, roadmap)
            else:
                roadmap.add(_scatter(scenario, _smaller_side(roadmap), batch, rng))
            roadmap.add(random_poses(robot, batch, rng))
            batch = batch * 3 // 2


def _add_goals(roadmap: Roadmap, scenario: Scenario, count: int, rng: np.random.Generator) -> Ints:
    """Poses with the tip on the target, and some with it elsewhere within tolerance."""
    guesses = np.vstack([scenario.start, random_poses(scenario.robot, count - 1, rng)])
    offsets = rng.normal(size=(count, len(scenario.target)))
    offsets *= scenario.tolerance / np.linalg.norm(offsets, axis=1, keepdims=True)
    offsets *= rng.uniform(0.3, 0.9, (count, 1)) * (np.arange(count) % 4 == 3)[:, None]
    poses = kinematics_of(scenario.robot).reach_for(scenario.target + offsets, guesses)[0]
    poses = poses[
        np.linalg.norm(scenario.tips(poses) - scenario.target, axis=1) < scenario.tolerance
    ]
    # Goals that coincide would be each other's only neighbours.
    distinct = np.unique(np.round(poses / scenario.robot.radian / 0.1), axis=0, return_index=True)[
        1
    ]
    return roadmap.add(poses[distinct], goal_costs(scenario, poses[distinct]))


def _scatter(scenario: Scenario, poses: Floats, count: int, rng: np.random.Generator) -> Floats:
    """New poses from 0.05 to 0.6 rad away from these."""
    directions = rng.normal(size=(count, poses.shape[1])) / np.sqrt(poses.shape[1])
    moves = directions * rng.uniform(0.05, 0.6, (count, 1)) * scenario.robot.radian
    return poses[rng.integers(len(poses), size=count)] + moves


def _smaller_side(roadmap: Roadmap) -> Floats:
    """With start and goals apart, the poses on the side with fewer, where a way out is sought."""
    sides = (np.array([_START]), np.flatnonzero(np.isfinite(roadmap.exit_costs)))
    members = [roadmap.component_of(side) for side in sides if len(side)]
    return roadmap.poses[min(members, key=np.count_nonzero)]


def _waypoint_indices(route: Route) -> Ints:
    """Look less far ahead where it is tight: that cuts fewer corners, and slows the arm down."""
    last, reach = len(route.poses) - 1, round(LOOKAHEAD / SPACING)
    coming = np.minimum(np.arange(last + 1)[:, None] + np.arange(reach + 1), last)
    room = route.clearance[coming].min(axis=1)
    steps = np.round(np.interp(room, [0.002, 0.015], [reach / 3, reach])).astype(int)
    return np.minimum(np.arange(last + 1) + steps, last)


def _no_route(scenario: Scenario, roadmap: Roadmap) -> InputError:
    if np.isinf(roadmap.exit_costs).all():
        problem = "target: every pose found that reaches it is in contact"
    else:
        problem = f"obstacles: no route to the target was found among {len(roadmap.poses):,} poses"
    return InputError(f"{scenario.source}: {problem}; move the target or an obstacle")
