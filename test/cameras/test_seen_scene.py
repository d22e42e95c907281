"""What clouds add up to, against the scene that they were taken of."""

import dataclasses

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from hrl_abstraction.cameras.poses import looking_at, over_the_shoulder
from hrl_abstraction.cameras.seen import SeenScene
from hrl_abstraction.cameras.settings import CameraSettings
from hrl_abstraction.cameras.simulated import SimulatedCamera
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.importer.held import with_held
from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.obstacles import Holding, Obstacle
from hrl_abstraction.world.scenario import load_scenario

SHELF = load_scenario("arm7_shelf")
FACING = looking_at((1.6, 0, 0.7), (0, 0, 0.6))
BALL = Obstacle(shape="sphere", position=(0.6, 0.4, 0.6), radius=0.05)


@dataclasses.dataclass
class Rig:
    pose: np.ndarray = dataclasses.field(default_factory=FACING.copy)
    camera: SimulatedCamera = dataclasses.field(default_factory=lambda: SimulatedCamera(320, 240))
    seen: SeenScene = dataclasses.field(default_factory=lambda: SeenScene(SHELF.robot))

    def look(self, *obstacles, joints=SHELF.start, clouds=1, spoil=lambda cloud: cloud):
        """The points of the scene after so many clouds."""
        for _ in range(clouds):
            cloud = self.camera.cloud(self.seen.robot, obstacles, self.pose, joints)
            found = self.seen.see(spoil(cloud), self.pose, joints)
        return found[0].solid.file.elements if found else np.empty((0, 3))


def gaps(points, *obstacles):
    return Collider(SHELF.robot, obstacles, horizon=1.0).cell_gaps(points)[0]


def on(points, obstacle):
    return int((np.abs(gaps(points, obstacle)) < 0.01).sum())


def test_one_cloud_covers_what_it_shows_with_few_points_and_adds_nothing():
    rig = Rig(over_the_shoulder(SHELF), SimulatedCamera())
    points = rig.look(*SHELF.obstacles)
    exact = SimulatedCamera(160, 120, 0, 0).cloud(
        SHELF.robot, SHELF.obstacles, rig.pose, SHELF.start
    )
    exact = exact.reshape(-1, 3) @ rig.pose[:3, :3].T + rig.pose[:3, 3]
    in_reach = (np.linalg.norm(exact, axis=1) < 1) & (exact[:, 2] > 0.05)
    exact = exact[in_reach & (np.abs(gaps(exact, *SHELF.obstacles)) < 1e-3)]
    assert len(exact) > 500
    assert np.percentile(KDTree(points).query(exact)[0], 99) < 0.02
    assert np.abs(gaps(points, *SHELF.obstacles)).max() < 0.015
    assert np.median(KDTree(points).query(points, 2)[0][:, 1]) == pytest.approx(0.01, rel=0.3)


def test_the_arm_what_it_holds_and_its_floor_are_never_obstacles():
    robot = with_held(SHELF.robot, Holding(shape="cylinder", radius=0.04, height=0.3, mass=0.1))
    rig = Rig(seen=SeenScene(robot))
    for joints in random_poses(robot, 15, np.random.default_rng(0)):
        assert not len(rig.look(joints=joints, clouds=2))
    rig.seen.robot = SHELF.robot  # which does not know of the cylinder
    cloud = rig.camera.cloud(robot, (), rig.pose, SHELF.start)
    assert rig.seen.see(cloud, rig.pose, SHELF.start)


def test_what_is_picked_up_leaves_the_scene():
    rig, tip = Rig(), kinematics_of(SHELF.robot).frames(SHELF.start[None])[0, -1]
    ball = Obstacle(shape="sphere", position=tuple(tip @ [0, 0, 0.1, 1]), radius=0.05)
    assert len(rig.look(ball)) > 20
    held = Holding(shape="sphere", position=(0, 0, 0.1), radius=0.05, mass=0.1)
    rig.seen.robot = with_held(SHELF.robot, held)
    assert not len(rig.look())


def test_what_the_arm_hides_stays():
    rig, aside = Rig(), SHELF.start + np.eye(7)[0] * 1.5
    wall = Obstacle(shape="box", position=(-0.6, 0, 0.6), size=(0.02, 0.8, 0.8))
    alone = len(Rig().look(wall))
    rig.look(wall, joints=aside)
    both = len(rig.look(wall, clouds=5))
    assert both > 1.02 * alone
    assert len(rig.look(wall, joints=aside, clouds=10)) == pytest.approx(both, rel=0.005)


def test_only_a_ray_through_it_shows_that_something_has_gone():
    rig = Rig()
    screen = Obstacle(shape="box", position=(0.9, 0.3, 0.6), size=(0.02, 0.3, 0.3))
    whole = on(rig.look(BALL, clouds=3), BALL)
    assert whole > 50

    def unlit(cloud):
        cloud[:, 160:] = np.nan
        return cloud

    assert on(rig.look(screen, clouds=10), BALL) == whole
    assert on(rig.look(clouds=10, spoil=unlit), BALL) == whole
    assert on(rig.look(clouds=2), BALL) > 0
    assert not len(rig.look(clouds=3))


