"""What is said of a camera and of its scene. It needs nothing compiled, so any node may read it."""

from pydantic import Field

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.options import Options
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.shapes.points import CloudFile

MAX_PIXELS = 2_500_000  # in one cloud; 1920 x 1200 fits
SEEN = "camera"  # the name of the obstacle


class CameraSettings(Options):
    """How clouds become a scene."""

    spacing: float = Field(default=0.01, ge=0.002, le=0.1, title="METRES")
    """About how far apart the scene's points are. Each is a sphere of this diameter."""
    padding: float = Field(default=0.02, ge=0, le=0.2, title="METRES")
    """Points this near the arm are taken for it: errors of calibration and timing, and cables."""
    noise: float = Field(default=0.002, ge=0, le=0.05, title="METRES")
    """The standard deviation of a depth of 1 m. It grows with the square of the depth."""


def check_size(pixels: int) -> None:
    """Raise an InputError for a cloud that is too large."""
    if pixels > MAX_PIXELS:
        raise InputError(
            f"the cloud has {pixels:,} points, and the limit is {MAX_PIXELS:,}; "
            "lower the camera's resolution"
        )


def seen_obstacles(points: Floats, radius: float) -> tuple[Obstacle, ...]:
    """One that has a sphere about each of (n, 3) points, if there are any."""
    if not len(points):
        return ()
    return (Obstacle(name=SEEN, shape="points", file=CloudFile(points), radius=radius),)
