"""A stand-in arm in this process, where its true motion shows, and a bridge in another."""

import gc
import os
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from sensor_msgs.msg import JointState

from hrl_abstraction.errors import HrlError
from hrl_abstraction.hardware.emulated_bus import EmulatedBus
from hrl_abstraction.hardware.latch import forget_stop
from hrl_abstraction.hardware.profile import load_hardware
from hrl_abstraction.hardware.setup import Setup, load_setup
from hrl_abstraction.interrupts import stop_requested
from hrl_abstraction.ros.hardware.emulator import EmulatedDriver
from hrl_abstraction.ros.hardware.remote import Remote
from hrl_abstraction.ros.runtime import HrlNode, tool_node
from hrl_abstraction.world.scenario import Scenario

_PATIENCE = 60.0  # s


class TappedDriver(EmulatedDriver):
    """A stand-in whose states can be altered or cut, and which times their answers.

    Attributes:
        alter: Gives the message to send in place of each state, or None to send nothing.
        delay: Seconds for which that is kept back.
        answer_seconds: For each state, the time until the last command before the next state.
    """

    def __init__(self, node: HrlNode, setup: Setup) -> None:
        super().__init__(node, setup)
        self.alter: Callable[[JointState], JointState | None] = lambda message: message
        self.answer_seconds: list[float] = [np.inf]
        self.commands_heard, self.delay, self._sent_at = 0, 0.0, 0.0
        self._kept: deque[tuple[float, JointState]] = deque()

    def broadcast(self, message: JointState) -> None:
        if altered := self.alter(message):
            self._kept.append((time.monotonic() + self.delay, altered))
        while self._kept and self._kept[0][0] <= time.monotonic():
            self.answer_seconds.append(np.inf)
            self._sent_at = time.perf_counter()
            super().broadcast(self._kept.popleft()[1])

    def hear(self, message: Any) -> None:
        self.answer_seconds[-1] = time.perf_counter() - self._sent_at
        self.commands_heard += 1
        super().hear(message)


class Rig:
    """It runs a copy of a profile on topics or a port of its own, so no real arm can hear it.

    Args:
        folder: Where the copies of the profile and the scenario are written.
        changes: Fields of the profile to replace.
    """

    def __init__(
        self, node: HrlNode, folder: Path, hardware: str, scenario: Scenario, **changes: Any
    ) -> None:
        self.node, self.namespace = node, f"/rig_{os.getpid()}_{time.monotonic_ns()}"
        private = {
            "states_topic": f"{self.namespace}/driver/joint_states",
            "commands_topic": f"{self.namespace}/driver/commands",
            "emulated": True,
            "port": "bus",
            "scenario": "scenario.yaml",
        }
        profile = load_hardware(hardware)[0].model_copy(update=private | changes)
        folder.mkdir(parents=True, exist_ok=True)
        scenario.save(folder)
        (folder / "hardware.yaml").write_text(profile.to_yaml(), "utf-8")
        self.setup = load_setup(folder / "hardware.yaml", scenario)
        self.stand_in: Any = (
            EmulatedBus(self.setup) if profile.bus.has_port else TappedDriver(node, self.setup)
        )
        self.remote = Remote(node, self.namespace)
        self._processes: list[subprocess.Popen[bytes]] = []

    @property
    def speed(self) -> float:
        """Of the fastest joint, in rad/s."""
        return float(np.abs(self.stand_in.arm.motion[1]).max())

    def start(self, module: str, **parameters: object) -> subprocess.Popen[bytes]:
        """Start a node of `hrl_abstraction.ros` on this rig's arm."""
        command = [sys.executable, "-m", f"hrl_abstraction.ros.{module}", "--ros-args"]
        command += ["-r", f"__ns:={self.namespace}", "--log-level", "fatal"]
        for name, value in {"hardware": self.setup.path, **parameters}.items():
            command += ["-p", f"{name}:='{value}'"]
        self._processes.append(subprocess.Popen(command))
        return self._processes[-1]

    def run_until(self, is_done: Callable[[], object], seconds: float) -> bool:
        """Keep the arm going until the condition holds, and say whether it did in time."""
        deadline = time.monotonic() + seconds
        while not is_done():
            if time.monotonic() > deadline:
                return False
            if isinstance(self.stand_in, EmulatedBus):
                self.stand_in.spin_once()
            self.node.spin_once(0 if isinstance(self.stand_in, EmulatedBus) else 0.01)
        return True

    def wait_for(self, is_done: Callable[[], object], what: str) -> None:
        """As `run_until`, but raises an HrlError if it takes too long."""
        if not self.run_until(is_done, _PATIENCE):
            raise HrlError(f"{what} took over {_PATIENCE:g} s; the guard is {self.remote.status}")

    def await_guard(self, status: str) -> None:
        """Wait for the guard to be in a mode, clearing any stop on the way."""
        deadline = time.monotonic() + _PATIENCE

        def is_there() -> bool:
            if self.remote.is_stopped and time.monotonic() < deadline:
                self.clear_stop()
            return self.remote.status == status

        self.wait_for(is_there, f"getting to {status}")

    def clear_stop(self) -> None:
        """Keeps the arm going meanwhile, which `Remote.clear` would not do for a bus."""
        self.run_until(lambda: False, 0.1)
        self.wait_for(self.remote.ask_to_clear().done, "clearing the stop")
        self.run_until(lambda: not self.remote.is_stopped, 0.5)

    def close(self) -> None:
        """End the processes while the arm still answers, as they need it to come to rest."""
        for process in self._processes:
            process.terminate()
        if not stop_requested.is_set():
            self.run_until(lambda: all(p.poll() is not None for p in self._processes), 10)
        for process in self._processes:
            process.kill()
            process.wait()
        forget_stop(self.setup.profile)
        if isinstance(self.stand_in, EmulatedBus):
            self.stand_in.close()


@contextmanager
def quick_rig(folder: Path, hardware: str, scenario: Scenario, **changes: Any) -> Iterator[Rig]:
    """A rig on a node of its own, since a stand-in lives as long as its node."""
    with (
        tool_node("hrl_benchmark") as node,
        closing(Rig(node, folder, hardware, scenario, **changes)) as rig,
    ):
        node.spin_quickly()
        gc.freeze()  # sweeping torch's objects would stall the stand-in
        yield rig
