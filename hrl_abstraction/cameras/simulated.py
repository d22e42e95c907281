"""A depth camera in the simulator. It needs no display and no graphics driver."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from hrl_abstraction.arrays import Floats
from hrl_abstraction.cameras.depths import draw_links, draw_obstacles
from hrl_abstraction.cameras.poses import checked_pose
from hrl_abstraction.cameras.settings import CameraSettings
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import Robot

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
            draw_obstacles(obstacles, from_world, self._focal, self._backdrop)
            draw_links(robot, {0: frames[0]}, from_world, self._focal, self._backdrop)
        depths, moving = self._backdrop.copy(), dict(enumerate(frames[1:], 1))
        draw_links(robot, moving, from_world, self._focal, depths)
        depths[depths < _NEAREST] = np.nan
        errors = self._errors[self._rng.integers(depths.size) :][: depths.size]
        depths += errors.reshape(depths.shape) * depths * depths
        return np.stack([depths * self._across, depths * self._down[:, None], depths], axis=-1)
