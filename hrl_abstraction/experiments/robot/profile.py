"""Choose an imported arm's profile, and the limits that its description leaves out."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.experiments.robot.starter import PERIOD
from hrl_abstraction.world.importer import drives
from hrl_abstraction.world.importer.contacts import false_contacts
from hrl_abstraction.world.importer.elements import as_text, number
from hrl_abstraction.world.importer.notes import Notes
from hrl_abstraction.world.importer.servos import motors_of, servo_fields
from hrl_abstraction.world.importer.urdf import URDF_FILE, PlainUrdf
from hrl_abstraction.world.profile import Profile
from hrl_abstraction.world.robot import Robot, load_robot

_PHYSICS_STEP = 0.005  # s
_PLANNED_SHARE = 0.75  # of an acceleration limit; the rest is left to the feedback


def choose_profile(
    plain: PlainUrdf,
    original: Element,
    tip: str,
    disabled: Sequence[tuple[str, str]],
    servos: Mapping[str, str],
    path: Path,
    notes: Notes,
) -> Robot:
    """Write the profile and its model's folder. Each choice needs a model with those before it."""
    model = model_folder(path)
    fields: dict[str, Any] = {"urdf": f"{model.name}/{URDF_FILE}", "tip": tip}

    def load_with(**choices: Any) -> Robot:
        fields.update(choices)
        plain.write(model)
        path.write_text(Profile.parse(fields, path.name).to_yaml(), "utf-8")
        return load_robot(path)

    driven = (each for each in plain.robot if each.find("mimic") is None)
    limits = {joint.attrib["name"]: limit for joint in driven for limit in joint.findall("limit")}
    motors = dict(zip(limits, motors_of(list(limits), servos), strict=True))
    for name, motor in motors.items():
        if motor:
            limits[name].set("effort", as_text(motor.effort))
            limits[name].set("velocity", as_text(_rounded(motor.velocity)))
            notes.add("the servo's stall torque and top speed are the limits of", name)
    unknown = [
        (name, key)
        for key in ("effort", "velocity")
        for name, limit in limits.items()
        if limit.get(key) == "0"
    ]
    for name, key in unknown:
        limits[name].set(key, "1")  # any value, so that the model loads
    robot = load_with(physics_step=_PHYSICS_STEP)
    armature, stiffness = (_stated(original, robot, key) for key in ("armature", "stiffness"))
    robot = load_with(
        armature=armature.tolist(), stiffness=stiffness.tolist() if stiffness.any() else 0
    )
    guesses = {
        "effort": drives.needed_efforts(robot),
        "velocity": drives.GUESSED_SPEED * robot.radian,
    }
    for name, key in unknown:
        limits[name].set(key, as_text(_rounded(guesses[key][robot.joint_names.index(name)])))
        notes.add(f"no {key} limit is given, so it is guessed for", name)
    ignored, has_floor = false_contacts(robot)
    if not has_floor:
        notes.say("the arm is under z = 0 in nearly every pose, so it has no floor")
    notes.add("always close, so their contacts are ignored", *map(" with ".join, ignored))
    guessed = [_rounded(inertia) for inertia in drives.armature(load_with(), notes)]
    robot = load_with(
        armature=np.where(armature > 0, armature, guessed).tolist(),
        ignored_contacts=list(dict.fromkeys([*ignored, *disabled])),
        floor=has_floor,
    )
    robot = load_with(
        cruise_speed=_rounded(drives.cruise_speed(robot)),
        **_accelerations(robot, plain, notes),
    )
    if not servos:
        return robot
    notes.say("it takes goal positions; the gains and delay in `servo` are estimates")
    return load_with(servo=servo_fields(robot, [motors[n] for n in robot.joint_names], PERIOD))


def model_folder(profile: Path) -> Path:
    """Where its URDF and hulls go."""
    return profile.with_name(f"{profile.stem}_model")


def _stated(original: Element, robot: Robot, key: str) -> Floats:
    """An attribute of <dynamics>, for each driven joint together with those that mimic it."""
    dynamics = {joint.get("name"): joint.find("dynamics") for joint in original.findall("joint")}
    coupling = robot.coupling
    return coupling.matrix**2 @ np.abs([number(dynamics[name], key) for name in coupling.names])


def _accelerations(robot: Robot, plain: PlainUrdf, notes: Notes) -> dict[str, float]:
    """A profile has one for all joints, so the strictest limit that is stated counts."""
    possible = _rounded(drives.max_acceleration(robot))
    stated = [plain.limits[name].acceleration or np.inf for name in robot.joint_names]
    in_radians = stated / robot.radian
    if np.isinf(limit := float(in_radians.min())):
        return {"max_acceleration": possible}
    strictest = robot.joint_names[in_radians.argmin()]
    notes.add("every joint keeps to the acceleration limit of", f"{strictest}, {limit:g} rad/s^2")
    planned = min(possible, _rounded(_PLANNED_SHARE * limit))
    return {"max_acceleration": planned, "acceleration_limit": limit}


def _rounded(value: float | np.floating[Any]) -> float:
    """To two digits, which is all that a guess deserves."""
    return float(f"{value:.2g}")
