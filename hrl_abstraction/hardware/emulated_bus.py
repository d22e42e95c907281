"""Stand-in servos on a pseudo-terminal, in real time."""

import math
import os
import pkgutil
import select
import time
import tty
from collections.abc import Callable
from contextlib import ExitStack, suppress

from hrl_abstraction.errors import InputError
from hrl_abstraction.hardware.servos.emulated.gripper import EmulatedGripperServo
from hrl_abstraction.hardware.servos.emulated.servos import STEP, EmulatedServos
from hrl_abstraction.hardware.setup import Setup

_LONGEST_CATCH_UP = 0.05  # s; after a longer stall, the rest of it is not simulated


class EmulatedBus:
    """An emulated profile's `port` becomes a link to the pseudo-terminal, until `close`.

    Attributes:
        noise: Applied to everything on the wire, in both directions.
    """

    def __init__(self, setup: Setup) -> None:
        if (emulator := setup.profile.bus.emulator) is None:
            raise InputError(f"{setup.path}: interface: has no emulator; try it on the arm")
        self.servos: EmulatedServos = pkgutil.resolve_name(emulator)(setup)
        self.noise: Callable[[bytes], bytes] = lambda data: data
        self.servos.noise = lambda data: self.noise(data)
        self.arm, self.goals_heard_at = self.servos.arm, -math.inf
        self._listeners = [self.servos]
        if setup.profile.gripper:
            self._listeners.append(servo := EmulatedGripperServo(setup, self.servos))
            self.gripper = servo.gripper
        self._setup, self._stepped_at = setup, time.monotonic()
        self._open()

    def spin_once(self) -> None:
        """Move the arm on, and answer what has come, waiting a few milliseconds for it."""
        is_asked = select.select([self._wire], [], [], STEP)[0]
        self._stepped_at = max(self._stepped_at, time.monotonic() - _LONGEST_CATCH_UP)
        while self._stepped_at + STEP <= time.monotonic():
            self._stepped_at += STEP
            for servos in self._listeners:
                servos.step()
        if is_asked:
            goals = self.servos.goals_heard
            with suppress(BlockingIOError):  # nobody is reading
                heard = os.read(self._wire, 4096)
                os.write(self._wire, b"".join(servos.hear(heard) for servos in self._listeners))
            if self.servos.goals_heard > goals:
                self.goals_heard_at = time.monotonic()

    def close(self) -> None:
        self._cleanup.close()

    def _open(self) -> None:
        assert self._setup.profile.emulated, "a real arm's port must not be replaced"
        port = self._setup.port
        with ExitStack() as cleanup:
            self._wire, terminal = os.openpty()
            for descriptor in (self._wire, terminal):
                cleanup.callback(os.close, descriptor)
            tty.setraw(terminal)
            os.set_blocking(self._wire, False)
            port.unlink(missing_ok=True)
            # Not by its name, which another terminal would get if this process were killed.
            port.symlink_to(f"/proc/{os.getpid()}/fd/{terminal}")
            cleanup.callback(port.unlink)
            self._cleanup = cleanup.pop_all()
