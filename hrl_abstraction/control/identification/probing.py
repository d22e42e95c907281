"""Move an arm whose model is wrong: slowly at first, and faster as each fit proves itself."""

import time

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.compensation import Compensated
from hrl_abstraction.control.controller import Controller
from hrl_abstraction.control.identification.estimate import estimate, first_guess
from hrl_abstraction.control.identification.excitation import (
    Bounds,
    Excitation,
    gentle_bounds,
    standing,
)
from hrl_abstraction.control.identification.regression import (
    Equations,
    Stretch,
    equations_of,
    lag_between,
)
from hrl_abstraction.control.identification.trust import explains
from hrl_abstraction.control.identification.unknowns import Unknowns
from hrl_abstraction.control.tracker import Tracker
from hrl_abstraction.world.fit import Fit
from hrl_abstraction.world.plant import ArmState, Plant
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

_SETTLING = 0.5  # s, in which the observer takes up the weight that the model lacks
_ROUNDS = (1.5, 3.0, 5.0)  # s; the last is repeated
_PACES = (0.25, 0.6, 1.0)
_STIFFNESS, _GAIN = 0.5, 0.15  # of the tracker and the observer, low enough for a wrong delay
_WELL_TRACKED, _ASTRAY = 0.04, 0.3  # rad


class Probe:
    """One arm's measurement.

    Args:
        is_guarded: Whether a guard may change an effort. The plant then tells what acted, and
            the fit is to that.

    Attributes:
        states: The plant's answers, from the reset on.
        equations: Those of each round.
        homing_seconds: How long a real arm took to get to the start.
        fault: Why it ended early, if it did.
    """

    def __init__(self, scenario: Scenario, plant: Plant, is_guarded: bool = False) -> None:
        self._scenario, self._plant = scenario.as_known(), plant
        self._is_guarded, self.homing_seconds = is_guarded, 0.0
        self.found = first_guess(Unknowns(scenario.robot), scenario.robot.effort_limit)
        self.states: list[ArmState] = []
        self.equations: list[Equations] = []
        self.fault: str | None = None
        self._lag = 0.0  # s from a command to the effort that is fitted

    @property
    def fit(self) -> Fit:
        step = self._scenario.control_period / self._scenario.substeps
        delay = round(self.found.late * step + self._lag, 9)
        return self.found.unknowns.as_fit(self.found.values, delay)

    def run(self, seconds: float, bounds: Bounds, rng: np.random.Generator) -> None:
        """Move the arm from the start for at most this long, and fit it after each round."""
        known = scenario = self._scenario
        robot, period = scenario.robot, scenario.control_period
        excitation, pose, level = Excitation(scenario, bounds, rng), scenario.start, 0
        for steps in _round_steps(seconds, period):
            pause = 0 if self.states else round(_SETTLING / period)
            moving = excitation.best(known, self.found, pose, steps - pause, _PACES[level])
            poses, *rates = np.hstack([np.array(standing(pose, pause))[:, 1:], moving])
            controller, pose = _tracker(known, poses, *rates), poses[-1]
            self.states = self.states or [self._reset()]
            stretch = self._follow(controller, poses)
            if self.fault:
                return
            self.equations.append(equations_of(scenario, stretch))
            so_far = Equations.joined(self.equations)
            self.found = estimate(self.found.unknowns, so_far, robot.effort_limit)
            if is_sound := explains(self.found, so_far, robot.effort_limit):
                known = scenario.with_fit(self.fit)
            strayed = np.abs(stretch.positions - poses)[round(_SETTLING / period) :] / robot.radian
            level += 1 if is_sound and strayed.max() < _WELL_TRACKED else -1
            level = min(max(level, 0), len(_PACES) - 1)

    def _reset(self) -> ArmState:
        began, state = time.monotonic(), self._plant.reset(self._scenario.start[None])
        self.homing_seconds = self._is_guarded * (time.monotonic() - began)
        return state

    def _follow(self, controller: Controller, poses: Floats) -> Stretch:
        scenario, states, sent = self._scenario, self.states[-1:], []
        for pose in poses[1:]:
            sent.append(controller(states[-1].positions, states[-1].velocities))
            states.append(self._plant.step(sent[-1]))
            if fault := _fault(scenario.robot, states[-1], pose):
                seconds = (len(self.states) + len(sent) - 1) * scenario.control_period
                self.fault = f"at {seconds:.2f} s {fault}"
                break
        self._plant.hold()
        self.states += states[1:]
        positions, commands = np.vstack([state.positions for state in states]), np.vstack(sent)
        if not self._is_guarded or scenario.robot.drive != "effort":
            return Stretch(positions, commands)
        acted = np.vstack([state.efforts for state in states[1:]])
        self._lag = lag_between(scenario, commands, acted)
        return Stretch(positions, acted)


def _round_steps(seconds: float, period: float) -> list[int]:
    """Rounds that fill the time. What is too short for a round lengthens the one before."""
    left, rounds = int(seconds / period + 1e-9), list[int]()
    while left:
        wanted = _ROUNDS[min(len(rounds), len(_ROUNDS) - 1)] + (0 if rounds else _SETTLING)
        is_last = left * period < wanted + _ROUNDS[0]
        rounds.append(left if is_last else round(wanted / period))
        left -= rounds[-1]
    return rounds


def _tracker(known: Scenario, poses: Floats, speeds: Floats, pushes: Floats) -> Controller:
    """Before any fit, commands are taken to be one period late."""
    robot = known.robot
    delay = robot.delay if robot.fit or robot.profile.servo else known.control_period
    tracker = Tracker(known, poses, speeds, pushes, round(delay / known.control_period), _STIFFNESS)
    return Compensated(known, tracker, delay, _GAIN)


def _fault(robot: Robot, state: ArmState, pose: Floats) -> str | None:
    if state.contacts[0]:
        return "the arm touched something; start where it has more room"
    strayed = np.abs(state.positions[0] - pose) / (_ASTRAY * robot.radian)
    excess = np.maximum(strayed, np.abs(state.velocities[0]) / (2 * gentle_bounds(robot).speed))
    if (excess < 1).all():
        return None
    return (
        f"{robot.joint_names[excess.argmax()]} could not be kept on its way; give a heavy payload "
        "as `holding`, and if commands are over three periods late, lengthen control_period"
    )
