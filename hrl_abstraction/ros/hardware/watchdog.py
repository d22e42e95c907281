"""A second process that stops an effort arm if the bridge is killed or hangs.

The bridge writes each command down a pipe too, with its time. When they stop, the watchdog brakes
the arm with a guard of its own, and holds it for as long as it would otherwise fall.
"""

import gc
import os
import select
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress

import numpy as np
from std_msgs.msg import Float64MultiArray

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import HrlError
from hrl_abstraction.hardware.control import EffortControl
from hrl_abstraction.hardware.control.deadlines import silence
from hrl_abstraction.hardware.device import DeviceError
from hrl_abstraction.hardware.guard import Guard
from hrl_abstraction.hardware.ledger import KEPT
from hrl_abstraction.hardware.setup import Setup, load_setup
from hrl_abstraction.interrupts import stop_requested
from hrl_abstraction.ros.hardware.controller import STATES, ForwardController
from hrl_abstraction.ros.hardware.turn import await_event
from hrl_abstraction.ros.runtime import HrlNode, tool_node
from hrl_abstraction.world.fit import Fit
from hrl_abstraction.world.scenario import load_scenario

_STARTING_SECONDS = 60.0
_BLIND_SECONDS = 1.0  # without states, after which the driver counts as gone
_MOST_READ = 100  # commands at a time
_PIPE = 0  # the watchdog's standard input


def forward_controller(node: HrlNode, setup: Setup) -> ForwardController:
    """The device of a ros2_control arm, with a watchdog if its profile asks for one."""
    is_watched = setup.profile.if_bridge_dies == "watchdog"
    return (WatchedController if is_watched else ForwardController)(node, setup)


class WatchedController(ForwardController):
    """A forward controller whose every command is also a sign of life to the watchdog."""

    def __init__(self, node: HrlNode, setup: Setup) -> None:
        super().__init__(node, setup)
        fit = [setup.robot.fit.model_dump_json()] if setup.robot.fit else []
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, setup.source, setup.scenario.source, *fit],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # out of reach of what ends the bridge's process group
        )
        assert self._process.stdin and self._process.stdout
        self._pipe, answers = self._process.stdin, self._process.stdout
        os.set_blocking(self._pipe.fileno(), False)
        node.spin_until(lambda: select.select([answers], [], [], 0)[0], _STARTING_SECONDS)
        if not select.select([answers], [], [], 0)[0] or not answers.readline():
            raise DeviceError(f"{setup.path}: if_bridge_dies: the watchdog did not start")

    def write(self, command: Floats) -> None:
        try:
            super().write(command)  # first, as even the stop for a dead watchdog must reach the arm
        finally:
            self._feed(command)

    def _feed(self, command: Floats) -> None:
        try:
            os.write(self._pipe.fileno(), np.append(time.monotonic(), command).tobytes())
        except OSError:
            raise DeviceError("the watchdog has died; start the bridge again") from None

    def close(self) -> None:
        """Hand the arm over. The watchdog ends too, unless the arm would fall."""
        self._pipe.close()
        super().close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(3)


class _Watchdog:
    """It sleeps on the pipe, and leaves the joint states in their queue until it needs them."""

    def __init__(self, node: HrlNode, setup: Setup) -> None:
        self._node, self._setup, self._device = node, setup, ForwardController(node, setup)
        self._guard, self._has_ended = Guard(setup, self._device), False
        self._commands: deque[tuple[float, Floats]] = deque(maxlen=KEPT)
        self._guard.update()

    def watch(self) -> None:
        is_driven = False
        while not (stop_requested.is_set() or self._has_ended):
            is_fed = self._is_fed(silence(self._setup))
            is_driven = is_fed or (is_driven and self._hold())
        self._device.close()

    def _is_fed(self, seconds: float) -> bool:
        """Whether the bridge writes within this time."""
        if self._has_ended or not select.select([_PIPE], [], [], seconds)[0]:
            return False
        width = 1 + self._setup.robot.joint_count
        rows = np.frombuffer(os.read(_PIPE, 8 * width * _MOST_READ)).reshape(-1, width)
        self._commands += zip(rows[:, 0], rows[:, 1:], strict=True)
        self._has_ended = not len(rows)
        return not self._has_ended

    def _hold(self) -> bool:
        """Until another controller has the arm or the safe action will do; True for the bridge."""
        node, guard, others, listener = self._node, self._guard, [], None

        def hear(message: Float64MultiArray) -> None:
            if message.data not in self._device.sent:
                others.append(message)

        for _ in range(STATES.depth):
            node.spin_once(0)
        seen_at = time.monotonic()
        guard.take_over("the bridge is gone", self._commands)
        self._commands.clear()
        while not others:
            await_event(node, guard)
            if self._is_fed(0):
                return True
            guard.update()
            seen_at = max(seen_at, guard.arm.time) if guard.arm else seen_at
            is_left = self._has_ended and not listener and guard.is_at_rest
            is_blind = time.monotonic() > seen_at + _BLIND_SECONDS
            if stop_requested.is_set() or is_blind or (is_left and not self._would_fall()):
                with suppress(DeviceError):
                    guard.helm.leave_safely()
                break
            if is_left:  # only now, since a braking effort must not stay on while this is set up
                topic = self._setup.profile.commands_topic
                listener = node.create_subscription(Float64MultiArray, topic, hear, STATES)
                node.get_logger().warning(
                    f"holding the arm up until something else drives it; `kill {os.getpid()}` "
                    f"ends that with {self._setup.profile.safe_action}"
                )
        return False

    def _would_fall(self) -> bool:
        helm, arm = self._guard.helm, self._guard.arm
        assert arm is not None and isinstance(helm.control, EffortControl)
        return not helm.drivers_share and helm.control.would_fall(arm.positions)


def main() -> int:
    """Watch over the arm of the profile, the scenario and any fit that the arguments give."""
    try:
        with tool_node("hrl_watchdog") as node:
            fit = Fit.model_validate_json(sys.argv[3]) if sys.argv[3:] else None
            scenario = load_scenario(sys.argv[2]).with_fit(fit)
            watchdog = _Watchdog(node, load_setup(sys.argv[1], scenario))
            gc.freeze()
            print("ready", flush=True)
            watchdog.watch()
    except HrlError as error:
        print(f"watchdog: {error}", file=sys.stderr)
        return error.exit_status
    return 0


if __name__ == "__main__":
    sys.exit(main())
