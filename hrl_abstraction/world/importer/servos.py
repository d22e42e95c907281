"""Model the drives of an arm that takes goal positions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError, suggest
from hrl_abstraction.world.importer.drives import loads
from hrl_abstraction.world.robot import Robot

EVERY_JOINT = ""
_RPM, _COUNT = math.tau / 60, math.tau / 4096
_STIFF_BANDWIDTH = 80.0  # rad/s, critically damped
_STIFF_RESOLUTION = 1e-5  # rad
_DELAY = 0.01  # s


@dataclass(frozen=True)
class Motor:
    """A hobby servo. It is soft: it pushes in proportion to its error, so the arm sags.

    Attributes:
        effort, velocity: Its maker's stall torque and speed without load, at the usual voltage.
        give: The error in radians at which it pushes hardest; an estimate, for the usual gains.
    """

    effort: float
    velocity: float
    give: float
    resolution: float = _COUNT


SERVOS: dict[str, Motor | None] = {
    "stiff": None,  # an industrial drive, which keeps its description's limits
    "sts3215": Motor(1.9, 52 * _RPM, 0.17),
    "sts3215-12v": Motor(2.9, 45 * _RPM, 0.17),
    "ax-12a": Motor(1.5, 59 * _RPM, 0.16, math.radians(300) / 1023),
    "xl330-m288": Motor(0.52, 103 * _RPM, 0.43),
    "xl430-w250": Motor(1.4, 57 * _RPM, 0.27),
    "xm430-w350": Motor(4.1, 46 * _RPM, 0.22),
    "xm540-w270": Motor(10.6, 30 * _RPM, 0.22),
}


def motors_of(joints: Sequence[str], asked: Mapping[str, str]) -> list[Motor | None]:
    """Each joint's, from the names of servos by joint, or for `EVERY_JOINT` that has none."""
    for joint, name in asked.items():
        if joint not in (*joints, EVERY_JOINT):
            raise InputError(f"--servo: no driven joint is '{joint}'; {suggest(joint, joints)}")
        if name.lower() not in SERVOS:
            raise InputError(f"--servo: '{name}' is not known; {suggest(name.lower(), SERVOS)}")
    for joint in joints:
        if asked and joint not in asked and EVERY_JOINT not in asked:
            raise InputError(f"--servo: none is given for {joint}; add a --servo for the rest")
    return [SERVOS[asked.get(joint, asked.get(EVERY_JOINT, "stiff")).lower()] for joint in joints]


def servo_fields(robot: Robot, motors: Sequence[Motor | None], period: float) -> dict[str, Any]:
    """A profile's `servo`, for a robot that has its limits, armature and cruise speed."""
    inertias = np.median(loads(robot)[1], axis=0) / robot.radian
    is_stiff = np.array([motor is None for motor in motors])
    gives = np.array([motor.give if motor else np.inf for motor in motors]) * robot.radian
    gains = np.where(is_stiff, inertias * _STIFF_BANDWIDTH**2, robot.effort_limit / gives)
    dampings = is_stiff * 2 * _STIFF_BANDWIDTH * inertias
    # A moving servo trails its goal, so a step must be that much longer than a period's travel.
    lag = ((dampings + robot.damping + robot.effort_limit / robot.speed_limit) / gains).max()
    return {
        "gain": _rounded(gains),
        "damping": _rounded(dampings),
        "max_step": round(float(robot.profile.cruise_speed * (period / 2 + _DELAY + lag)), 3),
        "resolution": max(motor.resolution if motor else _STIFF_RESOLUTION for motor in motors),
        "delay": _DELAY,
    }


def _rounded(values: Floats) -> list[float]:
    return [float(f"{value:.2g}") for value in values]
