"""A second process that has Dynamixel X servos hold the arm if the bridge is killed or hangs.

Their own watchdog only stops the current, and the arm would fall. The bridge writes a byte down a
pipe before each write, as even the first switches the torque off. The process answers with one when
it takes the bus, and when it leaves it.
"""

import json
import os
import select
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from hrl_abstraction.hardware.device import DeviceError
from hrl_abstraction.hardware.servos import xmodes
from hrl_abstraction.hardware.servos.chain import Chain
from hrl_abstraction.hardware.servos.port import SerialPort

_TAKEN, _LEFT = b"<", b">"
_STARTING_SECONDS, _ENDING_SECONDS = 60.0, 3.0
_HEARD, _SAID = 0, 1  # its standard input and output


class Watchdog:
    """The bridge's end of the pipes. `caps` are as `xmodes.hold` takes them.

    Attributes:
        on_hold: Called when `has_the_bus` finds that it has held the arm, or is doing so.
    """

    def __init__(self, port: Path, baud_rate: int, timeout: float, caps: dict[int, int]) -> None:
        arguments = json.dumps([str(port), baud_rate, timeout, list(caps.items())])
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,  # out of reach of what ends the bridge's process group
        )
        assert self._process.stdin and self._process.stdout
        self._pipe, self._answers, self._said = self._process.stdin, self._process.stdout, b""
        self.has_died = False
        self.on_hold: Callable[[], None] = lambda: None
        os.set_blocking(self._pipe.fileno(), False)
        if self._last_said(_STARTING_SECONDS) != _LEFT:
            self._process.kill()
            raise DeviceError("if_bridge_dies: the watchdog did not start")

    @property
    def has_the_bus(self) -> bool:
        return self._last_said(0.0) == _TAKEN

    def feed(self) -> None:
        try:
            self._pipe.write(b".")
        except OSError:
            self.has_died = True

    def close(self) -> None:
        """It has the servos hold the arm, if it was fed, and ends."""
        self._pipe.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_ENDING_SECONDS)
        self._answers.close()

    def _last_said(self, seconds: float) -> bytes:
        if select.select([self._answers], [], [], seconds)[0]:
            if _TAKEN in (words := self._answers.read(4096)):
                self.on_hold()
            self._said = words[-1:]
        return self._said


def _watch(chain: Chain, timeout: float, caps: dict[int, int]) -> None:
    is_driven, has_ended = False, False
    _say(_LEFT)
    while not has_ended:
        is_heard = bool(select.select([_HEARD], [], [], timeout)[0])
        has_ended = is_heard and not os.read(_HEARD, 4096)
        is_fed = is_heard and not has_ended
        if is_driven and not is_fed:
            _say(_TAKEN)
            try:
                xmodes.hold(chain, caps)
            except DeviceError as error:
                print(f"watchdog: the arm is not held: {error}", file=sys.stderr)
            _say(_LEFT)
        is_driven = is_fed


def _say(word: bytes) -> None:
    with suppress(BrokenPipeError):  # the bridge is dead
        os.write(_SAID, word)


if __name__ == "__main__":
    path, baud_rate, timeout, pairs = json.loads(sys.argv[1])
    port, caps = SerialPort(Path(path), baud_rate, is_shared=True), dict(pairs)
    _watch(Chain(port, xmodes.protocol2(port), list(caps)), timeout, caps)
