"""A gripper that is one more servo on the arm's bus, as on the SO-101."""

from collections.abc import Iterator

from hrl_abstraction.hardware.device import DeviceError
from hrl_abstraction.hardware.servos.bus import ServoBus
from hrl_abstraction.hardware.servos.chain import TRIES
from hrl_abstraction.hardware.servos.tables import ax12, sts3215, xseries
from hrl_abstraction.hardware.setup import Setup

# By make: the register that bounds the effort, and its top.
EFFORT_BOUNDS = {
    ax12: (ax12.TORQUE_LIMIT, 1023),
    sts3215: (sts3215.TORQUE_LIMIT, 1000),
    xseries: (xseries.GOAL_PWM, 885),
}
_POSITION_MODES = {sts3215: (0,), xseries: (xseries.BY_POSITION, xseries.BY_CAPPED_POSITION)}
_EFFORT = 0.5  # of a servo's own; an STS3215 that stalls with over 0.8 lets go after two seconds
_SPEED = 2.0  # rad/s


class ServoFingers:
    """It goes on pushing whatever becomes of the bridge, so that nothing is dropped."""

    def __init__(self, bus: ServoBus, setup: Setup) -> None:
        assert setup.profile.gripper and setup.profile.gripper.id is not None
        self._profile, self._servo = setup.profile.gripper, setup.profile.gripper.id
        self._make, self._chain = bus.MAKE, bus.chain_of([self._servo])
        self._table = self._chain.tables[self._servo]
        if fault := next(self._faults(), None):
            raise DeviceError(f"{setup.path}: gripper.id: servo {self._servo} {fault}")

    def send(self, position: float) -> None:
        make, (bound, top) = self._make, EFFORT_BOUNDS[self._make]
        unit = sts3215.speed_unit(self._table) if make is sts3215 else make.SPEED_UNIT
        effort = top * (self._profile.max_effort or _EFFORT)
        values = {bound: effort, make.GOAL_SPEED: _SPEED // unit, make.GOAL: position}
        for register, value in (values | {make.TORQUE: 1}).items():
            self._chain.write({register: value})

    def read(self) -> float | None:
        is_heard = self._chain.answers(self._servo, self._make.POSITION.span)
        return float(self._make.POSITION.get(self._table)) if is_heard else None

    def _faults(self) -> Iterator[str]:
        make, table, ends = self._make, self._table, (self._profile.open, self._profile.closed)
        for register in (make.MODEL, *make.SETTINGS):
            if not any(self._chain.answers(self._servo, register.span) for _ in range(TRIES)):
                yield "does not answer; check its id and its cable"
            if make.MODEL.get(table) not in make.MODELS:
                yield f"is model {make.MODEL.get(table)}, and not of the arm's kind"
        if make in _POSITION_MODES and (mode := make.MODE.get(table)) not in _POSITION_MODES[make]:
            yield f"is in mode {mode}; set it to {_POSITION_MODES[make][0]}, for positions"
        least, most = make.LEAST.get(table), make.MOST.get(table)
        if min(ends) < least or max(ends) > most:
            yield f"takes goals of {least} to {most}; give open and closed within them"
