"""Cut a solid with a deep hollow, such as a fork or a hook, into nearly convex parts by CoACD."""

import hashlib
import logging
from contextlib import suppress
from multiprocessing.pool import ThreadPool
from typing import cast

import numpy as np
import platformdirs
import trimesh
from scipy.spatial import KDTree

from hrl_abstraction.arrays import Floats
from hrl_abstraction.files import read_arrays, write_arrays
from hrl_abstraction.world.importer.hulls import heights_over, simplified_hull

_log = logging.getLogger(__name__)
_MOST_TRIANGLES = 5000  # are cut in seconds, and a CAD export's 50,000 in minutes
_CELLS = 20  # along the grid on which an open or a larger mesh is drawn anew
_SETTINGS = {  # a far shorter search than CoACD's own
    "threshold": 0.05,
    "max_convex_hull": 16,
    "resolution": 500,
    "mcts_iterations": 20,
    "mcts_nodes": 8,
    "mcts_max_depth": 2,
    "preprocess_resolution": _CELLS,
}


def is_hollow(mesh: trimesh.Trimesh, is_tool: bool) -> bool:
    """Whether its hull is far off. A cavity that is sealed inside does not count.

    Each part slows every search, so only the tool, which goes round objects, keeps small hollows.
    """
    fullest, shallowest = (0.9, 0.01) if is_tool else (0.5, 0.03)
    hull = simplified_hull(np.array(mesh.vertices))
    if mesh.extents.max() < 2 * shallowest or _volume(mesh) >= fullest * hull.volume:
        return False
    surface = KDTree(trimesh.sample.sample_surface(mesh, 20_000, seed=0)[0])
    depths = surface.query(trimesh.sample.sample_surface(hull, 500, seed=0)[0])[0]
    spacing = np.sqrt(mesh.area / surface.n)
    return bool(depths.max() > max(shallowest, 3 * spacing))


def convex_parts(mesh: trimesh.Trimesh, name: str) -> list[Floats]:
    """The corners of each part, which together hold the mesh. They are kept in the user's cache."""
    digest = hashlib.sha256(mesh.triangles.tobytes() + repr(_SETTINGS).encode()).hexdigest()
    path = platformdirs.user_cache_path("hrl_abstraction") / "parts" / f"{digest[:32]}.npz"
    with suppress(ValueError):
        return list(read_arrays(path).values())
    _log.info(f"cutting {name} into convex parts, this once")
    parts = _cut(mesh)
    with suppress(OSError):  # with nowhere to write, every import cuts it
        path.parent.mkdir(parents=True, exist_ok=True)
        write_arrays(path, {f"part{index}": part for index, part in enumerate(parts)})
    return parts


def _cut(mesh: trimesh.Trimesh) -> list[Floats]:
    import coacd  # few imports need it

    coacd.set_log_level("off")
    outward = mesh.faces if mesh.volume > 0 else mesh.faces[:, ::-1]  # a mirror turns it inside out
    is_exact = mesh.is_watertight and mesh.is_winding_consistent and len(outward) <= _MOST_TRIANGLES
    settings = _SETTINGS | {"preprocess_mode": "auto" if is_exact else "on"}
    with ThreadPool(1) as pool:  # so that this thread hears Ctrl-C
        found = pool.apply(coacd.run_coacd, [coacd.Mesh(mesh.vertices, outward)], settings)
    parts = [corners for corners, _ in found if len(corners) > 3]
    return parts if is_exact else _fitted(parts, mesh)


def _fitted(parts: list[Floats], mesh: trimesh.Trimesh) -> list[Floats]:
    """The grid swells the parts, so each is made anew of the triangles that lie deepest in it."""
    fine = cast(trimesh.Trimesh, mesh.subdivide_to_size(mesh.extents.max() / _CELLS))
    hulls = (np.array(simplified_hull(corners).vertices) for corners in parts)
    owners = np.argmin([heights_over(fine.triangles_center, hull)[0] for hull in hulls], axis=0)
    own = (fine.vertices[np.unique(fine.faces[owners == part])] for part in np.unique(owners))
    return [np.array(simplified_hull(points).vertices) for points in own]


def _volume(mesh: trimesh.Trimesh) -> float:
    """Roughly, if it is not closed."""
    return abs(float(np.linalg.det(mesh.triangles - mesh.vertices.mean(axis=0)).sum())) / 6
