"""Every format that users bring: resaved, it reads the same, and damaged, it fails clearly."""

import random
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest
import trimesh

from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.robot.run import ImportOptions, convert
from hrl_abstraction.files import share_folder
from hrl_abstraction.hardware.setup import load_setup
from hrl_abstraction.mazes.point_maze import Layout
from hrl_abstraction.rooms.task import Task
from hrl_abstraction.sweeps.suite import load_suite
from hrl_abstraction.world.importer.notes import Notes
from hrl_abstraction.world.scenario import load_scenario

DATA, CONFIG = Path(__file__).with_name("data"), share_folder() / "config"
WORDS = ["", "0", "-1", "90", "nan", "inf", "1e308", "1e-320", "9" * 30, "[]", "{}", "~", "é", "\0"]


@dataclass(frozen=True)
class Format:
    """How its folder is read, and which words are no names, so that their case is free."""

    read: Callable[[Path], object]
    keywords: str = r"[a-zA-Z]+"


def scenario(name):
    def read(folder):
        found = load_scenario(folder / name)
        return found.as_file(), found.robot.model_hash

    return read


def imported(name):
    def read(folder):
        (out := folder / "out").mkdir(exist_ok=True)
        return convert(folder / name, out / "arm.yaml", ImportOptions("tip"), Notes()).model_hash

    return read


def hardware(folder):
    setup = load_setup(folder / "emulated_feetech.yaml", load_scenario("marrtino_servo_poles"))
    return setup.profile.joints, setup.lower.tolist(), setup.period


def task(folder):
    found = Task.load(folder / "office.yaml")
    return found.plan, found.model_dump(exclude={"map"})


def suite(folder):
    return [(job.name, job.options) for job in load_suite(folder / "quick.yaml")[1]]


SHAPE_FILES = [
    "scan.csv",
    "scan.xyz",
    "scan.pcd",
    "scan.ply",
    "bin.stl",
    "bin.obj",
    "bin.ply",
    "bin.dae",
]
KEYS, NONE = r"(?<![\w/-])[a-z_]+(?=:)", "(?!)"
FORMATS = {
    "cell.yaml": Format(scenario("cell.yaml"), KEYS),
    "profile.yaml": Format(scenario("own.yaml"), KEYS),
    "plain.urdf": Format(scenario("own.yaml"), NONE),
    "arm.urdf": Format(imported("arm.urdf"), NONE),
    "arm.srdf": Format(imported("arm.urdf"), NONE),
    "joint_limits.yaml": Format(imported("arm.urdf"), r"\w+_\w+|true"),
    "arm.xml": Format(imported("arm.xml"), NONE),
    "room.scene": Format(scenario("with_room.scene.yaml"), "box|mesh"),
    "room.yaml": Format(scenario("with_room.yaml.yaml"), KEYS),
    **{
        name: Format(scenario(f"with_{name}.yaml"), NONE if name == "bin.dae" else r"[a-zA-Z]+")
        for name in SHAPE_FILES
    },
    "emulated_feetech.yaml": Format(hardware, KEYS + "|position|counts|keep_goal|true"),
    "emulated_feetech.json": Format(hardware, r"\bid|\w+_\w+"),
    "quick.yaml": Format(suite, r"\b(seeds|tables|name|layouts|options|guidance|max_steps|first)"),
    "office.yaml": Format(task, r"(?m)^[a-z_]+(?=:)"),
    "u_maze.yaml": Format(lambda folder: Layout.load(folder / "u_maze.yaml")),
}


def write_samples(folder):
    for source in ("formats", "bent_arm"):
        shutil.copytree(DATA / source, folder, dirs_exist_ok=True)
    for name in FORMATS:
        for shipped in CONFIG.glob(f"*/{name}"):
            shutil.copy(shipped, folder)
    shutil.copy(folder / "arm.urdf", folder / "plain.urdf")
    bin_mesh = trimesh.creation.box([0.2, 0.02, 0.02])
    bin_mesh.export(folder / "bar.stl")
    for kind in ("stl_ascii", "obj", "ply", "dae"):
        options = {"encoding": "ascii"} if kind == "ply" else {}
        bin_mesh.export(folder / f"bin.{kind[:3]}", kind, **options)
    bare = (folder / "cell.yaml").read_text().partition("holding")[0]
    shapes = {"scan": "points, radius: 0.01", "bin": "mesh, position: [-0.4, 0, 0.3]"}
    for name in FORMATS:
        stem = Path(name).stem
        added = f"obstacles: [{{shape: {shapes.get(stem)}, file: {name}}}]"
        if stem in (*shapes, "room"):
            text = bare + (f"scene: {name}" if stem == "room" else added)
            (folder / f"with_{name}.yaml").write_text(text)
    return folder


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return write_samples(tmp_path_factory.mktemp("formats"))


