"""A gripper: whatever drives its fingers, their position alone says how a grip has gone."""

import time
from collections.abc import Callable
from typing import Protocol

from hrl_abstraction.hardware.device import DeviceError
from hrl_abstraction.hardware.profile import GripperProfile

# As shares of the stroke, which runs from 0 where the fingers are closed to 1:
_SHUT, _OPEN = 0.03, 0.9
_MOTION = 0.02  # less than this is noise
_STALL_SECONDS = 0.3


class Fingers(Protocol):
    """Making them is the preflight check, which moves nothing. Positions are the device's own."""

    def send(self, position: float) -> None:
        """Go there, or push towards there. It may be said again and again."""

    def read(self) -> float | None:
        """Where they are, if that has been heard since the last call."""


class Grip:
    """One closing or opening. Call `update` once in each period until it returns True.

    Args:
        must_be_empty: Refuse to open fingers that stand as if something were between them.
    """

    def __init__(
        self,
        fingers: Fingers,
        profile: GripperProfile,
        closes: bool,
        must_be_empty: bool = False,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._fingers, self._profile, self._clock = fingers, profile, clock
        self._closes, self._must_be_empty = closes, must_be_empty
        self._deadline = clock() + profile.timeout
        self._share: float | None = None  # as of its last motion
        self.has_moved, self._still_since = False, clock()
        fingers.read()  # which may be old

    def update(self) -> bool:
        """Whether it is done. Raises DeviceError."""
        profile, now = self._profile, self._clock()
        if now > self._deadline:
            raise DeviceError(f"{self._lateness()} in {profile.timeout:g} s; see its driver")
        if (position := self._fingers.read()) is None:
            return False
        share = (position - profile.closed) / (profile.open - profile.closed)
        if self._share is None:
            if self._must_be_empty and _SHUT < share < _OPEN:
                raise DeviceError(
                    "the gripper is partly closed, and may drop something; empty it, and open it"
                )
            self._share = share
        elif abs(share - self._share) > _MOTION:
            self._share, self.has_moved, self._still_since = share, True, now
        if not self.has_moved:  # a servo answers no write, so one may have been lost
            self._fingers.send(profile.closed if self._closes else profile.open)
        is_still = now > self._still_since + _STALL_SECONDS
        if not self._closes:
            return is_still and share >= _OPEN
        if share <= _SHUT:
            raise DeviceError("the gripper has closed on nothing; is the object in its place?")
        return is_still and self.has_moved

    def _lateness(self) -> str:
        if self._share is None:
            return "the gripper gave no position"
        return f"the gripper did not {'close' if self._closes else 'open'}"
