"""The planner node: publishes the value map, and a new one whenever the scene changes."""

import dataclasses
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from sensor_msgs.msg import JointState, PointCloud2, PointField

from hrl_abstraction.abstraction.catalogue import explorer_of, plan
from hrl_abstraction.abstraction.learned_map import explored_map, sensed_tips
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.observation import tips_of_states
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.reach.train import training_explorer
from hrl_abstraction.ros import messages
from hrl_abstraction.ros.exploring import Ears
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.runtime import HrlNode, run_node
from hrl_abstraction.ros.scene import Scene
from hrl_abstraction.world.scenario import Scenario

_SETTLING_SECONDS = 0.05  # a target and obstacles that are sent together are planned for together


class Planner:
    """In training it plans from the start pose, and otherwise from where the arm is."""

    def __init__(self, node: HrlNode, experiment: Experiment) -> None:
        self._node, scenario = node, experiment.load_scenario()
        self._pose, self._is_stale = scenario.start, False
        self._maps = node.create_publisher(PointCloud2, "value_map", messages.LATCHED)
        self._views = node.create_publisher(PointCloud2, "value_map/view", messages.LATCHED)
        self._scene = Scene(node, scenario, self._note_change)
        self._planned_for = self._scene.id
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
            node.listen(JointState, "joint_states", self._hear_pose, 1)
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
        self._plan(scenario, run)

    def keep_up(self) -> None:
        """Plan again if the scene has changed, or there is news. With no route, empty the map."""
        if self._ears and (
            self._ears.learn_named() if self._is_training else self._ears.learn_all()
        ):
            self._plan(dataclasses.replace(self._scene.scenario, start=self._pose))
        if not self._is_stale:
            return
        self._node.spin_until(lambda: False, _SETTLING_SECONDS)
        self._is_stale, self._planned_for = False, self._scene.id
        scenario = dataclasses.replace(self._scene.scenario, start=self._pose, source="new scene")
        try:
            scenario.check()
            self._plan(scenario)
        except InputError as error:
            self._node.status["fault"] = str(error)
            self._node.get_logger().error(str(error))
            nothing = _view(np.empty((0, 3)), np.empty(0))
            self._maps.publish(nothing)
            self._views.publish(nothing)

    def _plan(self, scenario: Scenario, run: Path | None = None) -> None:
        if self._abstraction is None:
            self._node.get_logger().info("this guidance needs no value map")
            return
        began = time.perf_counter()
        if self._explorer and not run:
            value_map = explored_map(self._explorer, scenario)
        else:
            value_map = plan(scenario, self._abstraction, self._cell_size, reuse=run)
        seconds, states = time.perf_counter() - began, len(value_map.costs)
        about = {"scene": self._scene.id, "planning_seconds": seconds}
        about |= {"learned_until": self._ears.learned_until} if self._ears else {}
        columns = value_map.columns() | {key: np.full(states, about[key]) for key in about}
        self._maps.publish(messages.table_message(columns, time.time_ns()))
        if (tips := tips_of_states(scenario, value_map)) is not None:
            self._views.publish(_view(tips, value_map.values))
        self._node.status = {"abstraction": self._abstraction, "states": states, **about}
        if not about.get("learned_until"):  # learned maps come many times a second
            self._node.get_logger().info(
                f"{self._abstraction}: {states:,} states in {seconds:.2f} s"
            )

    def _note_change(self) -> None:
        self._is_stale = self._is_stale or self._scene.id != self._planned_for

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
