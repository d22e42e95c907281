"""What exporters write is honoured, or refused by name. Each test changes one sound arm."""

import re
import shutil
from pathlib import Path

import mujoco
import numpy as np
import pinocchio
import pytest
import trimesh
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hrl_abstraction.abstraction.catalogue import plan
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.follower import Follower
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.robot.run import ImportOptions, convert
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.goals.joints import JointGoal
from hrl_abstraction.world.importer.notes import Notes
from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import score

DATA = Path(__file__).parents[1] / "data/bent_arm"
ARM = (DATA / "arm.urdf").read_text()
BOX = '<box size="0.2 0.02 0.02"/>'
FORE = f'<collision><origin xyz="0.1 0 0"/><geometry>{BOX}</geometry></collision>'
MOMENTS = 'ixx="0.001" iyy="0.02" izz="0.02"'
ELBOW = '<limit lower="-1" upper="1.4" effort="8" velocity="3"/>'
END = "</robot>"
SIDE = """<link name="rod">{}<collision><geometry><box size="0.1 0.02 0.02"/></geometry></collision>
</link><joint name="pivot" type="revolute"><parent link="upper"/><child link="rod"/>
<origin xyz="0.1 0.1 0"/><limit lower="-1" upper="1"/>{}</joint></robot>"""


@pytest.fixture
def load(tmp_path):
    """Import the arm with each (old, new) replaced. Returns the robot and the notes."""
    for folder in ("meshes", "urdf", "out"):
        (tmp_path / folder).mkdir()
    trimesh.creation.box([0.2, 0.02, 0.02]).export(tmp_path / "meshes/bar.stl")
    trimesh.creation.box([200, 20, 20]).export(tmp_path / "meshes/mm.stl")

    def load(*changes, name="arm.urdf", text=ARM, encoding="utf-8", **options):
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        (path := tmp_path / "urdf" / name).write_bytes(text.encode(encoding))
        notes = Notes()
        robot = convert(path, tmp_path / "out/arm.yaml", ImportOptions("tip", **options), notes)
        return robot, "\n".join(notes.lines())

    return load


def gap(robot, point):
    """Metres from a point to the arm at its zero pose, where `fore` starts at (0.4, 0, 0.5)."""
    speck = Obstacle(shape="sphere", position=point, radius=1e-6)
    return Collider(robot, [speck], 0.3).clearances(np.zeros((1, robot.joint_count)))[0, 1]


def mesh(address):
    return BOX, f'<mesh filename="{address}"/>'


@pytest.mark.parametrize(
    ("changes", "encoding"),
    [
        ([("<?xml", "\n<?xml"), ("\n", "\r\n\r\n")], "utf-8-sig"),
        ([('"1.0"?>', '"1.0" encoding="Shift_JIS"?><!-- 腕 -->')], "shift_jis"),
        ([("A sound", "Un bras -- à")], "latin-1"),
        ([('name="arm"', 'name="arm" xmlns="http://www.ros.org"')], "utf-16"),
        ([(END, f'<gazebo><a:b c="$(find d)">e & f</a:b></gazebo>{END}')], "utf-8"),
        (
            [('"0.4 0 0"', '"${0.2 * 2} 0 0"'), (END, f"<gazebo>$(find lost)</gazebo>{END}")],
            "utf-8",
        ),
    ],
)
def test_other_spellings_give_the_same_robot(changes, encoding, load):
    assert load(*changes, encoding=encoding)[0].model_hash == load()[0].model_hash


@pytest.mark.parametrize(
    "changes",
    [
        [mesh(r"..\meshes\bar.stl")],
        [mesh(r"C:\Users\me\arm\Meshes\BAR.STL")],
        [mesh("package://meshes/bar.stl")],
        [mesh("package:///meshes/bar.stl")],
        [mesh("package://Assembly 1.SLDASM/meshes/bar.stl")],
        [mesh("bar.stl"), (END, f'<mujoco><compiler meshdir="../meshes"/></mujoco>{END}')],
        [(FORE, FORE.replace("collision", "visual"))],
        [(BOX, '<box size="0.2 0.02 0"/>')],
    ],
)
def test_the_forearm_keeps_its_shape(changes, load):
    assert gap(load(*changes)[0], (0.55, 0.06, 0.5)) == pytest.approx(0.05, abs=1e-4)


