"""Obstacles: upright cylinders, boxes and spheres. Lengths are in metres."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.schema import Schema

Length = Annotated[float, Field(gt=0, le=1000)]
Coordinate = Annotated[float, Field(ge=-1000, le=1000)]
_SIZE_KEYS = {"cylinder": {"radius", "height"}, "box": {"size"}, "sphere": {"radius"}}


class Obstacle(Schema):
    """One fixed obstacle."""

    shape: Literal["cylinder", "box", "sphere"]
    position: tuple[Coordinate, ...] = Field(min_length=2, max_length=3)
    """Its centre. Given by x and y alone, it stands on the floor."""
    radius: Length | None = None
    height: Length | None = None
    size: tuple[Length, Length, Length] | None = None
    """A box's side lengths."""
    yaw: float = 0.0
    """A box's turn about the vertical, in radians."""

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        given = {key for key in ("radius", "height", "size") if getattr(self, key) is not None}
        if given != _SIZE_KEYS[self.shape]:
            needed = " and ".join(sorted(_SIZE_KEYS[self.shape]))
            raise ValueError(f"a {self.shape} is sized by {needed}; give just that")
        return self

    @property
    def half_size(self) -> Floats:
        """Half its extent along its own x, y and z."""
        if self.size:
            return np.array(self.size) / 2
        assert self.radius is not None
        return np.array([self.radius, self.radius, self.height / 2 if self.height else self.radius])

    @property
    def centre(self) -> Floats:
        return np.array([*self.position, self.half_size[2]][:3])

    @property
    def rotation(self) -> Floats:
        """The matrix that takes its own axes to the world's."""
        cos, sin = np.cos(self.yaw), np.sin(self.yaw)
        return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])

    def distance(self, points: Floats) -> Floats:
        """The signed distance from (..., 3) points to its surface, negative inside."""
        local, half = (points - self.centre) @ self.rotation, self.half_size
        if self.shape == "sphere":
            return np.linalg.norm(local, axis=-1) - half[0]
        if self.shape == "cylinder":
            local = np.stack([np.linalg.norm(local[..., :2], axis=-1), local[..., 2]], axis=-1)
            half = half[1:]
        beyond = np.abs(local) - half
        return np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(axis=-1), 0)

    def overlaps_cells(self, centres: Floats, half_cell: Floats) -> Bools:
        """Which axis-aligned cells, of (3,) half size, it reaches into."""
        offset = centres - self.centre
        if self.shape != "box":
            nearest_point = centres - np.clip(offset, -half_cell, half_cell)
            return self.distance(nearest_point) < 0
        # Two upright boxes are apart only if one of their own axes separates them.
        spread = np.abs(self.rotation)
        on_world_axes = np.abs(offset) < half_cell + spread @ self.half_size
        on_own_axes = np.abs(offset @ self.rotation) < self.half_size + half_cell @ spread
        return np.asarray((on_world_axes & on_own_axes).all(axis=-1))
