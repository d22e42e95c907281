"""Run a scenario's `steps`: a controller for each leg, and a wait for the gripper between two."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from hrl_abstraction.abstraction.catalogue import DEFAULT_ABSTRACTION
from hrl_abstraction.abstraction.step_routes import Leg, ending_at, plan_steps, plan_task
from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.live import LiveController, Status
from hrl_abstraction.control.pilots import Pilot
from hrl_abstraction.control.policy import Policy
from hrl_abstraction.errors import HrlError, InputError, InterruptError
from hrl_abstraction.world.grasping import next_leg
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.plant import Plant
from hrl_abstraction.world.robot import HELD
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.steps import Step
from hrl_abstraction.world.trajectory import Trajectory, trajectories_of

_DWELL, _LONGEST_DWELL = 0.3, 1.5  # s at a goal: of an arm at rest, and of one that dithers
_DRIFT = 0.002  # rad from the first half of a dwell to the second, in an arm at rest


class StepController:
    """A controller of one arm through all steps. Making one plans them, or raises an InputError.

    Once it is `waiting_at` a step it keeps the arm there. Work the gripper, and then `proceed`.

    Attributes:
        legs: As each was last planned.
        done: How many steps are.
        waiting_at: The step at whose goal the arm has come to rest.
    """

    def __init__(self, pilot: Pilot | Policy, scenario: Scenario) -> None:
        if not scenario.task:
            raise InputError(f"{scenario.source}: steps: missing; for one goal, use `controller`")
        if pilot.method.abstraction != DEFAULT_ABSTRACTION:
            raise InputError(
                f"{scenario.source}: steps: this policy knows only the goal that it was trained "
                "for; use the follower, or a policy of `hrl train --random-layouts`"
            )
        pilot.check_fits(scenario)
        standing = tuple(each for each in scenario.obstacles if not each.velocity)
        self._pilot, self._scenario = pilot, replace(scenario, obstacles=standing, mismatch=None)
        self.legs: list[Leg] = plan_task(self._scenario)
        self.waiting_at: Step | None = None
        self.done = self._dwelt = 0
        self._recent: deque[Floats] = deque(maxlen=self._periods(_DWELL))
        self._held_for: str | None = None
        self._live = pilot.controller(self.legs[0].scenario, self.legs[0].value_map)

    def __call__(self, positions: Floats, velocities: Floats) -> Floats:
        if np.size(positions) != len(self._scenario.start):
            raise InputError("positions: steps are for one arm; make a controller for each")
        self._recent.append(np.array(positions, float).ravel())
        has_arrived = not (self.is_finished or self._held_for) and self._has_arrived()
        self.waiting_at = self._scenario.task[self.done] if has_arrived else None
        return self._live(positions, velocities)

    @property
    def is_finished(self) -> bool:
        return self.done == len(self._scenario.task)

    @property
    def status(self) -> Status:
        """How it stands with the present step's goal."""
        return self._live.status

    def proceed(self) -> None:
        """Take the step as done where the arm is, and plan on from there. It can take 0.1 s.

        With no way on it raises an InputError, and the arm is held for good.
        """
        if not self.waiting_at:
            raise HrlError("the arm is at no step's goal; proceed once `waiting_at` is set")
        pose = self._halves()[1]
        scene = next_leg(self._scenario, self.done, self._live.scenario, pose)
        self.done, self.waiting_at, self._dwelt = self.done + 1, None, 0
        try:
            if self.is_finished:
                self._live = self._pilot.controller(ending_at(scene, pose))
            else:
                self.legs[self.done :] = plan_steps(self._scenario, self.done, scene)
                self._live = self._pilot.controller(scene, self.legs[self.done].value_map)
        except InputError as error:
            self._live = LiveController(self._pilot.method, scene, plans=False, fit=self._pilot.fit)
            self.hold(str(error))
            if not self.is_finished:
                raise

    def set_obstacles(self, obstacles: Sequence[Obstacle], seconds: float | None = None) -> None:
        """As for a `LiveController`. One with the name of what is held is passed over."""
        held = self._live.scenario.robot.holding
        others = [each for each in obstacles if not (held and each.name == (held.name or HELD))]
        self._live.set_obstacles(others, seconds)

    def hold(self, cause: str) -> None:
        """Stop, and take no step, until `release`."""
        self._held_for = cause
        self._live.hold(cause)

    def release(self) -> None:
        """End a `hold`. It has nothing to do with the gripper."""
        self._held_for = None
        self._live.release()

    def _has_arrived(self) -> bool:
        """By means over a while, which a sensor's noise hardly moves."""
        if len(self._recent) < 2:
            return False
        (early, late), scene = self._halves(), self._live.scenario
        self._dwelt = (self._dwelt + 1) * bool(scene.goal.is_met(scene.robot, late[None])[0])
        is_still = self.waiting_at or (np.abs(late - early) < _DRIFT * scene.robot.radian).all()
        return self._dwelt >= self._periods(_DWELL if is_still else _LONGEST_DWELL)

    def _halves(self) -> list[Floats]:
        return [half.mean(axis=0) for half in np.array_split(np.array(self._recent), 2)]

    def _periods(self, seconds: float) -> int:
        return max(2, round(seconds / self._scenario.control_period))


def play_steps(
    scenario: Scenario,
    plant: Plant,
    controller: StepController,
    grip: Callable[[Step], None],
    look: Callable[[float], None] = lambda seconds: None,
) -> Trajectory:
    """One episode of one arm, whose plant is told to hold at each step.

    Args:
        grip: Does a step's grasp or release, if it has one. An HrlError ends the episode.
        look: Called with the time before each command, to show the controller the scene.
    """
    states, done_at, fault = [plant.reset(scenario.start[None])], [], None
    try:
        for row in range(scenario.steps):
            look(row * scenario.control_period)
            states.append(plant.step(controller(states[-1].positions, states[-1].velocities)))
            if step := controller.waiting_at:
                plant.hold()
                grip(step)
                done_at.append(row + 1)
                controller.proceed()
    except InterruptError:
        raise
    except HrlError as error:
        fault = str(error).removeprefix(f"{scenario.source}: ")
    plant.hold()
    return replace(trajectories_of(scenario, states)[0], done_at=tuple(done_at), fault=fault)
