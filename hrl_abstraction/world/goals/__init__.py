"""The kinds of goal, one to a file, and which of them a scenario's keys state."""

from collections.abc import Mapping
from typing import Any

from hrl_abstraction.schema import Schema
from hrl_abstraction.world.goal import GoalKeys
from hrl_abstraction.world.goals.axis import AxisKeys
from hrl_abstraction.world.goals.joints import JointKeys
from hrl_abstraction.world.goals.pose import PoseKeys
from hrl_abstraction.world.goals.position import PositionKeys

GOALS: tuple[type[GoalKeys], ...] = (
    PositionKeys,
    PoseKeys,
    AxisKeys,
    JointKeys,
)


def kind_of(keys: Mapping[str, Any]) -> type[GoalKeys]:
    """The first kind that knows the most of these keys. Raises ValueError if they mix two."""
    given = _given_paths(keys)
    known = {kind: [path for path in given if path in _known_paths(kind)] for kind in GOALS}
    kind = max(GOALS, key=lambda kind: len(known[kind]))
    for other in known.values():
        if strays := [path for path in other if path not in known[kind]]:
            rival = next(path for path in known[kind] if path not in other)
            raise ValueError(f"{rival} and {strays[0]} state two kinds of goal; keep one")
    return kind


def _given_paths(keys: Mapping[str, Any]) -> list[str]:
    """Such as `orientation` and `orientation.axis`."""
    paths = [str(key).lower() for key, value in keys.items() if value is not None]
    for key, value in keys.items():
        if isinstance(value, dict):
            paths += [f"{key}.{inner}" for inner in _given_paths(value)]
    return paths


def _known_paths(schema: type[Schema]) -> list[str]:
    paths = list(schema.model_fields)
    for key, field in schema.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, Schema):
            paths += [f"{key}.{inner}" for inner in _known_paths(field.annotation)]
    return paths
