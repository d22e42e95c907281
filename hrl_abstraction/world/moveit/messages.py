"""The parts of a `moveit_msgs/PlanningScene` that place shapes, as YAML holds them."""

from itertools import zip_longest
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, ConfigDict, Field, model_validator
from scipy.spatial.transform import RigidTransform

from hrl_abstraction.errors import suggest
from hrl_abstraction.schema import Schema
from hrl_abstraction.world.moveit import solids
from hrl_abstraction.world.quantities import Coordinate, Length, Quaternion

_SIZES = {  # in the order of their numbers, from 1; a `.scene` has the radius first
    "box": ("x", "y", "z"),
    "sphere": ("radius",),
    "cylinder": ("height", "radius"),
    "cone": ("height", "radius"),
}
_ADDING = ("0", "\0", "add", "2", "\2", "append")  # ROS 2 prints it as a byte


def _listed(axes: str) -> BeforeValidator:
    """Takes `{x: 1, z: 2}` for `[1, 0, 2]`."""

    def as_list(given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        values = {str(axis).lower(): value for axis, value in given.items()}
        if not values.keys() <= set(axes):
            raise ValueError(f"has the keys {', '.join(values)}; give {', '.join(axes)}")
        return [values.get(axis, 0) for axis in axes]

    return BeforeValidator(as_list)


def _refused(cure: str) -> BeforeValidator:
    """For a field that must be empty, since passing over it would hide something solid."""

    def refuse(given: Any) -> None:
        if given:
            raise ValueError(cure)

    return BeforeValidator(refuse)


def _indices(given: Any) -> Any:
    return given.get("vertex_indices") if isinstance(given, dict) else given


Point = Annotated[tuple[Coordinate, Coordinate, Coordinate], _listed("xyz")]
Turn = Annotated[Quaternion, _listed("xyzw")]


class _Lenient(Schema):
    """A message of which most fields have no bearing on obstacles."""

    model_config = ConfigDict(extra="ignore")


class _Header(_Lenient):
    frame_id: str = ""


class _Pose(Schema):
    position: Point = (0.0, 0.0, 0.0)
    orientation: Turn = (0.0, 0.0, 0.0, 1.0)

    def transform(self) -> RigidTransform:
        return solids.transform(self.position, self.orientation)


class _Transform(Schema):
    translation: Point = (0.0, 0.0, 0.0)
    rotation: Turn = (0.0, 0.0, 0.0, 1.0)


class _Primitive(_Lenient):
    type: str
    dimensions: tuple[Length, ...]

    def shape_keys(self) -> dict[str, Any]:
        numbered = {str(number): kind for number, kind in enumerate(_SIZES, start=1)}
        kind = numbered.get(self.type, self.type.lower())
        if kind not in _SIZES:
            raise ValueError(f"type: unknown shape '{kind:.40}'; {suggest(kind, _SIZES)}")
        if len(self.dimensions) != len(names := _SIZES[kind]):
            raise ValueError(f"dimensions: give a {kind}'s [{', '.join(names)}]")
        return solids.primitive_keys(kind, dict(zip(names, self.dimensions, strict=True)))


class _Mesh(Schema):
    vertices: tuple[Point, ...]
    triangles: tuple[Annotated[tuple[int, int, int], BeforeValidator(_indices)], ...]

    def shape_keys(self) -> dict[str, Any]:
        return solids.mesh_keys(np.array(self.vertices), np.array(self.triangles))


class CollisionObject(Schema):
    """A shape's pose is in the object's `pose`, which is in the header's frame."""

    id: str = ""
    header: _Header = _Header()
    pose: _Pose = _Pose()
    primitives: tuple[_Primitive, ...] = ()
    primitive_poses: tuple[_Pose, ...] = ()
    meshes: tuple[_Mesh, ...] = ()
    mesh_poses: tuple[_Pose, ...] = ()
    planes: Annotated[None, _refused(solids.PLANE_CURE)] = None
    operation: str = "add"
    plane_poses: Any = None
    subframe_names: Any = None
    subframe_poses: Any = None
    type: Any = None
    color: Any = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.operation.lower() not in _ADDING:
            raise ValueError("operation: is not ADD; save the whole scene, not a change to it")
        if len(self.primitive_poses) > len(self.primitives) or len(self.mesh_poses) > len(
            self.meshes
        ):
            raise ValueError("has more poses than shapes; give one pose for each")
        return self

    def shapes(self) -> dict[str, tuple[_Primitive | _Mesh, RigidTransform]]:
        """By field, each shape and its pose in the header's frame."""
        lists = {
            "primitives": zip_longest(self.primitives, self.primitive_poses),
            "meshes": zip_longest(self.meshes, self.mesh_poses),
        }
        return {
            f"{field}[{index}]": (shape, self.pose.transform() * (pose or _Pose()).transform())
            for field, pairs in lists.items()
            for index, (shape, pose) in enumerate(pairs)
        }


class _Octomap(_Lenient):
    data: Annotated[None, _refused("is not read; give its points as `shape: points`")] = None


class _PlacedOctomap(_Lenient):
    octomap: _Octomap | None = None


class _World(Schema):
    collision_objects: tuple[CollisionObject, ...] = ()
    octomap: _PlacedOctomap | None = None


class _Mount(_Lenient):
    header: _Header = _Header()
    transforms: tuple[_Transform, ...] = Field(default=(), max_length=1)


class _RobotState(_Lenient):
    multi_dof_joint_state: _Mount = _Mount()
    attached_collision_objects: Annotated[
        None, _refused("are not read; remove them, and give the scenario a `holding`")
    ] = None


class PlanningScene(_Lenient):
    """The robot's `multi_dof_joint_state` says where its root stands in the world."""

    world: _World
    robot_state: _RobotState = _RobotState()
