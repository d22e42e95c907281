"""Millimetres, degrees and grams are named as such, and sound scenes pass without a word."""

import numpy as np
import pytest

from hrl_abstraction.errors import InputError
from hrl_abstraction.world.robot import load_robot
from hrl_abstraction.world.scenario import load_scenario

BOX = {"shape": "box", "position": [0.2, -0.2], "size": [0.1, 0.05, 0.2]}
BALL = {"shape": "sphere", "radius": 0.01, "position": [0, 0, 0.02], "mass": 0.1}
JOINTS = {"target": None, "target_joints": [0.5, 0, 0, 0, 0, 0]}


def box(**keys):
    return {"obstacles": [BOX, BOX | keys]}


@pytest.mark.parametrize(
    ("keys", "field", "meant"),
    [
        ({"tolerance": 5}, "tolerance", "0.005"),
        ({"target": [250, 100, 200]}, "target", "[0.25, 0.1, 0.2]"),
        ({"target": [1250, 0, 0]}, "target[0]", "1.25"),
        ({"start": [0, 45, 0, 0, 0, 0]}, "start", "0.7854"),
        (JOINTS | {"target_joints": [0, 45, 0, 0, 0, 0]}, "target_joints", "0.7854"),
        (JOINTS | {"tolerance": 2}, "tolerance", "0.034907"),
        (
            {"orientation": {"rpy": [0, 90, 0], "tolerance": 0.1}},
            "orientation.rpy",
            "[0, 1.5708, 0]",
        ),
        ({"orientation": {"rpy": [0, 1, 0], "tolerance": 10}}, "orientation.tolerance", "0.17453"),
        (box(yaw=-30), "obstacles[1].yaw", "-0.5236"),
        (box(rpy=[180, 0, 0], name="lid"), "'lid'.rpy", "[3.1416, 0, 0]"),
        (box(size=[100, 50, 200]), "obstacles[1].size", "[0.1, 0.05, 0.2]"),
        (box(size=[100, 50, 200], position=[200, -200]), "obstacles[1].position", "[0.2, -0.2]"),
        ({"holding": BALL | {"radius": 10}}, "holding.radius", "0.01"),
        ({"holding": BALL | {"position": [0, 0, 20]}}, "holding.position", "[0, 0, 0.02]"),
        ({"holding": BALL | {"mass": 400}, "start": [0, 1, 0, 0, 0, 0]}, "holding.mass", "0.4"),
    ],
)
def test_a_slip_is_refused_with_what_was_meant(keys, field, meant, load):
    with pytest.raises(InputError) as refusal:
        load(**keys)
    assert f"mine.yaml: {field}: " in str(refusal.value)
    assert f"write {meant}" in str(refusal.value)


def test_a_small_obstacle_far_away_gets_a_warning(load, caplog):
    load(**box(position=[200, -200]))
    assert "obstacles[1].position: is 283 m away" in caplog.text


@pytest.mark.parametrize(
    "keys",
    [
        box(position=[0, 0, -0.6], size=[100, 100, 1]),
        box(position=[0, 0, -100.1], size=[200, 200, 200]),
        box(position=[15, 0], size=[0.3, 40, 6]),
        box(yaw=-2 * np.pi),
    ],
)
def test_a_large_or_far_obstacle_is_sound(keys, load, caplog):
    assert len(load(**keys).obstacles) == 2
    assert not caplog.text


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("marrtino6.yaml", "cruise_speed: 5.0", "cruise_speed: 900", "cruise_speed: .*degrees"),
    ],
)
def test_a_slip_in_a_robots_own_files_is_refused(file, old, new, message, load, tmp_path):
    profile = load_robot("marrtino6").save(tmp_path / "lab")
    path = profile.with_name(file)
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        load(robot=str(profile))


def test_a_run_opens_with_the_slip_that_it_was_made_with(load, tmp_path):
    load(**box(yaw=1.25)).save(tmp_path)
    saved = tmp_path / "scenario.yaml"
    saved.write_text(saved.read_text().replace("1.25", "90"))
    with pytest.raises(InputError, match="degrees"):
        load_scenario(saved)
    (tmp_path / "settings.json").write_text("{}")
    assert load_scenario(saved).obstacles[1].yaw == 90


@pytest.mark.parametrize("past", [0, 0.001])
def test_a_start_on_a_limit_is_an_ordinary_start(past, load):
    limit = load_robot("marrtino6").upper[0]
    scenario = load(start=[float(limit + past), 0, 0, 0, 0, 0])
    assert scenario.start[0] == pytest.approx(limit, abs=1e-6)
    assert not scenario.collider.touches(np.array([[scenario.start, np.zeros(6)]]))[0]
