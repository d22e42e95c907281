"""Draw an arm and obstacles into a depth image. `from_world` is (3, 4), to the optical frame."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.cameras.kernel.raster import draw_spheres, draw_triangles
from hrl_abstraction.geometry.pieces import Pieces
from hrl_abstraction.world.body import body_of
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.outlines import are_spheres, triangles_of
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.shape import Shape


def draw_obstacles(
    obstacles: Iterable[Obstacle], from_world: Floats, focal: float, depths: Floats
) -> None:
    """Each where it stands."""
    for obstacle in obstacles:
        if are_spheres(pieces := obstacle.pieces):
            draw_spheres(_placed(pieces.poses[:, :, 3], from_world), pieces.radii, focal, depths)
        else:
            pose = np.column_stack([obstacle.rotation, obstacle.centre])
            triangles = _placed(_surface(obstacle.solid), pose)
            draw_triangles(_placed(triangles, from_world), focal, depths)


def draw_links(
    robot: Robot, frames: Mapping[int, Floats], from_world: Floats, focal: float, depths: Floats
) -> None:
    """All that moves with each numbered frame, at its (3, 4) pose. Frame 0 has any floor."""
    for frame, triangles in _link_triangles(robot).items():
        if frame in frames:
            draw_triangles(_placed(_placed(triangles, frames[frame]), from_world), focal, depths)


@lru_cache(maxsize=8)
def _link_triangles(robot: Robot) -> dict[int, Floats]:
    """By the number of a frame, all that moves with it, in that frame."""
    body = body_of(robot)
    each = _triangles_of_each(body.pieces)
    return {
        int(frame): np.concatenate([each[row] for row in np.flatnonzero(body.frames == frame)])
        for frame in np.unique(body.frames)
    }


@lru_cache(maxsize=256)
def _surface(shape: Shape) -> Floats:
    """Its triangles, in its own frame."""
    pieces = shape.pieces()
    is_mesh = (pieces.counts == 3).all()
    return triangles_of(pieces) if is_mesh else np.concatenate(_triangles_of_each(pieces))


def _triangles_of_each(pieces: Pieces) -> list[Floats]:
    corners = np.split(pieces.corners, pieces.counts.cumsum())
    return [
        triangles_of(Pieces._make([*(field[[row]] for field in pieces[:-1]), corners[row]]))
        for row in range(len(pieces.kinds))
    ]


def _placed(points: Floats, pose: Floats) -> Floats:
    flat = points.reshape(-1, 3) @ pose[:, :3].T + pose[:, 3]
    return np.asarray(flat.reshape(points.shape))
