"""The planner node: publishes the value map, and a new one whenever the scene changes."""

import math
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from sensor_msgs.msg import JointState, PointCloud2, PointField
from std_msgs.msg import String

from hrl_abstraction.abstraction.catalogue import DEFAULT_ABSTRACTION, explorer_of, plan
from hrl_abstraction.abstraction.learned_map import explored_map, sensed_tips
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.giving_way.sight import Sight
from hrl_abstraction.control.observation import tips_of_states
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.reach.train import training_explorer
from hrl_abstraction.ros import messages
from hrl_abstraction.ros.cameras.feed import await_camera
from hrl_abstraction.ros.exploring import Ears
from hrl_abstraction.ros.map_listener import NO_ROUTE, no_route_message
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.runtime import HrlNode, run_node
from hrl_abstraction.ros.scene import Scene
from hrl_abstraction.ros.searches import Answer, Searches, answer, is_slight
from hrl_abstraction.world.scenario import Scenario

_VIEW_PERIOD = 0.2  # s between views of the map, unless it is the last
_RETRY_SECONDS = 0.25  # after which an arm that has moved since a failure is planned for again
_SLIGHT_PERIOD = 0.1  # s between maps for changes so slight that the pilot mends its route itself
_STREAM_SECONDS = 1.0  # within which the next scene of a stream comes
_LONGEST_REST = 0.01  # s
_MOVED = 0.01  # rad


