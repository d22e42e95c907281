"""What an installation needs is declared, and what it lacks is named."""

import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[1]
WITHOUT_EXTRAS = """
import sys
from hrl_abstraction.extras import CURES

sys.modules.update(dict.fromkeys(CURES))  # so none of them can be found or imported
from hrl_abstraction.cli.main import main

import hrl_abstraction.sweeps.run, hrl_abstraction.experiments.robot.run
assert main("train ball_paper01 --stop first-success".split()) == 0
for line in sys.argv[1:]:
    assert main(line.split()) == 2
"""


def test_training_needs_no_extra_and_each_other_job_names_its_own(tmp_path):
    packages = {
        "optimize ball_paper01": "casadi",
        "compare ball_paper01": "casadi",
        "adapt follower --scenario ball_paper01": "pin",
        "export reacher3": "onnx onnxruntime",
        "view ball_paper01": "viser",
        "launch reacher.launch.xml": "'.[ros]'",
    }
    command = [sys.executable, "-c", WITHOUT_EXTRAS, *packages]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert re.findall("`pip install (.*?)`", done.stderr) == list(packages.values())
    assert len(list(tmp_path.glob("runs/*"))) == 1


def test_package_xml_declares_every_ros_package_that_is_imported():
    sources = "".join(file.read_text() for file in ROOT.glob("hrl_abstraction/**/*.py"))
    imported = re.findall(r"^ *(?:from|import) (rclpy|\w+_(?:msgs|srvs|interfaces))", sources, re.M)
    declared = {each.text for each in ElementTree.parse(ROOT / "package.xml").iter("exec_depend")}
    assert "rclpy" in imported
    assert set(imported) <= declared


@pytest.mark.skipif(sys.platform != "linux", reason="only there does PyTorch bring CUDA")
def test_make_takes_the_cpu_build_of_pytorch_or_else_says_the_size(tmp_path):
    """With a stand-in for Python, which notes pip's arguments and fails but for one index."""
    (python := tmp_path / "python").write_text(
        f"#!/bin/sh\necho $* >> {tmp_path}/asked\ncase $* in *has-it*) ;; *) exit 1; esac"
    )
    python.chmod(0o755)

    def make(index):
        command = ["make", "--silent", "torch", f"BIN={tmp_path}", f"TORCH_INDEX=file:///{index}"]
        clean = {"PATH": os.environ["PATH"]}
        return subprocess.check_output(command, cwd=ROOT, env=clean, text=True)

    assert make("has-it") == ""
    assert re.search(r"has-it torch==[\d.]+\+cpu", (tmp_path / "asked").read_text())
    assert "3 GB" in make("lacks-it")
