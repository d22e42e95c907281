"""The value map of a graph in joint space, with its best route smoothed."""

import numpy as np
from scipy.spatial import KDTree

from hrl_abstraction.abstraction.paths import PathTree
from hrl_abstraction.abstraction.value_map import SmoothValueMap, value_of_cost
from hrl_abstraction.arrays import Floats

SPACING = 0.05  # rad between a route's poses
OFF_ROUTE = 1.3  # unsmoothed ways cost this much more, so that none lures an arm off the route
_LOOKAHEAD = 0.3  # rad from a state to its waypoint, where there is room
_TUBE = 0.35  # rad round the route in which only its own poses are states


def route_map(
    joint_names: tuple[str, ...],
    radian: Floats,
    route: Floats,
    route_costs: Floats,
    room: Floats,
    nodes: Floats,
    tree: PathTree,
) -> SmoothValueMap:
    """The route's poses as states, and the nodes away from it that have a way out.

    Args:
        route: (n, joints) poses, `SPACING` apart.
        room: (n,) from 0 where the route is tight to 1 where it is wide.
        nodes: (nodes, joints) the graph's poses.
        tree: Their ways out, in costs that are yet to be multiplied by `OFF_ROUTE`.
    """
    ahead = _waypoint_indices(room)
    apart = KDTree(route / radian).query(nodes / radian, distance_upper_bound=2 * _TUBE)[0]
    kept = np.flatnonzero(np.isfinite(tree.costs) & (apart > _TUBE))
    nexts = np.where(tree.successors[kept] >= 0, tree.successors[kept], kept)
    centres = np.vstack([route, nodes[kept]])
    waypoints = np.vstack([route[ahead], nodes[nexts]])
    costs = np.append(route_costs, OFF_ROUTE * tree.costs[kept])
    drops = costs - np.append(route_costs[ahead], OFF_ROUTE * tree.costs[nexts])
    distances = np.linalg.norm((waypoints - centres) / radian, axis=1)
    rates = np.divide(drops, distances, out=np.ones(len(costs)), where=distances > 0)
    extents = np.tile(_LOOKAHEAD * radian, (len(centres), 1))
    values = value_of_cost(costs)
    return SmoothValueMap(
        joint_names, centres, extents, values, costs, waypoints, _LOOKAHEAD * rates
    )


def _waypoint_indices(room: Floats) -> np.ndarray:
    """Look less far ahead where it is tight: that cuts fewer corners, and slows the arm down."""
    last, reach = len(room) - 1, round(_LOOKAHEAD / SPACING)
    coming = np.minimum(np.arange(last + 1)[:, None] + np.arange(reach + 1), last)
    steps = np.round(np.interp(room[coming].min(axis=1), [0, 1], [reach / 3, reach]))
    return np.minimum(np.arange(last + 1) + steps.astype(int), last)
