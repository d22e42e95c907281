"""How long one command can stay in force. Each leaves room for that, and for braking after it."""

import math

from hrl_abstraction.hardware.setup import Setup

WRITE_PERIODS = 1.5  # the longest between two writes of a guard that is alive
WAKING_SECONDS = 0.005  # from the watchdog's deadline until its first command is out
_GRACE_SECONDS = 0.005
_WIRE_TICK = 0.001  # s


def silence(setup: Setup) -> float:
    """Seconds after a write at which the watchdog takes the arm over.

    On a serial bus it waits out the time-out, since its taking over is a stop.
    """
    if setup.profile.bus.has_port:
        return setup.timeout
    return WRITE_PERIODS * setup.period + _GRACE_SECONDS


def tick(setup: Setup) -> float:
    """Seconds between the moments at which the arm takes up a command."""
    return _WIRE_TICK if setup.profile.bus.has_port else 1 / setup.profile.rate


def longest_command(setup: Setup) -> float:
    """Seconds for which an effort acts if the bridge hangs right after sending it."""
    ticks = (silence(setup) + WAKING_SECONDS) / tick(setup)
    return math.ceil(ticks - 1e-9) * tick(setup)
