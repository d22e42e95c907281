"""The contacts that the model finds along an arm's measured motion. It has no touch sensor."""

import math

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.traffic import Traffic
from hrl_abstraction.world.collision import Collider

_FREE = 0.001  # m from a contact, at which it has ended
_NOISE_SECONDS = 0.15  # that a contact must last in a stream of scenes, any of which may be off


class Contacts:
    """Show it each step of the motion.

    Attributes:
        is_touching: Whether the last step touched anything.
        present: What touches what, from when that is certain until the arm is free again.
    """

    def __init__(self) -> None:
        self.is_touching, self._free_at = False, -math.inf
        self.present: str | None = None

    def see(self, swept: Floats, collider: Collider, traffic: Traffic, now: float) -> bool:
        """Take the poses at a step's two ends, and say whether a contact has become `present`."""
        scenes = [(collider, swept), *traffic.where_seen(swept)]
        touched = [(it, rows) for it, rows in scenes if it.touches(rows[None])[0]]
        self.is_touching = bool(touched)
        if not touched:
            self._free_at = now
            if self.present and not any(it.contact_at(rows[-1], _FREE) for it, rows in scenes):
                self.present = None
            return False
        may_be_noise = traffic.is_streaming(now) and not collider.at_stop(swept).any()
        if self.present or (may_be_noise and now < self._free_at + _NOISE_SECONDS):
            return False
        it, rows = touched[0]
        self.present = it.first_contact(rows) or "the arm touches something"
        return True
