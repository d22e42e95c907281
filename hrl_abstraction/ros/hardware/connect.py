"""Connect a guard to the arm that a profile describes, and leave that arm at rest."""

import gc
import os
import pkgutil
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import filelock

from hrl_abstraction.hardware.device import Device, DeviceError
from hrl_abstraction.hardware.guard import Guard
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.ros.hardware.preflight import PATIENCE
from hrl_abstraction.ros.hardware.turn import turn
from hrl_abstraction.ros.runtime import HrlNode

_PARKING_SECONDS = 3.0


@contextmanager
def connect(node: HrlNode, setup: Setup) -> Iterator[Guard]:
    """Pass the preflight check, and give a guard that has read the arm and sent it nothing."""
    with _sole_writer(node, setup), closing(_device(node, setup)) as device:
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


@contextmanager
def _sole_writer(node: HrlNode, setup: Setup) -> Iterator[None]:
    """Two guards in different namespaces would fight over one arm."""
    profile, domain = setup.profile, node.context.get_domain_id()
    topic = min(profile.addresses) if profile.is_replay else profile.commands_topic
    wire = setup.port.resolve() if profile.bus.has_port else topic
    name = f"hrl-{os.getuid()}-{domain}-arm{zlib.crc32(str(wire).encode())}.lock"
    try:
        claim = filelock.FileLock(Path(tempfile.gettempdir(), name)).acquire(timeout=0)
    except filelock.Timeout:
        raise DeviceError(
            f"{setup.path}: a bridge or a check uses {wire} already; end it"
        ) from None
    with claim:
        yield


def _device(node: HrlNode, setup: Setup) -> Device:
    bus = setup.profile.bus
    make = pkgutil.resolve_name(bus.device)
    return make(setup) if bus.has_port else make(node, setup)