def test_a_mesh_of_an_absent_package_is_not_taken_from_this_one(load, tmp_path):
    (tmp_path / "package.xml").write_text("<package><name>arm</name></package>")
    with pytest.raises(InputError, match="no package 'hand'"):
        load(mesh("package://hand/meshes/bar.stl"))


def test_a_capsule_turned_by_a_quaternion_has_round_ends(load):
    turned = FORE.replace('0 0"/>', '0 0" quat_xyzw="0 1 0 1"/>')
    robot, _ = load((FORE, turned), (BOX, '<capsule radius="0.02" length="0.2"/>'))
    assert gap(robot, (0.63, 0.04, 0.5)) == pytest.approx(0.03, abs=1e-4)
    assert gap(robot, (0.5, 0.05, 0.5)) == pytest.approx(0.03, abs=1e-4)


def test_a_joint_turned_by_a_quaternion_is_where_pinocchio_has_it(load, tmp_path):
    turn = '"0.4 0 0" quat_xyzw="0.1 0.5 0.5 0.7"'
    robot, _ = load(('"0.4 0 0"', turn), ('name="arm"', 'name="arm" version="1.1"'))
    model, pose = pinocchio.buildModelFromUrdf(str(tmp_path / "urdf/arm.urdf")), np.array([1, 0.5])
    pinocchio.framesForwardKinematics(model, data := model.createData(), pose)
    theirs = data.oMf[model.getFrameId("tip")].homogeneous
    np.testing.assert_allclose(
        kinematics_of(robot).frames(pose[None])[0, -1], theirs[:3], atol=1e-9
    )


@pytest.mark.parametrize(("name", "inner"), [("fork.obj", 0.05), ("fork.stl", 0.049)])
def test_a_mesh_in_pieces_keeps_its_hollow(name, inner, load, tmp_path):
    """An OBJ's objects may share their corners. An STL has only its connected triangles."""
    corners = [
        [[-0.1, -inner, -0.01], [-0.08, inner, 0.01]],
        [[-0.1, 0.05, -0.01], [0.1, 0.06, 0.01]],
        [[-0.1, -0.06, -0.01], [0.1, -0.05, 0.01]],
    ]
    parts = [trimesh.creation.box(bounds=bounds) for bounds in corners]
    trimesh.Scene(parts).export(tmp_path / "urdf" / name)
    assert gap(load(mesh(name))[0], (0.58, 0, 0.5)) == pytest.approx(0.05, abs=1e-4)


