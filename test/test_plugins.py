"""The example plug-in, installed by pip, works by name. A run never gets it imported."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import safetensors

from hrl_abstraction import InputError, evaluate, load_run, plugins
from hrl_abstraction.abstraction.catalogue import Abstraction
from hrl_abstraction.control.policy import POLICY_FILE
from hrl_abstraction.plugins import Table

EXAMPLE = Path(__file__).parents[1] / "examples/plugin"
SUITE = """
seeds: 1
tables:
- {name: Mine, layouts: [ball_paper01], methods: {crow: {abstraction: Crow, max_steps: 100}}}
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    source = shutil.copytree(EXAMPLE, folder / "source")
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--quiet", "--target", folder / "site", source], check=True)
    return folder / "site"


@pytest.fixture
def _installed(site, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)


@pytest.mark.usefixtures("_installed")
def test_it_works_in_a_suite_and_its_run_needs_no_plug_in(hrl, tmp_path):
    assert "learned,crow}" in hrl("plan", "--help").stdout
    (tmp_path / "suite.yaml").write_text(SUITE)
    done = hrl("benchmark", "suite.yaml", "--workers", 1, "--out", "sweep")
    assert done.returncode == 0, done.stderr
    [row] = csv.DictReader((tmp_path / "sweep/runs.csv").read_text().splitlines())
    [run] = map(load_run, tmp_path.glob("sweep/runs/Mine/*"))
    assert (row["method"], run.settings["guidance"], len(run.value_map.costs)) == (
        "crow",
        "gain",
        41**2,
    )
    assert "how far off the target is" in run.report.read_text()
    assert json.loads((run.folder / "settings.json").read_text())["versions"]["hrl-crow"] == "1.0"
    again = evaluate(run, out=tmp_path / "here")  # in this process it is not installed
    assert again.summary["energy"] == run.summary["energy"]


@pytest.mark.usefixtures("_installed")
def test_it_works_in_a_launch_file(hrl, tmp_path):
    pytest.importorskip("rclpy", reason="no ROS 2 is installed")
    names = "scenario:=ball_paper01 guidance:=gain max_steps:=100 namespace:=crow out:=run"
    errors = hrl("launch", "reacher.launch.xml", *names.split()).stderr
    assert (tmp_path / "run/summary.json").exists(), errors
    assert len(load_run(tmp_path / "run").value_map.costs) == 41**2


def test_a_name_in_a_run_is_never_imported(tmp_path, monkeypatch):
    (tmp_path / "marker.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    shipped = EXAMPLE.parents[1] / "config/policies/reacher3.safetensors"
    with safetensors.safe_open(shipped, "np") as file:
        card = json.loads(file.metadata()["card"]) | {"abstraction": "marker:X"}
    arrays = safetensors.numpy.load_file(shipped)
    safetensors.numpy.save_file(arrays, tmp_path / POLICY_FILE, {"card": json.dumps(card)})
    with pytest.raises(InputError, match="'marker:X' is unknown"):
        evaluate(tmp_path, "reacher3_trap01", out=tmp_path / "out")
    assert "marker" not in sys.modules


def test_a_faulty_plug_in_is_named_and_harms_no_other(tmp_path, monkeypatch, request):
    offers = {
        "a": "twice = os:sep\nlost = nowhere:X\nours = os:sep",
        "b": "twice = os:sep\nOdd = os:sep",
    }
    for package, lines in offers.items():
        (info := tmp_path / f"{package}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {package}\nVersion: 1")
        (info / "entry_points.txt").write_text(f"[hrl_abstraction.things]\n{lines}")
    monkeypatch.syspath_prepend(tmp_path)
    plugins._installed.cache_clear()
    request.addfinalizer(plugins._installed.cache_clear)
    table = Table("things", Abstraction, {"ours": (ours := Abstraction(print, ""))})
    assert (sorted(table), table["ours"]) == (["lost", "odd", "ours", "twice"], ours)
    for name, message in {
        "twice": "offered by a and b",
        "lost": "'lost' of a: ModuleNotFoundError",
        "odd": "os:sep is no Abstraction",
    }.items():
        with pytest.raises(InputError, match=message):
            table[name]
