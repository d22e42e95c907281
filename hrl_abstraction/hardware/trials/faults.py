"""What can go wrong while an arm moves, and what the arm itself then went through."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, Protocol

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.emulated_arm import EmulatedArm
from hrl_abstraction.hardware.servos.emulated.servos import EmulatedServos
from hrl_abstraction.hardware.setup import STOP_GAP, Setup
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.obstacles import Obstacle

Process = Literal["learner", "bridge"]
Generator = np.random.Generator
_SHORTEST, _LONGEST = 0.02, 0.5  # s that a passing fault lasts
_AFTERMATH = 0.6  # s for which the arm is watched after it
_LATEST = 0.15  # s
_DAMAGED_BYTES = 0.1
_WARNING = 0.2  # s at its present speed, that the arm has before a new obstacle


@dataclass(frozen=True)
class Trouble:
    """What happens to states on their way from the arm.

    Attributes:
        lost: The share that never arrive.
        damaged: The share that arrive wrong.
        delay: Seconds by which the others are late.
    """

    rng: Generator
    lost: float = 0.0
    damaged: float = 0.0
    delay: float = 0.0

    def numbers(self, values: Floats) -> Floats | None:
        """A message's (2, joints) positions and speeds. Damage is NaN, or 1 to 1,000 off."""
        rng, values = self.rng, values.copy()
        if rng.random() < self.damaged:
            error = rng.choice([np.nan, -1, 1]) * 10 ** rng.uniform(0, 3)
            values.flat[rng.integers(values.size)] += error
        return None if rng.random() < self.lost else values

    def packet(self, data: bytes) -> bytes:
        """What servos answer on a serial bus."""
        rng = self.rng
        if rng.random() < self.damaged:
            flips = rng.integers(1, 256, len(data)) * (rng.random(len(data)) < _DAMAGED_BYTES)
            data = bytes((np.frombuffer(data, np.uint8) ^ flips).tolist())
        return b"" if rng.random() < self.lost else data


class Victim(Protocol):
    """A guard between a controller and a stand-in, simulated or as real processes."""

    setup: Setup
    arm: EmulatedArm
    trouble: Trouble | None

    def run(self, seconds: float) -> None: ...
    def kill(self, process: Process) -> None: ...
    def pause(self, process: Process, is_paused: bool) -> None: ...
    def add_obstacle(self, obstacle: Obstacle) -> None: ...


@dataclass(frozen=True)
class Outcome:
    """Measured at the stand-in's arm, after every physics step.

    Attributes:
        speed: Of the fastest joint as the fault struck, in rad/s.
        top_speed: The largest share of its limit that any joint reached.
        contact: What touched what, if anything did.
        broken: The first of the profile's limits that was broken, if any was.
    """

    speed: float
    top_speed: float
    contact: str | None
    broken: str | None


def trouble_answers(
    servos: EmulatedServos, victim: Victim, wait: Callable[[float], None] = lambda seconds: None
) -> None:
    """From now on, have the servos' answers meet whatever trouble the victim has."""
    hear = servos.hear

    def troubled(data: bytes) -> bytes:
        if not (answers := hear(data)) or not victim.trouble:
            return answers
        wait(victim.trouble.delay)
        return victim.trouble.packet(answers)

    servos.hear = troubled  # type: ignore[method-assign]


def _kill(process: Process, victim: Victim, _rng: Generator) -> None:
    victim.kill(process)


def _hang(process: Process, victim: Victim, rng: Generator) -> None:
    victim.pause(process, True)
    victim.run(_duration(rng))
    victim.pause(process, False)


def _disturb(kind: str, victim: Victim, rng: Generator) -> None:
    amount = rng.uniform(0, _LATEST) if kind == "delay" else rng.choice([0.3, 1.0])
    victim.trouble = Trouble(rng, **{kind: amount})
    victim.run(_duration(rng))
    victim.trouble = None


def _intrude(victim: Victim, rng: Generator) -> Obstacle:
    """A ball where the tip is heading, which the controller is not told of in time."""
    robot, (pose, speeds) = victim.setup.robot, victim.arm.motion
    kinematics, soon = kinematics_of(robot), np.array([pose, pose + _WARNING * speeds])
    ahead, reach = kinematics.tips(soon[1:] + _WARNING / 2 * speeds)[0], kinematics.reach
    for scatter in np.geomspace(0.01, 10, 100):
        centre = ahead + scatter * reach * rng.normal(size=3) * (np.arange(3) < kinematics.tip_axes)
        ball = Obstacle(name="ball", shape="sphere", position=tuple(centre), radius=0.05 * reach)
        collider = Collider(robot, [ball])
        gaps = collider.gaps(np.linspace(soon[0], soon[1], 30), 0.05 * reach)
        if not (gaps["other"] >= collider.model.tree).any():
            break
    victim.add_obstacle(ball)
    return ball


FAULTS: dict[str, Callable[[Victim, Generator], Obstacle | None]] = {
    "learner killed": partial(_kill, "learner"),
    "learner hangs": partial(_hang, "learner"),
    "bridge killed": partial(_kill, "bridge"),
    "bridge hangs": partial(_hang, "bridge"),
    "states lost": partial(_disturb, "lost"),
    "states late": partial(_disturb, "delay"),
    "states damaged": partial(_disturb, "damaged"),
    "new obstacle": _intrude,
}


def faults_of(setup: Setup) -> list[str]:
    """Those that can befall this arm."""
    return [name for name in FAULTS if not (setup.profile.is_replay and "states" in name)]


def strike(victim: Victim, fault: str, rng: Generator) -> Outcome:
    """Bring a fault on an arm that is moving."""
    setup, arm, rows = victim.setup, victim.arm, []
    arm.on_step = lambda: rows.append(np.array([*arm.motion, arm.command]))
    arm.has_touched = False
    arm.on_step()
    added = FAULTS[fault](victim, rng)
    victim.run(_AFTERMATH)
    arm.on_step = lambda: None
    poses, speeds, commands = np.array(rows).swapaxes(0, 1)
    scene = replace(setup.scenario, obstacles=(*setup.scenario.obstacles, *filter(None, [added])))
    contact = (
        scene.collider.first_contact(poses) if scene.collider.touches(poses[None])[0] else None
    )
    gap, is_effort = STOP_GAP * setup.robot.radian, setup.profile.command == "effort"
    beyond = {
        "range": (poses < setup.lower - gap) | (poses > setup.upper + gap),
        "max_speed": np.abs(speeds) > setup.max_speed,
        "max_effort": is_effort & (np.abs(commands) > setup.robot.effort_limit + 1e-9),
    }
    broken = (
        f"{setup.robot.joint_names[joint]}'s {limit}"
        for limit, is_beyond in beyond.items()
        for joint in np.flatnonzero(is_beyond.any(axis=0))
    )
    return Outcome(
        speed=float(np.abs(speeds[0] / setup.robot.radian).max()),
        top_speed=float(np.abs(speeds / setup.max_speed).max()),
        contact=contact or ("by MuJoCo's own test" if arm.has_touched else None),
        broken=next(broken, None),
    )


def _duration(rng: Generator) -> float:
    return float(np.exp(rng.uniform(*np.log([_SHORTEST, _LONGEST]))))
