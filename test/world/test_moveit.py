"""MoveIt's files give the obstacles that a scenario would spell out, or one message."""

import numpy as np
import pytest

from hrl_abstraction.errors import InputError
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.outlines import core_corners
from hrl_abstraction.world.robot import load_robot

CAN = Obstacle(shape="cylinder", radius=0.03, height=0.2, position=(1, 0.5, 0.1), yaw=np.pi / 2)
SHEET = np.array([[1.0, 0, 0], [1, 1, 0], [0.5, 0, 0]])
QUARTER = "0 0 0.7071067811865476 0.7071067811865476"
OLD = f"""kitchen
* soup can
2
cylinder
0.03 0.2
1 0.5 0.1
{QUARTER}
0 0 0 0
mesh
3 1
0 0 0
1 0 0
0 0.5 0
0 1 2
1 0 0
{QUARTER}
1 0 0 1
.
"""
NEW = f"""(noname)+
* soup can
1 0 0
{QUARTER}
2
cylinder
0.03 0.2
0.5 0 0.1
0 0 0 1
0 0 0 0
mesh
3 1
0 0 0
1 0 0
0 0.5 0
0 1 2
0 0 0
0 0 0 1
0 0 0 0
1
rim
0 0 0.2
0 0 0 1
.
"""
ECHOED = r"""name: kitchen
robot_state:
  attached_collision_objects: []
world:
  collision_objects:
  - header: {stamp: {sec: 0, nanosec: 0}, frame_id: world}
    pose:
      position: {x: 1.0, y: 0.0, z: 0.0}
      orientation: {x: 0.0, y: 0.0, z: 1.0, w: 1.0}
    id: soup can
    type: {key: '', db: ''}
    primitives:
    - {type: 3, dimensions: [0.2, 0.03], polygon: {points: []}}
    primitive_poses:
    - position: {x: 0.5, z: 0.1}
    meshes:
    - triangles: [{vertex_indices: [0, 1, 2]}]
      vertices: [{x: 0, y: 0, z: 0}, {x: 1, y: 0, z: 0}, {x: 0, y: 0.5, z: 0}]
    planes: []
    operation: "\0"
  octomap: {octomap: {id: '', data: []}}
---
"""
LISTED = """robot_state:
  multi_dof_joint_state:
    transforms: [{translation: [0, 0, 1], rotation: [0, 0, 0, 1]}]
world:
  collision_objects:
  - id: soup can
    primitives: [{type: Cylinder, dimensions: [0.2, 0.03]}]
    primitive_poses: [{position: [1, 0.5, 1.1], orientation: [0, 0, 1, 1]}]
    meshes: [{vertices: [[1, 0, 1], [1, 1, 1], [0.5, 0, 1]], triangles: [[0, 1, 2]]}]
"""
FILES = {"old.scene": OLD, "new.scene": NEW, "echoed.yaml": ECHOED, "listed.yml": LISTED}


@pytest.fixture
def read(load, tmp_path):
    def read(name, text, **keys):
        (tmp_path / name).write_bytes(text.encode())
        return load(scene=name, **keys).obstacles

    return read


@pytest.mark.parametrize("from_windows", [False, True])
@pytest.mark.parametrize("name", FILES)
def test_every_layout_gives_the_same_obstacles_after_the_scenarios_own(name, from_windows, read):
    text, own = FILES[name], {"shape": "sphere", "position": [-1, 0], "radius": 0.1}
    if from_windows:
        name, text = name.upper(), "\ufeff" + text.replace("\n", "\r\n\r\n")
    ball, can, sheet = read(name, text, obstacles=[own])
    assert (ball.name, can.name, sheet.name) == (None, "soup can", "soup can")
    for found, expected in zip(can.pieces, CAN.pieces, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-12)
    np.testing.assert_allclose(core_corners(sheet.pieces), SHEET, atol=1e-12)


