"""Seeded faults while runs are written and resumed: no stored result is lost or made worse.

Each attempt is a fork of this file run as a program, which imports everything only once.
"""

import errno
import itertools
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import traceback
from pathlib import Path

import onnx
import pytest
from safetensors.numpy import load_file

from hrl_abstraction.cli.main import main
from hrl_abstraction.errors import HrlError, InputError
from hrl_abstraction.experiments.reach.train import run_training
from hrl_abstraction.experiments.revision import revise
from hrl_abstraction.experiments.run_folder import read_summary, write_summary
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.world.scenario import load_scenario

STORED = Path(__file__).parents[1] / "data/format1"
RESULTS = ("summary.json", "policy.safetensors", "*.onnx", "*_reach.yaml")
IMPORT = ["robot", "import", str(STORED.with_name("bent_arm") / "arm.urdf"), "--tip", "tip"]
CHANGES = ("os.rename", "os.mkdir", "os.remove", "os.rmdir")
FAULTS, DAMAGE = ("kill", "kill", "full", "read-only"), ("cut", "missing")
TRACEBACK = 70


def train(out, scenario, **options):
    run_training(load_scenario(scenario), TrainSettings(**options), Path(out), True, True, False)


# By folder: its share of the faults, about how many times it writes, and its nth attempt.
COMMANDS = {
    "trained": (32, 60, lambda n: train("trained", "reacher3_trap03", polish_steps=64 * n)),
    "new": (20, 25, lambda n: train("new", "ball_paper01", guidance="none", max_steps=20 * n)),
    "exports": (16, 4, lambda n: main(["export", "trained", "--out", f"exports/{n}.onnx"])),
    "arms": (8, 60, lambda n: main([*IMPORT, "--out", f"arms/{n}.yaml"])),
    "star": (10, 25, lambda n: main(["star", "u_maze", "--resume", "--out", "star"])),
    "rooms": (8, 8, lambda n: main(["hierarchy", "rooms4", "--resume", "--out", "rooms"])),
    "sweep": (6, 30, lambda n: main(["benchmark", "suite.yaml", "--resume", "--out", "sweep"])),
}


def strike_at(write, fault, rng):
    """From this write on the process is dead, the disk is full, or it is read-only."""
    writes, room = itertools.count(), rng.randrange(200)

    def hook(event, arguments):
        is_write = arguments[2] & (os.O_WRONLY | os.O_RDWR) if event == "open" else event in CHANGES
        if not is_write or next(writes) < write:
            return
        if fault == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if fault == "read-only":
            raise OSError(errno.EROFS, os.strerror(errno.EROFS), arguments[0])
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    sys.addaudithook(hook)


def attempt(command, prepare=lambda: None):
    """The exit status of a command in a process of its own."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    try:
        prepare()
        os._exit(command() or 0)
    except HrlError as error:
        os._exit(error.exit_status)
    except BaseException:
        traceback.print_exc()
        os._exit(TRACEBACK)


def files(folder, *patterns):
    found = (path for pattern in patterns for path in folder.rglob(pattern))
    return sorted(path for path in found if "/." not in path.as_posix())


def merit(path):
    """Fails unless the file is whole."""
    if path.suffix == ".yaml":
        return (load_scenario(path).robot.joint_count,)
    if path.suffix == ".onnx":
        return (bool(onnx.load(path).graph.node),)
    if path.suffix == ".safetensors":
        return (bool(load_file(path)),)
    summary = json.loads(path.read_text())
    steps = summary.get("env_steps", summary.get("runs", 0))
    return summary["success"], summary.get("success_rate", 0) >= 0.95, steps


def survive(folder, command, writes, rng):
    """One attempt with one fault."""
    before = {path: merit(path) for path in files(folder, *RESULTS)}
    inputs = files(folder, "*.safetensors", "*.npz", "s*.json")
    can_damage = inputs and folder.name != "sweep"  # whose damaged runs take long to repeat
    fault = rng.choice(FAULTS + DAMAGE if can_damage else FAULTS)
    print(folder, fault, file=sys.stderr, flush=True)
    if fault in DAMAGE:
        victim = rng.choice(inputs)
        whole = victim.read_bytes()
        stump = whole[: rng.randrange(len(whole) - 1)]
        victim.write_bytes(stump) if fault == "cut" else victim.unlink()
        status = attempt(command)
        if victim.parent.exists() and (not victim.exists() or victim.read_bytes() == stump):
            victim.write_bytes(whole)
    else:
        write = rng.randrange(writes)
        status = attempt(command, lambda: strike_at(write, fault, rng))
    assert status != TRACEBACK
    after = {path: merit(path) for path in files(folder, *RESULTS)}
    for path, old in before.items():
        assert all(now >= then for now, then in zip(after[path], old, strict=True)), path


def survive_all(seed):
    rng = random.Random(seed)
    first_table = Path("suite.yaml").read_text().partition("- name: Toy")[0]
    Path("suite.yaml").write_text(first_table.replace("seeds: 2", "seeds: 1"))  # which has run
    # For their imports, which each fork would otherwise repeat.
    train("warm-up", "ball_paper01", guidance="none", max_steps=20)
    main(["benchmark", "suite.yaml", "--resume", "--out", "sweep"])
    main([*IMPORT, "--out", "warm-up/arm.yaml"])
    main(["export", "trained", "--out", "warm-up/policy.onnx"])
    for name, (faults, writes, command) in COMMANDS.items():
        for n in range(1, faults + 1):
            if name == "rooms":  # or there would be nothing to do
                Path("rooms/summary.json").unlink(missing_ok=True)
            survive(Path(name), lambda n=n, run=command: run(n), writes, rng)
        assert attempt(lambda run=command, n=faults + 1: run(n)) == 0


def test_a_hundred_faults_lose_nothing_and_every_run_then_finishes(tmp_path):
    copy = shutil.copytree(STORED, tmp_path / "copy")
    done = subprocess.run([sys.executable, __file__, "0"], cwd=copy, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert sum(faults for faults, *_ in COMMANDS.values()) == 100
    then, now = (read_summary(folder / "trained") for folder in (STORED, copy))
    assert now["env_steps"] > then["env_steps"]
    assert read_summary(copy / "new")["env_steps"] == 420


@pytest.mark.parametrize(("rate", "kept"), [(0.4, "old"), (0.5, "new")])
def test_a_result_gives_way_only_to_one_that_is_no_worse(rate, kept, tmp_path):
    def fill(folder, rate=rate, policy="new"):
        (folder / "policy").write_text(policy)
        write_summary(folder, {"rate": rate})
        return {"rate": rate}

    fill(tmp_path, 0.5, "old")
    assert revise(tmp_path, fill, lambda summary: (summary["rate"],))["rate"] == 0.5
    assert (tmp_path / "policy").read_text() == kept


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: os.truncate(path, 500)])
def test_a_finished_run_without_a_whole_checkpoint_is_left_as_it_is(damage, tmp_path):
    run = shutil.copytree(STORED / "trained", tmp_path / "run")
    damage(run / "checkpoint.safetensors")
    with pytest.raises(InputError, match=r"run/checkpoint\.safetensors"):
        train(run, "reacher3_trap03", polish_steps=640)
    for name in ("summary.json", "policy.safetensors"):
        assert (run / name).read_bytes() == (STORED / "trained" / name).read_bytes()


if __name__ == "__main__":
    survive_all(int(sys.argv[1]))
