"""A whole arm's distances against Pinocchio and Coal, and their slopes."""

import numpy as np
import pytest
from reference_arms import Reference, cloud_obstacle, clutter, mesh_obstacle, open_box

from hrl_abstraction.geometry.screening import SELF_SHARE
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.kinematics import random_poses

HORIZON = 0.15  # m


def assert_clearances_are_coals(robot, obstacles, poses):
    links, scene = Reference(robot, obstacles).distances(poses).T
    links[links > SELF_SHARE * HORIZON] = HORIZON
    expected = np.column_stack([np.minimum(links, scene), scene]).clip(0, HORIZON)
    assert len(set(expected[:, 1])) > 10, "too few poses are near, yet free"
    measured = Collider(robot, obstacles, HORIZON).clearances(poses)
    np.testing.assert_allclose(measured.clip(0), expected, rtol=0, atol=1e-5)


def test_clearances_among_primitives_are_coals(robot, rng):
    poses = random_poses(robot, 300, rng)  # more than are measured at once, and not whole lanes
    assert_clearances_are_coals(robot, clutter(rng), poses)


def test_a_hollow_mesh_is_as_near_as_its_nearest_triangle(robot, rng, tmp_path):
    mesh = open_box([1.3, 1.1, 0.9]).subdivide()
    tub = mesh_obstacle(tmp_path, mesh, position=(0.05, 0, 0.1), rpy=(0.1, 0.2, 0.3))
    assert_clearances_are_coals(robot, [tub], random_poses(robot, 50, rng))


def test_a_cloud_is_as_near_as_its_nearest_point(robot, rng, tmp_path):
    clumps = rng.uniform(-0.6, 0.6, (12, 1, 3)) + rng.normal(0, 0.01, (12, 20, 3))
    points = np.vstack([*clumps, clumps[0]])  # some of them twice
    cloud = cloud_obstacle(tmp_path, points, 0.004, position=(0, 0.05, 0), rpy=(0.3, 0.2, 0.1))
    assert_clearances_are_coals(robot, [cloud], random_poses(robot, 30, rng))


def test_the_slopes_are_the_distances_finite_differences(robot, rng):
    collider, step = Collider(robot, clutter(rng), HORIZON), 1e-3
    errors, kinds = [], set()
    for pose in random_poses(robot, 100, rng):
        way = rng.normal(size=robot.joint_count) * robot.radian
        gaps = collider.gaps(np.array([pose - step * way, pose, pose + step * way]))
        gaps = gaps[gaps["metres"] > 0.002]
        for pair in np.unique(gaps[["piece", "other"]]):
            own = np.sort(gaps[gaps[["piece", "other"]] == pair], order="pose")
            slopes = own["slopes"][:, : robot.joint_count] @ way
            # Where the nearest points jump, the distance has a kink and no one slope.
            if len(own) == 3 and np.ptp(slopes) < 0.01:
                errors.append((own["metres"][2] - own["metres"][0]) / (2 * step) - slopes[1])
                kinds.add(bool(own["is_scene"][1]))
    assert kinds == {True, False}
    assert len(errors) > 100
    assert errors == pytest.approx(np.zeros(len(errors)), abs=0.005)
