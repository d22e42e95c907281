"""Obstacles of every shape: where they are, the files that they come from, and their copies."""

import shutil
import struct

import mujoco
import numpy as np
import pinocchio
import pytest
import trimesh

from hrl_abstraction.errors import InputError
from hrl_abstraction.world.models import mujoco_spec
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.outlines import coarsened, core_corners, triangles_of
from hrl_abstraction.world.robot import load_robot
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.shape import MAX_ELEMENTS

AWAY = {"position": [-0.4, 0, 0.3]}
BOX = AWAY | {"shape": "box", "size": [0.1, 0.2, 0.3]}
POINTS = np.array([[0.5, 0.25, 0.125], [-0.5, 0.375, 1.0]])
WITH_GAP = np.insert(POINTS, 1, np.nan, axis=0).astype("<f4")
PCD = "VERSION .7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 3\nHEIGHT 1\nPOINTS 3\n"
PLY = "ply\nformat {} 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
ROWS = "0.5 0.25 0.125\nnan nan nan\n-0.5 0.375 1\n"
TEXT_CLOUDS = {
    "plain.xyz": ROWS,
    "coloured.txt": "# a scan\n" + ROWS.replace("\n", " 255 0 0\n").replace(" ", "\t"),
    "plain.csv": ROWS.replace(" ", ", "),
    "headed.csv": '"id";"Z";"X";"Y"\n7;0.125;0.5;0.25\n;;;\n8;1;-0.5;0.375\n',
    "ascii.pcd": f"{PCD}DATA ascii\n{ROWS}",
    "ascii.ply": f"{PLY.format('ascii')}end_header\n{ROWS}",
}
CLOUDS = {
    **{name: text.encode() for name, text in TEXT_CLOUDS.items()},
    **{
        f"WINDOWS_{name.upper()}": text.replace("\n", "\r\n").encode("utf-8-sig") + b"\r\n"
        for name, text in TEXT_CLOUDS.items()
    },
    "binary.pcd": f"{PCD}DATA binary\n".encode() + WITH_GAP.tobytes(),
    # Column by column, as two runs of LZF's literal bytes: 32 and 4 of them.
    "compressed.pcd": f"{PCD}DATA binary_compressed\n".encode()
    + struct.pack("<IIB32sB4s", 38, 36, 31, WITH_GAP.T.tobytes(), 3, WITH_GAP[-1, -1].tobytes()),
    "binary.ply": f"{PLY.format('binary_little_endian')}end_header\n".encode() + WITH_GAP.tobytes(),
}


def cloud(name):
    return {"shape": "points", "file": name, "radius": 0.01}


def rows(points):
    return sorted(np.unique(points.reshape(-1, 3).round(6) + 0.0, axis=0).tolist())


def test_every_way_to_turn_an_obstacle_agrees_with_pinocchio():
    rotation = pinocchio.rpy.rpyToMatrix(0.3, -0.6, 2.0)
    quaternion = (3 * pinocchio.Quaternion(rotation).coeffs()).tolist()
    for turn, expected in (
        ({"rpy": [0.3, -0.6, 2.0]}, rotation),
        ({"quaternion_xyzw": quaternion}, rotation),
        ({"yaw": 2.0}, pinocchio.rpy.rpyToMatrix(0, 0, 2.0)),
    ):
        box = Obstacle(**BOX, **turn)
        model = mujoco_spec(load_robot("ball"), [box]).compile()
        mujoco.mj_kinematics(model, data := mujoco.MjData(model))
        np.testing.assert_allclose(box.pieces.poses[0, :, :3], expected, atol=1e-12)
        np.testing.assert_allclose(data.geom_xmat[-1].reshape(3, 3), expected, atol=1e-12)


def test_a_tilted_obstacle_with_no_height_given_stands_on_its_lowest_edge():
    cube = Obstacle(shape="box", position=(1, 2), size=(1, 1, 1), rpy=(np.pi / 4, 0, 0))
    np.testing.assert_allclose(cube.centre, [1, 2, np.sqrt(0.5)])


def test_a_copy_put_elsewhere_has_its_pieces_there():
    box = Obstacle(**BOX)
    assert box.pieces.poses[0, 0, 3] == -0.4
    assert box.model_copy(update={"position": (1, 0, 0)}).pieces.poses[0, 0, 3] == 1


@pytest.mark.parametrize("name", ["bin.stl", "BIN.OBJ", "bin.ply", "bin.glb", "bin.dae"])
def test_a_hollow_mesh_is_its_triangles_scaled_and_placed(name, bin_mesh, load, tmp_path):
    bin_mesh.copy().apply_scale(1000).export(tmp_path / name, name[-3:].lower())
    keys = {"shape": "mesh", "file": name, "scale": 0.001, "rpy": [0, 1, 0], **AWAY}
    (mesh,) = load(obstacles=[keys]).obstacles
    expected = bin_mesh.triangles @ pinocchio.rpy.rpyToMatrix(0, 1, 0).T + AWAY["position"]
    assert rows(triangles_of(mesh.pieces).mean(axis=1)) == rows(expected.mean(axis=1))


def test_mujoco_gets_a_convex_mesh_and_is_spared_the_rest(bin_mesh, load, tmp_path):
    bin_mesh.export(tmp_path / "bin.stl")
    bin_mesh.convex_hull.export(tmp_path / "cube.stl")
    np.save(tmp_path / "scan.npy", POINTS)
    meshes = [{"shape": "mesh", "file": name, **AWAY} for name in ("bin.stl", "cube.stl")]
    scenario = load(obstacles=[*meshes, cloud("scan.npy")])
    assert [len(each.pieces.kinds) for each in scenario.obstacles] == [10, 1, 2]
    bare, model = (mujoco_spec(scenario.robot, o).compile() for o in ((), scenario.obstacles))
    assert model.ngeom == bare.ngeom + 1
    mujoco.mj_kinematics(model, data := mujoco.MjData(model))
    down = mujoco.mj_ray(model, data, np.array([-0.4, 0, 1]), -np.eye(3)[2], None, 1, -1, None)
    assert down == pytest.approx(0.6)