def test_what_stood_on_the_floor_leaves_nothing_behind():
    rig = Rig(looking_at((1.0, 0.3, 0.4), (0.6, 0.3, 0)))
    assert len(rig.look(Obstacle(shape="box", position=(0.6, 0.3), size=(0.2, 0.2, 0.2)))) > 100
    assert not len(rig.look(clouds=6))


def test_something_fast_shows_at_once_and_leaves_a_short_trail():
    rig = Rig()
    rig.look()
    for step in range(8):
        ball = Obstacle(shape="sphere", position=(0.7, 0.5 - 0.12 * step, 0.9), radius=0.05)
        points = rig.look(ball)
        assert on(points, ball) > 50
        assert gaps(points, ball).max() < 0.4


def test_a_cloud_that_was_thinned_before_shows_new_things_too():
    rig = Rig(camera=SimulatedCamera(64, 48))
    rig.look()
    assert on(rig.look(BALL, clouds=2), BALL) > 10
    assert not len(rig.look(clouds=5))


def test_noise_and_specks_neither_grow_nor_shake_the_scene():
    rig, rng = Rig(over_the_shoulder(SHELF), SimulatedCamera()), np.random.default_rng(0)

    def speckled(cloud):
        cloud.reshape(-1, 3)[rng.integers(640 * 480, size=300)] *= rng.uniform(0.2, 2, (300, 1))
        return cloud

    settled, scenes = len(rig.look(*SHELF.obstacles, clouds=15, spoil=speckled)), set()
    for _ in range(45):
        points = rig.look(*SHELF.obstacles, spoil=speckled)
        scenes.add(rig.seen.obstacles)
    assert len(points) == pytest.approx(settled, rel=0.01)
    assert len(scenes) < 15
    assert gaps(points, *SHELF.obstacles).max() < 0.015


def test_a_camera_that_moves_does_not_pile_points_up():
    rig, counts = Rig(), []
    crate = Obstacle(shape="box", position=(0.6, 0.4, 0.6), size=(0.3, 0.3, 0.3), yaw=0.5)
    for step in range(120):
        rig.pose = looking_at((1.4, 0.4 + 0.4 * np.sin(step / 3), 1.1), crate.centre)
        counts.append(len(points := rig.look(crate)))
    assert max(counts[80:]) < 1.03 * max(counts[20:40])
    assert np.abs(gaps(points, crate)).max() < 0.01


def test_a_cloud_may_be_in_any_order_and_look_along_any_axis():
    cloud = SimulatedCamera().cloud(SHELF.robot, [BALL], FACING, SHELF.start).reshape(-1, 3)
    for seed in range(4):
        turn = np.eye(4)
        turn[:3, :3] = Rotation.random(rng=seed).as_matrix()
        shuffled = np.random.default_rng(seed).permutation(np.nan_to_num(cloud)) @ turn[:3, :3]
        [found] = SeenScene(SHELF.robot).see(shuffled, FACING @ turn, SHELF.start)
        assert on(found.solid.file.elements, BALL) == len(found.solid.file.elements) > 50


WALL = np.dstack([*np.meshgrid(*[np.linspace(-0.4, 0.4, 600)] * 2), np.ones((600, 600))])


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"cloud": WALL[..., :2]}, r"give \(n, 3\) floats"),
        ({"cloud": WALL.astype(np.uint16)}, r"give \(n, 3\) floats"),
        ({"cloud": np.broadcast_to(1.0, (10**9, 3))}, "the limit is 2,500,000"),
        ({"cloud": np.empty((0, 3))}, "covered"),
        ({"cloud": WALL * np.nan}, "covered"),
        ({"cloud": WALL * 0}, "covered"),
        ({"cloud": WALL * 1e300}, "covered"),
        ({"cloud": WALL * 1000}, "in metres"),
        ({"camera": FACING.T}, "no rigid motion"),
        ({"camera": FACING[:3]}, r"\(4, 4\)"),
        ({"joints": SHELF.start[1:]}, "7 finite numbers"),
        ({"joints": SHELF.start * np.nan}, "7 finite numbers"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(change, complaint):
    rig = Rig()
    before = rig.look(BALL)
    with pytest.raises(InputError, match=complaint):
        rig.seen.see(**{"cloud": WALL, "camera": FACING, "joints": SHELF.start} | change)
    assert on(rig.look(BALL), BALL) == pytest.approx(len(before), rel=0.05)


def test_a_scene_that_outgrows_the_memory_is_refused():
    seen = SeenScene(SHELF.robot, CameraSettings(spacing=0.002, noise=0))
    with pytest.raises(InputError, match="over 200,000 points"):
        for depth in np.linspace(1.2, 0.8, 20):  # each hides the one before
            seen.see(WALL * depth, FACING, SHELF.start)