@pytest.mark.parametrize(("mirror", "is_open"), [(-1, False), (1, True)])
def test_a_ring_in_one_piece_keeps_its_hole_and_its_rim(
    mirror, is_open, load, tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    caplog.set_level("INFO", "hrl_abstraction")
    ring = trimesh.creation.annulus(0.04, 0.06, 0.02, sections=16)
    if is_open:
        ring = ring.subdivide().subdivide().subdivide()
        ring.update_faces(np.arange(len(ring.faces)) > 0)
    ring.export(tmp_path / "urdf/ring.stl")
    change = BOX, f'<mesh filename="ring.stl" scale="1 {mirror} 1"/>'
    robot, notes = load(change)
    assert "convex parts on: fore" in notes
    assert 0.035 < gap(robot, (0.5, 0, 0.5)) < 0.04
    corners = ring.vertices[:: 1 + len(ring.vertices) // 100] + np.array([0.5, 0, 0.5])
    assert max(gap(robot, corner) for corner in corners) < 1.1e-3
    assert load(change)[0].model_hash == robot.model_hash
    assert caplog.text.count("cutting") == 1


def test_the_strictest_of_hard_soft_and_moveit_limits_counts(load, tmp_path):
    (tmp_path / "urdf/joint_limits.yaml").write_text("""
default_velocity_scaling_factor: 0.1
joint_limits:
  shoulder: {has_velocity_limits: true, max_velocity: 1.5, has_effort_limits: false, max_effort: 1}
  elbow: {has_position_limits: true, min_position: -0.7, max_position: 2,
          has_acceleration_limits: true, max_acceleration: 2.25}
""")
    soft = '<safety_controller soft_lower_limit="{}" soft_upper_limit="{}"/><axis xyz="0 {}"/>'
    axes = [('<axis xyz="0 0 1"/>', soft.format(0, 0, "0 1"))]
    axes += [('<axis xyz="0 1 0"/>', soft.format(-0.9, 1.1, "1 0"))]
    robot, _ = load(*axes)
    np.testing.assert_allclose([robot.lower, robot.upper], [[-2, -0.7], [2, 1.1]])
    np.testing.assert_allclose([robot.speed_limit, robot.effort_limit], [[1.5, 3], [15, 8]])
    assert robot.profile.max_acceleration < robot.profile.acceleration_limit == 2.25
    assert load(('"15"', '"15" deceleration="1.25"'))[0].profile.acceleration_limit == 1.25

    goal = JointGoal.of(robot, np.array([1.5, 0.8]), 0.01)
    scenario = Scenario("", "", robot, np.array([-1.5, -0.5]), goal, 0.02, 6.0, ())
    [motion] = play(scenario, Simulator(scenario), Follower(scenario, plan(scenario)))
    assert score(scenario, motion).success
    assert 1.5 < np.abs(np.diff(motion.velocities, axis=0)).max() / 0.02 <= 2.25


def test_an_srdf_is_found_beside_a_xacro_or_given(load, tmp_path):
    srdf = '<robot><disable_collisions link1="base" link2="fore"/></robot>'
    (tmp_path / "urdf/arm.srdf").write_text(srdf)
    for options in ({"name": "arm.urdf.xacro"}, {"name": "b", "srdf": tmp_path / "urdf/arm.srdf"}):
        assert load(**options)[0].profile.ignored_contacts == (("base", "fore"),)


def test_an_srdf_is_found_in_the_package_by_the_robots_name(load, tmp_path):
    (tmp_path / "srdf").mkdir()
    srdf = '<robot><disable_collisions link1="base" link2="fore"/></robot>'
    (tmp_path / "srdf/Arm.SRDF").write_text(srdf)
    robot, notes = load(name="arm_robot.urdf")
    assert robot.profile.ignored_contacts == (("base", "fore"),)
    assert "srdf/Arm.SRDF disables" in notes


@pytest.mark.parametrize(
    ("text", "speed"),
    [
        (
            "joint_limits: {elbow: {has_velocity_limits: true, max_velocity: !degrees 90}}",
            np.pi / 2,
        ),
        (
            "/**: {a: {joint_limits: {elbow: {max_velocity: 1, has_velocity_limits: on}}}}",
            1,
        ),
        ("elbow: {limit: {velocity: 1}}", 3),  # a xacro's own table
    ],
)
def test_a_limits_file_is_read_as_ros_has_it_or_passed_over(text, speed, load, tmp_path):
    (tmp_path / "urdf/joint_limits.yaml").write_text(text)
    robot, notes = load()
    assert robot.speed_limit[1] == pytest.approx(speed)
    assert ("passed over" in notes) == (speed == 3)


@pytest.mark.parametrize("moment", [0, 1e-9, 1, 20_000])
def test_moments_that_cannot_be_the_links_come_from_its_box(moment, load):
    robot, notes = load((MOMENTS, f'ixx="{moment}" iyy="{moment}" izz="{moment}"'))
    assert re.search("<inertia> is .*: upper", notes)
    box = 1.2 / 12 * np.array([0.05**2 + 0.04**2, 0.3**2 + 0.04**2, 0.3**2 + 0.05**2])
    np.testing.assert_allclose(np.sort(kinematics_of(robot).model.body("upper").inertia), box, 1e-5)


def test_an_impossible_inertia_off_the_chain_is_replaced(load):
    inertial = (
        '<inertial><mass value="0.05"/><inertia ixx="1e-5" iyy="1e-5" izz="1e-4"/></inertial>'
    )
    robot, notes = load((END, SIDE.format(inertial, "")))
    assert re.search("impossible.*: rod", notes)
    assert kinematics_of(robot).model.body("rod").mass == pytest.approx(0.05)


def test_a_side_link_follows_its_leader_and_holds_it_to_its_limits(load):
    rod = SIDE.replace('upper="1"', 'upper="1" velocity="4"').replace(
        "<limit", '<axis xyz="0 0 1"/><limit'
    )
    robot, notes = load(
        (END, rod.format("", '<mimic joint="elbow" multiplier="-2" offset="0.2"/>'))
    )
    assert robot.joint_names == ("shoulder", "elbow")
    assert "pivot with elbow" in notes
    np.testing.assert_allclose(
        [robot.lower, robot.upper, robot.speed_limit], [[-2, -0.4], [2, 0.6], [3, 2]]
    )
    ahead = np.array([0.1 + 0.08 * np.cos(0.2), 0.1 + 0.08 * np.sin(0.2), 0.5])
    assert gap(robot, ahead) == pytest.approx(0.03, abs=1e-4)


def test_a_leader_on_a_side_link_is_driven_and_is_held_with_its_follower(load):
    changes = (END, SIDE.format("", "")), (ELBOW, ELBOW + '<mimic joint="pivot" multiplier="0.5"/>')
    robot, _ = load(*changes)
    assert robot.joint_names == ("shoulder", "pivot")
    bent = kinematics_of(load()[0]).tips(np.array([[0.3, 0.4]]))
    np.testing.assert_allclose(kinematics_of(robot).tips(np.array([[0.3, 0.8]])), bent, atol=1e-9)
    assert "elbow at 0.4, pivot at 0.8" in load(*changes, hold={"elbow": 0.4})[1]


def test_a_placeholder_effort_does_not_become_a_heavy_rotor(load):
    robot, notes = load(('effort="8"', 'effort="1000"'))
    assert re.search("placeholder.*elbow has 1000", notes)
    assert robot.armature[1] < 0.002 + 0.4 * 0.1**2  # the forearm's own, about the elbow


@pytest.mark.parametrize(
    ("change", "note"),
    [
        ((FORE, FORE.replace("collision", "visual")), "<visual> of: fore"),
        ((FORE, '<visual><geometry><mesh filename="a.dae"/></geometry></visual>'), "fore .*a.dae"),
        ((BOX, '<sphere radius="0"/>'), "without any size.*: fore"),
        ((BOX, '<mesh filename="../meshes/bar.stl" scale="1e-3 1e-3 1e-3"/>'), "scale.*: fore"),
        (('"8"', '"8" jerk="100"'), "jerk.*: elbow"),
        (('"8" velocity="3"', '"8" velocity="180"'), "degrees.*: elbow has 180"),
        (('"-2" upper="2"', '"-1e16" upper="1e16"'), "a turn each way: shoulder"),
    ],
)
def test_what_is_changed_or_doubted_is_noted(change, note, load):
    assert re.search(note, load(change)[1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ((END, SIDE.format("", '<mimic joint="pivot"/>')), "joint pivot: cannot mimic 'pivot'"),
        ((END, SIDE.format("", '<mimic joint="elbow" offset="90"/>')), "offset: .*write 1.5708"),
        (('"-2" upper="2"', '"-90" upper="45"'), r"shoulder: .*degrees, write \[-1.5708, 0.7854\]"),
        (('"0.4 0 0"', '"0.4 0 0" rpy="0 90 0"'), "elbow: <origin>: .*degrees, write 1.5708"),
        (('"0.4 0 0"', '"0.4 0 0" rpy="0 1 0" quat_xyzw="1 0 0 0"'), "elbow: .*keep one"),
        (('"0.4 0 0"', '"400 0 0"'), r"elbow: <origin>: .*millimetres, write \[0.4, 0, 0\]"),
        (('"0 0 0.5"', '"0 0 500"'), "shoulder: <origin>: .*millimetres"),
        ((BOX, '<box size="200 20 20"/>'), "link fore: <box> size: .*millimetres"),
        ((FORE, FORE.replace("0.1 0 0", "100 0 0")), "fore: <collision> <origin>: .*millimetres"),
        (('"0.2 0 0"/>\n', '"200 0 0"/>\n'), "upper: <inertial> <origin>: .*millimetres"),
        (mesh("../meshes/mm.stl"), "link fore: mesh .*millimetres.* 0.2 m long"),
        (('value="0.4"', 'value="400"'), "elbow: an effort of 8 cannot hold.*kilograms"),
        ((BOX, '<box size="0.2 -1 0.1"/>'), "link fore: <box> has a size of -1"),
        ((FORE, f"<!-- a --->{FORE}<!-- b -->"), "the comment 'a' ends in '--->'"),
        (('</collision>\n  </link>\n  <link name="tip', '</link><link name="tip'), "line 19"),
        ((END, f'<xacro:include filename="$(find lost)/a"/>{END}'), "lost/a: .*--package"),
        ((ARM, '<robot><xacro:macro name="m" params=""/></robot>'), "only defines the macro m;"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_a_fault_is_refused_by_name(change, message, load):
    with pytest.raises(InputError, match=message):
        load(change)


def test_a_xacro_that_doubles_for_ever_is_stopped(load, monkeypatch):
    monkeypatch.setattr("hrl_abstraction.world.importer.description.MAX_MACRO_CALLS", 200)
    twice = '<xacro:if value="${n}"><xacro:m n="${n - 1}"/><xacro:m n="${n - 1}"/></xacro:if>'
    macro = f'<xacro:macro name="m" params="n">{twice}</xacro:macro><xacro:m n="40"/>'
    with pytest.raises(InputError, match="over 200 macro calls"):
        load((END, macro + END))


def test_mjcf_moves_and_weighs_as_in_mujoco(load, tmp_path):
    shutil.copy(tmp_path / "meshes/bar.stl", tmp_path / "urdf")
    robot, notes = load(name="arm.xml", text=(DATA / "arm.xml").read_text())
    assert robot.joint_names == ("yaw", "pitch", "reach")
    assert "grip at 0.01, other at -0.02" in notes
    assert ("upper", "left") in robot.profile.ignored_contacts
    np.testing.assert_allclose(robot.effort_limit, [20, 30, 50])
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "urdf/arm.xml"))
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONSTRAINT)
    data, (pose, speed, push) = (
        mujoco.MjData(model),
        random_poses(robot, 3, np.random.default_rng(0)),
    )
    data.qpos, data.qvel, data.qacc = [*pose, 0.01, -0.02], [*speed, 0, 0], [*push, 0, 0]
    mujoco.mj_inverse(model, data)
    ours, tip = kinematics_of(robot), data.site("tip")
    theirs = np.column_stack([tip.xmat.reshape(3, 3), tip.xpos])
    np.testing.assert_allclose(ours.frames(pose[None])[0, -1], theirs, atol=1e-8)
    efforts = ours.inverse_dynamics(pose[None], speed[None], push[None])[0]
    np.testing.assert_allclose(efforts, data.qfrc_inverse[:3], atol=1e-5)


def test_an_mjcf_loop_through_driven_joints_is_refused(load, tmp_path):
    shutil.copy(tmp_path / "meshes/bar.stl", tmp_path / "urdf")
    loop = '<connect name="tie" body1="upper" body2="left" anchor="0 0 0"/></equality>'
    with pytest.raises(InputError, match="equality tie: ties upper to left"):
        load(("</equality>", loop), name="arm.xml", text=(DATA / "arm.xml").read_text())


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from([found.span() for found in re.finditer(r'(?<==")[^"]*|<\w[^<>]*/>', ARM)]),
    st.sampled_from(["", "0", "-1", "nan", "inf", "1e300", "1e-300", "0 0 0", "tip", "fixed", "<"]),
)
def test_a_damaged_file_gives_a_robot_or_one_message(load, span, damage):
    try:
        robot, _ = load(text=ARM[: span[0]] + damage + ARM[span[1] :])
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert np.isfinite([robot.lower, robot.upper, robot.armature]).all()
