"""Import a description: write the plain URDF, choose its profile, and prove that both load."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hrl_abstraction.errors import InputError, naming
from hrl_abstraction.experiments.robot.moveit import moveit_limits, srdf_pairs
from hrl_abstraction.experiments.robot.profile import choose_profile, model_folder
from hrl_abstraction.experiments.robot.starter import starter_scenario
from hrl_abstraction.files import read_files, write_files
from hrl_abstraction.world.importer.contacts import disabled_contacts
from hrl_abstraction.world.importer.description import read_description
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
    names = (model_folder(out).name, out.name, f"{out.stem}_reach.yaml")
    for taken in filter(Path.exists, map(out.with_name, sorted(names))):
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
        Path(scratch, names[2]).write_text(scenario.to_yaml(), "utf-8")
        try:
            _deliver(Path(scratch), names, out)
        except OSError as error:
            raise InputError(f"{out}: {error.strerror}; choose another --out") from None
    driven = f"driven: {', '.join(robot.joint_names)}"
    return out.with_name(names[2]), [driven, *notes.lines()]


def convert(description: Path, profile: Path, options: ImportOptions, notes: Notes) -> Robot:
    """Write the profile and its model, and return the robot that they load as."""
    packages = Packages(description, options.packages)
    original = read_description(description, packages, options.arguments, notes)
    moveit = moveit_limits(options.limits, description, original, notes)
    meshes = MeshFinder.of(original, description, packages, notes)
    plain = plain_urdf(original, options.tip, options.hold, moveit, meshes, notes)
    links = [link.attrib["name"] for link in plain.robot.iter("link")]
    disabled = disabled_contacts(original, links)
    disabled += srdf_pairs(options.srdf, description, original, links, notes)
    return choose_profile(plain, original, options.tip, disabled, options.servos, profile, notes)


def _deliver(scratch: Path, names: Sequence[str], out: Path) -> None:
    """Copy all to the right disk first, so that what then takes each name is whole."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{out.name}.", dir=out.parent) as staging:
        write_files(Path(staging), read_files(scratch))
        for name in names:
            Path(staging, name).rename(out.with_name(name))
