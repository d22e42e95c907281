"""What the guard needs to know of each kind of drive: how to clamp, brake and hold it.

Poses, speeds and commands are (joints,) arrays.
"""

from hrl_abstraction.hardware.control.effort import EffortControl
from hrl_abstraction.hardware.control.position import PositionControl

__all__ = ["EffortControl", "PositionControl"]