@pytest.fixture
def read(name, samples):
    """Read the format with other content in its sample file."""
    original = (samples / name).read_bytes()

    def read(content=original):
        (samples / name).write_bytes(content)
        return FORMATS[name].read(samples)

    yield read
    (samples / name).write_bytes(original)


def respelled(text, keywords):
    return {
        "from Windows": text.replace("\n", "\r\n").encode("utf-8-sig"),
        "from PowerShell": text.replace("\n", "\r\n").encode("utf-16"),
        "with empty lines": ("\n" + text.replace("\n", "\n\n") + "\n \n").encode(),
        "in the other case": re.sub(keywords, lambda word: word[0].swapcase(), text).encode(),
    }


def damaged(text, rng):
    """With a word replaced, a line lost or doubled, or the end cut off."""
    lines, cut = text.splitlines(keepends=True), rng.randrange(len(text))
    first, end = rng.choice([word.span() for word in re.finditer(r"[\w.+-]+", text)])
    line, copies = rng.randrange(len(lines)), rng.choice([0, 2])
    replaced = text[:first] + rng.choice(WORDS) + text[end:]
    relined = "".join(lines[:line] + copies * [lines[line]] + lines[line + 1 :])
    return rng.choices([replaced, relined, text[:cut]], [6, 2, 1])[0].encode()


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_saved_otherwise_reads_the_same(name, read, samples):
    text, clean = (samples / name).read_text(), read()
    for way, content in respelled(text, FORMATS[name].keywords).items():
        if (name, way) != ("arm.xml", "from PowerShell"):  # MuJoCo reads no UTF-16, and says so
            assert read(content) == clean, way


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", FORMATS)
def test_a_damaged_file_gives_a_result_or_one_message(name, read, samples):
    text, rng = (samples / name).read_text(), random.Random(0)
    for _ in range(20):
        try:
            read(damaged(text, rng))
        except InputError as error:
            assert re.fullmatch(r"[^\n]{10,1200}", str(error))


@pytest.mark.parametrize("name", FORMATS)
def test_a_huge_file_is_refused_unread(name, samples, read):
    with (samples / name).open("ab") as file:
        file.truncate(10**11)  # which takes no room
    with pytest.raises(InputError, match=r"larger than [\d,]+ bytes"):
        FORMATS[name].read(samples)


@pytest.mark.parametrize(
    "name", ["scan.pcd", "scan.ply", "bin.stl", "bin.ply", "bin.dae", "room.scene"]
)
def test_a_file_that_can_show_that_it_is_cut_is_refused(name, read, samples):
    lines = (samples / name).read_bytes().strip().splitlines(keepends=True)
    for kept in range(len(lines)):
        with pytest.raises(InputError):
            read(b"".join(lines[:kept]))


@pytest.mark.parametrize(
    ("name", "start", "each"),
    [
        ("room.scene", b"room\n* heap\n1000000\n", b"sphere\n0.1\n1 0 0\n0 0 0 1\n0 0 0 0\n"),
        ("room.yaml", b"world: {collision_objects: [", b"{id: a},\n"),
    ],
    ids=["text", "yaml"],
)
def test_a_scene_of_too_many_things_is_refused_before_its_end(start, each, read):
    with pytest.raises(InputError, match="has over 1,000"):
        read(start + each * 1002)


@pytest.mark.parametrize("name", ["bin.stl"])
def test_a_binary_stl_may_be_headed_and_padded_anyhow_but_not_cut(read, samples):
    binary, clean = (samples / "bar.stl").read_bytes(), read()
    assert read(b"solid caf\xe9" + binary[10:] + b"\0\0") == clean
    with pytest.raises(InputError, match="has 11 of its 12 triangles"):
        read(b"solid" + binary[5:-1])


@pytest.mark.parametrize("name", ["plain.urdf"])
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"-2" upper="2"', '"-90" upper="45"', r"joint shoulder: .*write \[-1.5708, 0.7854\]"),
        ('"0.4 0 0"', '"400 0 0"', "elbow: is 400 m from the joint before; .*write 0.4"),
        ("0.2 0.02 0.02", "200 20 20", "link fore: has a shape of 200 m; .*write 0.2"),
        ('"0.4 0 0"', '"nan 0 0"', '<origin xyz="nan 0 0">: give finite numbers'),
    ],
)
def test_a_urdf_that_was_never_imported_is_checked_too(old, new, message, read, samples):
    with pytest.raises(InputError, match=message):
        read((samples / "plain.urdf").read_text().replace(old, new).encode())
