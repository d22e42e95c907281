"""The guard's colliders, kept up with a changing scene."""

import math
import time
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from hrl_abstraction.hardware.guard import Guard
from hrl_abstraction.ros.scene import Scene
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.motion import STALE, MotionEstimator
from hrl_abstraction.world.obstacles import Obstacle

_OUT_OF_DATE = 0.1  # s for which the last scene serves while the next is being built
_AHEAD = np.array([0.05, 0.1])  # s, at which the guard also has an obstacle that moves


class GuardScene:
    """They are built in a thread, for the newest scene only. Without one the guard holds the arm.

    Call `update` after every event.
    """

    def __init__(self, guard: Guard, scene: Scene) -> None:
        self._guard, self._scene, self._robot = guard, scene, scene.scenario.robot
        self._worker, self._estimator = ThreadPoolExecutor(1), MotionEstimator(self._robot)
        self._taken: tuple[Obstacle, ...] | None = scene.scenario.obstacles
        self._building: Future[tuple[Collider, Collider | None]] | None = None
        self._begun_at = -math.inf

    def update(self) -> None:
        guard, scene, now = self._guard, self._scene, time.monotonic()
        if scene.fault:
            guard.collider = self._taken = self._building = None
            return
        obstacles, is_late = scene.scenario.obstacles, now > self._begun_at + _OUT_OF_DATE
        if self._building and self._building.done():
            built, self._building = self._building.result(), None
            if not is_late or self._taken is obstacles:
                guard.collider, guard.forecast = built
        if self._building:
            guard.collider = None if is_late else guard.collider
        elif obstacles is not self._taken:
            self._taken, self._begun_at = obstacles, now
            self._building = self._worker.submit(self._build, obstacles, scene.seen_at)
        elif now > self._begun_at + STALE:
            guard.forecast = None

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _build(
        self, obstacles: tuple[Obstacle, ...], seen_at: float
    ) -> tuple[Collider, Collider | None]:
        tracks = self._estimator.see(obstacles, seen_at)[1]
        coming = [copy for track in tracks for copy in track.swept(_AHEAD)]
        forecast = Collider(self._robot, (*obstacles, *coming)) if coming else None
        return Collider(self._robot, obstacles), forecast
