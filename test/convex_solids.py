"""Convex solids in three forms: the kernel's, Coal's, and a formula for their farthest point."""

from collections.abc import Callable
from dataclasses import dataclass

import coal
import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from hrl_abstraction.geometry import pieces
from hrl_abstraction.geometry.chain import AXIS, JOINT
from hrl_abstraction.geometry.gaps import GAP, measure_gaps
from hrl_abstraction.geometry.model import among, arm_model, work_for

LINK_KINDS = ("box", "cylinder", "sphere", "capsule", "hull", "point")
KINDS = (*LINK_KINDS, "triangle")


@dataclass(frozen=True)
class Solid:
    pieces: pieces.Pieces
    farthest_along: Callable[[np.ndarray], np.ndarray]
    for_coal: coal.CollisionGeometry | None = None


def random_solid(kind, rng, size=0.1):
    half = size * rng.uniform(0.1, 1, 3)
    radius, tall = half[0], half * [0, 0, 1]
    match kind:
        case "box":
            return Solid(pieces.box(half), lambda way: np.sign(way) * half, coal.Box(*2 * half))
        case "cylinder":
            return Solid(
                pieces.cylinder(radius, half[2]),
                lambda way: radius * unit(way * [1, 1, 0]) + np.sign(way) * tall,
                coal.Cylinder(radius, 2 * half[2]),
            )
        case "sphere" | "capsule" | "point":
            radius, tall = radius * (kind != "point"), tall * (kind == "capsule")
            return Solid(
                pieces.box(tall, radius),
                lambda way: radius * way + np.sign(way) * tall,
                coal.Capsule(radius, 2 * tall[2]) if tall.any() else coal.Sphere(radius),
            )
        case "hull":
            corners = half * unit(rng.normal(size=(rng.integers(4, 40), 3)))
            return hull_of(corners, coal_hull(corners))
    corners = rng.uniform(-size, size, (3, 3))
    return hull_of(corners, coal_triangle(corners))


def hull_of(corners, for_coal=None):
    return Solid(
        pieces.hulls(corners[None]), lambda way: corners[(corners @ way).argmax()], for_coal
    )


def coal_hull(corners):
    corners = corners[ConvexHull(corners).vertices]
    points, faces = coal.StdVec_Vec3s(), coal.StdVec_Triangle()
    points.extend(list(corners))
    faces.extend([coal.Triangle(*face) for face in ConvexHull(corners).simplices.tolist()])
    return coal.Convex(points, faces)


def coal_triangle(corners):
    mesh = coal.BVHModelOBBRSS()
    mesh.beginModel(1, 3)
    mesh.addTriangle(*corners)
    mesh.endModel()
    return mesh


def unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)


def random_turn(rng):
    return Rotation.random(rng=rng).as_matrix()


def pose_apart(link, other, turn, way, metres):
    """The other's (3, 4) pose that puts so wide a slab, normal to `way`, between the two.

    Their nearest points face each other across it, so its width is exactly their distance.
    """
    position = link.farthest_along(way) + metres * way - turn @ other.farthest_along(-way @ turn)
    return np.column_stack([turn, position])


def coal_distance(first, first_pose, second, second_pose):
    request = coal.DistanceRequest()
    request.gjk_tolerance, request.gjk_max_iterations = 1e-9, 1000
    here, there = (coal.Transform3s(pose[:, :3], pose[:, 3]) for pose in (first_pose, second_pose))
    return coal.distance(first, here, second, there, request, coal.DistanceResult())


def as_arm(link):
    """The solid on one slider, which at position 0 leaves it where it is."""
    joints = np.array([(-1, 1, 1, False)], JOINT)
    axes = np.array([(np.eye(4, 3), 1, 0, 0, True)], AXIS)
    return arm_model(joints, axes, link.pieces, frames=np.array([1]), owners=np.array([1]))


def kernel_gap(arm, obstacle, horizon=10.0):
    model, gaps = among(arm, [obstacle]), np.empty(100, GAP)
    [gap] = gaps[: measure_gaps(model, work_for(model), np.zeros((1, 1)), horizon, gaps)]
    return gap


def point_distances(obstacle, points):
    """From (..., 3) points to a sphere, cylinder or box, in closed form. Negative inside."""
    local, solid = (points - obstacle.centre) @ obstacle.rotation, obstacle.solid
    if obstacle.shape == "sphere":
        return np.linalg.norm(local, axis=-1) - solid.radius
    if obstacle.shape == "cylinder":
        local = np.stack([np.linalg.norm(local[..., :2], axis=-1), local[..., 2]], axis=-1)
        beyond = np.abs(local) - (solid.radius, solid.height / 2)
    else:
        beyond = np.abs(local) - np.divide(solid.size, 2)
    return np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(axis=-1), 0)
