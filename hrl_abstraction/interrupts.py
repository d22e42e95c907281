"""Turn Ctrl-C and SIGTERM into a request that long loops honour at a safe point."""

import atexit
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

stop_requested = threading.Event()
_GRACE_SECONDS = 1.8


@contextmanager
def deferred_interrupts() -> Iterator[None]:
    """Within the block, SIGINT and SIGTERM only set `stop_requested`: poll it, save, and return.

    Repeats change nothing, since a terminal and a launcher both deliver the same Ctrl-C.
    Outside the main thread, where Python delivers no signals, the block runs as it is.
    """
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    previous = {n: signal.signal(n, lambda *_: stop_requested.set()) for n in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def end_soon_after_interrupts() -> Callable[[int], None]:
    """From now on, end the process within two seconds of SIGINT or SIGTERM, whatever it is doing.

    Python runs no handler until compiled code returns, so a thread hears the signal instead.
    Stored results survive that, as they do kill -9. A process that drives an arm must not call it.

    Returns a function to tell the exit status to, once the command has one.
    """
    statuses, was_interrupted = [1], threading.Event()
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
