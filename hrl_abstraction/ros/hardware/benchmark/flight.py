"""A bridge and a learner as real processes, flying episode after episode on a rig's arm."""

import signal
import subprocess
import time
from pathlib import Path

import numpy as np
from sensor_msgs.msg import JointState, PointCloud2
from visualization_msgs.msg import MarkerArray

from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.errors import HrlError
from hrl_abstraction.hardware.trials.faults import Process, Trouble, trouble_answers
from hrl_abstraction.ros import markers, messages
from hrl_abstraction.ros.hardware.benchmark.rig import Rig
from hrl_abstraction.world.obstacles import Obstacle

_MODULES: dict[Process, str] = {"bridge": "bridge", "learner": "hardware.benchmark.pilot"}
_TAKE_OFFS = 10
_LATEST_ANSWER = 0.03  # s; a bus's stand-in stands still while it keeps one back


class Flight:
    """A `Victim`. The pilot keeps its first map, whatever comes into the scene.

    Args:
        run: The pilot, which drives in the bridge's process.
    """

    def __init__(self, rig: Rig, value_map: ValueMap, run: str | Path) -> None:
        self.setup, self.arm, self._rig = rig.setup, rig.stand_in.arm, rig
        self.trouble: Trouble | None = None
        self._parameters, self._is_cluttered = {"run": run, "autopilot": True}, False
        self._processes: dict[Process, subprocess.Popen[bytes]] = {}
        node, prefix = rig.node, rig.namespace
        self._obstacles = node.create_publisher(
            MarkerArray, f"{prefix}/obstacles", messages.LATCHED
        )
        maps = node.create_publisher(PointCloud2, f"{prefix}/value_map", messages.LATCHED)
        maps.publish(messages.table_message(value_map.columns(), 0))
        if self.setup.profile.bus.has_port:
            trouble_answers(rig.stand_in.servos, self, self._keep_back)
        else:
            rig.stand_in.alter = self._troubled

    def take_off(self, seconds: float = 0.0) -> None:
        """Mend what the last fault broke, and return this long into a fresh episode."""
        if self._is_cluttered:
            self._show(*self.setup.scenario.obstacles)
        for process in _MODULES.keys() - self._processes.keys():
            self._processes[process] = self._rig.start(_MODULES[process], **self._parameters)
        for _ in range(_TAKE_OFFS):  # a stall of this computer can stop the arm by itself
            self._rig.await_guard("homing")
            self._rig.await_guard("following")
            if not self._rig.run_until(lambda: self._rig.remote.status != "following", seconds):
                return
        raise HrlError(f"the arm keeps stopping with no fault: {self._rig.remote.status}")

    def run(self, seconds: float) -> None:
        self._rig.run_until(lambda: False, seconds)

    def kill(self, process: Process) -> None:
        self._processes.pop(process).kill()
        if process == "bridge":  # as a launch would end it, and it might miss the next bridge
            self._processes.pop("learner").terminate()
            self._rig.remote.status = ""

    def pause(self, process: Process, is_paused: bool) -> None:
        self._processes[process].send_signal(signal.SIGSTOP if is_paused else signal.SIGCONT)

    def add_obstacle(self, obstacle: Obstacle) -> None:
        self._show(*self.setup.scenario.obstacles, obstacle)

    def _show(self, *obstacles: Obstacle) -> None:
        self._is_cluttered = obstacles != self.setup.scenario.obstacles
        self._obstacles.publish(markers.obstacles_message(obstacles, time.time_ns()))

    def _keep_back(self, seconds: float) -> None:
        time.sleep(min(seconds, _LATEST_ANSWER))

    def _troubled(self, state: JointState) -> JointState | None:
        self._rig.stand_in.delay = self.trouble.delay if self.trouble else 0.0
        if self.trouble:
            if (values := self.trouble.numbers(np.array([state.position, state.velocity]))) is None:
                return None
            state.position, state.velocity = values.tolist()
        return state
