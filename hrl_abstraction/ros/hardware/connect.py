"""Connect a guard to the arm that a profile describes, and leave that arm at rest."""

import gc
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import filelock

from hrl_abstraction.errors import InputError, naming
from hrl_abstraction.hardware.device import Device, DeviceError
from hrl_abstraction.hardware.guard import Guard
from hrl_abstraction.hardware.latch import latched
from hrl_abstraction.hardware.profile import EMULATED, load_hardware
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.hardware.wires import stand_in_lock, wire_of, wired, writer_lock
from hrl_abstraction.ros.hardware.preflight import PATIENCE
from hrl_abstraction.ros.hardware.turn import turn
from hrl_abstraction.ros.runtime import HrlNode

_PARKING_SECONDS = 3.0


@contextmanager
def connect(node: HrlNode, setup: Setup) -> Iterator[Guard]:
    """Pass the preflight check, and give a guard that has read the arm and sent it nothing."""
    if not setup.profile.emulated:
        _refuse_during_rehearsal(setup)
    with _sole_writer(setup), closing(_device(node, setup)) as device:
        guard, deadline = Guard(setup, device), time.monotonic() + PATIENCE
        while guard.is_blind:
            turn(node, guard)
            if time.monotonic() > deadline:
                raise DeviceError(f"{setup.path}: the arm's states have stopped; see its driver")
        gc.freeze()  # a full collection would otherwise take as long as the time-out
        with latched(guard, setup.profile):
            try:
                yield guard
            finally:
                _leave(node, setup, guard)


def _leave(node: HrlNode, setup: Setup, guard: Guard) -> None:
    guard.park()
    deadline = time.monotonic() + _PARKING_SECONDS
    while not (guard.is_at_rest or guard.is_blind or time.monotonic() > deadline):
        turn(node, guard)
    if setup.profile.if_bridge_dies != "watchdog":  # which takes the arm over
        with suppress(DeviceError):
            guard.helm.leave_safely()


@contextmanager
def _sole_writer(setup: Setup) -> Iterator[None]:
    """Two guards in different namespaces would fight over one arm."""
    try:
        claim = writer_lock(setup.profile).acquire()
    except filelock.Timeout:
        wire = wire_of(setup.profile)
        raise DeviceError(
            f"{setup.path}: a bridge or a check uses {wire} already; end it"
        ) from None
    with claim:
        yield


def _refuse_during_rehearsal(setup: Setup) -> None:
    """Whoever has started a stand-in means to drive that, and has left out the prefix."""
    rehearsal = f"{EMULATED}{setup.path}"
    try:
        with stand_in_lock(wired(*load_hardware(rehearsal))):
            return
    except filelock.Timeout:
        raise InputError(
            f"{setup.path}: is the real arm's, and its stand-in is running; name {rehearsal} to "
            "rehearse, or end the stand-in"
        ) from None


def _device(node: HrlNode, setup: Setup) -> Device:
    bus = setup.profile.bus
    with naming(f"{setup.path}: interface"):
        make = bus.device_maker()
    device = make(setup) if bus.has_port else make(node, setup)
    if seconds := getattr(device, "reading_seconds", None):
        spent = f"{1000 * seconds:.1f} ms of each {1000 * setup.period:g}"
        node.get_logger().info(f"reading the servos takes {spent}")
    return device
