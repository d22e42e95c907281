"""An arm's stop, kept on disk so that starting the bridge again does not end it."""

from collections.abc import Iterator
from contextlib import contextmanager

from hrl_abstraction.files import write_atomically
from hrl_abstraction.hardware.guard import Guard
from hrl_abstraction.hardware.profile import HardwareProfile
from hrl_abstraction.hardware.wires import file_for

_UNENDED = "the last bridge was killed, or its computer failed"


@contextmanager
def latched(guard: Guard, profile: HardwareProfile) -> Iterator[None]:
    """Give a guard the stop that the last one left, and leave its own for the next."""
    file, latest = file_for(profile, ".stop"), ""

    def keep(reason: str) -> None:
        nonlocal latest
        latest = reason
        write_atomically(file, reason or _UNENDED)  # beforehand, as a killed process writes nothing

    if file.exists():
        guard.stop(file.read_text("utf-8") or _UNENDED)
    keep(guard.reason)
    guard.on_latch = keep
    try:
        yield
    finally:
        if not latest:
            forget_stop(profile)


def forget_stop(profile: HardwareProfile) -> None:
    """Clear the stop of an arm that has no guard."""
    file_for(profile, ".stop").unlink(missing_ok=True)
