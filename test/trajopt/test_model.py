"""The optimiser's symbolic model and walls, against Pinocchio, MuJoCo and closed forms."""

import dataclasses

import casadi as ca
import numpy as np
import pinocchio
import pytest

from hrl_abstraction.trajopt.clearance import WALLS, Clearance
from hrl_abstraction.trajopt.dynamics import symbolic_arm
from hrl_abstraction.trajopt.guess import at_rest
from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.models import pinocchio_model
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import load_robot
from hrl_abstraction.world.scenario import load_scenario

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
    arm, model, kinematics = symbolic_arm(robot), pinocchio_model(robot), kinematics_of(robot)
    symbols = [ca.SX.sym(letter, robot.joint_count) for letter in "qva"]
    symbolic = ca.Function("model", symbols, [arm.efforts(*symbols), arm.tip_state(symbols[0])])
    for pose in random_poses(robot, 10, rng):
        speeds, accelerations = rng.normal(0, 5, (2, robot.joint_count))
        efforts, tip = (value.full().ravel() for value in symbolic(pose, speeds, accelerations))
        rigid = pinocchio.rnea(model, model.createData(), pose, speeds, accelerations)
        passive = robot.damping * speeds + robot.stiffness * pose
        simulated = kinematics.inverse_dynamics(pose[None], speeds[None], accelerations[None])[0]
        assert efforts == pytest.approx(rigid + passive, abs=1e-9)
        assert efforts == pytest.approx(simulated, abs=1e-4)
        assert tip == pytest.approx(kinematics.tip_states(pose[None])[0], abs=1e-9)


def test_the_linear_loads_predict_mujocos_nearby(skewed):
    rng = np.random.default_rng(1)
    states = rng.uniform(-1, 1, (20, 9))
    nearby = states + rng.normal(0, 1e-2, states.shape)
    loads, models = symbolic_arm(skewed).linear_loads(states)
    true = kinematics_of(skewed).inverse_dynamics(*np.hsplit(nearby, 3)) / skewed.effort_limit
    predicted = models[:, 0] + np.einsum("ns,nsj->nj", nearby, models[:, 1:])
    assert np.abs(predicted - true).max() < 0.03 * np.abs(loads - true).max()


def test_of_more_things_than_there_are_walls_the_nearest_get_one():
    """A ball of 25 mm rests among others of 50 mm, each a millimetre further off."""
    scenario, turns = load_scenario("ball_paper01"), np.arange(2 * WALLS)
    ways, gaps = np.column_stack([np.cos(turns), np.sin(turns)]), 0.002 + 0.001 * turns
    beads = tuple(
        Obstacle(shape="sphere", position=(*centre, 0.025), radius=0.05)
        for centre in scenario.start + ways * (0.075 + gaps[:, None])
    )
    scenario = dataclasses.replace(scenario, obstacles=beads)
    walls = Clearance(scenario, scenario.start[None], margin=0.001).walls(at_rest(scenario))
    least, slopes = walls.table[0, :, 1], walls.table[0, :, 2:]
    nearest = np.arange(WALLS) // 3  # each has a wall in every third of the interval
    assert slopes == pytest.approx(-ways[nearest], abs=1e-3)
    assert slopes @ scenario.start - least == pytest.approx(gaps[nearest] - 0.001, abs=1e-4)
