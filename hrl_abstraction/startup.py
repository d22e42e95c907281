"""Start and end sooner, in a process that is ours alone.

Python looks for garbage all through the imports and again at the exit, which takes a third of both.
"""

import atexit
import gc
import importlib
import os
import sys

from hrl_abstraction.errors import InputError
from hrl_abstraction.extras import telling_missing_extras

_YOUNG_OBJECTS = 20_000  # between two collections, in place of 700


def start_quickly() -> None:
    """For a process that imports as it goes, and has no deadline to keep."""
    gc.set_threshold(_YOUNG_OBJECTS)
    atexit.register(gc.freeze)
    os.environ.setdefault("MUJOCO_GL", "disable")  # nothing here draws with it


def start_node(module: str) -> int:
    """Import a node's module and run its `main`. Collections are as short as ever once it runs."""
    gc.disable()
    try:
        with telling_missing_extras():
            main = importlib.import_module(module).main
    except InputError as error:
        print(f"hrl: {error}", file=sys.stderr)
        return error.exit_status
    gc.freeze()
    gc.enable()
    return int(main())


if __name__ == "__main__":
    sys.exit(start_node(sys.argv[1]))
