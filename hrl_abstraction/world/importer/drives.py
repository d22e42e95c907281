"""Choose what a URDF does not say about an arm's drives."""

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.importer.notes import Notes
from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.robot import Robot

GUESSED_SPEED = 2.0  # rad/s
_ROTOR_ACCELERATION = 200.0  # rad/s^2 of a geared motor at full effort with no link on it
_OVERSIZED = 10  # times the effort that the most loaded joint needs
_ANY_MOTOR = 20.0  # N m or N that even a light arm's motors may have
_TOP_CRUISE = 2.5  # rad/s
_RAMP_SECONDS = 0.1  # from rest to cruise speed, if the motors allow


def armature(robot: Robot, notes: Notes) -> Floats:
    """Reflected rotor inertias. They grow with the gearing, as a joint's effort limit does."""
    needed = needed_efforts(robot)
    is_placeholder = robot.effort_limit > max(_OVERSIZED * needed.max(), _ANY_MOTOR)
    for joint in np.flatnonzero(is_placeholder):
        notes.add(
            "an effort limit far above what the arm needs is taken for a placeholder, and kept",
            f"{robot.joint_names[joint]} has {robot.effort_limit[joint]:g}",
        )
    efforts = np.where(is_placeholder, needed, robot.effort_limit)
    return efforts / (_ROTOR_ACCELERATION * robot.radian)


def cruise_speed(robot: Robot) -> float:
    """In rad/s, safely under every joint's limit."""
    return min(_TOP_CRUISE, 0.7 * float((robot.speed_limit / robot.radian).min()))


def max_acceleration(robot: Robot) -> float:
    """In rad/s^2: what each joint can do in most poses, on top of holding the arm up."""
    weight, inertia = loads(robot)
    spare = np.median(robot.effort_limit - weight, axis=0)
    for joint in np.flatnonzero(spare <= 0):
        raise InputError(
            f"joint {robot.joint_names[joint]}: an effort of {robot.effort_limit[joint]:g} cannot "
            f"hold the arm up, which takes up to {weight[:, joint].max():.3g}; correct its "
            "<limit>, or any <mass> that is not in kilograms"
        )
    possible = float((spare / np.median(inertia, axis=0)).min())
    return min(possible, cruise_speed(robot) / _RAMP_SECONDS)


def needed_efforts(robot: Robot) -> Floats:
    """For a URDF that gives no limits: twice what it takes to hold the arm and move it briskly."""
    weight, inertia = loads(robot)
    needed = 2 * (weight + inertia * GUESSED_SPEED / _RAMP_SECONDS).max(axis=0)
    return np.maximum(needed, needed.max() / 50)


def loads(robot: Robot) -> tuple[Floats, Floats]:
    """(poses, joints) efforts: against gravity, and per rad/s^2 of each joint alone."""
    kinematics = kinematics_of(robot)
    poses = random_poses(robot, 200, np.random.default_rng(0))
    rest = np.zeros_like(poses)
    weight = kinematics.inverse_dynamics(poses, rest, rest)
    columns = [
        (kinematics.inverse_dynamics(poses, rest, rest + push) - weight)[:, joint]
        for joint, push in enumerate(np.diag(robot.radian))
    ]
    return np.abs(weight), np.column_stack(columns)
