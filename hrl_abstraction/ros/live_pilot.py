"""A pilot's live controller, fed with whatever scene and map the topics hold at the moment."""

from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.live import LiveController, Status
from hrl_abstraction.control.pilots import Pilot
from hrl_abstraction.errors import InputError
from hrl_abstraction.ros.map_listener import MapListener
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.ros.scene import Scene

_MOVING = Status("moving", None, 0.0)


class LivePilot:
    """A controller. It searches for no route itself, so no period waits for one.

    Messages only replace what it will read at its next call, and so they cannot pile up.
    """

    def __init__(self, node: HrlNode, pilot: Pilot, scene: Scene) -> None:
        self._node, self._pilot, self._scene, self._first = node, pilot, scene, scene.scenario
        self._maps = MapListener(node, scene, self._check_map) if pilot.needs_map else None
        self._controller: LiveController | None = None

    @property
    def is_ready(self) -> bool:
        """Whether the planner has answered, if one is needed."""
        return not self._maps or self._maps.has_answer

    @property
    def value_map(self) -> ValueMap | None:
        """That of the present scene."""
        return self._maps.current if self._maps else None

    def await_map(self, seconds: float) -> None:
        self._node.wait_for(lambda: self.is_ready, seconds, "the planner sent no value_map")

    def restart(self) -> LiveController:
        """Forget the way that it was on, as the arm has been reset."""
        # A policy that observes no map must learn that the scene is not the one it began in.
        self._told = self._scene.scenario if self._maps else self._first
        self._offered = self.value_map
        is_ours = not (self._maps and self._maps.is_on_trust)
        self._controller = self._pilot.controller(self._told, self._offered, plans=False)
        self._offered = self._offered if is_ours else None
        return self._controller

    def __call__(self, positions: Floats, velocities: Floats) -> Floats:
        controller = self._controller or self.restart()
        self._tell_scene(controller)
        if self._maps:
            self._tell_map(controller, self._maps)
        command = controller(positions, velocities)
        # The bridge decides when a goal is reached, in the same way for every driver.
        status = _MOVING if controller.is_under_way else controller.status
        self._node.status["pilot"] = state = status.state.replace("reached", "moving")
        self._scene.report(state, status.cause or "")
        return command

    def _tell_scene(self, controller: LiveController) -> None:
        scene, before = self._scene, self._told
        self._told = scene.scenario
        if self._told.goal is not before.goal:
            controller.set_goal(self._told.goal, scene.order.seconds)
        if self._told.obstacles is not before.obstacles:
            controller.set_obstacles(self._told.obstacles, scene.seen_at)
        if cause := scene.fault or (scene.order.is_cancelled and "the goal was cancelled"):
            controller.hold(cause)
        else:
            controller.release()

    def _tell_map(self, controller: LiveController, maps: MapListener) -> None:
        """In a stream no map is of the newest scene, so a recent one is mended if that can be."""
        value_map = maps.newest if controller.reroutes else maps.current
        if value_map and value_map is not self._offered:
            self._offered = value_map
            controller.offer(value_map, maps.is_on_trust)
        if not maps.newest:
            controller.hear_no_route(maps.no_route)

    def _check_map(self, value_map: ValueMap) -> None:
        """Try a stranger's map on a controller that drives nothing."""
        scenario = self._scene.scenario
        if unknown := set(value_map.coordinates) - {*"xyz", *scenario.robot.joint_names}:
            raise InputError(f"its axis {min(unknown)} is no joint, nor x, y or z")
        trial = self._pilot.controller(scenario, value_map, plans=False)
        trial(scenario.start, 0 * scenario.start)
