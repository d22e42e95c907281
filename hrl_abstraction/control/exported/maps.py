"""A value map's look-up in a graph."""

from hrl_abstraction.abstraction.cones import BLENDED
from hrl_abstraction.abstraction.value_map import SmoothValueMap, ValueMap
from hrl_abstraction.control.exported.tensors import Tensor, norm, row_of


def descent(value_map: ValueMap, point: Tensor) -> tuple[Tensor, Tensor]:
    """As `value_map.descent`, for one point."""
    if isinstance(value_map, SmoothValueMap):
        return _blended(value_map, point)
    offsets = point - value_map.centres
    if value_map.equal_boxes is None:
        distances = (abs(offsets) - value_map.extents / 2).max()
    else:
        distances = norm(offsets / value_map.equal_boxes[1])
    return row_of(value_map.finite_costs, distances.argmin()), 0 * point


def _blended(value_map: SmoothValueMap, point: Tensor) -> tuple[Tensor, Tensor]:
    unit, centres, waypoints, waypoint_costs, rates = value_map.cones
    point = point / unit
    gaps, nearest = norm(point - centres.T).smallest(min(BLENDED + 1, len(rates)))
    roots = (gaps[-1] - gaps + 1e-12) / (gaps + 1e-6)
    weights = roots * roots / (roots * roots).sum()
    offsets = point - row_of(waypoints, nearest)
    lengths = norm(offsets)
    costs = row_of(waypoint_costs, nearest) + row_of(rates, nearest) * lengths
    return (weights * costs).sum(), weights / lengths.at_least(1) @ offsets
