"""The learner's part in a scenario with steps: it drives each leg, and the bridge grips."""

import math
import time
from typing import Any

from std_srvs.srv import Trigger

from hrl_abstraction.control.pilots import Pilot
from hrl_abstraction.control.steps import StepController, play_steps
from hrl_abstraction.errors import HrlError, InputError
from hrl_abstraction.experiments.reach.evaluate import record_evaluation
from hrl_abstraction.experiments.report import announce
from hrl_abstraction.ros.link import ArmLink
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.ros.scene import FINISH_STEP, Scene
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.steps import Step

_GRIPPING_SECONDS = 90.0  # longer than any gripper's time-out, which the bridge keeps
_BRAKING_SECONDS = 1.0  # from a cancellation to the episode's end


def run_steps(node: HrlNode, experiment: Experiment, pilot: Pilot, scenario: Scenario) -> int:
    """One episode, and its run folder. Returns the exit status."""
    if experiment.bag:
        raise InputError("bag: steps are not recorded in one; use `ros2 bag record`")
    controller = StepController(pilot, scenario)
    watcher = _Watcher(Scene(node, scenario), controller, scenario.handled_names)
    link, patience = ArmLink(node, scenario, experiment), experiment.startup_timeout
    service: Any = node.create_client(Trigger, FINISH_STEP)
    node.wait_for(service.service_is_ready, patience, f"no bridge serves {FINISH_STEP}")

    def finish(step: Step) -> None:
        answer = service.call_async(Trigger.Request())
        node.wait_for(answer.done, _GRIPPING_SECONDS, f"the bridge did not answer {FINISH_STEP}")
        if not answer.result().success:
            raise HrlError(answer.result().message)
        node.get_logger().info(f"steps[{controller.done}] is done: {step.deed}")

    with experiment.claim_folder("run", scenario) as folder, link:
        began = time.perf_counter()
        motion = play_steps(scenario, link, controller, finish, watcher.look)
        figures = {"seconds": time.perf_counter() - began}
        return announce(folder, record_evaluation(folder, scenario, None, pilot, motion, figures))


class _Watcher:
    """Shows the controller what others do to the scene, and the bridge how the arm fares."""

    def __init__(self, scene: Scene, controller: StepController, handled: set[str]) -> None:
        self._scene, self._controller, self._handled = scene, controller, handled
        self._others, self._ends_at = self._untouched(), math.inf

    def look(self, seconds: float) -> None:
        scene, controller = self._scene, self._controller
        if (others := self._untouched()) != self._others:
            self._others = others
            controller.set_obstacles(scene.scenario.obstacles, scene.seen_at)
        if scene.order.is_cancelled:
            self._ends_at = min(self._ends_at, seconds + _BRAKING_SECONDS)
        if seconds >= self._ends_at:
            raise HrlError("cancelled")
        if cause := scene.fault or (scene.order.is_cancelled and "cancelled"):
            controller.hold(cause)
        else:
            controller.release()
        status = controller.status
        scene.report(status.state.replace("reached", "moving"), status.cause or "")

    def _untouched(self) -> list[Obstacle]:
        return [each for each in self._scene.scenario.obstacles if each.name not in self._handled]
