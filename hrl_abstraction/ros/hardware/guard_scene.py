"""The guard's colliders, kept up with a changing scene."""

import math
import time
from concurrent.futures import Future, ThreadPoolExecutor

from hrl_abstraction.hardware.guard import Guard
from hrl_abstraction.hardware.traffic import Lookout, Traffic
from hrl_abstraction.ros.scene import Scene
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.obstacles import Obstacle

_OUT_OF_DATE = 0.1  # s for which the last scene serves while the next is being built


class GuardScene:
    """They are built in a thread, for the newest scene only. Without one the guard holds the arm.

    Call `update` after every event.
    """

    def __init__(self, guard: Guard, scene: Scene) -> None:
        self._guard, self._scene, self._robot = guard, scene, scene.scenario.robot
        self._worker, self._lookout = ThreadPoolExecutor(1), Lookout(scene.scenario)
        self._taken: tuple[Obstacle, ...] | None = scene.scenario.obstacles
        self._building: Future[tuple[Collider, Traffic]] | None = None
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
                guard.collider, guard.traffic = built
        if self._building:
            guard.collider = None if is_late else guard.collider
        elif obstacles is not self._taken or scene.scenario.robot is not self._robot:
            self._taken, self._robot, self._begun_at = obstacles, scene.scenario.robot, now
            self._building = self._worker.submit(self._lookout.see, scene.scenario, scene.seen_at)

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)
