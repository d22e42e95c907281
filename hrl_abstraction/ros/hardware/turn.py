"""One turn of the loop that keeps a guard running."""

import time

from hrl_abstraction.hardware.guard import Guard
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.world.plant import ArmState

_LONGEST_WAIT = 0.02  # s


def turn(node: HrlNode, guard: Guard, catches_up: bool = False) -> ArmState | None:
    """`await_event`, and update the guard. Returns any new state.

    Args:
        catches_up: Take all events that are waiting instead. A loop that is short of time finds a
            new state at each turn, and would leave the other messages ever further behind.
    """
    if catches_up:
        node.catch_up()
    else:
        await_event(node, guard)
    return guard.update()


def await_event(node: HrlNode, guard: Guard) -> None:
    """Run a callback, or wait until the guard is due.

    Unlike the node's own waits it goes on after Ctrl-C, since the arm must still be braked.
    """
    assert node.executor is not None
    node.executor.spin_once(min(max(guard.due - time.monotonic(), 0.0), _LONGEST_WAIT))
