"""Connect a guard to the arm that a profile describes, and leave that arm at rest."""

import gc
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from hrl_abstraction.hardware.device import Device, DeviceError
from hrl_abstraction.hardware.dynamixel import DynamixelBus
from hrl_abstraction.hardware.guard import Guard
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.ros.hardware.controller import ForwardController
from hrl_abstraction.ros.hardware.joint_topics import JointTopics
from hrl_abstraction.ros.hardware.preflight import PATIENCE
from hrl_abstraction.ros.hardware.turn import turn
from hrl_abstraction.ros.hardware.watchdog import WatchedController
from hrl_abstraction.ros.runtime import HrlNode

_PARKING_SECONDS = 3.0


@contextmanager
def connect(node: HrlNode, setup: Setup) -> Iterator[Guard]:
    """Pass the preflight check, and give a guard that has read the arm and sent it nothing."""
    with closing(_device(node, setup)) as device:
        guard, deadline = Guard(setup, device), time.monotonic() + PATIENCE
        while guard.is_blind:
            turn(node, guard)
            if time.monotonic() > deadline:
                raise DeviceError(f"{setup.path}: the arm's states have stopped; see its driver")
        gc.freeze()  # a full collection would otherwise take as long as the time-out
        try:
            yield guard
        finally:
            guard.stop("the bridge is ending")
            deadline = time.monotonic() + _PARKING_SECONDS
            while not (guard.is_at_rest or guard.is_blind or time.monotonic() > deadline):
                turn(node, guard)
            if setup.profile.if_bridge_dies != "watchdog":  # which takes the arm over
                with suppress(DeviceError):
                    guard.leave_safely()


def _device(node: HrlNode, setup: Setup) -> Device:
    match setup.profile.interface, setup.profile.if_bridge_dies:
        case "dynamixel", _:
            return DynamixelBus(setup)
        case "joint_topics", _:
            return JointTopics(node, setup)
        case _, "watchdog":
            return WatchedController(node, setup)
    return ForwardController(node, setup)
