"""A depth camera in the simulator. It needs no display and no graphics driver."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from hrl_abstraction.arrays import Floats
from hrl_abstraction.cameras.kernel.raster import draw_spheres, draw_triangles
from hrl_abstraction.cameras.poses import checked_pose
from hrl_abstraction.cameras.settings import CameraSettings
from hrl_abstraction.geometry.pieces import Pieces
from hrl_abstraction.world.body import body_of
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.outlines import are_spheres, triangles_of
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.shape import Shape

RATE = 15.0  # Hz
_FIELD_OF_VIEW = np.radians(60)  # from top to bottom
_NEAREST = 0.1  # m; nearer surfaces have no depth
_WALL = 5.0  # times the arm's reach


class SimulatedCamera:
    """A pinhole that sees the arm, its floor and the obstacles, before a distant wall.

    Args:
        noise: The standard deviation of a depth of 1 m. It grows with the square of the depth.
        holes: The share of pixels, other ones each time, that have no depth.
    """

    def __init__(
        self,
        width: int = 640,
        height: int = 480,
        noise: float = CameraSettings().noise,
        holes: float = 0.02,
        seed: int = 0,
    ) -> None:
        self._focal = float(height / 2 / np.tan(_FIELD_OF_VIEW / 2))
        self._across, self._down = (
            ((np.arange(count) - (count - 1) / 2) / self._focal).astype(np.float32)
            for count in (width, height)
        )
        # Drawing errors anew would take longer than the picture. Each cloud takes a random stretch.
        self._rng = np.random.default_rng(seed)
        self._errors = noise * self._rng.standard_normal(2 * width * height, np.float32)
        self._errors[self._rng.random(len(self._errors)) < holes] = np.nan
        self._backdrop = np.empty((height, width), np.float32)
        self._backdrop_of: object = None

    def cloud(
        self, robot: Robot, obstacles: Sequence[Obstacle], camera: ArrayLike, joints: ArrayLike
    ) -> Floats:
        """(height, width, 3) points, in an optical frame that has the (4, 4) pose `camera`."""
        from_world = np.linalg.inv(checked_pose(camera))[:3]
        frames = kinematics_of(robot).frames(np.reshape(joints, (1, -1)))[0]
        if (still := (robot, tuple(obstacles), from_world.tobytes())) != self._backdrop_of:
            self._backdrop_of = still
            self._backdrop[:] = max(_WALL * kinematics_of(robot).reach, 2.0)
            for obstacle in obstacles:
                self._draw_obstacle(obstacle, from_world)
            self._draw(
                _link_triangles(robot).get(0, np.empty((0, 3, 3))), from_world, self._backdrop
            )
        depths = self._backdrop.copy()
        for frame, triangles in _link_triangles(robot).items():
            if frame:
                self._draw(_placed(triangles, frames[frame]), from_world, depths)
        depths[depths < _NEAREST] = np.nan
        errors = self._errors[self._rng.integers(depths.size) :][: depths.size]
        depths += errors.reshape(depths.shape) * depths * depths
        return np.stack([depths * self._across, depths * self._down[:, None], depths], axis=-1)

    def _draw_obstacle(self, obstacle: Obstacle, from_world: Floats) -> None:
        if are_spheres(pieces := obstacle.pieces):
            centres = _placed(pieces.poses[:, :, 3], from_world)
            draw_spheres(centres, pieces.radii, self._focal, self._backdrop)
        else:
            pose = np.column_stack([obstacle.rotation, obstacle.centre])
            self._draw(_placed(_surface(obstacle.solid), pose), from_world, self._backdrop)

    def _draw(self, triangles: Floats, from_world: Floats, depths: Floats) -> None:
        draw_triangles(_placed(triangles, from_world), self._focal, depths)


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
        triangles_of(Pieces(*(field[row : row + 1] for field in pieces[:-1]), corners[row]))
        for row in range(len(pieces.kinds))
    ]


def _placed(points: Floats, pose: Floats) -> Floats:
    flat = points.reshape(-1, 3) @ pose[:, :3].T + pose[:, 3]
    return np.asarray(flat.reshape(points.shape))