def test_a_cone_is_a_solid_that_just_holds_it(read):
    (cone,) = read("cone.scene", "\n* c\n1\ncone\n0.1 0.4\n1 0 0\n0 0 0 1\n0 0 0 0\n.")
    corners = core_corners(cone.pieces) - [1, 0, 0]
    assert len(cone.pieces.kinds) == 1
    np.testing.assert_allclose(corners[corners[:, 2] > -0.19], [[0, 0, 0.2]], atol=1e-7)
    assert 0.1 < np.linalg.norm(corners[:, :2], axis=1).max() < 0.1005


def test_an_object_may_be_in_the_frame_of_a_fixed_link(read, tmp_path):
    urdf = load_robot("marrtino6").save(tmp_path / "lab").with_name("robot.urdf")
    table = """<link name="table"/><joint name="legs" type="fixed"><parent link="world"/>
        <child link="table"/><origin xyz="0 2 0" rpy="0 0 3.141592653589793"/></joint></robot>"""
    urdf.write_text(urdf.read_text().replace("</robot>", table))
    text = ECHOED.replace("frame_id: world", "frame_id: /table")
    can, _ = read("a.yaml", text, robot="lab/marrtino6.yaml")
    np.testing.assert_allclose(can.centre, [-1, 1.5, 0.1])


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("old.scene", "cylinder", "torus", "line 4: 'soup can': unknown shape 'torus'; use one"),
        ("old.scene", "cylinder", "plane", "line 4: 'soup can': a plane has no end; replace it"),
        ("old.scene", "0.03 0.2", "0.03 0", "line 5: 'soup can': a cylinder has a size of 0"),
        ("old.scene", "0.03 0.2", "0,03 0,2", "line 5: .* expected a cylinder's radius, height"),
        ("old.scene", QUARTER, "0 0 0 0", "line 7: 'soup can': .* is no rotation"),
        ("old.scene", "0 1 2", "0 1 3", "line 14: .* a triangle names none of the 3 vertices"),
        ("old.scene", "3 1\n", "3 2000000\n", "line 10: .* over 1,000,000 triangles"),
        ("new.scene", "\n.\n", "\n", "line 23: .* ends before its closing '.'"),
        ("echoed.yaml", "id: world", "id: camera", r"\[0\].header.frame_id: 'camera' is no fixed"),
        ("echoed.yaml", "id: world", "id: tip", "'tip' is no fixed frame; use one of: world"),
        ("echoed.yaml", "type: 3", "type: 5", r"primitives\[0\]: type: unknown shape '5'; use"),
        ("echoed.yaml", "type: 3", "type: 1", r"dimensions: give a box's \[x, y, z\]"),
        ("echoed.yaml", "z: 1.0, w: 1.0", "z: 0, w: 0", "pose.orientation: .* is no rotation"),
        ("echoed.yaml", "planes: []", "planes: [{coef: [0, 0, 1, 0]}]", "planes: a plane has no"),
        ("echoed.yaml", "data: []", "data: [1]", "octomap.data: is not read; give its points"),
        ("echoed.yaml", "objects: []", "objects: [{}]", "attached_collision_objects: .*holding"),
        ("echoed.yaml", '"\\0"', "1", "operation: is not ADD"),
        ("listed.yml", "primitives", "primitves", "did you mean 'primitives'"),
        ("listed.yml", "world", "earth", "world: missing"),
    ],
)
def test_a_faulty_scene_gets_its_own_message(name, old, new, message, read):
    with pytest.raises(InputError, match=f"mine.yaml: scene: .*{name}: .*{message}"):
        read(name, FILES[name].replace(old, new, 1))


@pytest.mark.parametrize("name", ["gone.scene", "gone.yaml"])
def test_a_missing_scene_is_named(name, load):
    with pytest.raises(InputError, match=f"mine.yaml: scene: .*{name}: [Nn]o such file"):
        load(scene=name)
