"""The part of the XML launch format that `hrl launch` reads."""

import pytest

from hrl_abstraction.errors import InputError
from hrl_abstraction.files import locate
from hrl_abstraction.ros.launch_file import read_launch_file

REACHER = locate("reacher.launch.xml", "launch", ".launch.xml")


def test_arguments_reach_the_nodes_as_text():
    nodes = read_launch_file(REACHER, {"out": "a b/$(var seed)", "namespace": "left"})
    assert [node.name for node in nodes] == ["planner", "bridge", "learner"]
    assert {node.namespace for node in nodes} == {"/left"}
    assert nodes[2].parameters["out"] == "a b/$(var seed)"


@pytest.mark.parametrize(
    ("given", "message"),
    [({"senario": "x"}, "did you mean 'scenario'"), ({"namespace": "a-b"}, "namespace: is 'a-b'")],
)
def test_a_bad_argument_is_named(given, message):
    with pytest.raises(InputError, match=message):
        read_launch_file(REACHER, given)


@pytest.mark.parametrize(
    "body",
    [
        '<executable cmd="true"/>',
        '<node pkg="hrl_abstraction" exec="planner" respawn="true"/>',
        '<node pkg="hrl_abstraction" exec="planner" name="$(command true)"/>',
        '<node pkg="rviz2" exec="rviz2"/>',
    ],
)
def test_what_it_does_not_know_is_refused(body, tmp_path):
    (tmp_path / "mine.xml").write_text(f"<launch>{body}</launch>")
    with pytest.raises(InputError, match=r"mine\.xml: .* use `ros2 launch`"):
        read_launch_file(tmp_path / "mine.xml", {})
