"""Sweeps: their scores, and that they survive what happens to long jobs."""

import csv
import html
import json
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from hrl_abstraction.errors import InputError
from hrl_abstraction.files import shipped_names
from hrl_abstraction.sweeps.scores import (
    Cell,
    overall_score,
    published_rows,
    score_interval,
)
from hrl_abstraction.sweeps.suite import load_suite

ODD_NAME = r"=_$\x$ <b> + RS/é"
SUITE = f"""seeds: 4
run_reports: false
tables:
- name: ../Première série
  published: ball
  layouts: [ball_paper01]
  options: {{stop: first-success, max_steps: 8000}}
  methods:
    {ODD_NAME}:
    distance: {{guidance: distance}}
"""


def start(folder, *arguments):
    (folder / "suite.yaml").write_text(SUITE)
    command = [sys.executable, "-m", "hrl_abstraction", "benchmark", "suite.yaml", *arguments]
    return subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)


def finished(out):
    return sorted(out.glob("runs/*/[!.]*/summary.json"))


def wait_for_runs(sweep, out, count):
    while len(finished(out)) < count:
        assert sweep.poll() is None
        time.sleep(0.02)


def results(out):
    with (out / "runs.csv").open() as stream:
        return [row | {"seconds": None} for row in csv.DictReader(stream)]


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    assert start(folder, "--out", "out", "--workers", "1").wait() == 0
    return folder / "out"


def test_the_published_scores_follow_from_the_published_rates_and_means():
    assert len(published_rows()) == 80
    for row in published_rows():
        ours = overall_score(
            float(row["success_rate"]), float(row["mean_steps"]), int(row["budget"])
        )
        assert ours == pytest.approx(float(row["overall_score"]), abs=6e-4)


def test_a_cell_counts_only_successful_runs_in_its_steps():
    cell = Cell(np.array([100.0, 300.0, np.nan, np.nan]), budget=1000)
    assert (cell.success_rate, cell.mean_steps, cell.deviation) == (0.5, 200, 100)
    assert cell.score == pytest.approx(2 / (1 / 0.5 + 1 / 0.8))
    assert cell.success_interval() == pytest.approx((0.150, 0.850), abs=1e-3)
    low, high = score_interval([cell])
    assert low < cell.score < high


@pytest.mark.parametrize("name", shipped_names("config/suites"))
def test_a_shipped_suite_loads(name):
    assert load_suite(name, seeds=1)[1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("guidance: distance", "guidence: distance", "methods.distance: unknown key 'guidence'"),
        ("ball_paper01", "ball_paper1", "did you mean"),
        ("../Première série", r'"two\nlines"', "name: .* give one line"),
        ("[ball_paper01]", "[ball_paper01, ball_paper01]", "share a name"),
    ],
)
def test_a_fault_in_a_suite_is_found_before_any_run(old, new, message, tmp_path):
    (tmp_path / "suite.yaml").write_text(SUITE.replace(old, new))
    with pytest.raises(InputError, match=f"suite.yaml: .*{message}"):
        load_suite(tmp_path / "suite.yaml")


@pytest.mark.xdist_group("sweeps")
def test_any_name_stays_text_in_tables_pages_and_folders(reference):
    assert [path.name for path in (reference / "runs").iterdir()] == ["_._Première_série"]
    assert len(finished(reference)) == 8
    assert {row["method"] for row in results(reference)} == {f"'{ODD_NAME}", "distance"}
    page = (reference / "report.html").read_text()
    assert "<h2>../Première série</h2>" in page
    assert f"<td>{html.escape(ODD_NAME)}</td>" in page
    escaped = r"=\_\$\textbackslash{}x\$ \textless{}b\textgreater{} + RS/é &"
    assert escaped in (reference / "tables.tex").read_text()


def test_changed_settings_get_other_folders(tmp_path):
    names = []
    for text in (SUITE, SUITE.replace("8000", "8_000"), SUITE.replace("8000", "9000")):
        (tmp_path / "suite.yaml").write_text(text)
        names.append({job.name for job in load_suite(tmp_path / "suite.yaml")[1]})
    assert names[0] == names[1]
    assert not names[0] & names[2]


@pytest.mark.xdist_group("sweeps")
def test_a_sweep_survives_a_dead_worker_ctrl_c_and_kill_9(reference, tmp_path):
    out = tmp_path / "out"
    sweep = start(tmp_path, "--out", "out", "--workers", "2")
    wait_for_runs(sweep, out, 1)
    next(
        p for p in psutil.Process(sweep.pid).children() if "spawn_main" in " ".join(p.cmdline())
    ).kill()
    wait_for_runs(sweep, out, len(finished(out)) + 2)
    sweep.send_signal(signal.SIGINT)
    assert sweep.wait() == 1
    summary = json.loads((out / "summary.json").read_text())
    assert summary["crashed"] == 1
    assert len(results(out)) == summary["runs"] < 8
    kept = {path: path.stat().st_mtime_ns for path in finished(out)}

    sweep = start(tmp_path, "--out", "out", "--resume", "--workers", "1")
    wait_for_runs(sweep, out, len(kept) + 1)
    workers = psutil.Process(sweep.pid).children()
    sweep.kill()
    sweep.wait()
    while any(
        worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE for worker in workers
    ):
        time.sleep(0.05)

    assert start(tmp_path, "--out", "out", "--resume").wait() == 0
    assert all(path.stat().st_mtime_ns == time for path, time in kept.items())
    assert results(out) == results(reference)
    assert r"ball\_paper01 & 1.00" in (out / "tables.tex").read_text()
    assert "FTaO1a" in (out / "report.html").read_text()


@pytest.mark.xdist_group("sweeps")
def test_a_cluster_that_loses_a_worker_gives_the_same_results(reference, tmp_path):
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, memory_limit=0, **loopback
    ) as cluster:
        sweep = start(tmp_path, "--out", "out", "--cluster", cluster.scheduler_address)
        wait_for_runs(sweep, tmp_path / "out", 1)
        psutil.Process(cluster.workers[0].pid).kill()
        assert sweep.wait() == 0
    assert results(tmp_path / "out") == results(reference)
