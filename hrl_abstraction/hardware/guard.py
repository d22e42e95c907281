"""The guard: the only thing that writes to an arm. It runs on wall time, and knows no ROS."""

import dataclasses
import math
import time
from collections import Counter, deque
from collections.abc import Callable
from enum import StrEnum
from itertools import pairwise

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.control import EffortControl, PositionControl
from hrl_abstraction.hardware.device import Device, DeviceError, Reading
from hrl_abstraction.hardware.paths import has_room
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.hardware.slow_move import SlowMove
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.plant import ArmState

_LATE_PERIODS = 2.5  # without a command or a state, after which the arm brakes without latching
_STILL = 0.01  # rad/s
_SETTLING_SECONDS = 1.0  # after braking, for an arm whose noisy speeds never read as still
_ANSWER, _UNANSWERED_SECONDS = 0.005, 1.0  # rad that an urged arm must move, and how soon
_HISTORY = 100  # commands
_FREE = 0.001  # m from a contact, at which it has ended
_LEAP = 0.5  # rad between two readings, beyond what the joint's speed explains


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
        collider: The known scene. While it is None, the arm is held.
        reason: Why it is stopped.
        counts: How many commands were `clamped`, and how many `braked` before a contact.
        on_latch: Called with the reason for each stop, and with "" when it is cleared.
        drivers_share: Of an effort arm's weight, which its driver holds. Everywhere else an effort
            is all that the motors exert, so this much is taken off as a command is written.
    """

    def __init__(
        self, setup: Setup, device: Device, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.mode, self.reason, self.counts = Mode.IDLE, "", Counter[str]()
        self.arm: Reading | None = None
        self.collider: Collider | None = setup.scenario.collider
        self._setup, self._device, self._clock = setup, device, clock
        is_effort = setup.profile.command == "effort"
        self._control = EffortControl(setup) if is_effort else PositionControl(setup)
        self.on_latch: Callable[[str], None] = lambda reason: None
        self.drivers_share = float(bool(setup.profile.driver_adds_gravity))
        self._act_by = math.inf
        self._urged_at, self._unanswered = setup.scenario.start, 0
        self._contact: str | None = None
        self._sent: Floats | None = None
        self._history: deque[tuple[float, Floats]] = deque(maxlen=_HISTORY)  # when, and what
        self._rest: Floats | None = None  # the pose being held

    @property
    def due(self) -> float:
        """When `update` must next be called, on the guard's clock."""
        if self.arm is None or self._sent is None or self.mode == Mode.STOPPED:
            return min(self._device.due, self._act_by)
        oldest = self.arm.time
        if self.mode == Mode.FOLLOWING:
            oldest = min(oldest, self._commanded_at)
        return min(self._device.due, self._act_by, oldest + self._setup.timeout)

    @property
    def is_blind(self) -> bool:
        return self.arm is None or self._clock() - self.arm.time >= self._setup.timeout

    @property
    def is_at_rest(self) -> bool:
        """Whether it has finished braking, or never drove the arm."""
        if self._sent is None or self._rest is None or self.arm is None:
            return self._sent is None
        is_still = (np.abs(self.arm.velocities) < _STILL * self._setup.robot.radian).all()
        return self._clock() >= self._braked_at + (0.0 if is_still else _SETTLING_SECONDS)

    def update(self) -> ArmState | None:
        """Read the arm, and do what is due. Returns the state, if there is a new one."""
        state = None
        try:
            if reading := self._device.read():
                state = self._take(reading)
        except DeviceError as error:
            self.stop(str(error))
        now, timeout = self._clock(), self._setup.timeout
        if self._sent is not None and self.is_blind:
            self.stop(f"no joint state for {timeout:g} s")
        if self.mode == Mode.FOLLOWING and now - self._commanded_at >= timeout:
            self.stop(f"no command for {timeout:g} s")
        if now >= self._act_by:
            self._act()
        return state

    def prepare(self) -> None:
        """Use the wait for a command, so that it reaches the arm sooner."""
        if self.arm and self.mode == Mode.FOLLOWING:
            self._control.prepare(self.arm)

    def command(self, values: Floats, age: float = 0.0) -> None:
        """Follow efforts or goal positions that were worked out `age` seconds ago."""
        if not np.isfinite(values).all():
            self.stop("a command held NaN or infinity")
        elif age >= self._setup.timeout:
            self.stop(f"a command was {age:.2f} s old")
        elif self.is_blind:
            self.stop(f"no joint state for {self._setup.timeout:g} s")
        elif self.mode not in (Mode.STOPPED, Mode.HOMING) and self._contact:
            self._stop_for_contact()
        elif self.mode not in (Mode.STOPPED, Mode.HOMING):
            self.mode, self._command, self._commanded_at = Mode.FOLLOWING, values, self._clock()
            self._act()

    def hold(self) -> None:
        """Brake and wait. Unlike a silence this is no fault, and the next command is followed."""
        if self.mode in (Mode.FOLLOWING, Mode.HOMING):
            self.mode = Mode.HOLDING
            self._act()

    def move_along(self, path: Floats) -> None:
        """Follow a contact-free path slowly, ignoring commands, and hold its last pose."""
        if self.mode != Mode.STOPPED:
            self.mode, self._move = Mode.HOMING, SlowMove(self._setup, path)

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

    def take_over(self, reason: str) -> None:
        """As `stop`, for an arm that something else has been driving."""
        self._sent, self._rest = np.zeros(self._setup.robot.joint_count), None
        self.mode, self.reason = Mode.STOPPED, reason
        self._act()

    def clear(self) -> bool:
        """End a stop, unless states are still missing. The arm stays where it is."""
        if self.mode == Mode.STOPPED and not self.is_blind:
            self.mode, self.reason = Mode.IDLE if self._sent is None else Mode.HOLDING, ""
            self.on_latch("")
        return self.mode != Mode.STOPPED

    def _take(self, reading: Reading) -> ArmState:
        setup, before = self._setup, self.arm or reading
        seconds = reading.time - before.time
        seconds = seconds if seconds > 1.5 * setup.period else setup.period  # jitter is no speed
        move = reading.positions - before.positions
        # A simulated servo reports differences too, so that is what its policies know.
        is_measured = np.isfinite(reading.velocities) & (setup.profile.command == "effort")
        speeds = np.where(is_measured, reading.velocities, move / seconds)
        leaps = np.abs(move) > _LEAP * setup.robot.radian + 2 * setup.max_speed * seconds
        self.arm = self._estimate = dataclasses.replace(reading, velocities=speeds * ~leaps)
        self._previous = reading.positions if self._sent is None else self._sent
        # A command should answer this state, and is given half a period to do so.
        patience = setup.period / 2 if self.mode == Mode.FOLLOWING else 0.0
        self._act_by = min(self._act_by, self._clock() + patience)
        if leaps.any() and self._sent is not None:
            self._rest = None  # or the hold would drag the arm after a false reading
            name = setup.robot.joint_names[leaps.argmax()]
            self.stop(f"the reading of {name} leapt by {move[leaps.argmax()]:.2f}")
        # An old reading is not steered by, so the aim must not run on from the arm.
        is_recent = self._clock() - reading.time < _LATE_PERIODS * setup.period
        if self.mode == Mode.HOMING and is_recent and self._move.advance(self.arm):
            self.mode, self._rest, self._braked_at = Mode.HOLDING, self._move.aim, self._clock()
        self._expect_motion(self.arm)
        efforts = 0 * move if self._sent is None else self._control.efforts(self.arm, self._sent)
        contacts = np.array([self._has_touched(np.array([before.positions, reading.positions]))])
        return ArmState(reading.positions[None], self.arm.velocities[None], efforts[None], contacts)

    def _expect_motion(self, arm: Reading) -> None:
        """Counted in readings, so that a stalled computer is not taken for a deaf arm."""
        setup, since = self._setup, self._urged_at
        is_driven = self.mode == Mode.FOLLOWING and self._sent is not None
        if (
            is_driven
            and (np.abs(arm.positions - since) < _ANSWER * setup.robot.radian).all()
            and self._control.urges(arm, self._previous)
        ):
            self._unanswered += 1
        else:
            self._urged_at, self._unanswered = arm.positions, 0
        if self._unanswered * setup.period > _UNANSWERED_SECONDS:
            self.stop(
                "the arm does not answer its commands; see whether it is blocked or unpowered, and "
                "whether its controller is active and has the profile's joints"
            )

    def _has_touched(self, swept: Floats) -> bool:
        """A new contact stops a driven arm. An old one lets it be cleared, and backed out."""
        if not self.collider:
            return False
        touches = bool(self.collider.touches(swept[None])[0])
        if touches and not self._contact:
            self._contact = self.collider.first_contact(swept) or "the arm touches something"
            if self._sent is not None:
                self._stop_for_contact()
        elif self._contact and not (touches or self.collider.contact_at(swept[-1], _FREE)):
            self._contact = None
        return touches

    def _stop_for_contact(self) -> None:
        self.stop(f"{self._contact}; once cleared, a reset backs it out")

    def _act(self) -> None:
        now, late = self._clock(), _LATE_PERIODS * self._setup.period
        self._act_by = math.inf
        if self._sent is None and self.mode not in (Mode.FOLLOWING, Mode.HOMING):
            return
        try:
            if self.arm and now - self.arm.time < late:
                self._act_by = self.arm.time + late
                self._send(self._steer(self.arm, now))
            else:
                self._act_by = now + self._setup.period
                self._act_blindly(now)
        except DeviceError as error:
            self.stop(str(error))

    def _steer(self, arm: Reading, now: float) -> Floats:
        command, margin = None, self._setup.profile.margin
        if self.mode == Mode.HOMING:
            command, margin = self._control.toward(arm, self._move.aim, self._move.speeds), 0.0
        elif self.mode == Mode.FOLLOWING:
            is_recent = now - self._commanded_at < _LATE_PERIODS * self._setup.period
            command = self._command if is_recent else None
        if command is not None and self.collider:
            options = self._control.options(arm, command, self._previous)
            for rank, (allowed, path) in enumerate(options):
                if self._setup.spares_stops(path) and has_room(self.collider, path, margin):
                    is_changed = np.abs(allowed - command).max() > 1e-6
                    self.counts["braked" if rank else "clamped"] += bool(is_changed)
                    self._rest = None
                    return allowed
            self.counts["braked"] += 1
            if isinstance(self._control, PositionControl):
                self._rest = None
                return self._control.evade(arm, self._previous, self.collider)
        return self._come_to_rest(arm, now)

    def _come_to_rest(self, arm: Reading, now: float) -> Floats:
        """The pose to hold is fixed once, or an arm heavier than its model would creep down."""
        if self._rest is None:
            self._rest, self._braked_at = arm.positions, now + self._control.braking_seconds(arm)
        if now < self._braked_at:
            self._rest = arm.positions
            return self._control.brake(arm)
        return self._control.toward(arm, self._rest)

    def _act_blindly(self, now: float) -> None:
        """Until the time-out, an effort arm is braked by the model's guess of how it moves."""
        control, action, self._rest = self._control, self._setup.profile.safe_action, None
        if self._sent is None:
            return
        if isinstance(control, PositionControl):
            if self.is_blind and action == "torque_off":
                self._device.relax()
        elif not self.is_blind:
            # By every command since the reading: with the last alone, late ones make it chatter.
            for (_, command), (until, _) in pairwise([*self._history, (now, self._sent)]):
                if until > self._estimate.time:
                    self._estimate = control.predict(self._estimate, command, until)
            self._send(control.brake(self._estimate))
        else:
            self.leave_safely()

    def leave_safely(self) -> None:
        """Give an effort arm its profile's safe action. A servo arm is safe as it is."""
        control, action = self._control, self._setup.profile.safe_action
        if self._sent is None or isinstance(control, PositionControl) or action == "drive_timeout":
            return
        if self.arm is None:
            self._send(0 * self._sent)
            return
        share = 1.0 if action == "gravity_effort" else self.drivers_share
        self._send(share * control.weight(self._estimate.positions))

    def _send(self, command: Floats) -> None:
        self._sent = command
        self._history.append((self._clock(), command))
        if self.drivers_share and self.arm and isinstance(self._control, EffortControl):
            added = self.drivers_share * self._control.weight(self._estimate.positions)
            limit = self._setup.robot.effort_limit
            command = np.clip(command - added, -limit, limit)
        self._device.write(command)
