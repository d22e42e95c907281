"""`hrl hardware stop` and `hrl hardware clear`, for a computer without the `ros2` command."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import filelock
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from hrl_abstraction.errors import HrlError, InputError
from hrl_abstraction.hardware.latch import forget_stop
from hrl_abstraction.hardware.profile import load_hardware
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.hardware.wires import wired, writer_lock
from hrl_abstraction.ros import messages
from hrl_abstraction.ros.hardware.preflight import PATIENCE
from hrl_abstraction.ros.runtime import HrlNode, tool_node


class Remote:
    """A hardware bridge's stop, from outside.

    Attributes:
        status: The guard's mode, and after `stopped: ` the reason.
    """

    def __init__(self, node: HrlNode, namespace: str) -> None:
        self._node, prefix = node, f"/{namespace.strip('/')}".rstrip("/")
        if not re.fullmatch(r"(/[A-Za-z_]\w*)*", prefix, re.ASCII):
            raise InputError(f"--namespace: is '{namespace}'; use letters, digits and _")
        self._absent, self.status = f"no hardware bridge answered on {prefix}/guard", ""
        node.listen(String, f"{prefix}/guard", self._hear, messages.LATCHED)
        self._stop = node.create_publisher(Bool, f"{prefix}/stop", messages.LATCHED)
        self._clear: Any = node.create_client(Trigger, f"{prefix}/clear_stop")

    @property
    def is_stopped(self) -> bool:
        return self.status.startswith("stopped")

    def stop(self) -> None:
        """Returns once the bridge has stopped."""
        self._stop.publish(Bool(data=True))
        self._await(lambda: self.is_stopped)

    def clear(self) -> None:
        """Returns once the arm may move again."""
        answer = self.ask_to_clear()
        self._await(answer.done)
        if not answer.result().success:
            raise HrlError(f"the arm stays stopped: {answer.result().message}")

    def ask_to_clear(self) -> Any:
        """As `clear`, but returns the answer's future at once."""
        self._await(self._clear.service_is_ready, "name the arm's PROFILE, or check")
        return self._clear.call_async(Trigger.Request())

    def _await(self, is_done: Callable[[], object], cure: str = "check") -> None:
        if not self._node.spin_until(is_done, PATIENCE):
            raise HrlError(f"{self._absent}; {cure} --namespace and ROS_DOMAIN_ID")

    def _hear(self, message: String) -> None:
        self.status = message.data


def stop_bridge(namespace: str) -> str:
    """Stop the arm, and return the guard's status."""
    with tool_node("hrl_stop") as node:
        remote = Remote(node, namespace)
        remote.stop()
        return remote.status


def clear_stop(namespace: str, hardware: str | None) -> None:
    """End a stop: the one that a profile's arm was left with, or else a running bridge's."""
    if hardware:
        profile = wired(*load_hardware(hardware))
        with suppress(filelock.Timeout), writer_lock(profile):
            forget_stop(profile)
            return
    with tool_node("hrl_clear") as node:
        Remote(node, namespace).clear()


def clearing(setup: Setup) -> str:
    """The cure for a stop, which works whether or not the bridge is still running."""
    return f"`hrl hardware clear {setup.source}` lets it move again"
