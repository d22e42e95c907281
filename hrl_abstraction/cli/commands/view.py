"""`hrl view`."""

import argparse
import contextlib
import signal

from hrl_abstraction.cli import options
from hrl_abstraction.errors import InputError

_LAST_PORT = 60_000  # viser tries the next thousand if one is taken


def register(commands: options.Commands) -> None:
    """Add the command."""
    summary = "show a scene or a run in a browser, and drag its goal and obstacles"
    parser = options.add_command(commands, "view", summary, _view)
    parser.add_argument("what", metavar="SCENARIO|RUN", help="a name, a file, a run or an episode")
    parser.add_argument("--port", type=int, default=8080, help="on 127.0.0.1; or the next one free")


def _view(given: argparse.Namespace) -> int:
    if not 1024 <= given.port <= _LAST_PORT:
        raise InputError(f"--port: is {given.port}; give one from 1024 to {_LAST_PORT}")
    from hrl_abstraction.experiments.live.replay import load_replay
    from hrl_abstraction.experiments.view.live import LiveView

    server = LiveView(*load_replay(given.what), given.port).server
    print(f"open http://127.0.0.1:{server.get_port()}; Ctrl-C ends it", flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        signal.pause()
    server.stop()
    return 0
