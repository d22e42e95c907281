"""Start and end sooner, in a process that is ours alone."""

import atexit
import gc
import os

_YOUNG_OBJECTS = 20_000  # between two collections; Python's own 700 suits no large library


def start_quickly() -> None:
    """Call before the imports, a third of whose time went on looking for garbage among them."""
    gc.set_threshold(_YOUNG_OBJECTS)
    atexit.register(gc.freeze)  # the system frees the memory sooner
    os.environ.setdefault("MUJOCO_GL", "disable")  # nothing here draws with it
