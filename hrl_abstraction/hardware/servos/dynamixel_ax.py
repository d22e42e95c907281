"""Dynamixel AX-12A servos, on protocol 1.0. They can only be read one at a time."""

from collections.abc import Iterator
from functools import partial

import dynamixel_sdk

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.servos.bus import ServoBus
from hrl_abstraction.hardware.servos.chain import Packets
from hrl_abstraction.hardware.servos.port import Port
from hrl_abstraction.hardware.servos.tables import ax12


class DynamixelAxBus(ServoBus):
    """Goal positions, each with a speed limit."""

    MAKE, POLLED = ax12, ax12.POSITION.span

    @staticmethod
    def packets(port: Port) -> Packets:
        sdk = dynamixel_sdk.PacketHandler(1.0)
        return Packets(partial(sdk.readTxRx, port), partial(sdk.syncWriteTxOnly, port))

    def write(self, command: Floats) -> None:
        """The speed limit goes with every goal, since a servo forgets it in a power dip."""
        speeds = self._speed_limits(ax12.SPEED_UNIT, ax12.TOP_COUNT)
        self._chain.write({ax12.GOAL: self._goals(command), ax12.GOAL_SPEED: speeds})
        self._chain.write({ax12.TORQUE: 1})  # only now, or they would make for their old goals

    def _setting_faults(self, slot: int, table: bytearray) -> Iterator[str]:
        if ax12.LEAST.get(table) == ax12.MOST.get(table) == 0:
            yield "is in wheel mode; give it angle limits"
        if ax12.TORQUE_LIMIT.get(table) == 0:
            yield "has a torque limit of 0; switch its power off and on"
