"""Switch Dynamixel X servos on, in the mode that is wanted. Each step is read back."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import dynamixel_sdk
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.device import DeviceError
from hrl_abstraction.hardware.servos.chain import TRIES, Chain, Packets
from hrl_abstraction.hardware.servos.port import Port
from hrl_abstraction.hardware.servos.tables import Register, through, xseries


def protocol2(port: Port) -> Packets:
    """The maker's SDK on this port."""
    sdk = dynamixel_sdk.PacketHandler(2.0)
    together = partial(sdk.syncReadTx, port, fast_option=False), partial(sdk.readRx, port)
    return Packets(partial(sdk.readTxRx, port), partial(sdk.syncWriteTxOnly, port), together)


def engage(chain: Chain, mode: int, goals: Mapping[Register, Floats | float]) -> None:
    """Have the servos follow these goals, with their bus watchdog off. Raises DeviceError."""
    _set_mode(chain, mode)
    chain.ensure(goals)  # before the torque, as a change of mode has asked for full current
    chain.ensure({xseries.TORQUE: 1})


def hold(chain: Chain, caps: Mapping[int, int]) -> None:
    """Leave the servos holding the arm by themselves, with their bus watchdog off.

    Those that answer come first, as a broken cable must not drop the rest. Raises DeviceError.

    Args:
        caps: The most current that each may take, by id. Empty for an arm driven by position.
    """
    left = chain.ids
    for _ in range(TRIES):
        if awake := [servo for servo in left if chain.answers(servo, xseries.MODE.span)]:
            with suppress(DeviceError):
                _hold_all(chain.only(awake), caps)
                left = [servo for servo in left if servo not in awake]
    if left:
        raise DeviceError(f"servo {left[0]} does not answer, or does not switch on")


def _hold_all(chain: Chain, caps: Mapping[int, int]) -> None:
    _set_mode(chain, xseries.BY_CAPPED_POSITION if caps else xseries.BY_POSITION)
    if caps:
        chain.ensure({xseries.GOAL_CURRENT: np.array([caps[servo] for servo in chain.ids])})
    chain.fetch(xseries.TORQUE.span)
    if not chain.column(xseries.TORQUE).all():
        chain.fetch(through(xseries.MOST, xseries.LEAST))
        chain.fetch(xseries.POSITION.span)  # only now, as the mode may wrap it
        here, least, most = map(chain.column, (xseries.POSITION, xseries.LEAST, xseries.MOST))
        chain.ensure({xseries.GOAL: here.clip(least, most)})
        chain.ensure({xseries.TORQUE: 1})


def _set_mode(chain: Chain, mode: int) -> None:
    """A change switches the torque off, so the arm is limp for the next few packets."""
    chain.fetch(xseries.MODE.span)
    chain.ensure({xseries.WATCHDOG: 0})
    if (chain.column(xseries.MODE) != mode).any():
        chain.ensure({xseries.TORQUE: 0})
        chain.ensure({xseries.MODE: mode})
