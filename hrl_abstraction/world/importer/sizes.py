"""Catch lengths in millimetres, by comparing them with the arm's own."""

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.quantities import in_metres

LONGEST_LINK = 10.0  # m
_SHORT_ARM = 0.6  # m; a tip on the last joint's axis says little about a short arm's size
_OUTSIZED = 5  # arm lengths


def is_outsized(metres: float, arm_length: float) -> bool:
    """Whether no part of an arm this long can measure so much."""
    return metres > _OUTSIZED * max(arm_length, _SHORT_ARM)


def check_length(field: str, lengths: Floats, arm_length: float) -> None:
    """Raise an InputError if they cannot be in metres."""
    if is_outsized(largest := np.abs(lengths).max(), arm_length):
        raise InputError(
            f"{field}: is {largest:g} m on an arm of {arm_length:.2g} m; {in_metres(lengths)}"
        )
