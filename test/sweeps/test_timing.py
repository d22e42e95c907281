"""`hrl timing` in this process. The other two ways take a minute, and are left out."""

import json

import pytest

from hrl_abstraction.cli.main import main
from hrl_abstraction.sweeps.timing.jobs import Bench


def test_the_tables_hold_what_was_measured(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(Bench, "by_command", lambda _: {"plan": 1.234})
    monkeypatch.setattr(Bench, "by_nodes", lambda _: {"training step": 1.0})
    inputs = "--small=ball_paper01", "--large=reacher3_table1_env1"
    assert main(["timing", *inputs, "--steps=100", f"--out={tmp_path}"]) == 0
    times = json.loads((tmp_path / "summary.json").read_text())["times"]["large"]["Python"]
    assert len(times) == 11
    assert min(times.values()) > 0
    tables = (tmp_path / "tables.md").read_text()
    assert tables in capsys.readouterr().out
    rows = {row.split(" | ")[0]: row.strip(" |").split(" | ") for row in tables.splitlines()}
    assert rows["| Plan"][1] == "1.2 s"
    ratio = times["policy's step"] / times["MuJoCo's step"]
    assert float(rows["| A policy's step, in MuJoCo's"][2]) == pytest.approx(ratio, abs=0.01)