@pytest.mark.parametrize("name", [*CLOUDS, "image.npy"])
def test_a_cloud_reads_the_same_from_every_format(name, load, tmp_path):
    if name in CLOUDS:
        (tmp_path / name).write_bytes(CLOUDS[name])
    else:
        np.save(tmp_path / name, WITH_GAP[None])
    (scan,) = load(obstacles=[cloud(name)]).obstacles
    np.testing.assert_array_equal(core_corners(scan.pieces), POINTS)
    assert scan.pieces.radii.tolist() == [0.01, 0.01]


def test_a_saved_scenario_outlives_its_files(bin_mesh, load, tmp_path):
    (lab := tmp_path / "lab").mkdir()
    bin_mesh.export(lab / "bin.obj")
    trimesh.creation.icosphere(1, 0.02).export(lab / "ball.ply")
    (lab / "scan.xyz").write_text("0.1 0.7 0.3\n")
    (lab / "room.scene").write_text("room\n* tip\n1\ncone\n.1 .2\n1 0 0\n0 0 0 1\n0 0 0 0\n.\n")
    scenario = load(
        obstacles=[{"shape": "mesh", "file": "lab/bin.obj", **AWAY}, cloud("lab/scan.xyz")],
        holding={"shape": "mesh", "file": "lab/ball.ply", "mass": 0.05},
        scene="lab/room.scene",
        floor=False,
    )
    (run := tmp_path / "run").mkdir()
    scenario.save(run)
    shutil.rmtree(lab)
    reopened = load_scenario(run / "scenario.yaml")
    assert reopened.obstacles == scenario.obstacles
    assert reopened.robot is scenario.robot
    assert reopened.as_file().to_yaml() == scenario.as_file().to_yaml()


def test_a_coarsened_mesh_keeps_its_look():
    ball = trimesh.creation.icosphere(5)
    triangles = coarsened(ball.triangles, 3000)
    assert 500 < len(triangles) <= 3000
    assert trimesh.triangles.area(triangles).sum() == pytest.approx(ball.area, rel=0.05)
    np.testing.assert_allclose(np.linalg.norm(triangles, axis=2), 1)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (BOX | {"shape": "cylindre"}, ": unknown shape 'cylindre'; did you mean 'cylinder'"),
        (AWAY, ": shape: missing; add one of: box, "),
        (BOX | {"size": None}, ".size: missing"),
        (BOX | {"position": None}, ".position: missing"),
        (BOX | {"quaternion_xyzw": [0, 0, 0, 0]}, ".quaternion_xyzw: .* is no rotation; give"),
        (BOX | {"yaw": 1, "rpy": [0, 0, 1]}, ": yaw and rpy each turn it; keep one"),
        ({"shape": "mesh", "file": "gone.stl"}, ".file: .*gone.stl: no such file; give its path"),
    ],
)
def test_a_faulty_obstacle_gets_its_own_message(keys, message, load):
    with pytest.raises(InputError, match=rf"mine.yaml: obstacles\[1\]{message}"):
        load(obstacles=[BOX, keys])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xyz", b"", "holds no points; export it again"),
        ("a.pcd", b"", "holds no points"),
        ("a.csv", b"x,y,z\nnan,nan,nan\n", "holds no points"),
        ("a.xyz", b"0 0 1\n" * (MAX_ELEMENTS + 1), "holds over 1,000,000 points; thin it out"),
        ("a.pcd", PCD.replace("POINTS 3", "POINTS 9000000").encode(), "holds over 1,000,000"),
        ("a.pcd", CLOUDS["binary.pcd"][:-12], "has 2 of its 3 points; copy it again"),
        ("a.xyz", b"1 2\n3 4\n", "unreadable .*; save it with x, y and z"),
        ("a.csv", b"0,5;0,25;1,0\n", "unreadable .*'0,5'"),
        ("a.xyz", b"500 250 125\n", "most points are over 50 m away; give them in metres"),
        ("a.las", b"LASF", "unknown format '.las'; use one of: .csv, "),
        ("a.stl", b"", "holds no triangles"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 nan 0\nf 1 2 3\n", "holds NaN"),
        ("a.obj", b"v 0 0 0\nv 300 0 0\nv 0 1 0\nf 1 2 3\n", "is 300 m across.* scale: 0.001"),
        ("a.glb", b"not a mesh", "unreadable .*; export it as STL"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_a_faulty_file_gets_its_own_message(name, content, message, load, tmp_path):
    (tmp_path / name).write_bytes(content)
    is_mesh = name.endswith(("stl", "obj", "glb"))
    with pytest.raises(InputError, match=rf"mine.yaml: obstacles\[0\].* {message}"):
        load(obstacles=[{"shape": "mesh", "file": name} if is_mesh else cloud(name)])


def test_the_hand_can_go_into_a_bin_but_not_through_its_wall(bin_mesh, load, tmp_path):
    bin_mesh.export(tmp_path / "bin.stl")
    upside_down = {"position": [0, 0, 0.55], "rpy": [np.pi, 0, 0]}  # over the upright arm
    scenario = load(obstacles=[{"name": "bin", "shape": "mesh", "file": "bin.stl", **upside_down}])
    leaning = np.array([scenario.start, [0, 0.5, 0, 0, 0, 0]])
    assert scenario.collider.contact_at(scenario.start) is None
    assert scenario.collider.first_contact(leaning).endswith("touches 'bin'")
