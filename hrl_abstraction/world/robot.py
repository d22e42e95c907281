"""A robot: one URDF and its profile, read once for MuJoCo, Pinocchio and ROS."""

import codecs
import hashlib
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

import mujoco
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError, naming, suggest
from hrl_abstraction.files import locate, read_bounded, share_folder
from hrl_abstraction.world.coupling import Coupling
from hrl_abstraction.world.fit import Fit
from hrl_abstraction.world.importer.elements import MAX_XML_BYTES, check_finite
from hrl_abstraction.world.obstacles import Holding
from hrl_abstraction.world.profile import Profile
from hrl_abstraction.world.shape import read_shape_file

METRES_PER_RADIAN = 0.2  # lets a sliding joint share the hinges' step sizes and speeds
HELD = "held"  # the link of an object that is held


@dataclass(frozen=True, eq=False)
class Robot:
    """Per-joint arrays are in the order of `joint_names`, the driven ones, base first, in SI units.

    Attributes:
        path: The profile's file.
        urdf: The URDF's text, with each mesh renamed to its key in `meshes`.
        radian: What counts as one radian: 1 for a hinge, `METRES_PER_RADIAN` for a slider.
        coupling: How any mimic joints follow them.
        holding: What a scenario has put in its grip, which is then the link `HELD`.
        original: The robot as its files have it, if a scenario has changed this one.
        fit: The measured dynamics that it has in place of those of `unfitted`.
    """

    name: str
    path: Path
    profile: Profile
    urdf: str
    meshes: dict[str, bytes]
    joint_names: tuple[str, ...]
    lower: Floats
    upper: Floats
    effort_limit: Floats
    speed_limit: Floats
    damping: Floats
    armature: Floats
    stiffness: Floats
    radian: Floats
    coupling: Coupling
    holding: Holding | None = None
    original: "Robot | None" = None
    fit: Fit | None = None
    unfitted: "Robot | None" = None

    def __repr__(self) -> str:
        return f"<Robot {self.name}: {', '.join(self.joint_names)}>"

    @property
    def joint_count(self) -> int:
        return len(self.joint_names)

    @property
    def units(self) -> list[str]:
        """Of each joint's position."""
        return ["rad" if radian == 1 else "m" for radian in self.radian]

    @property
    def drive(self) -> Literal["effort", "position"]:
        """What a command to this robot holds."""
        return "position" if self.profile.servo else "effort"

    @property
    def back_emf(self) -> Floats:
        """The part of `damping` that is a servo's own: it exerts that much less when it moves."""
        return self.effort_limit / self.speed_limit * bool(self.profile.servo)

    @property
    def is_shipped(self) -> bool:
        return self.path.resolve().is_relative_to(share_folder() / "config")

    @property
    def bare(self) -> "Robot":
        """The robot as its files have it, outside any scenario."""
        return self.original or self

    @property
    def nominal(self) -> "Robot":
        """The robot in its scenario, with the dynamics of its files."""
        return self.unfitted or self

    @cached_property
    def friction(self) -> Floats:
        """Each joint's dry friction. Only a fit has any."""
        return np.array(self.fit.friction) if self.fit else np.zeros(self.joint_count)

    @property
    def delay(self) -> float:
        """Seconds until a command takes effect, as far as is known."""
        source = self.fit or self.profile.servo
        return source.delay if source else 0.0

    @cached_property
    def model_hash(self) -> str:
        """Changes with the files' model, but not with their names, comments or spacing."""
        if self.original:
            return self.original.model_hash
        digest = hashlib.sha256(ElementTree.canonicalize(self.urdf, strip_text=True).encode())
        digest.update(
            self.profile.model_dump_json(exclude={"urdf"}, exclude_defaults=True).encode()
        )
        for content in self.meshes.values():
            digest.update(content)
        return digest.hexdigest()[:16]

    def save(self, folder: Path) -> Path:
        """Write a copy that needs no other file, and return its profile's path."""
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in {"robot.urdf": self.urdf.encode(), **self.meshes}.items():
            (folder / name).write_bytes(content)
        path = folder / f"{self.name}.yaml"
        path.write_text(self.profile.model_copy(update={"urdf": "robot.urdf"}).to_yaml(), "utf-8")
        return path


