"""A swept move misses nothing, however thin or fast, and passes where there is room."""

import numpy as np
import pytest
import trimesh
from convex_solids import random_turn
from reference_arms import Reference, cloud_obstacle, clutter, densely, mesh_obstacle

from hrl_abstraction.world.body import body_of
from hrl_abstraction.world.collision import GRAZE, Collider
from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.quantities import quaternion_of
from hrl_abstraction.world.robot import load_robot, with_floor


def thin_thing(kind, folder, **place):
    """It passes through its own origin."""
    if kind == "triangle":
        corners = [[-0.01, -0.01, 0], [0.02, 0, 0], [0, 0.02, 0]]
        return mesh_obstacle(folder, trimesh.Trimesh(corners, [[0, 1, 2]]), **place)
    if kind == "wire":
        return Obstacle(shape="cylinder", radius=0.0005, height=0.2, **place)
    return cloud_obstacle(folder, np.zeros((1, 3)), 1e-5, **place)


@pytest.mark.parametrize("kind", ["triangle", "wire", "speck"])
@pytest.mark.parametrize("radians", [0.3, 3, 100])
def test_a_thin_thing_on_the_way_is_never_missed(kind, radians, robot, rng, tmp_path):
    """It is put in the last piece, somewhere along a move that only it blocks."""
    robot = with_floor(robot, False)
    bare, centre = Collider(robot, ()), body_of(robot).pieces.poses[-1, :, 3]
    poses = random_poses(robot, 2000, rng)
    moves = radians * rng.uniform(-1, 1, poses.shape) * robot.radian
    moves[:, 1:] /= max(radians, 1)  # or else each would make the arm touch itself
    starts = poses - rng.uniform(0, 1, (len(poses), 1)) * moves
    free = np.flatnonzero(~bare.blocked(starts[:200], (starts + moves)[:200]))[:15]
    assert len(free) == 15
    for pose, start, move in zip(poses[free], starts[free], moves[free], strict=True):
        position = kinematics_of(robot).frames(pose[None])[0, -2] @ [*centre, 1]
        turn = quaternion_of(random_turn(rng))
        thing = thin_thing(kind, tmp_path, position=position, quaternion_xyzw=turn)
        assert Collider(robot, [thing]).blocked(start[None], (start + move)[None])[0]


@pytest.mark.parametrize("obstacles", [0, 6], ids=["links alone", "among obstacles"])
def test_sweeps_agree_with_dense_sampling_by_coal(obstacles, robot, rng):
    robot, things = (
        with_floor(robot, bool(obstacles) and robot.profile.floor),
        clutter(rng, obstacles),
    )
    collider, reference = Collider(robot, things), Reference(robot, things)
    poses = random_poses(robot, 400, rng)
    starts, ends = poses[collider.clearance(poses) > 0][:120].reshape(2, 60, -1)
    if robot.name == "arm7" and not obstacles:  # it touches itself only when folded
        starts[:, 3] = ends[:, 3] = 2.5
    blocked = collider.blocked(starts, ends)
    assert 3 <= blocked.sum() <= 57
    for start, end, is_blocked in zip(starts, ends, blocked, strict=True):
        move = np.array([start, end])
        if reference.touches(densely(move, 0.02)) != is_blocked:
            assert is_blocked
            assert collider.clearance(densely(move, 2e-4)).min() < 2 * GRAZE


def test_a_move_is_judged_the_same_alone_and_among_others(robot, rng):
    collider = Collider(robot, clutter(rng))
    starts = random_poses(robot, 100, rng)
    ends = starts + rng.normal(0, 0.3, starts.shape) * robot.radian
    alone = [collider.blocked(a[None], b[None])[0] for a, b in zip(starts, ends, strict=True)]
    assert set(alone) == {True, False}
    assert collider.blocked(starts, ends).tolist() == alone


@pytest.mark.parametrize(("gap", "is_blocked"), [(0.002, False), (2e-4, False), (-1e-5, True)])
def test_the_hand_sweeps_along_a_slot_that_is_barely_wider(gap, is_blocked):
    """Held out level, arm7's hand is 50 mm from top to bottom, and its wrist ends at 0.835 m."""
    level = np.array([[-0.1, np.pi / 2, 0, 0, 0, 0, 0]])
    plates = [
        Obstacle(shape="box", position=(1.1, 0, 0.34 + z), size=(0.5, 2, 0.02))
        for z in (0.035 + gap, -0.035 - gap)
    ]
    for plate in plates:
        collider = Collider(load_robot("arm7"), [plate])
        assert collider.blocked(level, level + 0.2 * np.eye(7)[0])[0] == is_blocked


@pytest.mark.parametrize("copies", [1, 16])  # a move alone is divided among the lanes at once
def test_a_link_that_is_at_rest_half_way_still_sweeps(copies):
    """The upright arm buckles to one side and the other, which lowers its palm by 15 mm."""
    upper_arm, forearm = 0.2, -0.2 * 0.37 / 0.35  # their tilts, which leave the wrist on the axis
    buckled = np.tile([0, upper_arm, 0, forearm - upper_arm, 0, -forearm, 0], (copies, 1))
    speck = Obstacle(shape="sphere", position=(0, 0.075, 1.175 - 0.012), radius=1e-4)
    collider = Collider(load_robot("arm7"), [speck])
    assert not collider.blocked(-0.8 * buckled, 0.8 * buckled).any()
    assert collider.blocked(-buckled, buckled).all()
