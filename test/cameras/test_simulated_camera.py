"""The simulated camera, against MuJoCo's ray casting."""

import mujoco
import numpy as np
import pytest
import trimesh

from hrl_abstraction.cameras.poses import looking_at, over_the_shoulder
from hrl_abstraction.cameras.simulated import SimulatedCamera
from hrl_abstraction.world.models import mujoco_spec
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.shapes.mesh import MeshFile
from hrl_abstraction.world.shapes.points import CloudFile


def assert_sees_as_mujoco(scenario, obstacles, spec, pose):
    camera = SimulatedCamera(96, 72, noise=0, holes=0)
    cloud = camera.cloud(scenario.robot, obstacles, pose, scenario.start).reshape(-1, 3)
    model = spec.compile()
    model.geom_group[:] = (model.geom_contype | model.geom_conaffinity) == 0  # 1 is only drawn
    model.geom_size[model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE, :2] = 0  # without end
    data = mujoco.MjData(model)
    data.qpos[:] = scenario.start
    mujoco.mj_forward(model, data)
    ranges, solid = np.linalg.norm(cloud, axis=1), np.eye(6, dtype=np.uint8)[0]
    rays = cloud / ranges[:, None] @ pose[:3, :3].T
    origin = pose[:3, 3].copy()
    exact = np.array([mujoco.mj_ray(model, data, origin, ray, solid, 1, -1, None) for ray in rays])
    exact, ranges = np.minimum(np.where(exact < 0, 2, exact), 2), np.minimum(ranges, 2)
    assert (exact < 2).mean() > 0.1
    assert (np.abs(ranges - exact) < 0.002).mean() > 0.995  # round shapes are polyhedra


@pytest.mark.parametrize("name", ["arm7_shelf", "marrtino5_poles1"])
def test_it_sees_the_arm_the_floor_and_the_obstacles(name):
    scenario = load_scenario(name)
    spec = mujoco_spec(scenario.robot, scenario.obstacles)
    assert_sees_as_mujoco(scenario, scenario.obstacles, spec, over_the_shoulder(scenario))


def test_it_sees_through_a_ring_and_between_points_with_a_wall_that_passes_it():
    scenario, ring = load_scenario("arm7_shelf"), trimesh.creation.torus(0.3, 0.08)
    centres = np.random.default_rng(0).uniform(-0.5, 0.5, (40, 3)) + np.array([1.5, 0, 0.6])
    wall = Obstacle(shape="box", position=(1, 0.5, 1), size=(6, 0.02, 2))
    obstacles = (
        wall,
        Obstacle(shape="mesh", file=MeshFile(ring.triangles), position=(1.5, 0, 0.8)),
        Obstacle(shape="points", file=CloudFile(centres), radius=0.05),
    )
    spec = mujoco_spec(scenario.robot, [wall])
    spec.add_mesh(name="ring", uservert=ring.vertices.ravel(), userface=ring.faces.ravel())
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="ring", pos=(1.5, 0, 0.8))
    for centre in centres:
        spec.worldbody.add_geom(size=[0.05, 0, 0], pos=centre)
    assert_sees_as_mujoco(scenario, obstacles, spec, looking_at((2.2, 0, 1.5), (1.5, 0, 0.8)))


def test_its_noise_grows_with_the_square_of_the_depth_and_is_new_each_time():
    scenario, camera = load_scenario("arm7_shelf"), SimulatedCamera(160, 120, noise=0.003)
    wall = Obstacle(shape="box", position=(4.5, 0, 3), size=(1, 6, 6))
    pose = looking_at((2, 0, 3), (4, 0, 3))
    first, second = (camera.cloud(scenario.robot, [wall], pose, scenario.start) for _ in range(2))
    assert np.isnan(first[..., 2]).mean() == pytest.approx(0.02, abs=0.005)
    assert np.nanmean(first[..., 2]) == pytest.approx(2, abs=1e-3)
    assert np.nanstd((first - second)[..., 2]) == pytest.approx(0.012 * 2**0.5, rel=0.05)
