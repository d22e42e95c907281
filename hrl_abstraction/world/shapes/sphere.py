"""A sphere."""

import numpy as np

from hrl_abstraction.geometry.pieces import Pieces, spheres
from hrl_abstraction.world.quantities import Length
from hrl_abstraction.world.shape import Shape


class Sphere(Shape):
    """About its own origin."""

    radius: Length

    def pieces(self) -> Pieces:
        return spheres(np.zeros((1, 3)), self.radius)
