"""Break something while a policy moves the arm, and time what the arm then does."""

import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hrl_abstraction.ros.hardware.benchmark.rig import Rig

STOP_TARGET = 0.2  # s from a fault to the stop or the recovery
AT_REST = 0.1  # rad/s
_WATCHED_SECONDS = 0.6
_PHASE_SECONDS = 0.01
_BURST_SECONDS = 0.03
_DAMAGED_BYTES = 0.3


@dataclass(frozen=True)
class Outcome:
    """One trial of a fault.

    Attributes:
        speed: Of the fastest joint when the fault struck, in rad/s.
        seconds: Until the stop or the recovery was complete; infinite if it never was.
        speed_left: Of the fastest joint, `STOP_TARGET` after the fault.
        stall: The longest that the stand-in itself stood still meanwhile, in seconds.
        latched: Whether the bridge reported a stop.
        touched: Whether the arm touched anything.
    """

    speed: float
    seconds: float
    speed_left: float
    stall: float
    latched: bool
    touched: bool


class Faults:
    """Each public method is one trial, and leaves the rig ready for another."""

    def __init__(self, rig: Rig, run: Path) -> None:
        self._rig, self._run, self._rng = rig, run, np.random.default_rng(0)
        self._bridge, self._pilot = rig.start("bridge"), self._start_pilot()

    def kill_learner(self) -> Outcome:
        outcome = self._trial(self._pilot.kill, self._is_stopped)
        self._pilot.wait()
        self._pilot = self._start_pilot()
        return outcome

    def kill_bridge(self) -> Outcome:
        outcome = self._trial(self._bridge.kill, lambda: self._rig.speed < AT_REST)
        self._bridge.wait()
        self._bridge, self._rig.remote.status = self._rig.start("bridge"), ""
        self._pilot.kill()  # or it would go on with its episode, and might miss the new bridge
        self._pilot.wait()
        self._pilot = self._start_pilot()
        return outcome

    def cut_states(self) -> Outcome:
        """Stopped means latched, with the safe action in force: the guard cannot see any more."""
        driver, uncut = self._rig.stand_in, self._rig.stand_in.alter
        outcome = self._trial(
            lambda: setattr(driver, "alter", lambda _: None),
            lambda: self._rig.remote.is_stopped and not driver.arm.command.any(),
        )
        driver.alter = uncut
        return outcome

    def corrupt_bus_briefly(self) -> Outcome:
        """Recovered means that new goals reach the servos again. A stop counts too."""
        bus, clean = self._rig.stand_in, self._rig.stand_in.noise
        ends_at = np.inf

        def burst(data: bytes) -> bytes:  # it begins with a packet, so that it cannot miss them all
            nonlocal ends_at
            ends_at = min(ends_at, time.monotonic() + _BURST_SECONDS)
            return self._damaged(data) if time.monotonic() < ends_at else data

        outcome = self._trial(
            lambda: setattr(bus, "noise", burst),
            lambda: bus.goals_heard_at > ends_at or self._rig.remote.is_stopped,
        )
        bus.noise = clean
        return outcome

    def corrupt_bus_for_good(self) -> Outcome:
        """Stopped means latched. The servos settle at the last goals that reached them."""
        bus, clean = self._rig.stand_in, self._rig.stand_in.noise
        outcome = self._trial(
            lambda: setattr(bus, "noise", self._damaged), lambda: self._rig.remote.is_stopped
        )
        bus.noise = clean
        return outcome

    def _trial(self, strike: Callable[[], object], is_over: Callable[[], bool]) -> Outcome:
        rig, cruise = self._rig, self._rig.setup.robot.profile.cruise_speed
        rig.await_guard("homing")  # so that the episode is a fresh one
        rig.await_guard("following")
        rig.run_until(lambda: False, self._rng.uniform(0, 10 * rig.setup.period))
        rig.wait_for(
            lambda: rig.speed > cruise / 2 and rig.remote.status == "following", "gathering speed"
        )
        time.sleep(self._rng.uniform(0, _PHASE_SECONDS))  # or it would always follow a state
        rig.stand_in.arm.has_touched = False
        speed, began, ended = rig.speed, time.monotonic(), np.inf
        speed_left, stall = speed, 0.0
        strike()
        while (now := time.monotonic()) < began + _WATCHED_SECONDS:
            ended = min(ended, now) if is_over() else np.inf
            speed_left = rig.speed if now < began + STOP_TARGET else speed_left
            rig.run_until(lambda: False, 0.001)
            stall = max(stall, time.monotonic() - now)
        return Outcome(
            speed,
            ended - began,
            speed_left,
            stall,
            rig.remote.is_stopped,
            rig.stand_in.arm.has_touched,
        )

    def _is_stopped(self) -> bool:
        return self._rig.remote.is_stopped and self._rig.speed < AT_REST

    def _damaged(self, data: bytes) -> bytes:
        flips = self._rng.integers(1, 256, len(data)) * (
            self._rng.random(len(data)) < _DAMAGED_BYTES
        )
        return bytes((np.frombuffer(data, np.uint8) ^ flips).tolist())

    def _start_pilot(self) -> subprocess.Popen[bytes]:
        return self._rig.start("hardware.benchmark.pilot", run=self._run)
