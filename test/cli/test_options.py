"""Flags and launch arguments follow from the one declaration of each option."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest
import yaml

from hrl_abstraction.cli.main import main
from hrl_abstraction.cli.options import Command, add_options
from hrl_abstraction.files import share_folder
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.mazes.settings import StarSettings
from hrl_abstraction.rooms.chain import HierarchySettings
from hrl_abstraction.ros.launch_file import read_launch_file
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.trajopt.settings import OptimizeSettings

LAUNCH = share_folder() / "launch"
PARAMETERS = Experiment.model_fields | OptimizeSettings.model_fields


@pytest.mark.parametrize(
    ("options", "line", "expected"),
    [
        (TrainSettings, "", {}),
        (TrainSettings, "--guidance RHV --max-steps 1.5e3", {"guidance": "rhv", "max_steps": 1500}),
        (OptimizeSettings, "--margin 1e-2", {"margin": 0.01}),
        (StarSettings, "u --commander none", {"maze": "u", "commander": "none"}),
        (StarSettings, "u --no-refinement", {"maze": "u", "refinement": False}),
        (HierarchySettings, "t --plan rooms --plan grid", {"task": "t", "plan": ("rooms", "grid")}),
    ],
)
def test_a_command_line_becomes_settings(options, line, expected):
    parser = Command()
    add_options(parser, options)
    assert options.among(vars(parser.parse_args(line.split()))) == options(**expected)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "train reacher3_trap01 --guidance rhvv",
            "guidance: 'rhvv' is unknown; did you mean 'rhv'",
        ),
        ("train reacher3_trap01 --max-steps 0", "max_steps: should be greater than 0"),
        ("train reacher3_trap01 --cell-size 0.1", "--cell-size: needs --abstraction tip-grid"),
        ("optimize reacher3_trap01 --margin nan", "margin: should be a finite number"),
        ("optimize reacher3_trap01 --weights paper --max-mean-error 1", "leave one out"),
        ("plan reacher3_trap01 --abstraction learned", "cannot be solved before training"),
    ],
)
def test_a_bad_option_is_named(line, message, capsys, tmp_path):
    assert main([*line.split(), "--out", str(tmp_path / "run")]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [("", "numpy torch numba mujoco"), ("train", "torch"), ("star", "torch")],
)
def test_help_waits_for_no_slow_import(command, unwanted):
    line = [sys.executable, "-X", "importtime", "-m", "hrl_abstraction", *command.split(), "--help"]
    log = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    imported = {row.rpartition("|")[2].strip() for row in log.splitlines()}
    assert "argparse" in imported
    assert not imported & set(unwanted.split())


@pytest.mark.parametrize(
    ("options", "mode", "nodes"),
    [
        (TrainSettings, "train", {"planner", "learner"}),
        (OptimizeSettings, "optimize", {"optimizer"}),
    ],
)
def test_every_option_is_a_launch_argument_that_reaches_its_nodes(options, mode, nodes):
    given = {name: f"my {name}" for name in options.model_fields}
    launched = read_launch_file(LAUNCH / "reacher.launch.xml", given | {"mode": mode})
    assert {node.name for node in launched if given.items() <= node.parameters.items()} == nodes


@pytest.mark.parametrize("file", sorted(LAUNCH.iterdir()), ids=lambda path: path.name)
def test_a_launch_file_passes_on_known_parameters_and_adds_no_default(file):
    root = ElementTree.parse(file)
    defaults = {argument.get("name"): argument.get("default") for argument in root.iter("arg")}
    del defaults["namespace"], defaults["params_file"]
    passed = {(param.get("name"), param.get("value")) for param in root.iter("param")}
    for name, default in defaults.items():
        assert (name, f"$(var {name})") in passed
        assert default in ("", str(PARAMETERS[name].default).lower())


def test_the_shipped_parameter_file_states_the_defaults():
    text = (share_folder() / "config/nodes.yaml").read_text()
    stated = yaml.safe_load(text)["/**"]["ros__parameters"]
    assert stated == {name: PARAMETERS[name].default for name in stated} != {}
