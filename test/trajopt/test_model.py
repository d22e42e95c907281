"""The optimiser's model and walls, against Pinocchio and closed forms."""

import dataclasses
import threading

import casadi as ca
import numpy as np
import pinocchio
import pytest

from hrl_abstraction.trajopt.arm import linear_loads, tip_state
from hrl_abstraction.trajopt.clearance import WALLS, Clearance
from hrl_abstraction.trajopt.guess import at_rest
from hrl_abstraction.trajopt.solver import _within
from hrl_abstraction.world.fit import Fit
from hrl_abstraction.world.kinematics import random_poses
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
def test_the_tip_and_the_linear_loads_are_pinocchios(name, skewed):
    robot, rng = load_robot(name) if name else skewed, np.random.default_rng(0)
    model, symbols = pinocchio_model(robot), ca.SX.sym("q", robot.joint_count)
    data, symbolic = model.createData(), ca.Function("tip", [symbols], [tip_state(robot, symbols)])
    for pose in random_poses(robot, 10, rng):
        pinocchio.framesForwardKinematics(model, data, pose)
        tip = data.oMf[model.getFrameId(robot.profile.tip)].np[:3]
        assert symbolic(pose).full().ravel() == pytest.approx(np.append(tip, pose), abs=1e-6)

        state = np.array([pose, *rng.normal(0, 5, (2, robot.joint_count))])
        passive = robot.damping * state[1] + robot.stiffness * pose
        efforts = pinocchio.rnea(model, data, *state) + passive
        by_pose, by_speed, by_push = pinocchio.computeRNEADerivatives(model, data, *state)
        slopes = [by_pose + np.diag(robot.stiffness), by_speed + np.diag(robot.damping), by_push]
        [loads], [linear] = linear_loads(robot, state.reshape(1, -1))
        assert loads == pytest.approx(efforts / robot.effort_limit, abs=1e-5)
        assert linear[1:] == pytest.approx(np.hstack(slopes).T / robot.effort_limit, abs=1e-4)
        assert np.append(1, state) @ linear == pytest.approx(loads)


def test_a_fitted_arms_friction_opposes_its_motion():
    robot = load_robot("ball")
    rest = dict.fromkeys(("armature", "damping"), (0, 0))
    fit = Fit(robot="ball", model_hash="", delay=0, friction=(2, 4), links=(), **rest)
    states = np.array([[0, 0, 1, -1, 0, 0], [0, 0, 0, 0, 0, 0]], float)
    added = linear_loads(dataclasses.replace(robot, fit=fit), states)[1][:, 0]
    assert added * robot.effort_limit == pytest.approx(np.array([[2, -4], [0, 0]]), abs=1e-4)


def test_a_call_that_never_returns_is_given_up():
    with pytest.raises(TimeoutError):
        _within(0.01, (released := threading.Event()).wait)
    released.set()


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
