"""Stand-ins for the AX-12A and the STS3215. Their goals start at 0, for a careless driver."""

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.servos.emulated.frames import PROTOCOL_1
from hrl_abstraction.hardware.servos.emulated.servos import EmulatedServos
from hrl_abstraction.hardware.servos.tables import Register, ax12, sts3215


class EmulatedAx12(EmulatedServos):
    """As they leave the factory."""

    MAKE, FRAMING, HAS_SYNC_READ = ax12, PROTOCOL_1, False

    def _settings(self, slot: int) -> dict[Register, float]:
        return {ax12.MODEL: 12, ax12.MOST: 1023, ax12.TORQUE_LIMIT: 1023}


class EmulatedSts3215(EmulatedServos):
    """They hold the profile's calibration, if it has one."""

    MAKE, FRAMING = sts3215, PROTOCOL_1

    def _settings(self, slot: int) -> dict[Register, float]:
        filed = self._setup.calibration[slot].registers if self._setup.calibration else {}
        own = {sts3215.MODEL: 777, sts3215.PHASE: 12, sts3215.TORQUE_LIMIT: 1000}
        return {**own, sts3215.MOST: 4095, **filed}

    def _speed_limits(self) -> Floats:
        units = [sts3215.speed_unit(table) for table in self.tables.values()]
        return self.column(sts3215.GOAL_SPEED) * units
