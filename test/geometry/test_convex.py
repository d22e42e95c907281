"""The distance between two convex solids: against Coal, and in poses where it is known exactly."""

import numpy as np
import pytest
from convex_solids import (
    KINDS,
    LINK_KINDS,
    as_arm,
    coal_distance,
    hull_of,
    kernel_gap,
    pose_apart,
    random_solid,
    random_turn,
    unit,
)
from scipy.spatial.transform import Rotation

from hrl_abstraction.geometry.cover import covering_spheres

EXACT = 1e-5  # m
GAPS = (0.0, 1e-6, 1e-4, 0.002, 0.3)  # m
SQUARE_TURNS = Rotation.create_group("O").as_matrix().round()

each_link = pytest.mark.parametrize("link_kind", LINK_KINDS)
each_obstacle = pytest.mark.parametrize("kind", KINDS)


def assert_measures_known_gaps(link, others, turns, ways):
    arm = as_arm(link)
    for other, turn, way in zip(others, turns, ways, strict=True):
        poses = [pose_apart(link, other, turn, way, metres) for metres in GAPS]
        measured = [kernel_gap(arm, other.pieces.placed(pose))["metres"] for pose in poses]
        np.testing.assert_allclose(measured, GAPS, rtol=0, atol=EXACT)


def assert_measures_at_any_angle(link, others, rng):
    turns, ways = [random_turn(rng) for _ in others], unit(rng.normal(size=(len(others), 3)))
    assert_measures_known_gaps(link, others, turns, ways)


@each_link
@each_obstacle
def test_a_distance_is_coals_and_an_overlap_is_negative(link_kind, kind, rng):
    link = random_solid(link_kind, rng)
    arm = as_arm(link)
    for spread in np.geomspace(0.01, 0.3, 40):
        other = random_solid(kind, rng)
        pose = np.column_stack([random_turn(rng), rng.normal(0, spread, 3)])
        expected = coal_distance(link.for_coal, np.eye(3, 4), other.for_coal, pose)
        gap = kernel_gap(arm, other.pieces.placed(pose))
        assert max(gap["metres"], 0) == pytest.approx(max(expected, 0), abs=EXACT)
        assert gap["metres"] < 0 or expected > -EXACT
        # A move along the normal by that much, and 1 mm more, parts them.
        pose[:, 3] += (gap["metres"] - 0.001) * gap["normal"]
        assert coal_distance(link.for_coal, np.eye(3, 4), other.for_coal, pose) > 0.001 - EXACT


@each_link
@pytest.mark.parametrize(("link_size", "size"), [(0.1, 0.1), (1e-4, 1e-4), (1e-4, 10), (2, 1e-4)])
def test_gaps_down_to_touching_are_exact_at_any_size(link_kind, link_size, size, rng):
    others = [random_solid(kind, rng, size) for kind in 2 * KINDS]
    assert_measures_at_any_angle(random_solid(link_kind, rng, link_size), others, rng)


@each_link
@pytest.mark.parametrize("tilt", [0, 1e-7, 1e-4])
def test_faces_and_edges_may_be_parallel_or_nearly_so(link_kind, tilt, rng):
    flat = hull_of(np.array([[-0.1, -0.1, 0], [0.2, 0, 0], [0, 0.2, 0]]))
    others = [random_solid(kind, rng) for kind in 4 * ("box", "cylinder", "capsule")] + 6 * [flat]
    tilts = Rotation.from_rotvec(rng.normal(0, tilt, (len(others), 3))).as_matrix()
    turns, ways = rng.choice(SQUARE_TURNS, (2, len(others)))
    assert_measures_known_gaps(random_solid(link_kind, rng), others, tilts @ turns, ways[:, 0])


@each_link
def test_a_triangle_may_be_a_sliver_a_line_or_a_point(link_kind, rng):
    a, b = rng.uniform(-0.1, 0.1, (2, 3))
    triangles = [a, b, (a + b) / 2 + 1e-7], [a, b, (a + b) / 2], [a, b, b], [a, a, a]
    others = [hull_of(np.array(corners)) for corners in 3 * triangles]
    assert_measures_at_any_angle(random_solid(link_kind, rng), others, rng)


@pytest.mark.parametrize("kind", ["box", "cylinder", "sphere", "capsule", "hull"])
def test_a_solid_overlaps_itself(kind, rng):
    solid = random_solid(kind, rng)
    gap = kernel_gap(as_arm(solid), solid.pieces)
    assert gap["metres"] < -0.001
    assert np.linalg.norm(gap["normal"]) == pytest.approx(1)


@each_link
@pytest.mark.parametrize("size", [0.003, 0.1, 1.0])
def test_the_spheres_cover_a_solid_and_their_cores_lie_within_it(link_kind, size, rng):
    for _ in range(3):
        solid, ways = random_solid(link_kind, rng, size), unit(rng.normal(size=(200, 3)))
        extremes = np.array([solid.farthest_along(way) for way in ways])
        mixes = rng.dirichlet([0.3] * 3, 2000)[..., None] * rng.choice(extremes, (2000, 3))
        points = np.vstack([extremes, mixes.sum(axis=1)])
        [spheres] = covering_spheres(solid.pieces)
        centres, radii, cores = spheres[:, :3], spheres[:, 3], spheres[:, 4]
        outside = np.linalg.norm(points[:, None] - centres, axis=2) - radii
        assert outside[:, 0].max() < 1e-7
        assert outside[:, 1:].min(axis=1).max() < 1e-7
        assert (ways @ centres.T + cores <= np.vecdot(ways, extremes)[:, None] + 1e-7).all()
