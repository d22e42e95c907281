"""Turn Ctrl-C and SIGTERM into a request that long loops honour at a safe point."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

stop_requested = threading.Event()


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
