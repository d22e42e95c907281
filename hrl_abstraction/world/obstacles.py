"""An obstacle: a shape from `shapes/`, put somewhere. Lengths are in metres."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import Field, SerializeAsAny, model_validator

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import suggest
from hrl_abstraction.geometry.pieces import Pieces
from hrl_abstraction.schema import SchemaWithPart
from hrl_abstraction.world.outlines import core_corners
from hrl_abstraction.world.quantities import Coordinate, Quaternion, Rpy, Speed, rotation_of
from hrl_abstraction.world.shape import Shape
from hrl_abstraction.world.shapes import SHAPES

MAX_OBSTACLES = 1000
_TURNS = ("yaw", "rpy", "quaternion_xyzw")


class Obstacle(SchemaWithPart):
    """Built from a scenario's keys: `Obstacle(shape="sphere", position=(0, 0, 1), radius=0.1)`."""

    PART, KINDS = "solid", SHAPES.values()

    name: str | None = None
    """What messages call it."""
    shape: str
    position: tuple[Coordinate, ...] = Field(min_length=2, max_length=3)
    """Of the shape's origin. Given by x and y alone, it stands on the floor."""
    solid: SerializeAsAny[Shape]
    yaw: float | None = None
    """A turn about the vertical, in radians."""
    rpy: Rpy | None = None
    quaternion_xyzw: Quaternion | None = None
    velocity: tuple[Speed, ...] | None = Field(default=None, min_length=2, max_length=3)
    """In m/s, from time 0. Only a simulator and the score know it."""
    mass: float | None = Field(default=None, ge=1e-3, le=10_000)
    """In kilograms. It counts once the obstacle is grasped."""

    if TYPE_CHECKING:

        def __init__(self, **keys: Any) -> None: ...

    @classmethod
    def _kind_of(cls, own_keys: dict[str, Any], part_keys: dict[str, Any]) -> type[Shape]:
        if "shape" not in own_keys:
            raise ValueError(f"shape: missing; add one of: {', '.join(SHAPES)}")
        shape = str(own_keys["shape"]).lower()
        if shape not in SHAPES:
            raise ValueError(f"unknown shape '{shape:.60}'; {suggest(shape, SHAPES)}")
        if part_keys.keys() - (sizes := SHAPES[shape].model_fields):
            raise ValueError(f"a {shape} is sized by {' and '.join(sizes)}; give just that")
        return SHAPES[shape]

    @classmethod
    def _regroup(cls, keys: dict[str, Any], folder: Path | None) -> dict[str, Any]:
        fields = super()._regroup(keys, folder)
        fields["shape"] = fields["shape"].lower()
        if fields["solid"].files():  # their numbers may be the world's already
            fields.setdefault("position", (0, 0, 0))
        if not fields.keys() & _TURNS:
            fields["yaw"] = 0.0
        return fields

    @model_validator(mode="after")
    def _check_one_turn(self) -> Self:
        given = [key for key in _TURNS if getattr(self, key)]
        if len(given) > 1:
            raise ValueError(f"{' and '.join(given)} each turn it; keep one")
        return self

    def called(self, index: int) -> str:
        """What messages call it, if it is at this index of a scene."""
        return f"'{self.name}'" if self.name else f"obstacles[{index}]"

    def moved(self, shift: Floats) -> Self:
        """A copy that stands a (3,) shift away."""
        position = tuple((self.centre + shift).tolist())
        return self.model_copy(update={"position": position, "velocity": None})

    def at(self, seconds: float) -> Self:
        """What is seen of it at that time: where it is, and not how it moves."""
        return self.moved(self.drift * seconds) if self.velocity else self

    @property
    def drift(self) -> Floats:
        """Its (3,) velocity."""
        return np.array([*(self.velocity or (0, 0)), 0][:3], float)

    @property
    def pieces(self) -> Pieces:
        """What it is made of, in the world's frame."""
        # A cached_property would be compared with the fields, and copied along with them.
        if (pieces := _PIECES.get(self)) is None:
            pose = np.column_stack([self.rotation, self.centre])
            pieces = _PIECES[self] = self.solid.pieces().placed(pose)
        return pieces

    @property
    def rotation(self) -> Floats:
        """The matrix that takes its own axes to the world's."""
        if not self.yaw:
            return rotation_of(self.rpy, self.quaternion_xyzw)
        cos, sin = np.cos(self.yaw), np.sin(self.yaw)
        return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])

    @property
    def centre(self) -> Floats:
        """Where the shape's origin is."""
        if len(self.position) == 3:
            return np.array(self.position)
        turned = self.solid.pieces().placed(np.column_stack([self.rotation, np.zeros(3)]))
        return np.array([*self.position, turned.radii.max() - core_corners(turned)[:, 2].min()])


class Holding(Obstacle):
    """A shape fixed in the tip's frame, with its `mass` in kilograms spread evenly."""

    position: tuple[Coordinate, Coordinate, Coordinate] = (0.0, 0.0, 0.0)
    velocity: None = None
    mass: float = Field(ge=1e-3, le=10_000)


_PIECES: WeakKeyDictionary[Obstacle, Pieces] = WeakKeyDictionary()
