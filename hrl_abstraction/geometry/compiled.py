"""How functions are compiled."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from hrl_abstraction.geometry.kept import kept_on_disk

Function = TypeVar("Function", bound=Callable[..., Any])
Record = Any
"""A row of a structured array, whose fields compiled code reads as attributes."""

FLOAT, INT, FLAG = numba.float64, numba.int64, numba.boolean
FLOATS, FLOATS_2D, FLOATS_3D = FLOAT[::1], FLOAT[:, ::1], FLOAT[:, :, ::1]
INTS, FLAGS = INT[::1], FLAG[::1]
SINGLE, SINGLES, SINGLES_2D = numba.float32, numba.float32[::1], numba.float32[:, ::1]

_OPTIONS = {"error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}
_INNER = _OPTIONS | {"no_cpython_wrapper": True}


def inlined(function: Function) -> Function:
    """A small step, for compiled callers only. It allocates nothing."""
    return cast(
        Function, _for_any_value(numba.njit(function, forceinline=True, _nrt=False, **_INNER))
    )


def compiled(function: Function) -> Function:
    """For compiled callers only. It allocates nothing, so it need not count references."""
    return cast(Function, _for_any_value(numba.njit(function, _nrt=False, **_INNER)))


def allocating(function: Function) -> Function:
    """For compiled callers only. It may make arrays."""
    return cast(Function, _for_any_value(numba.njit(function, **_INNER)))


def entry(*argument_types: Any) -> Callable[[Function], Function]:
    """What Python calls. It is ready once imported, so that no control loop waits for it."""

    def prepare(function: Function) -> Function:
        dispatcher = numba.njit(function, nogil=True, **_OPTIONS)
        with kept_on_disk(dispatcher), event.install_listener("numba:compile", _Notice(function)):
            dispatcher.compile(argument_types)
        dispatcher.disable_compile()
        return cast(Function, dispatcher)

    return prepare


def table_of(record: Any) -> Any:
    """The Numba type of a structured array."""
    return numba.from_dtype(record)[::1]


def _for_any_value(dispatcher: Any) -> Any:
    """Numba would compile a function anew for each constant that it is called with."""
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, named: template(
        tuple(map(numba.types.unliteral, given)), named
    )
    return dispatcher


class _Notice(event.Listener):  # type: ignore[misc]
    """Says why the start is slow."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func is self._function:
            print(f"compiling {self._function.__name__}, this once", file=sys.stderr, flush=True)

    def on_end(self, ended: Any) -> None:
        pass
