"""A cylinder."""

from hrl_abstraction.geometry.pieces import Pieces, cylinder
from hrl_abstraction.world.quantities import Length
from hrl_abstraction.world.shape import Shape


class Cylinder(Shape):
    """Along its own z, with flat ends."""

    radius: Length
    height: Length

    def pieces(self) -> Pieces:
        return cylinder(self.radius, self.height / 2)