def load_robot(name: str | Path, base: Path = Path()) -> Robot:
    """Read a shipped robot by name, or a profile by its path from `base`.

    Unchanged files give the same object, so that what is cached for a robot is built once.
    """
    path = locate(name, "config/robots", base=base)
    profile = Profile.read(path)
    urdf_path = path.parent / profile.urdf
    try:
        text = read_bounded(urdf_path, MAX_XML_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()
        with naming(f"{path}: urdf"):
            check_finite(tree := ElementTree.fromstring(text))
        meshes = _take_meshes(tree, urdf_path.parent)
        urdf = ElementTree.tostring(tree, encoding="unicode")
        return _build(path.parent.resolve() / path.name, profile, urdf, tuple(meshes.items()))
    except InputError:
        raise
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        problem = f"{profile.urdf}: {' '.join(str(error).split())}"
        raise InputError(f"{path}: urdf: {problem}; `hrl robot import` prepares a URDF") from None


@lru_cache(maxsize=32)
def with_floor(robot: Robot, floor: bool) -> Robot:
    """The robot in a scene that has a floor, or has none."""
    if floor == robot.profile.floor:
        return robot
    profile = robot.profile.model_copy(update={"floor": floor})
    return replace(robot, profile=profile, original=robot.bare)


@lru_cache(maxsize=32)
def _build(path: Path, profile: Profile, urdf: str, files: tuple[tuple[str, bytes], ...]) -> Robot:
    tree, meshes = ElementTree.fromstring(urdf), dict(files)
    model = mujoco.MjSpec.from_string(urdf, assets=meshes).compile()
    _check_links(path, profile, [link.attrib["name"] for link in tree.findall("link")])
    if model.nv != model.njnt:
        raise ValueError("a joint is floating")
    coupling = Coupling.of(model)
    driven, damping = coupling.driven, coupling.matrix**2 @ model.dof_damping
    names = tuple(coupling.names[index] for index in driven)
    effort_limit, speed_limit = _limits(path.parent / profile.urdf, tree, names).T
    for field in ("gain", "damping") if profile.servo else ():
        _per_joint(path, f"servo.{field}", getattr(profile.servo, field), len(names))
    slides = model.jnt_type[driven] == mujoco.mjtJoint.mjJNT_SLIDE
    return Robot(
        name=path.stem,
        path=path,
        profile=profile,
        urdf=urdf,
        meshes=meshes,
        joint_names=names,
        lower=model.jnt_range[driven, 0],
        upper=model.jnt_range[driven, 1],
        effort_limit=effort_limit,
        speed_limit=speed_limit,
        # A servo's back-EMF is what caps its speed: at top speed it cancels the stall torque.
        damping=damping + (effort_limit / speed_limit if profile.servo else 0.0),
        armature=_per_joint(path, "armature", profile.armature, len(names)),
        stiffness=_per_joint(path, "stiffness", profile.stiffness, len(names)),
        radian=np.where(slides, METRES_PER_RADIAN, 1.0),
        coupling=coupling,
    )


def _take_meshes(tree: ElementTree.Element, folder: Path) -> dict[str, bytes]:
    """Read the collision meshes, and drop the visual ones, which nothing here draws."""
    for link in tree.findall("link"):
        for visual in link.findall("visual"):
            if visual.find("geometry/mesh") is not None:
                link.remove(visual)
    meshes = {}
    for index, mesh in enumerate(tree.iter("mesh")):
        file = folder / mesh.get("filename", "")
        mesh.set("filename", f"mesh{index}{file.suffix.lower()}")
        try:
            meshes[mesh.attrib["filename"]] = read_shape_file(file)
        except ValueError as error:
            raise ValueError(f"mesh {file}: {error}") from None
    return meshes


def _check_links(path: Path, profile: Profile, links: list[str]) -> None:
    if profile.tip not in links:
        raise InputError(f"{path}: tip: no link '{profile.tip}'; {suggest(profile.tip, links)}")
    for pair in profile.ignored_contacts:
        for link in set(pair) - {"floor", *links}:
            raise InputError(f"{path}: ignored_contacts: no link '{link}'; {suggest(link, links)}")


def _limits(urdf_path: Path, tree: ElementTree.Element, names: tuple[str, ...]) -> Floats:
    """Each joint's effort and speed limit."""
    joints = {joint.get("name"): joint for joint in tree.findall("joint")}
    if not names:
        raise InputError(f"{urdf_path}: no joint moves; give it a revolute or prismatic joint")
    rows = []
    for name in names:
        limit = joints[name].find("limit") if name in joints else None
        given = {} if limit is None else limit.attrib
        lower, upper, effort, speed = (
            float(given.get(key, 0)) for key in ("lower", "upper", "effort", "velocity")
        )
        if not (lower < upper and min(effort, speed) > 1e-9):
            raise InputError(
                f"{urdf_path}: joint {name}: needs a <limit> with lower, upper, effort and "
                "velocity; add them, or let `hrl robot import` prepare the URDF"
            )
        rows.append((effort, speed))
    return np.array(rows)


def _per_joint(path: Path, field: str, values: tuple[float, ...], joint_count: int) -> Floats:
    if len(values) not in (1, joint_count):
        raise InputError(f"{path}: {field}: has {len(values)} numbers; give 1 or {joint_count}")
    return np.full(joint_count, values)
