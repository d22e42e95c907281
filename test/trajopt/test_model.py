"""The optimiser's symbolic model and geometry, against Pinocchio and MuJoCo."""

import casadi as ca
import numpy as np
import pinocchio
import pytest

from hrl_abstraction.trajopt.capsules import Capsule, body_of, enclosing_capsule
from hrl_abstraction.trajopt.separation import all_pairs
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.models import pinocchio_model
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import load_robot

SHAPES = {
    "cylinder": Obstacle(shape="cylinder", position=(0.15, 0.05), radius=0.05, height=0.3),
    "box": Obstacle(shape="box", position=(0.1, -0.1, 0.3), size=(0.02, 0.3, 0.1), yaw=0.7),
    "sphere": Obstacle(shape="sphere", position=(-0.15, 0.0, 0.35), radius=0.08),
}
SKEWED_LINK = """
<joint name="j{n}" type="{kind}"><parent link="l{parent}"/><child link="l{n}"/>
  <origin xyz="0.05 -0.02 0.2" rpy="0.3 -0.5 0.{n}"/><axis xyz="0.6 0 -0.8"/>
  <limit lower="-1" upper="1" effort="50" velocity="3"/><dynamics damping="0.4"/></joint>
<link name="l{n}">
  <inertial><origin xyz="0.01 0.03 0.1" rpy="0.2 0 0.4"/><mass value="1.{n}"/>
    <inertia ixx="0.02" iyy="0.03" izz="0.015" ixy="0.002" ixz="-0.001" iyz="0.003"/></inertial>
  <collision><origin xyz="0 0.01 0.08" rpy="0.4 0.1 0"/>
    <geometry><box size="0.03 0.05 0.12"/></geometry></collision>
</link>"""


@pytest.fixture
def skewed(tmp_path):
    """Tilted axes, full inertias, a slider, a fixed link and boxes: all that ours lack."""
    kinds = enumerate(("revolute", "prismatic", "fixed", "revolute"), start=1)
    links = "".join(SKEWED_LINK.format(n=n, parent=n - 1, kind=kind) for n, kind in kinds)
    (tmp_path / "arm.urdf").write_text(f'<robot name="arm"><link name="l0"/>{links}</robot>')
    (tmp_path / "arm.yaml").write_text("urdf: arm.urdf\ntip: l4\narmature: 0.1\nstiffness: 0.3\n")
    return load_robot(tmp_path / "arm.yaml")


@pytest.mark.parametrize("name", ["ball", "reacher3", "marrtino6", "marrtino_servo", None])
def test_symbolic_dynamics_agree_with_pinocchio_and_mujoco(name, skewed):
    robot, rng = load_robot(name) if name else skewed, np.random.default_rng(0)
    arm, model, kinematics = body_of(robot).arm, pinocchio_model(robot), kinematics_of(robot)
    symbols = [ca.SX.sym(letter, robot.joint_count) for letter in "qva"]
    symbolic = ca.Function("model", symbols, [arm.efforts(*symbols), arm.tip(symbols[0])])
    for pose in random_poses(robot, 10, rng):
        speeds, accelerations = rng.normal(0, 5, (2, robot.joint_count))
        efforts, tip = (value.full().ravel() for value in symbolic(pose, speeds, accelerations))
        rigid = pinocchio.rnea(model, model.createData(), pose, speeds, accelerations)
        passive = robot.damping * speeds + robot.stiffness * pose
        simulated = kinematics.inverse_dynamics(pose[None], speeds[None], accelerations[None])[0]
        assert efforts == pytest.approx(rigid + passive, abs=1e-9)
        assert efforts == pytest.approx(simulated, abs=1e-4)
        assert tip == pytest.approx(kinematics.tips(pose[None])[0], abs=1e-9)


def least_gaps(robot, obstacles, poses):
    body = body_of(robot)
    placements = body.arm.placements(poses)
    return np.min([pair.gaps(placements) for pair in all_pairs(body, obstacles)], axis=0)


def test_gaps_are_mujocos_distances_for_an_arm_of_capsules():
    robot, obstacles = load_robot("marrtino5"), list(SHAPES.values())
    poses = random_poses(robot, 400, np.random.default_rng(1))
    exact = Collider(robot, obstacles, horizon=0.2).clearance(poses)
    gaps = least_gaps(robot, obstacles, poses)
    assert 50 < (exact > 0).sum() < 350
    assert gaps[exact > 0] == pytest.approx(exact[exact > 0], abs=1.5e-3)
    assert (gaps[exact <= 0] < 1.5e-3).all()


def test_capsules_round_boxes_never_overstate_the_gap(skewed):
    obstacles = [Obstacle(shape="sphere", position=(0.0, -0.2, 0.5), radius=0.1)]
    poses = random_poses(skewed, 300, np.random.default_rng(2))
    exact = Collider(skewed, obstacles, horizon=1.0).clearance(poses)
    understated = (exact - least_gaps(skewed, obstacles, poses))[exact > 0]
    assert -1e-3 < understated.min() <= understated.max() < 0.06


@pytest.mark.parametrize("seed", range(10))
def test_an_enclosing_capsule_holds_every_point_and_touches_one(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(40, 3)) @ rng.normal(size=(3, 3)) + rng.normal(size=3)
    capsule = Capsule(0, 0, *enclosing_capsule(points))
    assert capsule.distance(points).max() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_plane_with_room_proves_the_whole_move_clear(shape):
    robot, rng = load_robot("marrtino5"), np.random.default_rng(3)
    body, collider = body_of(robot), Collider(robot, [SHAPES[shape]])
    pairs = all_pairs(body, [SHAPES[shape]])
    poses, planes = ca.SX.sym("poses", 5, 3), ca.SX.sym("planes", 4, len(pairs))
    rooms = [
        pair.room(
            [body.arm.frames(poses[:, k], pair.base)[pair.capsule.frame] for k in range(3)],
            planes[:, index],
            0.001,
        )
        for index, pair in enumerate(pairs)
    ]
    least_room = ca.Function("room", [poses, planes], [ca.mmin(ca.vertcat(*rooms))])
    middles = random_poses(robot, 600, rng) * 0.8
    moves = middles[:, None] + np.array([-1, 0, 1])[:, None] * rng.normal(0, 0.1, (600, 1, 5))
    guesses, placements = np.zeros((600, 4, len(pairs))), body.arm.placements(middles)
    for index, pair in enumerate(pairs):
        if pair.other:
            guesses[:, :, index] = 0.9999 * pair.planes(placements)
    proven = np.array([float(least_room(m.T, g)) >= 0 for m, g in zip(moves, guesses, strict=True)])
    touches = collider.touches(moves) & ~collider.at_stop(moves).any(axis=1)
    assert proven.sum() > 50
    assert touches.sum() > 20
    assert not (proven & touches).any()
