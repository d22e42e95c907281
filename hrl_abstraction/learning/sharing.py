"""Stable-Baselines3 seeds and draws from global generators, which a user's program shares."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from hrl_abstraction.interrupts import taking_turns

_GENERATORS = threading.RLock()


@contextmanager
def torch_to_ourselves() -> Iterator[None]:
    """Trainings in one process take turns, and each leaves those generators as it found them."""
    with taking_turns(_GENERATORS), torch.random.fork_rng(devices=[]), torch.enable_grad():
        threads, pythons = torch.get_num_threads(), random.getstate()
        numpys = np.random.get_state()  # noqa: NPY002
        torch.set_num_threads(1)  # the networks are too small to gain, and results would vary
        try:
            yield
        finally:
            torch.set_num_threads(threads)
            random.setstate(pythons)
            np.random.set_state(numpys)  # noqa: NPY002
