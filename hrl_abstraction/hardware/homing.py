"""One reset of a real arm: come to rest, find a way to the start, and follow it."""

from concurrent.futures import Executor, Future

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import HrlError
from hrl_abstraction.hardware.guard import Guard, Mode
from hrl_abstraction.hardware.paths import has_room, way_home
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.scenario import Scenario

_MOST_WAYS = 10
_PATIENCE = 0.5  # s for which the guard may keep the arm from its way


class Homing:
    """A way is given up for a new one if the scene closes it, or the guard will not follow it.

    Args:
        worker: Searches while the arm is held.
    """

    def __init__(self, setup: Setup, guard: Guard, worker: Executor) -> None:
        self._setup, self._guard, self._worker = setup, guard, worker
        self._way: Future[Floats] | None = None
        self._open_in: Collider | None = None
        self._is_under_way, self._ways = False, 0

    def advance(self, scenario: Scenario) -> bool:
        """Call it after each of the guard's updates, until it says that the arm is at the start.

        Raises an HrlError if there is no way. It is for the caller to see that the guard stops.
        """
        guard = self._guard
        if self._way is None:
            guard.hold()
            if guard.is_at_rest and guard.arm and guard.collider:
                self._open_in, self._ways = guard.collider, self._ways + 1
                pose = guard.arm.positions
                self._way = self._worker.submit(way_home, self._setup, scenario, pose)
        elif not self._is_under_way:
            if self._way.done():
                guard.go_home(self._way.result())
                self._is_under_way = True
        elif guard.mode != Mode.HOMING:
            return guard.mode != Mode.STOPPED
        elif guard.seconds_held_back > _PATIENCE or self._has_closed(self._way.result()):
            guard.hold()
            self._way, self._is_under_way = None, False
            if self._ways == _MOST_WAYS:
                raise HrlError(
                    f"something was in each of {_MOST_WAYS} ways to the start pose; keep the "
                    "scene still, or move the arm nearer by hand"
                )
        return False

    def _has_closed(self, way: Floats) -> bool:
        collider = self._guard.collider
        if collider in (None, self._open_in):
            return False
        self._open_in = collider
        return not has_room(collider, way, 0.0)
