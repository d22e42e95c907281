"""Turn Ctrl-C and SIGTERM into a request that long loops honour at a safe point."""

import atexit
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from hrl_abstraction.errors import InterruptError

_GRACE_SECONDS = 1.8
_is_command = threading.Event()  # the process is `hrl` itself, and no user's program


class _StopRequest(threading.local):
    """One event for the whole process, but for a thread that is within `own_stop`."""

    event = threading.Event()
    signal_number: int | None = None

    def is_set(self) -> bool:
        return self.event.is_set()

    def set(self) -> None:
        self.event.set()

    def wait(self, seconds: float | None = None) -> bool:
        return self.event.wait(seconds)

    def hear(self, number: int, frame: object) -> None:
        self.signal_number = number
        self.set()


stop_requested = _StopRequest()


@contextmanager
def deferred_interrupts() -> Iterator[None]:
    """Within the block, SIGINT and SIGTERM only set `stop_requested`: poll it, save, and return.

    Repeats change nothing, since a terminal and a launcher both deliver the same Ctrl-C.
    Outside the main thread, where Python delivers no signals, the block runs as it is.
    """
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    previous = {n: signal.signal(n, stop_requested.hear) for n in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextmanager
def own_stop(cancel: threading.Event | None = None) -> Iterator[None]:
    """For a call from a user's program: a stop reaches no other thread, and no later call.

    A signal that was deferred is raised again at the end, so the program treats it as it would any.
    """
    outer = stop_requested.event, stop_requested.signal_number
    stop_requested.event, stop_requested.signal_number = cancel or threading.Event(), None
    try:
        yield
    finally:
        heard = stop_requested.signal_number
        stop_requested.event, stop_requested.signal_number = outer
        if heard and not _is_command.is_set():
            signal.raise_signal(heard)


@contextmanager
def taking_turns(lock: "threading.RLock") -> Iterator[None]:
    """Hold a lock, unless a stop is requested while another thread has it."""
    while not lock.acquire(timeout=0.1):
        if stop_requested.is_set():
            raise InterruptError("stopped while waiting for another thread")
    try:
        yield
    finally:
        lock.release()


def end_soon_after_interrupts() -> Callable[[int], None]:
    """From now on, end the process within two seconds of SIGINT or SIGTERM, whatever it is doing.

    Python runs no handler until compiled code returns, so a thread hears the signal instead.
    Stored results survive that, as they do kill -9. A process that drives an arm must not call it.

    Returns a function to tell the exit status to, once the command has one.
    """
    statuses, was_interrupted = [1], threading.Event()
    _is_command.set()
    heard, sent = os.pipe()
    os.set_blocking(sent, False)
    signal.set_wakeup_fd(sent, warn_on_full_buffer=False)

    def end_after_grace() -> None:
        while os.read(heard, 1)[0] not in (signal.SIGINT, signal.SIGTERM):
            pass
        was_interrupted.set()
        time.sleep(_GRACE_SECONDS)
        if threading.main_thread().is_alive():  # or else it has had its say, and is shutting down
            with suppress(OSError):  # Ctrl-C also ends whatever reads the pipe
                os.write(2, b"hrl: interrupted; --resume goes on from a run's last save\n")
        os._exit(statuses[-1])

    @atexit.register
    def skip_teardown() -> None:
        """Unloading PyTorch takes a second, during which no thread runs."""
        if was_interrupted.is_set():
            with suppress(OSError):
                sys.stdout.flush()
            os._exit(statuses[-1])

    threading.Thread(target=end_after_grace, daemon=True).start()
    return statuses.append
