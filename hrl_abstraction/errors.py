"""The errors that users see as one message, each with its exit status."""

import difflib
import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal

Cause = Literal["blocked start", "blocked goal", "unreachable goal", "time-out"]
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES)


class HrlError(Exception):
    """The job ran but could not finish."""

    exit_status = 1


class InputError(HrlError, ValueError):
    """Bad input. The message names the file, the field and the cure."""

    exit_status = 2


class NoRouteError(InputError):
    """There is no map, for the reason in `cause`."""

    cause: Cause


class InterruptError(HrlError):
    """The job was stopped: by Ctrl-C, by SIGTERM or from another thread."""


def suggest(name: str, known: Iterable[str]) -> str:
    """Word the cure for an unknown name: its likely spelling, or else every valid one."""
    names = list(known)
    close = difflib.get_close_matches(name, names, n=1)
    return f"did you mean '{close[0]}'?" if close else f"use one of: {', '.join(names)}"


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Put a file or a field before the message of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def is_disk_fault(error: BaseException | None) -> bool:
    """Whether a disk is full, or may not be written."""
    return isinstance(error, OSError) and error.errno in _DISK_FAULTS


@contextmanager
def telling_disk_faults() -> Iterator[None]:
    """Turn one into a message."""
    try:
        yield
    except OSError as error:
        if not is_disk_fault(error):
            raise
        cure = "make room or allow writing, and try again"
        raise HrlError(f"{error.filename or 'disk'}: {error.strerror}; {cure}") from None
