"""The bridge's part in a scenario with steps: which is next, and what each does to the scene."""

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.ros.scene_keeper import SceneKeeper
from hrl_abstraction.world.grasping import check_within_reach, first_leg, next_leg
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.steps import Step

_LEEWAY = 2.0  # times a goal's tolerance, as one noisy reading must not refuse an arm that is there


class StepKeeper:
    """The scene's goal is that of the present step.

    Args:
        margin: Metres that a guard keeps from the scene, and cannot keep for what is put down.
    """

    def __init__(self, scenario: Scenario, scene: SceneKeeper, margin: float = 0.0) -> None:
        self._scenario, self._scene, self._margin = scenario, scene, margin
        self.restart()

    @property
    def step(self) -> Step:
        """The present one. Raises an InputError if all are done."""
        if self.done == len(self._scenario.task):
            raise InputError("all steps are done")
        return self._scenario.task[self.done]

    def restart(self) -> None:
        """Put every object back, as only a simulator can."""
        self.done = 0
        self._show(first_leg(self._scenario, self._margin))

    def after_step(self, pose: Floats) -> Scenario:
        """The scene if the step is done at this pose, or an InputError. It changes nothing."""
        step, scene = self.step, self._scene.scenario
        if self._scene.fault or self._scene.order.is_cancelled:
            raise InputError(self._scene.fault or "cancelled")
        if step.goal.misses(scene.robot, pose[None])[0] > _LEEWAY:
            miss = step.goal.describe_miss(scene.robot, pose)
            raise InputError(f"steps[{self.done}]: the arm is {miss}; bring it to the goal first")
        check_within_reach(scene, step, pose)
        return next_leg(self._scenario, self.done, scene, pose, self._margin)

    def finish(self, after: Scenario) -> None:
        """Take the step as done, with what `after_step` gave."""
        self.done += 1
        self._show(after)

    def _show(self, leg: Scenario) -> None:
        is_busy = self.done < len(self._scenario.task)
        self._scene.goal_lock = f"steps[{self.done}] is under way" if is_busy else None
        self._scene.take_leg(leg, self._scenario.handled_names)
