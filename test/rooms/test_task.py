import pytest

from hrl_abstraction.errors import InputError
from hrl_abstraction.rooms.chain import HierarchySettings, recipes
from hrl_abstraction.rooms.task import Task

FLAT = """\
map: |
  ########
  #aa#bbG#
  #aaabb##
  ########
start: [1, 1]
goal: G
"""
STAGED = FLAT.replace("goal: G", "goal: done")


def load(tmp_path, text):
    (tmp_path / "flat.yaml").write_bytes(text.encode())
    return Task.load(tmp_path / "flat.yaml")


def test_the_graph_follows_from_the_map_unless_given(tmp_path):
    assert load(tmp_path, FLAT).doors == {("a", "b"), ("G", "b")}
    assert load(tmp_path, FLAT + "graph: [a - G]").doors == {("a", "G")}


def test_a_file_saved_on_windows_is_the_same_task(tmp_path):
    text = (FLAT + "\nMax_Steps: 3e4\n").replace("#\n", "#  \n").replace("\n", "\r\n")
    task = load(tmp_path, "\ufeff" + text)
    assert (task.plan, task.max_steps) == (load(tmp_path, FLAT).plan, 30_000)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FLAT.replace("#aaabb##", "#aaabb#"), "map: is ragged: row 2 has 7 cells and row 0 has 8"),
        (FLAT.replace("#aaabb", "#aa.bb"), r"map: '\.' at \[3, 2\] is neither"),
        (FLAT.replace("map: |", "map:"), r"map: is empty; write 'map: \|'"),
        (FLAT.replace("[1, 1]", "[3, 1]"), r"start: \[3, 1\] is in a wall"),
        (FLAT.replace("[1, 1]", "[-1, 1]"), "start: .* is off the 8 x 4 map"),
        (FLAT.replace("[1, 1]", "[6, 1]"), "goal: the task starts in 'G'"),
        (FLAT.replace("#aaabb", "#aa#bb"), "goal: 'G' is unreachable"),
        (FLAT.replace("goal: G", "goal: g"), "goal: the map has no 'g'; use one of: G, a, b"),
        (FLAT + "graph: [a-b]", "graph: has no way from the start to the goal"),
        (FLAT + "graph: [a-z]", "graph: 'a-z' is no door"),
        (FLAT + "episode_limit: 6", "episode_limit: the goal is at least 7 steps away"),
        (FLAT + "max_steps: 0", "max_steps: should be greater than or equal to 1"),
        (FLAT + "grid: {steps: 9}", "grid: is the ground level"),
        (FLAT + "drive: {discount: 0.9}", "add 'ground: drive'"),
        (FLAT + "automaton: {seek: {b: done}}", "goal: no rule leads to 'G'"),
        (STAGED + "automaton: {seek: {b: done, a: sek}}", "unknown stage 'sek'; did you mean"),
        (STAGED + "automaton: {seek: {interakt: done}}", "did you mean 'interact'"),
        (STAGED + "automaton: {seek: {a or b: done}}", "for 'or', add another rule"),
        (STAGED + "automaton: {seek: {a and b: done}}", "'done' is unreachable"),
        (STAGED + "automaton: {seek: {b: done}}\nchances: {a: 1}", "'a' already has a meaning"),
        (f"map: {'a' * 30_000}G\nstart: [0, 0]\ngoal: G", "draw it with 25,000 at most"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_bad_task_is_refused_with_its_file_and_field(tmp_path, text, message):
    with pytest.raises(InputError, match=f"flat.yaml: .*{message}"):
        load(tmp_path, text)


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({}, {"rooms": 10_000, "grid": 50_000, "drive": 340_000}),
        ({"shaping": "none"}, {"drive": 400_000}),
        ({"plan": ["grid"]}, {"rooms": 10_000, "grid": 0, "drive": 390_000}),
        ({"max_steps": 9_000}, {"rooms": 3_000, "grid": 3_000, "drive": 3_000}),
    ],
)
def test_the_budget_covers_all_levels(options, steps):
    levels = recipes(Task.load("office"), HierarchySettings(task="office", **options))
    assert {name: recipe.steps for name, recipe in levels.items()} == steps
