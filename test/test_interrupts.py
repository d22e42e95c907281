"""Ctrl-C and SIGTERM end a command soon, wherever they find it."""

import signal
import subprocess
import sys

import pytest

STUCK = """
import hashlib
from hrl_abstraction.interrupts import deferred_interrupts, end_soon_after_interrupts

end_soon_after_interrupts()
with deferred_interrupts():
    print("working", flush=True)
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)  # many minutes in one call
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_compiled_code_does_not_hold_up_the_end(stop):
    command = [sys.executable, "-c", STUCK]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            process.send_signal(stop)
            errors = process.communicate(timeout=3)[1]  # a second is for a busy computer
        finally:
            process.kill()
    assert (process.returncode, errors.count(b"\n")) == (1, 1)
    assert b"interrupted" in errors


SLOW_TO_UNLOAD = """
import time
from hrl_abstraction.interrupts import *

class Library:
    def __del__(self, sleep=time.sleep):
        sleep(600)

library, exit_with = Library(), end_soon_after_interrupts()
with deferred_interrupts():
    print("working", flush=True)
    stop_requested.wait()
    time.sleep(0.2)
print("saved")
exit_with(3)
"""


def test_a_command_that_has_had_its_say_does_not_wait_for_python_to_unload():
    with subprocess.Popen(
        [sys.executable, "-c", SLOW_TO_UNLOAD], stdout=subprocess.PIPE
    ) as process:
        try:
            process.stdout.readline()
            process.terminate()
            said = process.communicate(timeout=30)[0]
        finally:
            process.kill()
    assert (process.returncode, said) == (3, b"saved\n")
