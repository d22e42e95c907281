"""The test as a driver's node, with a stand-in arm behind it and real processes in front."""

import gc
import subprocess
import sys
import time
from contextlib import ExitStack, closing

import pytest

from hrl_abstraction.hardware.true_motion import keeping_motion
from hrl_abstraction.ros.hardware.benchmark.rig import Rig
from hrl_abstraction.ros.runtime import tool_node

_UNANSWERED_SECONDS = 0.03


class Stage(ExitStack):
    """Its profiles time out after 1 s, so that a busy computer sets off no stop."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.node = folder, self.enter_context(tool_node("stage"))

    def set_up(self, hardware, scenario, **changes):
        changes = {"timeout": 1.0, "homing_speed": 2.0} | changes
        rig = Rig(self.node, self.folder / "rig", hardware, scenario, **changes)
        self.rig, self.arm = self.enter_context(closing(rig)), rig.stand_in.arm
        self.enter_context(keeping_motion(rig.setup, self.arm))
        return rig

    def forgive_stalls(self):
        """Pause an effort arm while the bridge gets no turn on the processor."""
        driver, step, last = self.rig.stand_in, self.arm.step, [0, 0.0]

        def patient_step():
            if driver.commands_heard > last[0]:
                last[:] = driver.commands_heard, time.monotonic()
            if time.monotonic() < last[1] + _UNANSWERED_SECONDS:
                step()

        self.arm.step = patient_step

    def hrl(self, *arguments, answers=""):
        """Start the command, and end it with the test."""
        (self.folder / "answers").write_text(answers)
        with open(self.folder / "answers") as given, open(self.folder / "log", "a") as log:
            command = [sys.executable, "-m", "hrl_abstraction", *map(str, arguments)]
            process = subprocess.Popen(
                command, cwd=self.folder, stdin=given, stdout=log, stderr=log
            )
        self.callback(self.finish, process)
        self.callback(process.terminate)
        return process

    def launch(self, *arguments, file="reacher.launch.xml"):
        own = f"hardware:={self.rig.setup.path}", f"namespace:={self.rig.namespace}"
        return self.hrl("launch", file, *own, *arguments)

    def wait(self, is_done, process=None):
        """It fails as soon as a process that is needed for it has ended."""
        self.rig.run_until(lambda: is_done() or (process and process.poll() is not None), 120)
        assert is_done(), f"the guard is {self.rig.remote.status}\n{self.log}"

    def finish(self, process):
        self.wait(lambda: process.poll() is not None)
        return process.returncode

    @property
    def log(self):
        return (self.folder / "log").read_text() if (self.folder / "log").exists() else ""


@pytest.fixture
def stage(tmp_path):
    gc.freeze()  # sweeping this process's many objects would stall the stand-in
    with Stage(tmp_path) as stage:
        yield stage
    gc.unfreeze()
