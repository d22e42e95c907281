"""Mimic joints move with their leaders in every model. The kernel's own tests have them too."""

from pathlib import Path

import casadi as ca
import numpy as np
import pytest
from guard_bench import Bench, write_profile
from reference_arms import Reference, random_arm

from hrl_abstraction.errors import InputError
from hrl_abstraction.trajopt.arm import tip_state
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.goals.joints import JointGoal
from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.mismatch import Mismatch
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import load_robot
from hrl_abstraction.world.scenario import Scenario, load_scenario
from hrl_abstraction.world.simulator import Simulator

ARM = (Path(__file__).parents[1] / "data/bent_arm/arm.urdf").read_text()
ROD = """<link name="rod"><collision><origin xyz="0.15 0 0"/>
<geometry><box size="0.3 0.02 0.02"/></geometry></collision></link>
<joint name="pivot" type="continuous"><parent link="upper"/><child link="rod"/>
<origin xyz="0.1 0.2 0"/><axis xyz="0 1 0"/><mimic joint="elbow"/></joint></robot>"""
ARMATURE = np.array([0.1, 0.2, 0.05, 0.04, 0.03])


@pytest.fixture
def robot(tmp_path):
    path = random_arm(tmp_path, "RRrRRRrpr", seed=1).path
    path.write_text(f"{path.read_text()}armature: {ARMATURE.tolist()}\nphysics_step: 0.001\n")
    return load_robot(path)


def free_pose(robot):
    poses = 0.5 * random_poses(robot, 200, np.random.default_rng(0))
    return poses[Collider(robot, ()).clearance(poses).argmax()]


def test_the_efforts_and_the_optimisers_tip_are_pinocchios(robot):
    reference, symbols = Reference(robot), ca.SX.sym("q", robot.joint_count)
    symbolic = ca.Function("tip", [symbols], [tip_state(robot, symbols)])
    for state in np.random.default_rng(0).normal(size=(5, 3, robot.joint_count)):
        expected = reference.efforts(*state) + ARMATURE * state[2]
        tip = symbolic(state[0]).full().ravel()
        assert tip[:12] == pytest.approx(reference.tip_pose(state[0]).np[:3].ravel(), abs=1e-6)
        ours = kinematics_of(robot).inverse_dynamics(*state[:, None])[0]
        assert ours == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("scale", [1, 2])
def test_the_simulator_moves_as_the_model_says(scale, robot):
    start, reference = free_pose(robot), Reference(robot)
    goal = JointGoal.of(robot, start, 0.01)
    scenario = Scenario("odd", "odd", robot, start, goal, 0.001, 1.0, ())
    simulator = Simulator(scenario, [Mismatch(mass_scale=scale, armature_scale=scale)])
    state, push = simulator.reset(start[None], 0.2), np.array([1.0, -2, 3, -1, 2])
    for _ in range(100):
        efforts = reference.efforts(state.positions[0], state.velocities[0], push) + ARMATURE * push
        state = simulator.step(scale * efforts[None])
    assert state.velocities[0] == pytest.approx(0.2 + 0.1 * push, abs=2e-3)
    assert state.positions[0] == pytest.approx(start + 0.02 + 0.005 * push, abs=3e-4)


def test_branches_that_swing_past_each_other_are_never_missed(robot):
    collider, rng = Collider(robot, ()), np.random.default_rng(0)
    poses = random_poses(robot, 3000, rng)
    gaps = collider.gaps(poses)
    gaps = gaps[(gaps["metres"] < 0) & (gaps["metres"] > -0.002)]
    grazing = poses[gaps["pose"]].repeat(20, axis=0)
    assert len(grazing) > 200
    moves = rng.normal(0, 0.5, grazing.shape)
    starts = grazing - rng.uniform(0, 1, (len(moves), 1)) * moves
    assert collider.blocked(starts, starts + moves).all()


def test_a_followers_own_limit_is_not_passed_over(robot, tmp_path):
    urdf, start = tmp_path / "odd.urdf", free_pose(robot).tolist()
    keys = f"robot: odd.yaml\nstart: {start}\ntarget_joints: {start}\ntolerance: 0.01\n"
    (tmp_path / "scene.yaml").write_text(f"{keys}control_period: 0.02\nduration: 1\n")
    assert load_scenario(tmp_path / "scene.yaml").robot.joint_count == 5
    urdf.write_text(urdf.read_text().replace('"-0.5"', '"-1.5"'))
    with pytest.raises(InputError, match=r"joint3: its <limit> is tighter.*hrl robot import"):
        load_scenario(tmp_path / "scene.yaml")


@pytest.mark.parametrize(
    ("servo", "shipped", "command"),
    [
        ("", "emulated_effort", [0, -3]),
        ("servo: {gain: 60, max_step: 0.06, resolution: 0.001}", "emulated_trajectory", [0, -0.9]),
    ],
    ids=["effort", "position"],
)
def test_the_guard_stops_a_side_link_short_of_an_obstacle(servo, shipped, command, tmp_path):
    """Only the rod can reach the ball, which it does once the elbow is at -0.6."""
    (tmp_path / "arm.urdf").write_text(ARM.replace("</robot>", ROD))
    (tmp_path / "arm.yaml").write_text(f"urdf: arm.urdf\ntip: tip\narmature: 0.02\n{servo}")
    robot, start = load_robot(tmp_path / "arm.yaml"), np.zeros(2)
    ball = Obstacle(
        shape="sphere",
        position=(0.1 + 0.2 * np.cos(0.7), 0.2, 0.5 + 0.2 * np.sin(0.7)),
        radius=0.01,
    )
    period = 0.05 if servo else 0.01
    scenario = Scenario(
        "rod", "rod", robot, start, JointGoal.of(robot, start, 0.01), period, 2, (ball,)
    )
    keys = {"sign": 1, "offset": 0, "max_speed": 2} | ({} if servo else {"max_effort": 15})
    joints = [{"joint": name, "name": name} | keys for name in robot.joint_names]
    bench = Bench(write_profile(tmp_path, shipped, joints=joints, unit="si"), scenario)
    bench.run(1.5, lambda *_: command)
    assert not bench.arm.has_touched
    assert -0.6 < min(pose[1] for pose in bench.poses) < -0.3
