"""Import a description: write the plain URDF, choose its profile, and prove that both load."""

import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.robot.starter import starter_scenario
from hrl_abstraction.world.importer import drives
from hrl_abstraction.world.importer.contacts import disabled_contacts, false_contacts
from hrl_abstraction.world.importer.description import as_text, read_description
from hrl_abstraction.world.importer.urdf import URDF_FILE, PlainUrdf, plain_urdf
from hrl_abstraction.world.profile import Profile
from hrl_abstraction.world.robot import Robot, load_robot

_PHYSICS_STEP = 0.005  # s


@dataclass(frozen=True)
class ImportOptions:
    """What `hrl robot import` takes besides its two files.

    Attributes:
        hold: Joints to keep still, and where, in SI units.
        packages: The folders of packages that cannot be found otherwise.
        arguments: Values for a xacro's arguments.
    """

    tip: str
    hold: Mapping[str, float] = field(default_factory=dict)
    packages: Mapping[str, Path] = field(default_factory=dict)
    arguments: Mapping[str, str] = field(default_factory=dict)


def import_robot(description: Path, out: Path, options: ImportOptions) -> tuple[Path, list[str]]:
    """Write NAME.yaml, NAME_model/ and NAME_reach.yaml, or nothing at all.

    Returns the scenario's path, and what was decided on the user's behalf.
    """
    if out.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"--out: is {out}; name a file that ends in .yaml")
    names = (f"{out.stem}_model", f"{out.stem}_reach.yaml", out.name)
    for taken in filter(Path.exists, map(out.with_name, reversed(names))):
        raise InputError(f"{taken}: already exists; remove it, or choose another --out")
    with tempfile.TemporaryDirectory() as scratch:
        profile, model = Path(scratch, out.name), Path(scratch, names[0])
        try:
            original = read_description(description, options.packages, options.arguments)
            plain = plain_urdf(original, description, options.tip, options.hold)
            robot = _choose_profile(
                plain, options.tip, profile, model, description.with_suffix(".srdf")
            )
            scenario = starter_scenario(robot).as_file().model_copy(update={"robot": out.name})
        except InputError as error:
            raise InputError(f"{description}: {error}") from None
        comments = [f"Imported from {description.name}.", *plain.notes]
        profile.write_text(
            "".join(f"# {c}\n" for c in comments) + profile.read_text("utf-8"), "utf-8"
        )
        Path(scratch, names[1]).write_text(scenario.to_yaml(), "utf-8")
        try:
            out.parent.mkdir(parents=True, exist_ok=True)
            for name in names:
                shutil.move(Path(scratch, name), out.with_name(name))
        except OSError as error:
            raise InputError(f"{out}: {error.strerror}; choose another --out") from None
    driven = f"driven: {', '.join(robot.joint_names)}"
    return out.with_name(names[1]), [driven, *plain.notes]


def _choose_profile(plain: PlainUrdf, tip: str, path: Path, model: Path, srdf: Path) -> Robot:
    """Each choice needs a model with the choices before it."""
    fields: dict[str, Any] = {"urdf": f"{model.name}/{URDF_FILE}", "tip": tip}

    def load_with(**choices: Any) -> Robot:
        fields.update(choices)
        plain.write(model)
        path.write_text(Profile.parse(fields, path.name).to_yaml(), "utf-8")
        return load_robot(path)

    limits = {j.attrib["name"]: limit for j in plain.robot for limit in j.findall("limit")}
    unknown = {
        key: [name for name, limit in limits.items() if limit.get(key) == "0"]
        for key in ("effort", "velocity")
    }
    for key, joints in unknown.items():
        for name in joints:
            limits[name].set(key, "1")  # any value, so that the model loads
    robot = load_with(physics_step=_PHYSICS_STEP)
    guesses = {
        "effort": drives.needed_efforts(robot),
        "velocity": drives.GUESSED_SPEED * robot.radian,
    }
    for key, joints in unknown.items():
        for name in joints:
            limits[name].set(key, as_text(_rounded(guesses[key][robot.joint_names.index(name)])))
        if joints:
            plain.notes.append(
                f"no {key} limit is given, so it is guessed for: {', '.join(joints)}"
            )
    ignored, has_floor = false_contacts(robot)
    if not has_floor:
        plain.notes.append("the arm is under z = 0 in nearly every pose, so it has no floor")
    if ignored:
        pairs = ", ".join(" with ".join(pair) for pair in ignored)
        plain.notes.append(f"always close, so their contacts are ignored: {pairs}")
    if srdf.is_file():
        disabled = disabled_contacts(
            srdf, [link.attrib["name"] for link in plain.robot.iter("link")]
        )
        ignored = list(dict.fromkeys(ignored + disabled))
        plain.notes.append(f"the {len(disabled)} pairs that {srdf.name} disables are ignored")
    armature = [_rounded(inertia) for inertia in drives.armature(load_with())]
    robot = load_with(armature=armature, ignored_contacts=ignored, floor=has_floor)
    return load_with(
        cruise_speed=_rounded(drives.cruise_speed(robot)),
        max_acceleration=_rounded(drives.max_acceleration(robot)),
    )


def _rounded(value: float | np.floating[Any]) -> float:
    """To two digits, which is all that a guess deserves."""
    return float(f"{value:.2g}")
