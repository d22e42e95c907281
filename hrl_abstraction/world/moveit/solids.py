"""MoveIt's shapes and poses as an obstacle's keys. Faults are raised as ValueError."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import RigidTransform, Rotation

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.obstacles import MAX_OBSTACLES, Obstacle
from hrl_abstraction.world.outlines import CIRCLE
from hrl_abstraction.world.shapes.mesh import MeshFile

PLANE_CURE = "a plane has no end; replace it by a thin box, or by the scenario's floor"


def transform(position: Sequence[float], quaternion_xyzw: Sequence[float]) -> RigidTransform:
    """The transform from a posed frame to its parent."""
    return RigidTransform.from_components(position, Rotation.from_quat(quaternion_xyzw))


def primitive_keys(kind: str, sizes: dict[str, float]) -> dict[str, Any]:
    """For a box of `x`, `y` and `z`, or a sphere, cylinder or cone of `radius` and `height`."""
    if min(sizes.values()) <= 0:
        raise ValueError(f"a {kind} has a size of {min(sizes.values()):g}; make each positive")
    if kind == "box":
        return {"shape": kind, "size": list(sizes.values())}
    if kind == "cone":
        return {"shape": "mesh", "file": MeshFile(_cone(**sizes))}
    return {"shape": kind, **sizes}


def mesh_keys(vertices: Floats, triangles: Floats) -> dict[str, Any]:
    """For (n, 3) vertices, and the (m, 3) indices of each triangle's."""
    if not np.isin(triangles, np.arange(len(vertices))).all():
        raise ValueError(f"a triangle names none of the {len(vertices)} vertices; export it again")
    return {"shape": "mesh", "file": MeshFile(vertices[triangles.astype(int)])}


def placed(name: str, keys: dict[str, Any], pose: RigidTransform, source: str) -> Obstacle:
    """The obstacle of a shape's keys. Raises an InputError that names `source`."""
    position, turn = pose.translation.tolist(), pose.rotation.as_quat(canonical=True).tolist()
    place = {"name": name or None, "position": position, "quaternion_xyzw": turn}
    return Obstacle.parse(keys | place, source)


def _cone(radius: float, height: float) -> Floats:
    """The triangles of a pyramid that just holds the cone, which points up from its middle."""
    rim = np.insert(radius / np.cos(np.pi / len(CIRCLE)) * CIRCLE, 2, -height / 2, axis=1)
    following, apex = np.roll(rim, -1, axis=0), np.tile([0, 0, height / 2], (len(rim), 1))
    return np.concatenate(
        [np.stack([rim, following, apex], 1), np.stack([following, rim, -apex], 1)]
    )


def check_room(obstacles: list[Obstacle], path: Path) -> None:
    """Raise an InputError if there may not be one more."""
    if len(obstacles) >= MAX_OBSTACLES:
        raise InputError(
            f"{path}: has over {MAX_OBSTACLES:,} shapes; leave out those beyond the arm's reach"
        )
