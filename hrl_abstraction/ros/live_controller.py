"""A pilot's controller for whatever scene and map the topics hold at the moment."""

import numpy as np

from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.controller import Controller
from hrl_abstraction.control.pilots import Pilot
from hrl_abstraction.control.tracker import Tracker
from hrl_abstraction.ros.map_listener import MapListener
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.ros.scene import Scene


class LiveController:
    """With no map for the present scene, it keeps the arm still.

    Attributes:
        scenario: The last one that it had a map for, which is `value_map`.
    """

    def __init__(self, node: HrlNode, pilot: Pilot, scene: Scene) -> None:
        self._node, self._pilot, self._scene, self._first_scene = node, pilot, scene, scene.id
        self._maps = MapListener(node, scene) if pilot.needs_map else None
        self.scenario = scene.scenario
        self.value_map: ValueMap | None = None
        self._controller: Controller | None = None
        self._held_at: Floats | None = None

    def __call__(self, positions: Floats, velocities: Floats) -> Floats:
        if controller := self.keep_up():
            self._held_at = None
            return controller(positions, velocities)
        if self._held_at is None:
            self._held_at = positions
        rest = np.zeros_like(self._held_at)
        return Tracker(self._scene.scenario, self._held_at, rest, rest)(positions, velocities)

    def await_map(self, seconds: float) -> None:
        if self._maps:
            self._maps.wait(seconds)
        self.keep_up()

    def keep_up(self) -> Controller | None:
        """The controller for the present scene, made anew if that or the map has changed."""
        scenario, value_map = self._scene.scenario, self._maps.current if self._maps else None
        # A policy that observes no map knows nothing of obstacles but what it was trained among.
        can_go = value_map is not None if self._maps else self._scene.id == self._first_scene
        can_go = can_go and not (self._scene.fault or self._scene.order.is_cancelled)
        self._node.status["holding"] = not can_go
        self._scene.report("moving" if can_go else "planning")
        if not can_go:
            return None
        if not self._controller or scenario is not self.scenario or value_map is not self.value_map:
            self.scenario, self.value_map = scenario, value_map
            self._controller = self._pilot.controller(scenario, value_map)
        return self._controller
