"""The whole-arm abstraction: collision-free poses, and the cost from each to reach the target."""

from dataclasses import dataclass

import numpy as np

from hrl_abstraction.abstraction.paths import resample
from hrl_abstraction.abstraction.roadmap import Roadmap
from hrl_abstraction.abstraction.route import Route, goal_costs, smooth_route
from hrl_abstraction.abstraction.route_map import OFF_ROUTE, SPACING, route_map
from hrl_abstraction.abstraction.value_map import SmoothValueMap
from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.scenario import Scenario

_TIGHT, _WIDE = 0.002, 0.015  # m of clearance: an arm crawls, and goes at full speed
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
        roadmap.exit_costs += 0.5  # other goal poses are only for arms that are far off the route
        roadmap.add(route.poses[::-4], route.costs[::-4] / OFF_ROUTE)
        room, tree = (route.clearance - _TIGHT) / (_WIDE - _TIGHT), roadmap.solve()
        return route_map(
            robot.joint_names, robot.radian, route.poses, route.costs, room, roadmap.poses, tree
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


def _no_route(scenario: Scenario, roadmap: Roadmap) -> InputError:
    if np.isinf(roadmap.exit_costs).all():
        problem = "target: every pose found that reaches it is in contact"
    else:
        problem = f"obstacles: no route to the target was found among {len(roadmap.poses):,} poses"
    return InputError(f"{scenario.source}: {problem}; move the target or an obstacle")
