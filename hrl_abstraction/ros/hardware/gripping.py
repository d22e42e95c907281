"""The service `finish_step` on a real arm: the guard holds it while the gripper works."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import HrlError
from hrl_abstraction.hardware.gripper import Fingers, Grip
from hrl_abstraction.hardware.guard import Guard, Mode
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.ros.hardware.reset_service import ResetService
from hrl_abstraction.ros.scene import FINISH_STEP
from hrl_abstraction.ros.scene_keeper import SceneKeeper
from hrl_abstraction.ros.step_keeper import StepKeeper
from hrl_abstraction.world.body import body_of
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario


class Gripping:
    """Call `advance` once for each state of the arm. Nothing waits, so the guard goes on."""

    def __init__(
        self,
        namespace: str,
        setup: Setup,
        guard: Guard,
        scene: SceneKeeper,
        fingers: Fingers | None,
    ) -> None:
        self._setup, self._guard, self._fingers = setup, guard, fingers
        self._steps = StepKeeper(setup.scenario, scene, setup.profile.margin)
        self._service, self._worker = ResetService(namespace, FINISH_STEP), ThreadPoolExecutor(1)
        self._work: Iterator[bool] | None = None
        self._opening: Grip | None = None
        self.is_ready = not fingers or bool(setup.robot.holding)

    @property
    def is_busy(self) -> bool:
        """Whether no command may move the arm."""
        return self._service.is_asked

    def open_up(self) -> None:
        """Until it `is_ready`, bring the fingers to where the model has them. Raises HrlError."""
        grip, self._opening = self._opening or self._grip(closes=False, is_first=True), None
        self.is_ready, self._opening = grip.update(), grip

    def advance(self) -> None:
        if not self._service.is_asked:
            return
        work, self._work = self._work or self._finishing(), None
        try:
            if self._guard.mode == Mode.STOPPED:
                raise HrlError(f"the arm is stopped: {self._guard.reason}")
            if next(work, False):
                self._work = work
            else:
                self._service.answer(True, "")
        except HrlError as error:
            self._service.answer(False, str(error))

    def close(self) -> None:
        self._service.close()
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _finishing(self) -> Iterator[bool]:
        """It yields wherever it must wait."""
        guard, step = self._guard, self._steps.step
        guard.hold()
        while not (guard.is_at_rest and guard.arm):
            yield True
        building = self._worker.submit(self._after_step, guard.arm.positions)
        while not building.done():
            yield True
        after = building.result()
        if step.uses_gripper:
            try:
                yield from self._gripping(not step.release, after.robot)
            except HrlError as error:  # nobody knows now what is held
                guard.stop(str(error))
                raise
        self._steps.finish(after)
        while not (guard.collider and guard.collider.robot is after.robot):
            yield True

    def _gripping(self, closes: bool, robot: Robot) -> Iterator[bool]:
        """The arm takes the weight once the fingers have closed, and loses it as they open."""
        grip = self._grip(closes)
        while not ((is_done := grip.update()) or (grip.has_moved and not closes)):
            yield True
        scenario = replace(self._setup.scenario, robot=robot)
        self._guard.helm.change_load(replace(self._setup, scenario=scenario))
        while not (is_done or grip.update()):
            yield True

    def _after_step(self, pose: Floats) -> Scenario:
        after = self._steps.after_step(pose)
        body_of(after.robot)  # slow, and kept for the guard
        return after

    def _grip(self, closes: bool, is_first: bool = False) -> Grip:
        assert self._fingers and self._setup.profile.gripper
        return Grip(self._fingers, self._setup.profile.gripper, closes, must_be_empty=is_first)
