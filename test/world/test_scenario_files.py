"""Scenario files as people write them: the same result, or one message that names the cause."""

import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hrl_abstraction.errors import InputError
from hrl_abstraction.files import shipped_names
from hrl_abstraction.world.robot import load_robot
from hrl_abstraction.world.scenario import load_scenario

CLEAN = """robot: reacher3
start: [0, 0, 0]
target: [-0.076, 0.171]
tolerance: 0.03
control_period: 0.02
duration: 2.0
obstacles:
- {shape: cylinder, position: [0.177, 0.125], radius: 0.02, height: 0.04}
"""


def load(tmp_path, content):
    path = tmp_path / "mine.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_scenario(path)


@pytest.mark.parametrize("name", shipped_names("config/scenarios"))
def test_a_shipped_scenario_survives_saving(name, tmp_path):
    scenario = load_scenario(name)
    scenario.save(tmp_path)
    assert load_scenario(tmp_path / "scenario.yaml").as_file() == scenario.as_file()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.upper(),
        CLEAN.replace("0.03", "3e-2").replace("2.0", "'2'"),
        CLEAN.replace(" ", "\u00a0"),
        "---\n# a comment\n" + CLEAN,
    ],
)
def test_other_spellings_give_the_same_scenario(content, tmp_path):
    assert load(tmp_path, content).as_file() == load(tmp_path, CLEAN).as_file()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tolerance", "tolerence", "unknown key 'tolerence'; did you mean 'tolerance'"),
        ("radius", "raduis", r"obstacles\[0\]: unknown key 'raduis'; did you mean 'radius'"),
        ("0.171", "nan", r"target\[1\]: should be a finite number"),
        ("0.171", ".nan", r"target\[1\]: should be a valid number"),
        ("0.03", "0,03", "tolerance: should be a valid number"),
        ("0.03", "yes", "tolerance: should be a valid number"),
        ("tolerance: 0.03\n", "", "tolerance: missing"),
        ("duration: 2.0", "duration: 2.0\nduration: 3.0", "line 7: 'duration' is given twice"),
        ("2.0", "2000", "duration: is 100,000 control periods"),
        ("reacher3", "reacher4", "robot: .*did you mean 'reacher3'"),
        ("[0, 0, 0]", "[0, 0]", "start: has 2 numbers"),
        ("[0, 0, 0]", "[0, 90, 0]", "start: joint1 is 90"),
        ("[0, 0, 0]", "[0.6, 0, 0]", r"start: is blocked, as link2 touches obstacles\[0\]"),
        ("[-0.076, 0.171]", "[0.5, 0]", "target: is out of reach.* 0.19"),
        ("[-0.076, 0.171]", "[0.18, 0.12]", r"target: is inside obstacles\[0\]"),
        ("cylinder", "box", "a box is sized by size"),
        ("[0, 0, 0]", "[" * 500, "nested over 20 deep"),
        ("[0, 0, 0]", "!!python/object/apply:os.getcwd []", "could not determine a constructor"),
        ("0.03", "!!int 0.03", "line 4: the tag !!int does not fit '0.03'"),
        ("0.03", "!!bool 0.03", "line 4: the tag !!bool"),
        ("0.03", "&a {b: *a}", "line 4: an alias is inside its own anchor"),
        ("reacher3", r'"arms\Uffffffff"', "line 1: a backslash starts no character"),
        ("robot", "#" * 1_000_000, "larger than"),
        (CLEAN, "", "expected 'key: value' lines"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_gets_its_own_message(old, new, message, tmp_path):
    with pytest.raises(InputError, match=f"mine.yaml: .*{message}"):
        load(tmp_path, CLEAN.replace(old, new))


@settings(
    max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(
    st.sampled_from([found.span() for found in re.finditer(r"[\w.]+|\[.*?\]|\W", CLEAN)]),
    st.sampled_from(
        [
            "",
            "0",
            "-1",
            "1e308",
            "1e-320",
            "[]",
            "{}",
            "~",
            "!!set ",
            "!!timestamp ",
            "*a",
            "\t",
            "x" * 300,
        ]
    ),
)
def test_a_damaged_file_gives_a_scenario_or_one_message(tmp_path, span, damage):
    try:
        scenario = load(tmp_path, CLEAN[: span[0]] + damage + CLEAN[span[1] :])
    except InputError as error:
        assert re.fullmatch(r".*mine\.yaml: .+", str(error))
    else:
        assert not scenario.collider.touches(scenario.start[None, None])[0]


def test_aliases_cannot_blow_a_small_file_up(tmp_path):
    lines = ["a0: &a0 [1, 1]", *(f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}]" for i in range(1, 40))]
    with pytest.raises(InputError, match="over 200,000 values"):
        load(tmp_path, "\n".join(lines))


def test_a_saved_scenario_carries_its_own_robot(tmp_path):
    profile = load_robot("reacher3").save(tmp_path / "lab")
    scenario = load(tmp_path, CLEAN.replace("reacher3", "lab/reacher3.yaml"))
    (tmp_path / "run").mkdir()
    scenario.save(tmp_path / "run")
    profile.unlink()
    reopened = load_scenario(tmp_path / "run" / "scenario.yaml")
    assert reopened.robot.model_hash == load_robot("reacher3").model_hash
    np.testing.assert_array_equal(reopened.target, scenario.target)
