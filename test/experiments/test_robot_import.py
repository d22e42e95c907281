"""`hrl robot import` on a small arm with makers' habits, and on real makers' arms if installed."""

import importlib.metadata
import json
import shutil
from pathlib import Path

import numpy as np
import pinocchio
import pytest
import trimesh

from hrl_abstraction.cli.main import main
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.pilots import FOLLOWER
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.robot.run import ImportOptions, import_robot
from hrl_abstraction.world.importer.hulls import HULL_TOLERANCE, simplified_hull
from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.models import pinocchio_model
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import score

MESH = "package://toy_description/meshes/link.stl"


@pytest.fixture
def xacro(tmp_path):
    package = shutil.copytree(
        Path(__file__).parents[1] / "data/toy_description", tmp_path / "toy_description"
    )
    (package / "meshes").mkdir()
    trimesh.creation.box(bounds=[[-20, -20, 0], [20, 20, 200]]).export(package / "meshes/link.stl")
    return package / "urdf/toy.urdf.xacro"


def edit(xacro, old, new):
    assert old in xacro.read_text()
    xacro.write_text(xacro.read_text().replace(old, new))


def imported(xacro, tip="tool", **options):
    path, notes = import_robot(xacro, xacro.parents[2] / "toy.yaml", ImportOptions(tip, **options))
    return load_scenario(path), "\n".join(notes)


def succeeds(folder, *arguments):
    status = main([*map(str, arguments), "--out", str(folder)])
    return status == 0 and json.loads((folder / "summary.json").read_text())["success"]


def test_the_chain_to_the_tip_is_driven_and_the_rest_is_held(xacro):
    scenario, notes = imported(xacro, hold={"left_joint": 0.02}, arguments={"effort": "12"})
    robot = scenario.robot
    assert robot.joint_names == ("column_joint", "upper_joint", "fore_joint")
    assert "left_joint at 0.02, right_joint at 0.01" in notes
    np.testing.assert_allclose(robot.effort_limit, 12)
    np.testing.assert_allclose(robot.upper, [2 * np.pi, 1.5, 2.2])
    assert scenario.start[2] > 0.2  # zero is outside its limits
    tip = kinematics_of(robot).tips(np.array([[np.pi / 2, 0, np.pi / 2]]))
    np.testing.assert_allclose(tip, [[0, 0.23, 0.4]], atol=1e-9)


@pytest.mark.parametrize(
    ("servos", "stall"),
    [(["stiff"], [12] * 3), (["XL430-W250", "upper_joint=xm540-w270"], [1.4, 10.6, 1.4])],
)
def test_an_arm_that_takes_positions_needs_no_editing(servos, stall, xacro, tmp_path):
    options = ["--tip", "tool", "--arg", "effort=12", *(f"--servo={name}" for name in servos)]
    assert main(["robot", "import", str(xacro), *options, "--out", str(tmp_path / "toy.yaml")]) == 0
    scenario = load_scenario(tmp_path / "toy_reach.yaml")
    assert scenario.robot.drive == "position"
    np.testing.assert_allclose(scenario.robot.effort_limit, stall)
    follower = FOLLOWER.controller(scenario, FOLLOWER.value_map(scenario))
    assert score(scenario, play(scenario, Simulator(scenario), follower)[0]).failure is None


@pytest.mark.parametrize(
    ("servos", "message"),
    [
        ({"": "sts3125"}, "did you mean 'sts3215'"),
        ({"": "stiff", "uper_joint": "stiff"}, "did you mean 'upper_joint'"),
        ({"upper_joint": "stiff"}, "--servo: none is given for"),
    ],
)
def test_a_slip_in_the_servos_is_named(servos, message, xacro):
    with pytest.raises(InputError, match=message):
        imported(xacro, servos=servos)


def test_both_models_have_the_same_dynamics(xacro):
    edit(xacro, '<origin xyz="0 0 0.1"/>', '<origin xyz="0.01 0 0.1" rpy="0.3 0.2 0.1"/>')
    robot, rng = imported(xacro)[0].robot, np.random.default_rng(0)
    model, (pose, speed, push) = pinocchio_model(robot), random_poses(robot, 3, rng)
    ours = kinematics_of(robot).inverse_dynamics(pose[None], speed[None], push[None])[0]
    theirs = pinocchio.rnea(model, model.createData(), pose, speed, push)
    np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_an_imported_arm_is_planned_trained_optimised_and_compared(xacro, tmp_path):
    out, scenario = tmp_path / "arms/toy.yaml", tmp_path / "arms/toy_reach.yaml"
    assert main(["robot", "import", str(xacro), "--tip", "tool", "--out", str(out)]) == 0
    shutil.rmtree(xacro.parents[1])  # the import needs none of its sources
    assert load_scenario(scenario).obstacles
    assert succeeds(tmp_path / "plan", "plan", scenario)
    assert succeeds(tmp_path / "compare", "compare", scenario, "--polish-steps", 0)


