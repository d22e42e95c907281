"""The value map of a graph in joint space, with its best route smoothed."""

import numpy as np
from scipy.spatial import KDTree

from hrl_abstraction.abstraction.paths import PathTree
from hrl_abstraction.abstraction.value_map import SmoothValueMap, value_of_cost
from hrl_abstraction.arrays import Floats

SPACING = 0.05  # rad between a route's poses
OFF_ROUTE = 1.3  # unsmoothed ways cost this much more, so that none lures an arm off the route
LOOKAHEAD = 0.3  # rad from a state to its waypoint, where there is room
TUBE = 0.35  # rad round the route in which only its own poses are states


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
    apart = KDTree(route / radian).query(nodes / radian, distance_upper_bound=2 * TUBE)[0]
    kept = np.flatnonzero(np.isfinite(tree.costs) & (apart > TUBE))
    nexts = np.where(tree.successors[kept] >= 0, tree.successors[kept], kept)
    costs = OFF_ROUTE * tree.costs
    off_route = nodes[kept], nodes[nexts], costs[kept], costs[nexts]
    return cone_map(joint_names, radian, route, route_costs, room, off_route)


def cone_map(
    joint_names: tuple[str, ...],
    radian: Floats,
    route: Floats,
    route_costs: Floats,
    room: Floats,
    off_route: tuple[Floats, Floats, Floats, Floats],
) -> SmoothValueMap:
    """As `route_map`, given the other states, their waypoints, and the cost at each of the two."""
    ahead = _waypoint_indices(room)
    on_route = route, route[ahead], route_costs, route_costs[ahead]
    centres, waypoints, costs, next_costs = map(
        np.concatenate, zip(on_route, off_route, strict=True)
    )
    distances = np.sqrt(np.square(waypoints - centres) @ radian**-2)
    rates = np.divide(costs - next_costs, distances, out=np.ones(len(costs)), where=distances > 0)
    extents = np.full(centres.shape, LOOKAHEAD * radian)
    values = value_of_cost(costs)
    return SmoothValueMap(
        joint_names, centres, extents, values, costs, waypoints, LOOKAHEAD * rates
    )


def _waypoint_indices(room: Floats) -> np.ndarray:
    """Look less far ahead where it is tight: that cuts fewer corners, and slows the arm down."""
    last, reach = len(room) - 1, round(LOOKAHEAD / SPACING)
    coming = np.minimum(np.arange(last + 1)[:, None] + np.arange(reach + 1), last)
    steps = np.round(np.interp(room[coming].min(axis=1), [0, 1], [reach / 3, reach]))
    return np.minimum(np.arange(last + 1) + steps.astype(int), last)
