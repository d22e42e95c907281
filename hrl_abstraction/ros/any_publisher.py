"""Hear publishers that latch and those that do not, each message once.

A latched subscription does not match a plain publisher, and a plain one misses what was latched
before it came. So there is one of each, and a latching publisher's new messages come on both.
"""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from rclpy.qos import QoSProfile

from hrl_abstraction.ros.messages import LATCHED, STREAM
from hrl_abstraction.ros.runtime import HrlNode

Item = TypeVar("Item")
_HISTORY = QoSProfile(depth=STREAM.depth, durability=LATCHED.durability)
_TWIN_SECONDS = 1.0  # within which a message's second copy comes


class Inbox(Generic[Item]):
    """Hands on together all that has come in a row, so that a busy node builds no queue.

    Its turn is behind the events that are waiting, which in an idle node is at once.
    """

    def __init__(self, node: HrlNode, take: Callable[[list[Item]], None]) -> None:
        self._node, self._take, self._items = node, take, list[Item]()

    def put(self, item: Item) -> None:
        if not self._items:
            self._node.soon(self.hand_on)
        self._items.append(item)

    def hand_on(self) -> None:
        """Now, if there is anything."""
        items, self._items = self._items, []
        if items:
            self._take(items)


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
