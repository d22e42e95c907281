"""Import a description: write the plain URDF, choose its profile, and prove that both load."""

import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from hrl_abstraction.errors import InputError, naming
from hrl_abstraction.experiments.robot.profile import choose_profile, model_folder
from hrl_abstraction.experiments.robot.starter import starter_scenario
from hrl_abstraction.world.importer.contacts import disabled_contacts
from hrl_abstraction.world.importer.description import read_description
from hrl_abstraction.world.importer.limits import MoveItLimits, read_moveit_limits
from hrl_abstraction.world.importer.markup import plain_elements, read_xml
from hrl_abstraction.world.importer.notes import Notes
from hrl_abstraction.world.importer.paths import MeshFinder, Packages
from hrl_abstraction.world.importer.urdf import plain_urdf
from hrl_abstraction.world.robot import Robot


@dataclass(frozen=True)
class ImportOptions:
    """What `hrl robot import` takes besides its two files.

    Attributes:
        hold: Joints to keep still, and where, in SI units.
        packages: The folders of packages that cannot be found otherwise.
        arguments: Values for a xacro's arguments.
        srdf, limits: MoveIt's SRDF and `joint_limits.yaml`, if they are not beside the file.
        servos: For an arm that takes positions, what drives each joint, or `EVERY_JOINT`.
    """

    tip: str
    hold: Mapping[str, float] = field(default_factory=dict)
    packages: Mapping[str, Path] = field(default_factory=dict)
    arguments: Mapping[str, str] = field(default_factory=dict)
    srdf: Path | None = None
    limits: Path | None = None
    servos: Mapping[str, str] = field(default_factory=dict)


def import_robot(description: Path, out: Path, options: ImportOptions) -> tuple[Path, list[str]]:
    """Write NAME.yaml, NAME_model/ and NAME_reach.yaml, or nothing at all.

    Returns the scenario's path, and what was decided on the user's behalf.
    """
    if out.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"--out: is {out}; name a file that ends in .yaml")
    names = (model_folder(out).name, f"{out.stem}_reach.yaml", out.name)
    for taken in filter(Path.exists, map(out.with_name, reversed(names))):
        raise InputError(f"{taken}: already exists; remove it, or choose another --out")
    with tempfile.TemporaryDirectory() as scratch:
        profile, notes = Path(scratch, out.name), Notes()
        with naming(str(description)):
            robot = convert(description, profile, options, notes)
            scenario = starter_scenario(robot).as_file().model_copy(update={"robot": out.name})
        comments = [f"Imported from {description.name}.", *notes.lines()]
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
    return out.with_name(names[1]), [driven, *notes.lines()]


def convert(description: Path, profile: Path, options: ImportOptions, notes: Notes) -> Robot:
    """Write the profile and its model, and return the robot that they load as."""
    packages = Packages(description, options.packages)
    original = read_description(description, packages, options.arguments, notes)
    moveit: Mapping[str, MoveItLimits] = {}
    if limits := options.limits or _beside(description, "joint_limits.yaml"):
        moveit = read_moveit_limits(limits)
        joints = [joint.get("name", "") for joint in original.findall("joint")]
        notes.add(f"{limits.name} also limits", *(name for name in moveit if name in joints))
        notes.add(f"{limits.name} names unknown joints", *(n for n in moveit if n not in joints))
    meshes = MeshFinder.of(original, description, packages, notes)
    plain = plain_urdf(original, options.tip, options.hold, moveit, meshes, notes)
    links = [link.attrib["name"] for link in plain.robot.iter("link")]
    disabled = disabled_contacts(original, links)
    stems = (description.stem, Path(description.stem).stem)  # arm.urdf.xacro has arm.srdf
    if srdf := options.srdf or _beside(description, *(f"{stem}.srdf" for stem in stems)):
        with naming(str(srdf)):
            disabled += (pairs := disabled_contacts(plain_elements(read_xml(srdf)), links))
        notes.say(f"the {len(pairs)} pairs that {srdf.name} disables are ignored")
    return choose_profile(plain, original, options.tip, disabled, options.servos, profile, notes)


def _beside(description: Path, *names: str) -> Path | None:
    return next(filter(Path.is_file, map(description.with_name, names)), None)
