"""Feetech STS3215 servos, as in the SO-101."""

from collections.abc import Iterator

import numpy as np
import scservo_sdk

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.hardware.servos.bus import ServoBus
from hrl_abstraction.hardware.servos.chain import Packets
from hrl_abstraction.hardware.servos.port import Port
from hrl_abstraction.hardware.servos.tables import sts3215

_TOP_SPEED = 32767


class FeetechBus(ServoBus):
    """Goal positions, each with a speed limit. Nothing is written that outlasts the power."""

    MAKE, POLLED = sts3215, sts3215.POSITION.span

    @staticmethod
    def packets(port: Port) -> Packets:
        if not hasattr(scservo_sdk, "sms_sts"):
            raise InputError(
                "scservo_sdk is LeRobot's feetech-servo-sdk, which takes the name of the maker's; "
                "in an environment without it, run `pip install ftservo-python-sdk`"
            )
        sdk = scservo_sdk.sms_sts(port)
        return Packets(sdk.readTxRx, sdk.syncWriteTxOnly, (sdk.syncReadTx, sdk.readRx))

    def write(self, command: Floats) -> None:
        units = np.array([sts3215.speed_unit(table) for table in self._chain.tables.values()])
        self._chain.write(
            {
                sts3215.ACCELERATION: 0,
                sts3215.GOAL: self._goals(command),
                sts3215.GOAL_TIME: 0,
                sts3215.GOAL_SPEED: self._speed_limits(units, _TOP_SPEED),
            }
        )
        self._chain.write({sts3215.TORQUE: 1})  # only now, or they would make for their old goals

    def _setting_faults(self, slot: int, table: bytearray) -> Iterator[str]:
        if mode := sts3215.MODE.get(table):
            yield f"is in mode {mode}; set it to 0, for positions, as `lerobot-calibrate` does"
        if sts3215.TORQUE_LIMIT.get(table) == 0:
            yield "has a torque limit of 0; switch its power off and on"
        if self._setup.calibration:
            filed = self._setup.calibration[slot].registers
            held = {register: register.get(table) for register in filed}
            if held != filed:
                yield (
                    f"has the offset and range {list(held.values())}, and the calibration has "
                    f"{list(filed.values())}; name this arm's file, or run `lerobot-calibrate`"
                )
