"""Pictures of an arm in its scene, shaded from depth images, with no display or graphics driver."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from PIL import Image

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.cameras.depths import draw_links, draw_obstacles
from hrl_abstraction.cameras.poses import looking_at
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

Colour = tuple[int, int, int]
_ARM, _TOUCHING = (60, 140, 215), (255, 196, 0)
_OBSTACLE, _GOAL = (215, 105, 90), (0, 175, 60)
_SKY, _TILES = (246, 247, 249), ((228, 229, 232), (217, 218, 222))
_OPACITY = 150  # in 255, so that an arm in a shelf or at its goal still shows
_LIGHT = np.array([-0.3, -0.6, -0.74], np.float32)  # towards it: over the left shoulder
_FINER = 2  # pixels drawn along each side of a pixel
_HALF_VIEW = np.radians(18)
_BESIDE, _ABOVE = np.radians(-110), np.radians(28)  # the camera, from the way to the target
_LEAST_BALL = 0.025  # of the reach, so that a fine tolerance still shows
_FAR = 1e6  # m


@dataclass(frozen=True)
class _Layer:
    """The part of a picture that is in `window`. Where it has nothing, its depth is `_FAR`."""

    window: tuple[slice, slice]
    depths: Floats
    image: Image.Image


class Painter:
    """One fixed camera, which takes in all that a scenario's arm can reach."""

    def __init__(
        self, scenario: Scenario, width: int, height: int, position: Sequence[float] | None
    ) -> None:
        kinematics = kinematics_of(scenario.robot)
        middle, self._height = kinematics.workspace.mean(axis=0), kinematics.workspace[0, 2]
        if position is None:
            offset = 1.15 * kinematics.reach / np.tan(_HALF_VIEW) * _way_to_camera(scenario)
            position = middle + offset
        elif np.allclose(position, middle):
            raise InputError("camera: is at the point that it looks at; move it away")
        self._pose = looking_at(position, middle)
        self._from_world = np.linalg.inv(self._pose)[:3]
        self._focal = float(_FINER * min(width, height) / 2 / np.tan(_HALF_VIEW))
        self._across, self._down = (
            ((np.arange(count) - (count - 1) / 2) / self._focal).astype(np.float32)
            for count in (_FINER * width, _FINER * height)
        )
        self._floor = self._floor_layer(scenario.robot)
        self._still_layer = lru_cache(maxsize=16)(self._shapes_layer)

    def picture(
        self, robot: Robot, obstacles: Sequence[Obstacle], goal: Goal, pose: Floats, touches: bool
    ) -> np.ndarray:
        """(height, width, 3) bytes."""
        frames = dict(enumerate(kinematics_of(robot).frames(pose[None])[0]))
        arm = self._layer(partial(draw_links, robot, frames), _TOUCHING if touches else _ARM)
        image, depths = self._floor.image.copy(), self._floor.depths.copy()
        for layer, opacity in [
            (arm, 255),
            (self._still_layer(self._marks(robot, goal), _GOAL), _OPACITY),
            (self._still_layer(tuple(obstacles), _OBSTACLE), _OPACITY),
        ]:
            (rows, columns), behind = layer.window, depths[layer.window]
            mask = Image.fromarray(np.uint8(opacity) * (layer.depths < behind))
            image.paste(layer.image, (columns.start, rows.start), mask)
            np.minimum(behind, layer.depths, out=behind)
        return np.array(image.reduce(_FINER))

    def _marks(self, robot: Robot, goal: Goal) -> tuple[Obstacle, ...]:
        """A ball of the tolerance, and beads along each axis of the tip that is given."""
        least = _LEAST_BALL * kinematics_of(robot).reach
        point, ways = np.append(goal.point, self._height)[:3], least * goal.directions()[1]
        beads = (_ball(point + count * way, least / 3) for way in ways for count in (2, 3, 4))
        return _ball(point, max(goal.tolerance, least)), *beads

    def _floor_layer(self, robot: Robot) -> _Layer:
        turn, eye = self._pose[:3, :3], self._pose[:3, 3]
        x, y, z = (row[0] * self._across + row[1] * self._down[:, None] + row[2] for row in turn)
        is_floor = robot.profile.floor & (z * eye[2] < 0)
        depths = np.full(z.shape, _FAR, np.float32)
        depths[is_floor] = np.minimum(-eye[2] / z[is_floor], _FAR)
        side = kinematics_of(robot).reach / 4
        tiles = ((eye[0] + x * depths) // side + (eye[1] + y * depths) // side).astype(int) % 2
        colours = np.array([_SKY, *_TILES], np.uint8)[is_floor * (1 + tiles)]
        return _Layer((slice(None), slice(None)), depths, Image.fromarray(colours))

    def _shapes_layer(self, shapes: tuple[Obstacle, ...], colour: Colour) -> _Layer:
        return self._layer(partial(draw_obstacles, shapes), colour)

    def _layer(self, draw: Callable[..., None], colour: Colour) -> _Layer:
        """What `draw` puts before the floor. A step in depth looks steep, which outlines things."""
        limit = self._floor.depths * np.float32(1 - 1e-4)
        draw(self._from_world, self._focal, depths := limit.copy())
        is_drawn = depths < limit
        rows, columns = _span(is_drawn), _span(is_drawn.T)
        depths = np.where(is_drawn[rows, columns], depths[rows, columns], np.float32(_FAR))
        # On a plane, 1 / depth is the ray times a multiple of the normal.
        down, across = np.gradient(1 / depths, 1 / self._focal)
        ahead = 1 / depths - across * self._across[columns] - down * self._down[rows, None]
        lit = -(_LIGHT[0] * across + _LIGHT[1] * down + _LIGHT[2] * ahead)
        shade = 0.5 + 0.5 * (lit / np.sqrt(across**2 + down**2 + ahead**2)).clip(0, 1)
        colours = np.dstack([(channel * shade).astype(np.uint8) for channel in colour])
        return _Layer((rows, columns), depths, Image.fromarray(colours))


def _ball(centre: Floats, radius: float) -> Obstacle:
    return Obstacle.model_validate({"shape": "sphere", "position": list(centre), "radius": radius})


def _span(is_drawn: Bools) -> slice:
    """The rows that have anything, and one more on each side."""
    used = np.flatnonzero(is_drawn.any(axis=1)).tolist() or [0]
    return slice(max(used[0] - 1, 0), used[-1] + 2)


def _way_to_camera(scenario: Scenario) -> Floats:
    """From above for a planar arm, and otherwise from the side of the way to the target."""
    if len(scenario.target) == 2:
        return np.array([0.0, -0.02, 1.0])
    bearing = np.arctan2(scenario.target[1], scenario.target[0]) + _BESIDE
    return np.append(np.cos(_ABOVE) * np.array([np.cos(bearing), np.sin(bearing)]), np.sin(_ABOVE))
