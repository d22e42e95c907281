"""The scene that a depth camera's clouds add up to."""

import numpy as np
from numpy.typing import ArrayLike

from hrl_abstraction.arrays import Floats
from hrl_abstraction.cameras.kernel.body import mark_body
from hrl_abstraction.cameras.kernel.memory import POINT, View, revise
from hrl_abstraction.cameras.kernel.view import SAMPLE, empty_bins, gather
from hrl_abstraction.cameras.poses import checked_pose
from hrl_abstraction.cameras.settings import CameraSettings, check_size, seen_obstacles
from hrl_abstraction.errors import InputError
from hrl_abstraction.geometry.frames import Vector
from hrl_abstraction.world.body import THE_FLOOR, body_of
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import HELD, Robot
from hrl_abstraction.world.shapes.points import FARTHEST_MEDIAN

MAX_POINTS = 200_000  # remembered
_DEVIATIONS = 3  # of the noise, within which two ranges are of one surface
_COVER = 0.75  # of the spacing; the points that this leaves are about one spacing apart
_ENOUGH = 2  # times the pixels of a mean bin, which make a point more than a speck
_ALMOST = 0.999  # of trust
_LEAST_DEPTH = 0.01  # the share of a cloud that must have a depth
_MARGIN = 0.03  # m beyond the arm's reach, as far as the planner keeps from things


class SeenScene:
    """Remembers the surfaces within an arm's reach, until a ray is seen to pass through them.

    Space that has never been seen counts as free.

    Attributes:
        robot: Whose body is left out. Set it anew when the arm takes hold of something, or lets go.
        obstacles: One cloud of spheres, or none. The same object until the scene really changes.
        points: Their (n, 3) centres in the world.
    """

    def __init__(self, robot: Robot, settings: CameraSettings | None = None) -> None:
        self.robot, self.settings = robot, settings or CameraSettings()
        self._bins = empty_bins()
        self._samples, self._sampled = np.zeros(len(self._bins), SAMPLE), 0
        self._points = np.zeros(MAX_POINTS, POINT)
        self.forget()

    def forget(self) -> None:
        """Begin again, with nothing seen."""
        self._count, self._is_first, self._is_stale = 0, True, True
        self.obstacles: tuple[Obstacle, ...] = ()
        self.points: Floats = np.empty((0, 3), np.float32)

    @property
    def arm_pixels(self) -> int:
        """How many of the last cloud's points were taken for the arm, or for its floor."""
        samples = self._samples[: self._sampled]
        return int(samples["pixels"] @ samples["is_arm"])

    def see(self, cloud: ArrayLike, camera: ArrayLike, joints: ArrayLike) -> tuple[Obstacle, ...]:
        """Take in a cloud, and return `obstacles`. After an InputError the arm must not go on.

        Args:
            cloud: (..., 3) metres in the camera's frame. NaN, infinity or 0 means no depth.
            camera: The (4, 4) pose of that frame in the world.
            joints: The arm's positions at the moment when the cloud was taken.
        """
        pose, spacing = checked_pose(camera), self.settings.spacing
        frames, body = _frames(self.robot, joints), body_of(self.robot)
        names, growth = np.array(body.names), _DEVIATIONS * self.settings.noise
        samples = self._sample(cloud, doubt := (spacing / 2, growth))
        # No ray could show that a point any nearer to the floor has gone.
        paddings = np.where(names == THE_FLOOR, doubt[0], self.settings.padding)
        in_view = _as_rows(np.linalg.solve(pose, frames))
        mark_body(body.model, in_view, paddings, growth, samples["point"], samples["is_arm"])
        # Nothing else is where the arm is. What it has picked up was a part of the scene.
        self._clear_body(_as_rows(frames), paddings * (names == HELD))
        enough = _ENOUGH * float(samples["pixels"].mean())
        view = View(self._bins, samples, _as_rows(pose), doubt, _COVER * spacing, enough)
        self._count, has_changed = revise(view, *_ball(self.robot), self._points, self._count)
        if self._count == MAX_POINTS:
            self._is_stale = True
            raise InputError(
                f"the scene has over {MAX_POINTS:,} points; give a wider spacing, or a higher noise"
            )
        if has_changed or self._is_stale:
            self._show()
        return self.obstacles

    def _sample(self, cloud: ArrayLike, doubt: tuple[float, float]) -> np.ndarray:
        points = np.asarray(cloud)
        if points.ndim < 2 or points.shape[-1] != 3 or points.dtype.kind != "f":
            raise InputError(f"the cloud is {points.shape} of {points.dtype}; give (n, 3) floats")
        check_size(points.size // 3)
        with np.errstate(over="ignore"):
            points = np.require(points.reshape(-1, 3), np.float32, "A")
        self._sampled = gather(points, doubt, self._bins, self._samples, self._sampled)
        samples = self._samples[: self._sampled]
        if samples["pixels"].sum() <= _LEAST_DEPTH * len(points):
            raise InputError("next to none of the cloud has a depth; is the camera covered?")
        if (samples["range"] > FARTHEST_MEDIAN).mean() > 0.5:
            raise InputError(f"most points are over {FARTHEST_MEDIAN} m away; give them in metres")
        return samples

    def _clear_body(self, frames: Floats, paddings: Floats) -> None:
        points, is_inside = self._points[: self._count], np.zeros(self._count, bool)
        mark_body(body_of(self.robot).model, frames, paddings, 0.0, points["place"], is_inside)
        if is_inside.any():
            self._count, self._is_stale = self._count - int(is_inside.sum()), True
            points[: self._count] = points[~is_inside]

    def _show(self) -> None:
        points = self._points[: self._count]
        if self._is_first:  # it may be the only cloud, so specks count until the next
            points["trust"] = np.maximum(points["trust"], _ALMOST)
        is_sure = (points["trust"] >= 1) | self._is_first
        points["shown"] = np.where(is_sure[:, None], points["place"], np.inf)
        self.points = points["place"][is_sure]
        self.obstacles = seen_obstacles(self.points, self.settings.spacing / 2)
        self._is_first = self._is_stale = False


def _frames(robot: Robot, joints: ArrayLike) -> Floats:
    """The chain's (frames, 4, 4) poses in the world."""
    positions = np.asarray(joints, float).reshape(1, -1)
    if positions.size != robot.joint_count or not np.isfinite(positions).all():
        raise InputError(f"the arm's joints must be {robot.joint_count} finite numbers")
    return np.insert(kinematics_of(robot).frames(positions)[0], 3, (0, 0, 0, 1), axis=1)


def _as_rows(poses: Floats) -> Floats:
    """(..., 4, 4) poses as the kernel takes them: three axes, and the origin."""
    return poses[..., :3, :].mT.copy()


def _ball(robot: Robot) -> tuple[Vector, float]:
    """The centre and radius of a ball about the first joint, which no link leaves."""
    links = body_of(robot).model.links[1:]
    roots = links["placement"][links["parent"] == 0, 3]
    beyond_roots = links["span"][0] / 2 - np.linalg.norm(roots, axis=1).min()
    radius = beyond_roots + np.linalg.norm(roots - roots[0], axis=1).max() + _MARGIN
    return tuple(roots[0].tolist()), float(radius)
