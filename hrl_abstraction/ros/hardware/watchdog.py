"""A second process that stops an effort arm if the bridge is killed or hangs.

The bridge writes a byte down a pipe with each command. When the bytes stop, the watchdog brakes
the arm with a guard of its own, and holds it for as long as it would otherwise fall.
"""

import gc
import os
import select
import subprocess
import sys
import time
from contextlib import suppress

from std_msgs.msg import Float64MultiArray

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import HrlError
from hrl_abstraction.hardware.control import EffortControl
from hrl_abstraction.hardware.control.deadlines import silence
from hrl_abstraction.hardware.device import DeviceError
from hrl_abstraction.hardware.guard import Guard
from hrl_abstraction.hardware.setup import Setup, load_setup
from hrl_abstraction.interrupts import stop_requested
from hrl_abstraction.ros.hardware.controller import STATES, ForwardController
from hrl_abstraction.ros.hardware.turn import await_event
from hrl_abstraction.ros.runtime import HrlNode, tool_node
from hrl_abstraction.world.scenario import load_scenario

_STARTING_SECONDS = 60.0
_BLIND_SECONDS = 1.0  # without states, after which the driver counts as gone
_PIPE = 0  # the watchdog's standard input


def forward_controller(node: HrlNode, setup: Setup) -> ForwardController:
    """The device of a ros2_control arm, with a watchdog if its profile asks for one."""
    is_watched = setup.profile.if_bridge_dies == "watchdog"
    return (WatchedController if is_watched else ForwardController)(node, setup)


class WatchedController(ForwardController):
    """A forward controller whose every command is also a sign of life to the watchdog."""

    def __init__(self, node: HrlNode, setup: Setup) -> None:
        super().__init__(node, setup)
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, setup.source, setup.scenario.source],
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
            self._feed()

    def _feed(self) -> None:
        try:
            os.write(self._pipe.fileno(), b".")
        except OSError:
            raise DeviceError("the watchdog has died; start the bridge again") from None

    def close(self) -> None:
        """Hand the arm over. The watchdog ends too, unless the arm would fall."""
        self._pipe.close()
        super().close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(3)


def _has_fed(seconds: float) -> bool | None:
    """Whether the bridge has shown life within this time, or None if it has ended."""
    if not select.select([_PIPE], [], [], seconds)[0]:
        return False
    return True if os.read(_PIPE, 4096) else None


def _watch(node: HrlNode, setup: Setup, device: ForwardController, guard: Guard) -> None:
    """It sleeps on the pipe, and leaves the joint states in their queue until it needs them."""
    is_driven = False
    while not stop_requested.is_set():
        fed = _has_fed(silence(setup))
        if is_driven and not fed:
            _hold(node, setup, device, guard, until_fed=fed is False)
        if fed is None:
            return
        is_driven = fed


def _hold(
    node: HrlNode, setup: Setup, device: ForwardController, guard: Guard, until_fed: bool
) -> None:
    """Until the bridge or another controller takes the arm, or the safe action will do."""
    others, listener = [], None

    def hear(message: Float64MultiArray) -> None:
        if message.data not in device.sent:
            others.append(message)

    for _ in range(STATES.depth):
        node.spin_once(0)
    seen_at = time.monotonic()
    guard.take_over("the bridge is gone")
    while not others:
        await_event(node, guard)
        if until_fed and _has_fed(0):
            return
        guard.update()
        until_fed = until_fed and not _has_ended()
        seen_at = guard.arm.time if guard.arm else seen_at
        is_left = guard.is_at_rest and not until_fed and not listener
        if (
            stop_requested.is_set()
            or time.monotonic() > seen_at + _BLIND_SECONDS
            or (is_left and not _would_fall(guard))
        ):
            with suppress(DeviceError):
                guard.helm.leave_safely()
            return
        if is_left:  # only now, since a braking effort must not stay on while this is set up
            topic = setup.profile.commands_topic
            listener = node.create_subscription(Float64MultiArray, topic, hear, STATES)
            node.get_logger().warning(
                f"holding the arm up until something else drives it; `kill {os.getpid()}` "
                f"ends that with {setup.profile.safe_action}"
            )


def _would_fall(guard: Guard) -> bool:
    control = guard.helm.control
    assert guard.arm is not None and isinstance(control, EffortControl)
    return not guard.helm.drivers_share and control.would_fall(guard.arm.positions)


def _has_ended() -> bool:
    poll = select.poll()
    poll.register(_PIPE, select.POLLHUP)
    return bool(poll.poll(0))


def main() -> int:
    """Watch over the arm of the profile and scenario that the arguments name."""
    try:
        with tool_node("hrl_watchdog") as node:
            setup = load_setup(sys.argv[1], load_scenario(sys.argv[2]))
            device = ForwardController(node, setup)
            guard = Guard(setup, device)
            guard.update()
            gc.freeze()
            print("ready", flush=True)
            _watch(node, setup, device, guard)
            device.close()
    except HrlError as error:
        print(f"watchdog: {error}", file=sys.stderr)
        return error.exit_status
    return 0


if __name__ == "__main__":
    sys.exit(main())
