"""The robots' models, contact, and scores, each against something independent."""

import dataclasses

import mujoco
import numpy as np
import pinocchio
import pytest
from convex_solids import point_distances

from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.drive import tracking_commands
from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.models import mujoco_spec, pinocchio_model
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import load_robot
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.simulator import Simulator

ROBOTS = ["ball", "reacher3", "marrtino5", "marrtino6"]
SHAPES = [
    Obstacle(shape="cylinder", position=(0.1, 0.2), radius=0.05, height=0.3),
    Obstacle(shape="box", position=(0.1, 0.2, 0.1), size=(0.3, 0.05, 0.2), yaw=0.6),
    Obstacle(shape="sphere", position=(0.1, 0.2), radius=0.12),
]


@pytest.mark.parametrize("name", ROBOTS)
def test_mujoco_and_pinocchio_agree(name):
    robot, rng = load_robot(name), np.random.default_rng(0)
    kinematics, model = kinematics_of(robot), pinocchio_model(robot)
    data, frame = model.createData(), model.getFrameId("tip")
    poses = random_poses(robot, 20, rng)
    speeds, accelerations = rng.normal(0, 5, (2, *poses.shape))
    tips, jacobians = kinematics.tips(poses), kinematics.tip_jacobians(poses)[1][:, 3:12:4]
    efforts = kinematics.inverse_dynamics(poses, speeds, accelerations)
    assert tuple(model.names[1:]) == robot.joint_names
    for i, pose in enumerate(poses):
        pinocchio.framesForwardKinematics(model, data, pose)
        np.testing.assert_allclose(tips[i], data.oMf[frame].translation, atol=1e-12)
        jacobian = pinocchio.computeFrameJacobian(
            model, data, pose, frame, pinocchio.LOCAL_WORLD_ALIGNED
        )
        np.testing.assert_allclose(jacobians[i], jacobian[:3], atol=1e-12)
        rigid = pinocchio.rnea(model, data, pose, speeds[i], accelerations[i])
        passive = robot.damping * speeds[i] + robot.stiffness * pose
        np.testing.assert_allclose(efforts[i], rigid + passive, atol=1e-8)


@pytest.mark.parametrize(
    ("name", "tip"), [("reacher3", (0.31, 0, 0.015)), ("marrtino5", (0, 0, 0.591))]
)
def test_the_tip_at_the_zero_pose_is_where_the_authors_have_it(name, tip):
    robot = load_robot(name)
    np.testing.assert_allclose(
        kinematics_of(robot).tips(np.zeros((1, robot.joint_count)))[0], tip, atol=1e-12
    )


def test_a_step_of_full_torque_gives_the_published_speed():
    scenario = load_scenario("reacher3_table1_env1")
    simulator = Simulator(scenario)
    simulator.reset(np.zeros((1, 3)))
    state = simulator.step(np.array([[1e6, 0, 0]]))
    assert state.efforts[0, 0] == 200
    assert state.velocities[0, 0] == pytest.approx(1.990, rel=0.01)


def test_an_arm_that_jumps_an_obstacle_within_one_step_has_touched_it():
    pole = Obstacle(shape="cylinder", position=(0.3, 0.04), radius=0.005, height=0.04)
    scenario = dataclasses.replace(load_scenario("reacher3_table1_env1"), obstacles=(pole,))
    simulator = Simulator(scenario)
    simulator.reset(np.zeros((2, 3)), np.array([[28.0, 0, 0], [-28.0, 0, 0]]))
    state = simulator.step(np.zeros((2, 3)))
    assert (scenario.collider.clearance(state.positions) > 0.01).all()
    assert state.contacts.tolist() == [True, False]


def test_a_joint_stop_and_the_floor_are_contacts():
    poses = np.array([[0, 0, 0, 0, 0], [1.58, 0, 0, 0, 0], [0, 1.5, 1.2, 0, 0]])
    assert Collider(load_robot("marrtino5"), []).touches(poses[:, None]).tolist() == [
        False,
        True,
        True,
    ]


def test_a_link_may_touch_only_its_neighbours():
    folded = np.array([[0, 3.0, 0], [0, 2.5, 2.5]])
    anything, scene = Collider(load_robot("reacher3"), []).clearances(folded).T
    assert (anything[1] < 0 < scene).all()
    assert anything[0] == pytest.approx(0.1 * np.sin(3.0) - 0.02, abs=1e-3)  # link 2 beside link 0


@pytest.mark.parametrize("name", ["reacher3_trap01", "marrtino5_poles3"])
def test_swept_contact_agrees_with_dense_sampling(name):
    scenario, rng = load_scenario(name), np.random.default_rng(1)
    first = 0.8 * random_poses(scenario.robot, 150, rng)
    second = np.clip(
        first + rng.normal(0, 0.4, first.shape),
        0.95 * scenario.robot.lower,
        0.95 * scenario.robot.upper,
    )
    dense = np.linspace(first, second, 200, axis=1).reshape(-1, first.shape[1])
    nearest = scenario.collider.clearance(dense).reshape(len(first), -1).min(axis=1)
    touched = scenario.collider.touches(np.stack([first, second], axis=1))
    is_plain = np.abs(nearest) > 5e-4
    assert 20 < touched.sum() < 130
    np.testing.assert_array_equal(touched[is_plain], nearest[is_plain] < 0)


@pytest.mark.parametrize("obstacle", SHAPES, ids=lambda obstacle: obstacle.shape)
def test_an_obstacles_distance_agrees_with_mujoco(obstacle):
    robot = load_robot("ball")
    model = mujoco_spec(robot, [obstacle]).compile()
    data = mujoco.MjData(model)
    for pose in random_poses(robot, 50, np.random.default_rng(2)):
        data.qpos[:] = pose
        mujoco.mj_kinematics(model, data)
        expected = mujoco.mj_geomDistance(model, data, 0, 1, 10, None) + 0.025
        assert point_distances(obstacle, np.array([*pose, 0.025])) == pytest.approx(
            expected, abs=1e-6
        )


@pytest.mark.parametrize("obstacle", SHAPES, ids=lambda obstacle: obstacle.shape)
def test_a_cell_is_overlapped_when_points_in_it_are_inside(obstacle):
    centres = obstacle.centre + np.random.default_rng(3).uniform(-0.2, 0.2, (300, 3))
    lattice = np.stack(np.meshgrid(*[np.linspace(-0.04, 0.04, 9)] * 3), axis=-1).reshape(-1, 3)
    nearest = point_distances(obstacle, centres[:, None] + lattice).min(axis=1)
    overlapped = Collider(load_robot("ball"), [obstacle]).cell_gaps(centres, 0.04)[0] <= 0
    assert overlapped[nearest < 0].all()
    assert (nearest[overlapped] < 0.01).all()


def test_holding_keeps_a_level_arm_up_against_gravity():
    scenario, level = load_scenario("marrtino5_poles1"), np.array([[1.5, 1.4, 0, 0, 0]])
    simulator = Simulator(scenario)
    state = simulator.reset(level)
    for _ in range(50):
        state = simulator.step(tracking_commands(scenario.robot, state, 0.02, level))
    np.testing.assert_allclose(state.positions, level, atol=1e-6)
    masses, arms = [0.0387, 0.0387, 0.0403, 0.0419, 0.0335], [0.055, 0.165, 0.2775, 0.395, 0.455]
    assert state.efforts[0, 1] == pytest.approx(
        -9.81 * np.dot(masses, arms) * np.sin(1.4), rel=0.01
    )
