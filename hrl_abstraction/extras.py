"""The libraries that only some jobs need, and how to get one that is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from hrl_abstraction.errors import InputError

EXTRAS = {
    "casadi": ("optimize", "casadi"),
    "distributed": ("cluster", "dask[distributed]"),
    "onnx": ("export", "onnx"),
    "pinocchio": ("adapt", "pin"),
    "viser": ("view", "viser"),
}
"""By module, our extra that has it and its name for pip."""


@contextmanager
def telling_missing_extras() -> Iterator[None]:
    """Turn the failed import of one into a message."""
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name not in EXTRAS:
            raise
        extra, package = EXTRAS[error.name]
        raise InputError(
            f"{error.name} is not installed; run `pip install '{package}'`, "
            f"or install this package with its extra [{extra}]"
        ) from None
