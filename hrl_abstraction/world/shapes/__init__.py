"""The shapes of obstacles, one to a file."""

from hrl_abstraction.world.shape import Shape
from hrl_abstraction.world.shapes.box import Box
from hrl_abstraction.world.shapes.cylinder import Cylinder
from hrl_abstraction.world.shapes.mesh import Mesh
from hrl_abstraction.world.shapes.points import Points
from hrl_abstraction.world.shapes.sphere import Sphere

SHAPES: dict[str, type[Shape]] = {
    "box": Box,
    "cylinder": Cylinder,
    "sphere": Sphere,
    "mesh": Mesh,
    "points": Points,
}
