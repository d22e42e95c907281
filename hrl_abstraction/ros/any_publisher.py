"""Hear publishers that latch and those that do not, each message once.

A latched subscription does not match a plain publisher, and a plain one misses what was latched
before it came. So there is one of each, and a latching publisher's new messages come on both.
"""

import time
from collections import deque
from collections.abc import Callable
from functools import partial

from rclpy.qos import QoSProfile

from hrl_abstraction.ros.messages import LATCHED, STREAM
from hrl_abstraction.ros.runtime import HrlNode

_HISTORY = QoSProfile(depth=STREAM.depth, durability=LATCHED.durability)
_TWIN_SECONDS = 1.0  # within which a message's second copy comes


def listen_to_anyone(node: HrlNode, kind: type, topic: str, hear: Callable[[bytes], None]) -> None:
    """Subscribe to the messages' bytes."""
    latched, plain = (deque[tuple[int, float]](maxlen=STREAM.depth) for _ in range(2))

    def hear_once(
        own: deque[tuple[int, float]], others: deque[tuple[int, float]], message: bytes
    ) -> None:
        digest, now = hash(message), time.monotonic()
        if twins := [(d, at) for d, at in others if d == digest and at > now - _TWIN_SECONDS]:
            others.remove(twins[0])
        else:
            own.append((digest, now))
            hear(message)

    node.listen(kind, topic, partial(hear_once, latched, plain), _HISTORY, raw=True)
    node.listen(kind, topic, partial(hear_once, plain, latched), STREAM, raw=True)
