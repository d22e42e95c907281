"""The libraries that only some jobs need, and how to get one that is missing."""

import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager

from hrl_abstraction.errors import InputError

CURES = {
    "casadi": "run `pip install casadi`, which is the extra [optimize]",
    "distributed": "run `pip install 'dask[distributed]'`, which is the extra [cluster]",
    "onnx": "run `pip install onnx onnxruntime`, which are the extra [export]",
    "onnxruntime": "run `pip install onnxruntime`, which is in the extra [export]",
    "pinocchio": "run `pip install pin`, which is the extra [adapt]",
    "psutil": "run `pip install psutil`",
    "rclpy": "source ROS 2, or run `pip install '.[ros]'` in the checkout",
    "rosbags": "run `pip install rosbags`, which is the extra [bag]",
    "viser": "run `pip install viser`, which is the extra [view]",
}


def require(module: str) -> None:
    """Raise an InputError if it is missing, for a job that would find out only later."""
    if not importlib.util.find_spec(module):
        raise _missing(module)


@contextmanager
def telling_missing_extras() -> Iterator[None]:
    """Turn the failed import of one into a message."""
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name not in CURES:
            raise
        raise _missing(error.name) from None


def _missing(module: str) -> InputError:
    return InputError(f"{module} is not installed; {CURES[module]}")