def test_links_that_always_overlap_are_ignored_and_others_still_touch(xacro):
    edit(xacro, 'parent="upper" height="0.2"', 'parent="upper" height="0.01"')
    edit(xacro, 'lower="-1.5" upper="1.5"', 'lower="-2.5" upper="2.5"')
    scenario, notes = imported(xacro)
    assert "column with fore" in notes
    assert scenario.collider.clearance(np.array([[0, 0, 0.5]]))[0] > 0
    assert scenario.collider.clearance(np.array([[0, 2.0, 1.1]]))[0] < 0  # the floor


def test_missing_limits_are_guessed_and_said_to_be(xacro):
    scenario, notes = imported(xacro, arguments={"effort": "0"})
    assert "no effort limit is given, so it is guessed for: column_joint" in notes
    level = np.array([[0, 1.4, 0.2]])
    weight = kinematics_of(scenario.robot).inverse_dynamics(level, 0 * level, 0 * level)[0]
    assert (scenario.robot.effort_limit > 2 * np.abs(weight)).all()


def test_a_package_elsewhere_is_found_by_its_option(xacro):
    edit(xacro, MESH, "package://other/link.stl")
    with pytest.raises(InputError, match=r"no package 'other'.*--package"):
        imported(xacro)
    assert imported(xacro, packages={"other": xacro.parents[1] / "meshes"})[0].robot.meshes


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("link.stl", "lost.stl", r"link column: mesh .*lost.stl: no such file"),
        ('izz="0.0002"', 'izz="0.02"', "link column: impossible <inertia>"),
        ('value="0.5"', 'value="-1"', "link column: <mass> is -1"),
        ('value="0.5"', 'value="heavy"', r'<mass value="heavy">: give a number'),
        ('default="20"', 'default="0.01"', "joint upper_joint: an effort of 0.01 cannot hold"),
        ('<link name="tool"/>', "", "joint tool_joint: no child link 'tool'"),
        ('"tool"', '"tool0"', "--tip: no link 'tool'; did you mean 'tool0'"),
        ("${height}", "${hight}", "xacro: .*hight"),
        (MESH, "$(find lost)/link.stl", "no package .lost.; .*--package NAME=FOLDER"),
        ("</robot>", "", "correct the XML"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(old, new, message, xacro, tmp_path):
    edit(xacro, old, new)
    with pytest.raises(InputError, match=rf"toy.urdf.xacro: .*{message}"):
        imported(xacro)
    assert [path.name for path in tmp_path.iterdir()] == ["toy_description"]


def test_an_existing_profile_is_not_replaced(xacro, tmp_path):
    (tmp_path / "toy.yaml").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        imported(xacro)
    assert (tmp_path / "toy.yaml").read_text() == "mine"


def test_a_simplified_hull_holds_its_mesh():
    ball = trimesh.creation.icosphere(5, radius=0.05).vertices
    hull = simplified_hull(np.array(ball))
    assert len(hull.vertices) < len(ball) / 10
    outside = ball @ hull.face_normals.T - (hull.triangles_center * hull.face_normals).sum(axis=1)
    assert outside.max() <= HULL_TOLERANCE + 1e-9


@pytest.mark.parametrize(
    ("file", "tip"),
    [
        ("ur5_robot.urdf", "tool0"),
        ("so101.urdf", "gripper_frame_link"),
        ("panda.urdf", "panda_hand_tcp"),
    ],
)
def test_a_makers_arm_reaches_behind_an_obstacle(file, tip, tmp_path):
    try:
        files = importlib.metadata.files("example-robot-data")
    except importlib.metadata.PackageNotFoundError:
        pytest.skip("example-robot-data (400 MB) is not installed")
    urdf = Path(next(each for each in files if each.name == file).locate())
    scenario = import_robot(urdf, tmp_path / "arm.yaml", ImportOptions(tip))[0]
    assert load_scenario(scenario).obstacles
    assert succeeds(tmp_path / "train", "train", scenario, "--polish-steps", 0)
    assert succeeds(tmp_path / "optimize", "optimize", scenario)
