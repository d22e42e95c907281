"""Draw convex pieces on a page, so that what is behind or inside them still shows."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Polygon
from scipy.spatial import ConvexHull

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.pieces import Pieces
from hrl_abstraction.world import outlines

_MOST_DRAWN = 10_000  # triangles or points of one obstacle
_FAINTEST, _DARKEST = 0.07, 0.75


def draw_pieces(axes: Axes, pieces: Pieces, basis: Floats, colour: str) -> None:
    """Draw them as a (3, 2) basis projects them."""
    if len(pieces.kinds) == 1:
        _draw_solid(axes, pieces, basis, colour)
    elif outlines.are_spheres(pieces):
        _draw_cloud(axes, pieces, basis, colour)
    else:
        _draw_surface(axes, pieces, basis, colour)


def outline_of(pieces: Pieces, basis: Floats) -> tuple[Floats, float]:
    """The (n, 2) convex polygon round them as a basis projects them, and its area."""
    points = outlines.swollen(outlines.core_corners(pieces), pieces.radii[0]) @ basis
    hull = ConvexHull(points, qhull_options="QJ")
    return points[hull.vertices], hull.volume


def _draw_solid(axes: Axes, piece: Pieces, basis: Floats, colour: str) -> None:
    """As in an X-ray, a wall is dark when seen on edge and faint when seen through."""
    volume, (outline, area) = np.prod(2 * (piece.halves + piece.radii)), outline_of(piece, basis)
    fill = to_rgba(colour, np.clip(volume / area**1.5, _FAINTEST, _DARKEST))
    edge = to_rgba(colour, _DARKEST)
    axes.add_patch(Polygon(outline, fc=fill, ec=edge, linewidth=0.7, zorder=2))


def _draw_cloud(axes: Axes, pieces: Pieces, basis: Floats, colour: str) -> None:
    centres = outlines.coarsened(outlines.core_corners(pieces), _MOST_DRAWN) @ basis
    width, shade = 2 * pieces.radii.max(), to_rgba(colour, _shade(len(centres)))
    dots = EllipseCollection(width, width, 0, units="xy", offsets=centres)
    dots.set(offset_transform=axes.transData, color=shade, linewidth=0.5, zorder=2)
    axes.add_collection(dots)


def _draw_surface(axes: Axes, pieces: Pieces, basis: Floats, colour: str) -> None:
    triangles = outlines.coarsened(outlines.triangles_of(pieces), _MOST_DRAWN) @ basis
    fill, edge = to_rgba(colour, _FAINTEST), to_rgba(colour, _shade(len(triangles)))
    axes.add_collection(PolyCollection(list(triangles), fc=fill, ec=edge, lw=0.6, zorder=2))


def _shade(count: int) -> float:
    """The opacity for each of so many marks."""
    return float(np.clip(5 / np.sqrt(count), _FAINTEST, _DARKEST))