class Planner:
    """In training it plans from the start pose, and otherwise from where the arm is.

    It plans among the obstacles that stand. The pilot gives way to those that move.
    """

    def __init__(self, node: HrlNode, experiment: Experiment) -> None:
        self._node, scenario = node, experiment.load_scenario()
        self._maps = node.create_publisher(PointCloud2, "value_map", messages.LATCHED)
        self._views = node.create_publisher(PointCloud2, "value_map/view", messages.LATCHED)
        self._causes = node.create_publisher(String, NO_ROUTE, messages.LATCHED)
        self._scene, self._sight = Scene(node, scenario), Sight(scenario.as_known())
        self._pose, self._seen, self._viewed_at = scenario.start, scenario.obstacles, -math.inf
        self._unviewed: Answer | None = None
        self._logged = False, -math.inf
        self._is_training = experiment.resolved_mode == "train"
        if self._is_training:
            settings = experiment.training(scenario)
            self._abstraction, self._cell_size = settings.abstraction, settings.cell_size
            self._explorer = training_explorer(scenario, settings, experiment.resumed)
            one_arm = experiment.trains_one_arm(settings)
            run = None if self._explorer else experiment.resumed
        else:
            pilot = experiment.load_pilot()[0]
            self._abstraction, self._cell_size = pilot.abstraction, pilot.cell_size
            self._explorer = explorer_of(scenario, pilot.abstraction, pilot.run)
            one_arm, run = True, pilot.run
            node.spin_quickly()
            node.listen(JointState, "joint_states", self._hear_pose, 1)
        if scenario.task:  # the learner plans its steps, each with an eye on the next
            self._abstraction = None
        is_live = self._abstraction == DEFAULT_ABSTRACTION and not self._is_training
        self._searches = Searches() if is_live else None
        self._ears: Ears | None = None
        if self._explorer:
            sensor = partial(sensed_tips, scenario)
            self._ears = Ears(node, self._explorer, scenario.robot, sensor, one_arm)
            # The learner waits for the first map, so no state is sent before it can be heard.
            node.wait_for(
                lambda: node.count_publishers("joint_states"),
                experiment.startup_timeout,
                "no bridge publishes joint_states",
            )
        if self._abstraction is None:
            node.get_logger().info("this run needs no value map from here")
            return
        if experiment.has_camera:  # a route through the empty scene would mislead the pilot
            await_camera(node, self._scene, experiment.startup_timeout)
            self._sight, self._seen = Sight(self._scene.scenario), self._scene.scenario.obstacles
        self._planned = self._sight.scenario
        first = answer(partial(self._solve, run=run), self._planned, self._scene.id)
        if first.cause and not (scenario.movers or experiment.has_camera):  # the way may clear
            raise InputError(f"{scenario.source}: {first.cause}")
        self._publish(first)

    def keep_up(self) -> None:
        """Plan again if the scene has changed, or there is news. With no route, empty the map."""
        if self._abstraction is None:
            return
        self._node.catch_up()
        ears = self._ears
        has_news = ears and (ears.learn_named() if self._is_training else ears.learn_all())
        if self._searches and (late := self._searches.late_answer()):
            has_news = late.scene != self._scene.id
            if not has_news:
                self._publish(late)
        if self._is_stale() or has_news:
            self._planned = self._sight.scenario
            here = self._planned.in_same_scene(start=self._pose)
            search = self._searches.quick if self._searches else partial(answer, self._checked)
            self._publish(search(here, self._scene.id))
            if self._last.cause:  # a goal that is streamed and blocked must not take a whole core
                self._node.spin_until(lambda: False, min(self._last.seconds, _LONGEST_REST))
        if self._unviewed and time.monotonic() > self._viewed_at + _VIEW_PERIOD:
            self._show(self._unviewed)

    def _is_stale(self) -> bool:
        scenario, now, last = self._scene.scenario, time.monotonic(), self._last
        if scenario.goal is not self._sight.goal:
            self._sight.see_goal(scenario.goal, self._scene.order.seconds, now)
        if scenario.obstacles is not self._seen:
            self._seen = scenario.obstacles
            self._sight.see_obstacles(self._seen, self._scene.seen_at, now)
        is_still = not self._sight.look(now).tracks
        if self._sight.scenario is not self._planned or (is_still and last.scene != self._scene.id):
            is_soon = self._searches and now < self._answered_at + _SLIGHT_PERIOD
            return not (is_soon and is_slight(self._planned, self._sight.scenario))
        moved = np.abs((self._pose - last.scenario.start) / scenario.robot.radian).max()
        return bool(last.cause and moved > _MOVED and now > self._answered_at + _RETRY_SECONDS)

    def _checked(self, scenario: Scenario) -> ValueMap:
        scenario.check()
        return self._solve(scenario)

    def _solve(self, scenario: Scenario, run: Path | None = None) -> ValueMap:
        assert self._abstraction is not None
        if self._explorer and not run:
            return explored_map(self._explorer, scenario)
        return plan(scenario, self._abstraction, self._cell_size, reuse=run)

    def _publish(self, found: Answer) -> None:
        stamp, value_map = time.time_ns(), found.value_map
        states = len(value_map.costs) if value_map else 0
        about = {"scene": found.scene, "planning_seconds": found.seconds}
        about |= {"learned_until": self._ears.learned_until} if self._ears else {}
        columns = value_map.columns() if value_map else {}
        columns |= {key: np.full(states, about[key]) for key in about}
        self._maps.publish(messages.table_message(columns, stamp))
        self._last = self._unviewed = found
        self._answered_at = time.monotonic()
        self._node.status = {"abstraction": self._abstraction, "states": states, **about}
        if not value_map:
            self._causes.publish(no_route_message(stamp, found.cause, found.scenario.target_point))
            self._node.status["fault"] = found.cause
        if not about.get("learned_until"):  # learned maps come many times a second
            self._log(found, states)

    def _log(self, found: Answer, states: int) -> None:
        """Of a stream's answers only the first is logged, and each turn between map and none."""
        log, before = self._node.get_logger(), self._logged
        self._logged = bool(found.cause), self._answered_at
        if before[0] == bool(found.cause) and self._answered_at < before[1] + _STREAM_SECONDS:
            return
        if found.cause:
            log.error(found.cause)
        else:
            log.info(f"{self._abstraction}: {states:,} states in {found.seconds:.3f} s")

    def _show(self, found: Answer) -> None:
        self._unviewed, self._viewed_at = None, time.monotonic()
        if not found.value_map:
            self._views.publish(_view(np.empty((0, 3)), np.empty(0)))
        elif (tips := tips_of_states(found.scenario, found.value_map)) is not None:
            self._views.publish(_view(tips, found.value_map.values))

    def _hear_pose(self, message: JointState) -> None:
        joints = self._scene.scenario.robot.joint_names
        self._pose = messages.joint_values("position", joints, message)[0]


def _view(tips: Floats, values: Floats) -> PointCloud2:
    """A point per state, in the single precision that RViz needs."""
    columns = dict(zip("xyz", tips.T, strict=True)) | {"value": values}
    return messages.table_message(columns, time.time_ns(), PointField.FLOAT32)


def main() -> int:
    """Run the node."""
    return run_node(
        "planner", lambda node: node.serve(Planner(node, node.read_parameters(Experiment)).keep_up)
    )


if __name__ == "__main__":
    sys.exit(main())
