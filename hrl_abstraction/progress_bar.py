"""A progress bar that also reads well in a log."""

import sys
import threading
from typing import Any

from tqdm import tqdm

tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a killed worker would leak


def progress_bar(
    title: str, total: int, done: int = 0, show: bool = True, unit: str = "step"
) -> Any:
    """A tqdm bar. Off a terminal it prints a line now and then: `ros2 launch` shows only lines."""
    in_log = {"mininterval": 5.0, "bar_format": "{l_bar}{bar}{r_bar}\n"}
    return tqdm(
        desc=title,
        total=total,
        initial=done,
        unit=unit,
        unit_scale=total >= 10_000,
        miniters=0,
        disable=not show,
        **({} if sys.stderr.isatty() else in_log),
    )
