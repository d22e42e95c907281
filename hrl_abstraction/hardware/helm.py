"""What is written to the arm: a wanted command made safe, or else braking and then a hold."""

import math
from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.control import EffortControl, PositionControl
from hrl_abstraction.hardware.device import Device, Reading
from hrl_abstraction.hardware.ledger import Ledger
from hrl_abstraction.hardware.paths import has_room
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.hardware.traffic import Traffic
from hrl_abstraction.world.collision import Collider

_STILL = 0.01  # rad/s
_SETTLING_SECONDS = 1.0  # after braking, for an arm whose noisy speeds never read as still
_FRESH_SECONDS = 0.0015  # within which a reading needs no prediction


class Helm:
    """The guard decides what the arm is to do, and this works out the commands.

    Whatever writes may raise DeviceError.

    Attributes:
        sent: The last command, or None if the arm has never been driven.
        counts: How many commands were `clamped`, and how many `braked` before a contact.
        drivers_share: Of an effort arm's weight, which its driver holds. Everywhere else an effort
            is all that the motors exert, so this much is taken off as a command is written.
    """

    def __init__(self, setup: Setup, device: Device, clock: Callable[[], float]) -> None:
        self._setup, self._device, self._clock = setup, device, clock
        is_effort = setup.profile.command == "effort"
        self.control = EffortControl(setup) if is_effort else PositionControl(setup)
        self.ledger, self.counts = Ledger(setup), Counter[str]()
        self.drivers_share = float(bool(setup.profile.driver_adds_gravity))
        self.sent: Floats | None = None
        self.sent_at, self._braked_at = math.inf, -math.inf
        self._rest: Floats | None = None  # the pose being held
        self.take(Reading(-math.inf, setup.scenario.start, 0 * setup.scenario.start))

    @property
    def is_at_rest(self) -> bool:
        """Whether it has finished braking, or never drove the arm."""
        if self.sent is None or self._rest is None:
            return self.sent is None
        settling = 0.0 if self._is_still(self._arm) else _SETTLING_SECONDS
        return self._clock() >= self._braked_at + settling

    def change_load(self, setup: Setup) -> None:
        """Go on with a robot that holds something else. Its driver has not been told."""
        before, self._setup = self.control, setup
        self.control = type(before)(setup)
        if isinstance(before, EffortControl) and isinstance(self.control, EffortControl):
            self.control.drivers_weight = before.drivers_weight

    def take(self, arm: Reading) -> None:
        """Steer by this reading from now on."""
        self._observation: Reading = self._observed(arm)
        self._arm, self._estimate = arm, self._observation
        self._previous = arm.positions if self.sent is None else self.sent
        self._previous_at = -math.inf if self.sent is None else self.sent_at
        self.ledger.read_at = arm.time

    def expected(self, time: float) -> Reading:
        """Where the model has the arm at a time after the newest reading."""
        return self._carried(self._arm, time)

    def efforts_since(self, before: Reading) -> Floats:
        """The mean of those that acted between an earlier reading and the newest."""
        arm, control = self._arm, self.control
        if self.sent is None or arm.time <= before.time:
            return 0 * arm.positions
        if isinstance(control, EffortControl):
            self.ledger.learn(before.time, arm.time, control.efforts_between(before, arm))
        if arm.efforts is not None:
            return arm.efforts
        return control.efforts(arm, self.ledger.mean(before.time, arm.time))

    def follow(self, command: Floats, collider: Collider, traffic: Traffic, margin: float) -> bool:
        """Send as much of a command as keeps the limits, and say whether that had room to brake."""
        arm, control = self._foresee(), self.control
        seconds = min(self._clock() - self._previous_at, self._setup.period)
        options = control.options(arm, command, self._previous, seconds)
        for rank, (allowed, path) in enumerate(options):
            if margin and isinstance(control, EffortControl):  # a slow move may start on a table
                path = control.with_droop(path)
            if self._is_safe(path, collider, margin) and self._gets_by(arm, path, traffic, margin):
                self._rest = None
                self._send(allowed)
                is_changed = np.abs(allowed - command).max() > 1e-6
                self.counts["braked" if rank else "clamped"] += bool(is_changed)
                return not rank
        self.counts["braked"] += 1
        if isinstance(control, PositionControl):
            self._rest = None
            self._send(control.evade(arm, self._previous, collider))
        else:
            self.rest(collider)
        return False

    def rest(self, collider: Collider | None) -> None:
        """The pose to hold is fixed once, or an arm heavier than its model would creep down."""
        now, control = self._clock(), self.control
        if self._rest is None or now < self._braked_at:
            arm = self._foresee()
            if self._rest is None:
                self._braked_at = now + control.braking_seconds(arm)
            self._rest = self._halting_pose(arm, collider)
            is_servo = isinstance(control, PositionControl)
            self._send(control.toward(arm, self._rest) if is_servo else control.brake(arm))
        else:
            self._send(control.toward(self._arm, self._rest))

    def rest_at(self, pose: Floats | None) -> None:
        """Have `rest` hold this pose, or with None wherever it finds the arm."""
        self._rest, self._braked_at = pose, self._clock()

    def go_blindly(self, is_for_good: bool) -> None:
        """Brake an effort arm by the model's guess of how it moves, and then `leave_safely`."""
        self._rest = None
        if isinstance(self.control, PositionControl):
            if is_for_good and self._setup.profile.safe_action == "torque_off":
                self._device.relax()
            return
        if self._clock() > self._arm.time + self._setup.timeout + _SETTLING_SECONDS:
            self._give_up_guessing()
        if self._is_still(arm := self._foresee()) and is_for_good:
            self.leave_safely()
        else:
            self._send(self.control.brake(arm))

    def leave_safely(self) -> None:
        """Give an effort arm its profile's safe action. A servo arm is safe as it is."""
        control, action = self.control, self._setup.profile.safe_action
        self._give_up_guessing()
        if self.sent is None or isinstance(control, PositionControl) or action == "drive_timeout":
            return
        pose = self._estimate.positions
        added = self.drivers_share * control.drivers_weight(pose)
        self._send(control.weight(pose) if action == "gravity_effort" else added)

    def resume(self) -> None:
        """Take up an effort arm that something else has been driving, who knows how."""
        assert isinstance(self.control, EffortControl)
        self.sent, self.sent_at = self.control.weight(self._arm.positions), math.inf
        self._rest, self._estimate = None, self._arm
        if self._clock() > self._arm.time + self._setup.timeout:  # too old to guess from
            self._give_up_guessing()
        self.ledger.restart(self.sent)

    def take_over(self, commands: Iterable[tuple[float, Floats]]) -> None:
        """Take up an effort arm from another helm, given when that wrote what to the device."""
        assert isinstance(self.control, EffortControl)
        if self.sent is None:
            self.resume()
        added = self.drivers_share * self.control.weight(self._arm.positions)
        for time, command in commands:
            self.ledger.add(time, command + added)
        self.sent_at, self._rest, self._estimate = math.inf, None, self._arm
        if not self.ledger.goes_back_to(self._arm.time):
            self._give_up_guessing()

    def _is_safe(self, path: Floats, collider: Collider, margin: float) -> bool:
        return self._setup.spares_stops(path) and has_room(collider, path, margin)

    def _gets_by(self, arm: Reading, path: Floats, traffic: Traffic, margin: float) -> bool:
        if not traffic.tracks:
            return True
        poses, seconds = self.control.in_time(path)
        times = self.ledger.onset(self._clock()) + seconds
        return traffic.allows(poses, times, lambda: self.control.braked_pose(arm), margin)

    def _halting_pose(self, arm: Reading, collider: Collider | None) -> Floats:
        """Where the arm is, unless its servos are pulling it back from something already."""
        control, margin = self.control, self._setup.profile.margin
        if collider and self.sent is not None and isinstance(control, PositionControl):
            for goal in (control.brake(arm), self.sent):
                if self._is_safe(control.swing(arm, self.sent, goal)[0], collider, margin):
                    return control.pose_under(goal)
            return control.pose_under(control.evade(arm, self.sent, collider))
        return arm.positions

    def _observed(self, arm: Reading) -> Reading:
        """A servo's speed is read as a period's mean, and it may have turned round meanwhile."""
        is_swinging = (
            isinstance(self.control, PositionControl) and not self._setup.profile.is_replay
        )
        if self.sent is None or not is_swinging:
            return arm
        if not 0 < (seconds := arm.time - self._observation.time) < self._setup.timeout:
            return arm
        expected = self._carried(self._observation, arm.time)
        speeds = expected.velocities + (arm.positions - expected.positions) / seconds
        return Reading(arm.time, arm.positions, speeds)

    def _foresee(self) -> Reading:
        """The arm at the moment when a command that is sent now begins to act."""
        onset = self.ledger.onset(self._clock())
        if onset > self._estimate.time + _FRESH_SECONDS:
            self._estimate = self._carried(self._estimate, onset)
        return self._estimate

    def _carried(self, arm: Reading, time: float) -> Reading:
        for command, until in self.ledger.spans(arm.time, time):
            arm = self.control.predict(arm, command, until)
        return arm

    def _give_up_guessing(self) -> None:
        pose = self._estimate.positions
        self._estimate = Reading(math.inf, pose, np.zeros_like(pose))

    def _is_still(self, arm: Reading) -> bool:
        return bool((np.abs(arm.velocities) < _STILL * self._setup.robot.radian).all())

    def _send(self, command: Floats) -> None:
        if self.sent is None:
            self.ledger.restart(self.control.brake(self._arm))
        self.sent, self.sent_at = command, self._clock()
        self.ledger.add(self.sent_at, command)
        if self.drivers_share and isinstance(self.control, EffortControl):
            added = self.drivers_share * self.control.drivers_weight(self._estimate.positions)
            limit = self._setup.robot.effort_limit
            command = np.clip(command - added, -limit, limit)
        self._device.write(command)
