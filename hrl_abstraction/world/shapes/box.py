"""A box."""

import numpy as np

from hrl_abstraction.geometry.pieces import Pieces, box
from hrl_abstraction.world.quantities import Length
from hrl_abstraction.world.shape import Shape


class Box(Shape):
    """`size` is its full sides, along its own x, y and z."""

    size: tuple[Length, Length, Length]

    def pieces(self) -> Pieces:
        return box(np.array(self.size) / 2)
