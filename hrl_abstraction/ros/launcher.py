"""`hrl launch`: start a launch file's nodes as processes, and leave none behind."""

import ctypes
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from hrl_abstraction.extras import require
from hrl_abstraction.files import locate
from hrl_abstraction.interrupts import deferred_interrupts, stop_requested
from hrl_abstraction.ros.launch_file import NodeSpec, read_launch_file

EXIT_NOTE = "HRL_EXIT_NOTE"  # names the file in which a node leaves the reason why it failed
_GRACE_SECONDS = 20.0  # to stop the arm and save, before a node is killed
_PR_SET_PDEATHSIG = 1


def launch(file: str, arguments: Mapping[str, str]) -> int:
    """Run until a required node ends or fails, or until Ctrl-C. Returns a failed node's status."""
    nodes = read_launch_file(locate(file, "launch", ".launch.xml"), arguments)
    require("rclpy")
    running: dict[str, subprocess.Popen[bytes]] = {}
    with deferred_interrupts(), tempfile.TemporaryDirectory() as scratch:
        try:
            for node in nodes:
                running[node.name] = _start(node, Path(scratch))
            first = _first_to_end(nodes, running)
        finally:
            _stop(running)
        notes = {name: Path(scratch, f"{name}.txt") for name in running}
        # Only the first failure is shown, since the others follow from it.
        for name in sorted(running, key=lambda name: name != first):
            status = running[name].returncode
            if notes[name].exists():
                print(f"hrl: {name}: {notes[name].read_text('utf-8')}", file=sys.stderr)
            elif status < 0:
                print(f"hrl: the {name} died of {signal.Signals(-status).name}", file=sys.stderr)
            elif status:
                print(f"hrl: the {name} ended with status {status}", file=sys.stderr)
            if status:
                return max(status, 1)
    return 0


def _start(node: NodeSpec, scratch: Path) -> subprocess.Popen[bytes]:
    own_parameters = scratch / f"{node.name}.yaml"  # a file, in which a quoted value stays text
    content = {"/**": {"ros__parameters": node.parameters}}
    own_parameters.write_text(json.dumps(content, ensure_ascii=False), "utf-8")
    module = f"hrl_abstraction.ros.{node.executable}"
    command = [sys.executable, "-m", "hrl_abstraction.startup", module, "--ros-args"]
    command += ["-r", f"__node:={node.name}", "-r", f"__ns:={node.namespace}"]
    for file in (*node.parameter_files, *([own_parameters] if node.parameters else [])):
        command += ["--params-file", str(file)]
    return subprocess.Popen(
        command,
        env=os.environ | {EXIT_NOTE: str(scratch / f"{node.name}.txt")},
        start_new_session=True,  # a terminal's Ctrl-C comes here, and is passed on once
        preexec_fn=_end_with_parent if sys.platform == "linux" else None,
    )


def _end_with_parent() -> None:
    """Have the kernel stop the node even if the launcher is killed outright."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM))


def _first_to_end(nodes: list[NodeSpec], running: dict[str, subprocess.Popen[bytes]]) -> str | None:
    while not stop_requested.is_set() and any(p.returncode is None for p in running.values()):
        time.sleep(0.05)
        for node in nodes:
            status = running[node.name].poll()
            if status or (status == 0 and node.is_required):
                return node.name
    return None


def _stop(running: dict[str, subprocess.Popen[bytes]]) -> None:
    for process in running.values():
        process.terminate()
    deadline = time.monotonic() + _GRACE_SECONDS
    for process in running.values():
        try:
            process.wait(max(0.0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
