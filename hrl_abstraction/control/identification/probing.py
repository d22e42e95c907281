"""Move an arm whose model is wrong: slowly at first, and faster as each fit proves itself."""

from dataclasses import dataclass, field

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.compensation import Compensated
from hrl_abstraction.control.controller import Controller
from hrl_abstraction.control.identification.estimate import Estimate, estimate, first_guess
from hrl_abstraction.control.identification.excitation import Bounds, Excitation, Motion, standing
from hrl_abstraction.control.identification.regression import Equations, Stretch, equations_of
from hrl_abstraction.control.identification.unknowns import Unknowns
from hrl_abstraction.control.tracker import Tracker
from hrl_abstraction.world.plant import ArmState, Plant
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

_SETTLING = 0.5  # s, in which the observer takes up the weight that the model lacks
_ROUNDS = (1.5, 3.0, 5.0)  # s; the last is repeated
_PACES = (0.25, 0.6, 1.0)
_SPEED_SHARE, _CRUISE_SHARE = 0.5, 0.7  # at a pace of 1
_STIFFNESS, _GAIN = 0.5, 0.15  # of the tracker and the observer, low enough for a wrong delay
_WELL_TRACKED, _ASTRAY = 0.04, 0.3  # rad


@dataclass
class Probe:
    """What moving the arm has given so far.

    Attributes:
        states: The plant's answers, from the reset on.
        equations: Those of each round.
        fault: Why it ended early, if it did.
    """

    found: Estimate
    states: list[ArmState]
    equations: list[Equations] = field(default_factory=list)
    fault: str | None = None


def gentle_bounds(robot: Robot) -> Bounds:
    """The robot's range, and half its speed at most."""
    brisk = _CRUISE_SHARE * robot.profile.cruise_speed * robot.radian
    return Bounds(robot.lower, robot.upper, np.minimum(_SPEED_SHARE * robot.speed_limit, brisk))


def probe(
    scenario: Scenario,
    plant: Plant,
    seconds: float,
    bounds: Bounds,
    rng: np.random.Generator,
    is_guarded: bool = False,
) -> Probe:
    """Move the plant's arm from the start for at most this long, and fit it after each round.

    Args:
        is_guarded: Whether a guard may change an effort, and reports what it sent instead.
    """
    known = scenario = scenario.as_known()
    robot, period = scenario.robot, scenario.control_period
    unknowns, excitation = Unknowns(robot), Excitation(scenario, bounds, rng)
    result = Probe(first_guess(unknowns, robot.effort_limit), [])
    pose, level = scenario.start, 0
    for steps in _round_steps(seconds, period):
        pause = 0 if result.states else round(_SETTLING / period)
        moving = excitation.best(known, result.found, pose, steps - pause, _PACES[level])
        motion = np.concatenate([np.array(standing(pose, pause))[:, 1:], moving], axis=1)
        controller, pose = _tracker(known, tuple(motion)), motion[0, -1]
        result.states = result.states or [plant.reset(scenario.start[None])]
        stretch = _follow(scenario, plant, controller, motion[0], result, is_guarded)
        plant.hold()
        if result.fault:
            break
        result.equations.append(equations_of(scenario, stretch))
        result.found = estimate(unknowns, Equations.joined(result.equations), robot.effort_limit)
        known = scenario.with_fit(result.found.as_fit(period / scenario.substeps))
        strayed = np.abs(stretch.positions - motion[0])[pause:] / robot.radian
        level += 1 if strayed.max() < _WELL_TRACKED else -1
        level = min(max(level, 0), len(_PACES) - 1)
    return result


def _round_steps(seconds: float, period: float) -> list[int]:
    """Rounds that fill the time. What is too short for a round lengthens the one before."""
    left, rounds = int(seconds / period + 1e-9), list[int]()
    while left:
        wanted = _ROUNDS[min(len(rounds), len(_ROUNDS) - 1)] + (0 if rounds else _SETTLING)
        is_last = left * period < wanted + _ROUNDS[0]
        rounds.append(left if is_last else round(wanted / period))
        left -= rounds[-1]
    return rounds


def _tracker(known: Scenario, motion: Motion) -> Controller:
    """Before any fit, commands are taken to be one period late."""
    robot = known.robot
    delay = robot.delay if robot.fit or robot.profile.servo else known.control_period
    tracker = Tracker(known, *motion, row=round(delay / known.control_period), stiffness=_STIFFNESS)
    return Compensated(known, tracker, delay, _GAIN)


def _follow(
    scenario: Scenario,
    plant: Plant,
    controller: Controller,
    poses: Floats,
    result: Probe,
    is_guarded: bool,
) -> Stretch:
    robot, states, first, sent = scenario.robot, result.states, len(result.states) - 1, []
    for pose in poses[1:]:
        commands = controller(states[-1].positions, states[-1].velocities)
        states.append(state := plant.step(commands))
        sent.append(state.efforts if is_guarded and robot.drive == "effort" else commands)
        if fault := _fault(robot, state, pose):
            result.fault = f"at {(len(states) - 1) * scenario.control_period:.2f} s {fault}"
            break
    return Stretch(np.vstack([state.positions for state in states[first:]]), np.vstack(sent))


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
