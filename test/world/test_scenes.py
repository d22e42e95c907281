"""Generated scenes, and the command that writes them."""

import numpy as np
import pytest
from convex_solids import point_distances
from reference_arms import Reference, densely

from hrl_abstraction.cli.main import main
from hrl_abstraction.errors import InputError
from hrl_abstraction.experiments.robot.run import ImportOptions, import_robot
from hrl_abstraction.world.robot import load_robot
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.scenes.furniture import KINDS
from hrl_abstraction.world.scenes.generator import GOALS, generate_scene
from hrl_abstraction.world.scenes.measurements import measure


def test_arm7s_profile_is_what_an_import_would_choose(tmp_path):
    shipped, out = load_robot("arm7"), tmp_path / "imported.yaml"
    import_robot(shipped.path.parent / shipped.profile.urdf, out, ImportOptions(tip="tip"))
    chosen = load_robot(out).profile
    assert chosen.model_dump(exclude={"urdf"}) == shipped.profile.model_dump(exclude={"urdf"})


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(2))
def test_both_ends_are_free_and_the_straight_way_between_them_is_not(kind, seed):
    scenes = {goal: generate_scene(kind, "arm7", goal, seed) for goal in GOALS}
    scene = scenes["joints"]
    ends = np.array([scene.start, scene.goal.joints])
    reference = Reference(scene.robot, scene.obstacles)
    assert reference.distances(ends).min() > 0.003
    assert reference.touches(densely(ends, 0.002))
    [can] = (obstacle for obstacle in scene.obstacles if obstacle.name == "can")
    assert point_distances(can, reference.tip_pose(ends[1]).translation) < 0
    for other in scenes.values():
        assert other.obstacles == scene.obstacles
        assert other.goal.misses(scene.robot, ends[1:])[0] < 0.2


def test_a_small_arm_with_no_fingers_gets_small_furniture_and_stops_short_of_the_can():
    small, large = (generate_scene("shelf", name) for name in ("marrtino5", "arm7"))
    small.check()
    cans = [next(o for o in scene.obstacles if o.name == "can") for scene in (small, large)]
    assert cans[0].solid.radius < 0.6 * cans[1].solid.radius
    assert 0 < point_distances(cans[0], small.target) < measure(small.robot).span / 2


@pytest.mark.parametrize("kind", KINDS)
def test_a_shipped_scene_is_the_first_of_its_kind(kind):
    made = generate_scene(kind, "arm7", "axis" if kind == "bin" else "pose", seed=0)
    assert load_scenario(f"arm7_{kind}").as_file() == made.as_file()


def test_an_unknown_kind_is_refused_with_the_likely_one():
    with pytest.raises(InputError, match="kind: 'shelve' is unknown; did you mean 'shelf'"):
        generate_scene("shelve")


def test_the_command_writes_a_scene_for_each_seed_that_finds_its_robot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    profile = load_robot("arm7").save(tmp_path / "lab")
    command = "scene bin --robot lab/arm7.yaml --goal joints --seed 7 --count 2 --out a/b"
    assert main(command.split()) == 0
    written = [load_scenario(f"a/b/bin_00{seed}.yaml") for seed in (7, 8)]
    assert written[0].obstacles != written[1].obstacles
    assert written[1].as_file() == generate_scene("bin", str(profile), "joints", 8).as_file()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bin --robot reacher3 --out new", "robot: reacher3 is planar"),
        ("bin --robot arm8 --out new", "robot: arm8: no such file"),
        ("bin --goal twist --out new", "goal: 'twist' is unknown; use one of: position, pose"),
        ("bin --count 0 --out new", "count: "),
        ("bin --count 2 --out new.yaml", "--out: new.yaml is one file; name a folder"),
        ("bin --count 2 --out .", "bin_001.yaml: already exists"),
        ("bin --out bin_001.yaml/new", "choose another --out"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(
    arguments, message, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bin_001.yaml").write_text("mine")
    assert main(["scene", *arguments.split()]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
