"""Frames, Jacobians and inverse kinematics, against Pinocchio."""

import numpy as np
import pinocchio
import pytest
from reference_arms import Reference

from hrl_abstraction.world.goals.axis import AxisGoal
from hrl_abstraction.world.goals.joints import JointGoal
from hrl_abstraction.world.goals.pose import PoseGoal
from hrl_abstraction.world.goals.position import PositionGoal
from hrl_abstraction.world.kinematics import kinematics_of, random_poses

AXIS = np.array([0.6, 0.0, 0.8])


def test_each_frame_lies_on_its_joint_and_the_last_is_the_tip(robot, rng):
    reference = Reference(robot)
    joints = [0, *map(reference.model.getJointId, robot.coupling.names)]
    poses = 10 * random_poses(robot, 50, rng)  # several turns, for the kernel has its own sine
    for pose, frames in zip(poses, kinematics_of(robot).frames(poses), strict=True):
        np.testing.assert_allclose(frames[-1], reference.tip_pose(pose).np[:3], atol=1e-8)
        origins = [reference.data.oMi[joint].translation for joint in joints]
        np.testing.assert_allclose(frames[:-1, :, 3], origins, atol=1e-8)


def test_the_jacobian_is_pinocchios(robot, rng):
    reference, poses = Reference(robot), random_poses(robot, 50, rng)
    for pose, state, slopes in zip(poses, *kinematics_of(robot).tip_jacobians(poses), strict=True):
        tip = reference.tip_pose(pose)
        tables = reference.model, reference.data, reference.all_joints(pose), reference.tip
        jacobian = pinocchio.computeFrameJacobian(*tables, pinocchio.LOCAL_WORLD_ALIGNED)
        linear, angular = np.split(jacobian @ reference.ties[0], 2)
        columns = [np.cross(angular, axis, axis=0) for axis in tip.rotation.T]
        expected = np.stack([*columns, linear], axis=1).reshape(12, -1)
        np.testing.assert_allclose(state, [*tip.np[:3].ravel(), *pose], atol=1e-8)
        np.testing.assert_allclose(slopes, np.vstack([expected, np.eye(len(pose))]), atol=1e-8)


@pytest.mark.parametrize("kind", ["position", "axis", "pose", "joints"])
def test_inverse_kinematics_meets_a_goal_that_some_pose_meets(kind, robot, rng):
    reference = Reference(robot)
    for known in 0.95 * random_poses(robot, 20, rng):
        tip = reference.tip_pose(known)
        goal = {
            "position": PositionGoal(tip.translation, 1e-4),
            "axis": AxisGoal(tip.translation, 1e-4, AXIS, tip.rotation @ AXIS, 1e-3),
            "pose": PoseGoal(tip.translation, 1e-4, tip.rotation, 1e-3),
            "joints": JointGoal.of(robot, known, 1e-5),
        }[kind]
        guesses = 256 if robot.joint_count < 6 else 32  # with fewer, one pose alone meets it
        found = goal.joint_poses(robot, random_poses(robot, guesses, rng))
        assert len(found)
        assert ((found > robot.lower) & (found < robot.upper)).all()
        for pose in found:
            miss = tip.actInv(reference.tip_pose(pose))
            assert np.linalg.norm(miss.translation) < 1e-4
            assert kind == "position" or AXIS @ miss.rotation @ AXIS > np.cos(1e-3)
            assert kind != "pose" or np.linalg.norm(pinocchio.log3(miss.rotation)) < 1e-3
            assert kind != "joints" or np.abs(pose - known).max() < 1e-5


def test_a_goal_out_of_reach_leaves_finite_poses_within_the_limits(robot, rng):
    goal, guesses = PositionGoal(np.array([5.0, 0, 0]), 0.005), random_poses(robot, 32, rng)
    poses = kinematics_of(robot).reach_for(goal.aim, guesses)
    assert ((poses > robot.lower) & (poses < robot.upper)).all()
    assert goal.errors(robot, poses).mean() < goal.errors(robot, guesses).mean()
    assert not len(goal.joint_poses(robot, guesses))
