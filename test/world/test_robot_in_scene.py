"""What a scenario changes of its robot: the floor, and an object held at the tip."""

import numpy as np
import pinocchio
import pytest
import trimesh

from hrl_abstraction.errors import InputError
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.models import pinocchio_model
from hrl_abstraction.world.robot import load_robot

ROD = {"shape": "cylinder", "radius": 0.01, "height": 0.2, "position": [0, 0, 0.05], "mass": 0.3}


def test_a_scenario_without_a_floor_keeps_its_robots_hash(load):
    with_floor, without = load(), load(floor=False)
    through_it = np.array([[[0, 1.5, 1.2, 0, 0, 0]]])
    assert with_floor.collider.touches(through_it)[0]
    assert not without.collider.touches(through_it)[0]
    assert without.robot.model_hash == with_floor.robot.model_hash
    assert "floor" not in load(floor=True).as_file().to_yaml()


def test_a_robot_is_built_once_until_one_of_its_files_changes(load, tmp_path):
    profile = load_robot("marrtino6").save(tmp_path / "lab")
    first = load(robot="lab/marrtino6.yaml", floor=False).robot
    assert load(robot="lab/../lab/marrtino6.yaml", floor=False).robot is first
    urdf = profile.with_name("robot.urdf")
    urdf.write_text(urdf.read_text().replace('velocity="', 'velocity="1'))
    assert (load(robot="lab/marrtino6.yaml").robot.speed_limit > first.speed_limit).all()


@pytest.mark.parametrize("shape", ["cylinder", "mesh"])
def test_a_held_object_weighs_on_both_models(shape, load, tmp_path):
    trimesh.creation.box([0.02, 0.02, 0.2]).export(tmp_path / "rod.stl")
    as_mesh = {"shape": "mesh", "file": "rod.stl", "radius": None, "height": None}
    robot = load(holding=ROD | as_mesh if shape == "mesh" else ROD).robot
    pose, rest = np.array([0.2, 1.0, 0.3, 0.1, 0.2, 0.3]), np.zeros(6)
    bare, model = pinocchio_model(robot.bare), pinocchio_model(robot)
    data, tip = bare.createData(), bare.getFrameId("tip")
    jacobian = pinocchio.computeFrameJacobian(bare, data, pose, tip, pinocchio.LOCAL_WORLD_ALIGNED)
    weight = np.array([0, 0, 0.3 * 9.81])
    moment = np.cross(data.oMf[tip].rotation @ ROD["position"], weight)
    expected = pinocchio.rnea(bare, data, pose, rest, rest) + jacobian.T @ [*weight, *moment]
    for efforts in (
        pinocchio.rnea(model, model.createData(), pose, rest, rest),
        kinematics_of(robot).inverse_dynamics(pose[None], rest[None], rest[None])[0],
    ):
        np.testing.assert_allclose(efforts, expected, atol=1e-5)


def test_a_held_object_touches_the_scene_and_not_the_hand(load):
    top = float(load().tips(np.zeros((1, 6)))[0, 2]) + 0.15
    lid = {"shape": "box", "size": [1, 1, 0.02], "position": [0, 0, top + 0.01 + 0.005]}
    scenario = load(holding=ROD, obstacles=[lid])
    assert scenario.collider.clearances(scenario.start[None])[0, 1] == pytest.approx(0.005, 0.02)


def test_a_held_object_needs_a_mass(load):
    with pytest.raises(InputError, match=r"mine\.yaml: holding\.mass: missing; add it"):
        load(holding=ROD | {"mass": None})
