"""The quick answer to whether a path has room, which is the usual one."""

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.compiled import FLOAT, FLOATS_2D, entry
from hrl_abstraction.geometry.model import MODEL, WORK, Model, Work
from hrl_abstraction.geometry.sweeps import sweep


@entry(MODEL, WORK, FLOATS_2D, FLOAT)
def is_wide_open(model: Model, work: Work, path: Floats, margin: float) -> bool:
    """Whether a path is sure to keep a margin all along. One that keeps twice that always is."""
    blocked = np.zeros(len(path) - 1, np.bool_)
    return not sweep(model, work, path[:-1], path[1:], margin, 2 * margin, blocked, True)
