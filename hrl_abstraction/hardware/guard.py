"""The guard: the only thing that writes to an arm. It runs on wall time, and knows no ROS."""

import math
import time
from collections.abc import Callable, Iterable
from enum import StrEnum

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.controller import Controller
from hrl_abstraction.hardware.contacts import Contacts
from hrl_abstraction.hardware.control.deadlines import WRITE_PERIODS, silence
from hrl_abstraction.hardware.device import Device, DeviceError, Reading
from hrl_abstraction.hardware.helm import Helm
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.hardware.slow_move import SlowMove, has_arrived
from hrl_abstraction.hardware.symptoms import Symptoms
from hrl_abstraction.hardware.traffic import Traffic
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.plant import ArmState

_LATE_PERIODS = 2.5  # without a command or a state, after which the arm brakes without latching


class Mode(StrEnum):
    """What the arm is doing."""

    IDLE = "idle"  # nothing has been sent to it yet
    HOLDING = "holding"
    FOLLOWING = "following"
    HOMING = "homing"
    STOPPED = "stopped"


class Guard:
    """Call `update` after every event, and by `due` at the latest.

    Attributes:
        arm: The newest reading, with any missing velocities estimated.
        collider: What stands in the known scene. While it is None, the arm is held.
        traffic: What moves in it.
        reason: Why it is stopped.
        on_latch: Called with the reason for each stop, and with "" when it is cleared.
    """

    def __init__(
        self, setup: Setup, device: Device, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.mode, self.reason, self.helm = Mode.IDLE, "", Helm(setup, device, clock)
        self.arm: Reading | None = None
        self.collider: Collider | None = setup.scenario.collider
        self.traffic = Traffic()
        self.on_latch: Callable[[str], None] = lambda reason: None
        self._setup, self._device, self._clock = setup, device, clock
        self._symptoms, self._late = Symptoms(setup), _LATE_PERIODS * setup.period
        self._silence = silence(setup) if setup.profile.command == "effort" else math.inf
        self._act_by, self._quiet_until = math.inf, -math.inf
        self._controller: Controller | None = None
        self._contacts = Contacts()
        self._doubted: Reading | None = None

    @property
    def due(self) -> float:
        """When `update` must next be called, on the guard's clock."""
        if self.arm is None or self.helm.sent is None or self.mode == Mode.STOPPED:
            return min(self._device.due, self._act_by)
        oldest = self.arm.time
        if self.mode == Mode.FOLLOWING:
            oldest = min(oldest, self._heard_at)
        return min(self._device.due, self._act_by, oldest + self._setup.timeout)

    @property
    def device(self) -> Device:
        return self._device

    @property
    def is_blind(self) -> bool:
        return self.arm is None or self._clock() - self.arm.time >= self._setup.timeout

    @property
    def is_at_rest(self) -> bool:
        return self.helm.is_at_rest

    @property
    def seconds_held_back(self) -> float:
        """For which a slow move has been waiting for room."""
        return self._move.waited if self.mode == Mode.HOMING else 0.0

    def update(self) -> ArmState | None:
        """Read the arm, and do what is due. Returns the state, if there is a new one."""
        state = self._take(reading) if (reading := self._read()) else None
        now, timeout = self._clock(), self._setup.timeout
        if self.helm.sent is not None and self.is_blind:
            self.stop(f"no joint state for {timeout:g} s")
        if self.mode == Mode.FOLLOWING and now - self._heard_at >= timeout:
            self.stop(f"no command for {timeout:g} s")
        if now >= self._act_by:
            self._act()
        return state

    def command(self, values: Floats, age: float = 0.0) -> None:
        """Follow efforts or goal positions that were worked out `age` seconds ago."""
        if age >= self._setup.timeout:
            self.stop(f"a command was {age:.2f} s old")
        elif self._begins_to_follow(None):
            self._obey(values)

    def lend(self, controller: Controller) -> None:
        """Have a controller answer each reading at once. Like a command, this lasts `timeout`."""
        if self.mode != Mode.FOLLOWING:
            self._commanded_at = -math.inf
        self._begins_to_follow(controller)

    def hold(self) -> None:
        """Brake and wait. Unlike a silence this is no fault, and the next command is followed."""
        if self.mode in (Mode.FOLLOWING, Mode.HOMING):
            self.mode = Mode.HOLDING
            self._act()

    def move_along(self, path: Floats) -> None:
        """Follow a contact-free path slowly, ignoring commands, and hold its last pose."""
        if self.mode != Mode.STOPPED:
            self.mode, self._move = Mode.HOMING, SlowMove(self._setup, path)

    def go_home(self, path: Floats) -> None:
        """As `move_along`, but an arm that has not been driven, and is there, is left alone."""
        is_untouched = self.mode == Mode.IDLE and not self._contacts.present
        if not (is_untouched and self.arm and has_arrived(self._setup.robot, self.arm, path)):
            self.move_along(path)

    def stop(self, reason: str) -> None:
        """Brake and hold until `clear`. The first reason is kept."""
        if self.mode != Mode.STOPPED:
            self.park(reason)
            self.on_latch(reason)

    def park(self, reason: str = "the bridge is ending") -> None:
        """As `stop`, for an orderly end, which is no fault."""
        if self.mode != Mode.STOPPED:
            self.mode, self.reason = Mode.STOPPED, reason
            self._act()

    def take_over(self, reason: str, commands: Iterable[tuple[float, Floats]]) -> None:
        """As `stop`, for an effort arm to which another guard wrote these, at these times."""
        self.mode, self.reason = Mode.STOPPED, reason
        if reading := self._read():
            speeds = np.nan_to_num(reading.velocities)  # no earlier reading is a check on them
            self.arm = Reading(reading.time, reading.positions, speeds)
            self.helm.take(self.arm)
        self.helm.take_over(commands)
        self._act()

    def clear(self) -> bool:
        """End a stop, unless states are still missing. The arm stays where it is."""
        if self.mode == Mode.STOPPED and not self.is_blind:
            self.mode, self.reason = Mode.IDLE if self.helm.sent is None else Mode.HOLDING, ""
            self.on_latch("")
        return self.mode != Mode.STOPPED

    def _begins_to_follow(self, controller: Controller | None) -> bool:
        if self.is_blind:
            self.stop(f"no joint state for {self._setup.timeout:g} s")
        elif self.mode not in (Mode.STOPPED, Mode.HOMING) and self._contacts.present:
            self._stop_for_contact()
        elif self.mode not in (Mode.STOPPED, Mode.HOMING):
            self.mode, self._controller, self._heard_at = Mode.FOLLOWING, controller, self._clock()
        return self.mode == Mode.FOLLOWING

    def _obey(self, values: Floats) -> None:
        if np.isfinite(values).all():
            self._command, self._commanded_at = values, self._clock()
            self._act()
        else:
            self.stop("a command held NaN or infinity")

    def _read(self) -> Reading | None:
        try:
            return self._device.read()
        except DeviceError as error:
            self.stop(str(error))
            return None

    def _take(self, reading: Reading) -> ArmState | None:
        """The command goes out first. All else can wait for that tenth of a millisecond."""
        if not (arm := self._believed(reading)):
            return None
        before = self.arm or arm
        self.arm, urged, now = arm, self.helm.sent, self._clock()
        self.helm.take(arm)
        is_following = self.mode == Mode.FOLLOWING
        # A command should answer this state, and is given half a period to do so.
        self._act_by = min(self._act_by, now + is_following * self._setup.period / 2)
        if now - arm.time < self._late:  # an old reading is not steered by
            if is_following and self._controller:
                self._obey(self._controller(arm.positions[None], arm.velocities[None])[0])
            elif self.mode == Mode.HOMING:
                self._advance(arm)
        is_urged = is_following and urged is not None and self.helm.control.urges(arm, urged)
        faults = self._symptoms.deafness(arm, is_urged), self._symptoms.wrong_pace(before, arm)
        for fault in filter(None, faults if is_following else ()):
            self.stop(fault)
        contacts = np.array([self._has_touched(np.array([before.positions, arm.positions]))])
        efforts = self.helm.efforts_since(before)
        return ArmState(arm.positions[None], arm.velocities[None], efforts[None], contacts)

    def _advance(self, arm: Reading) -> None:
        try:
            if self._move.advance(arm):
                self.mode = Mode.HOLDING
                self.helm.rest_at(self._move.aim)
        except DeviceError as error:
            self.stop(str(error))

    def _believed(self, reading: Reading) -> Reading | None:
        """A reading that leaps counts as lost, unless the one before it had leapt there too."""
        symptoms, doubted, self._doubted = self._symptoms, self._doubted, None
        before = self.arm or _still(reading)
        if leap := symptoms.leap(before, reading):
            if self.helm.sent is not None:
                self.stop(leap)
            if not doubted or symptoms.leap(doubted, reading):
                self._doubted = _still(reading)
                return None
            before = doubted
            self.helm.rest_at(None)  # or the hold would drag the arm after the leap
        return symptoms.with_speeds(before, reading, self.helm.expected)

    def _has_touched(self, swept: Floats) -> bool:
        """A new contact stops a driven arm. An old one lets it be cleared, and backed out."""
        if not self.collider:
            return False
        is_new = self._contacts.see(swept, self.collider, self.traffic, self._clock())
        if is_new and self.helm.sent is not None:
            self._stop_for_contact()
        return self._contacts.is_touching

    def _stop_for_contact(self) -> None:
        self.stop(f"{self._contacts.present}; once cleared, a reset backs it out")

    def _act(self) -> None:
        now, helm, setup = self._clock(), self.helm, self._setup
        self._act_by = math.inf
        if helm.sent is None and self.mode not in (Mode.FOLLOWING, Mode.HOMING):
            return
        if now > helm.sent_at + self._silence:
            # This process has hung. The watchdog or the drive keeps the arm until it sees again.
            helm.resume()
            self._quiet_until = now + setup.timeout
        try:
            if self.arm and now - self.arm.time < self._late:
                self._act_by, self._quiet_until = now + WRITE_PERIODS * setup.period, now
                self._steer(self.arm, now)
            else:
                self._act_by = now + setup.period
                if helm.sent is not None and now >= self._quiet_until:
                    helm.go_blindly(self.is_blind)
        except DeviceError as error:
            self.stop(str(error))

    def _steer(self, arm: Reading, now: float) -> None:
        helm, collider = self.helm, self.collider
        if collider and self.mode == Mode.HOMING:
            command = helm.control.toward(arm, self._move.aim, self._move.speeds)
            self._move.is_braked = not helm.follow(command, collider, self.traffic, 0.0)
        elif collider and self.mode == Mode.FOLLOWING and now - self._commanded_at < self._late:
            helm.follow(self._command, collider, self.traffic, self._setup.profile.margin)
        else:
            helm.rest(collider)


def _still(reading: Reading) -> Reading:
    return Reading(reading.time, reading.positions, np.zeros_like(reading.positions))
