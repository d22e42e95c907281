"""A guard, its watchdog and a stand-in on one simulated clock, on which every run repeats."""

import dataclasses
import math
from collections import deque
from typing import Any

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.controller import Controller
from hrl_abstraction.hardware.control.deadlines import WAKING_SECONDS, silence
from hrl_abstraction.hardware.device import Reading
from hrl_abstraction.hardware.guard import Guard
from hrl_abstraction.hardware.ledger import KEPT
from hrl_abstraction.hardware.servos.emulated import servos
from hrl_abstraction.hardware.servos.emulated.direct import wired_directly
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.hardware.traffic import Lookout
from hrl_abstraction.hardware.trials.faults import Process, Trouble, trouble_answers
from hrl_abstraction.hardware.trials.topics import DirectDriver
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.plant import ArmState

_QUEUE = 10  # states that wait for a process that hangs
_ROUNDING = 1 + 1e-9  # so that a deadline which falls on a step is met in it


class Bench:
    """A `Victim`. Servo buses have their real device, packets included.

    Attributes:
        controller: Answers each state that the learner hears, if there is one.
        is_lent: Whether the guard runs it, as in `mode:=run`, or is sent its commands.
        written: Each command of the bridge's guard.
    """

    def __init__(self, setup: Setup) -> None:
        self.setup, self.written, self.is_lent = setup, list[Floats](), False
        self.controller: Controller | None = None
        self.trouble: Trouble | None = None
        self.stand_in: Any
        self._device: Any
        self._tick = servos.STEP if setup.profile.bus.has_port else 1 / setup.profile.rate
        self._steps, self._steps_per_tick = 0, math.ceil(self._tick / servos.STEP - 1e-9)
        if setup.profile.bus.has_port:
            self.stand_in, self._device = wired_directly(setup, self.clock)
            trouble_answers(self.stand_in, self)
        else:
            self.stand_in = self._device = DirectDriver(setup, self.clock)
        self.arm, self._paused = self.stand_in.arm, set[Process]()
        self._bridges, self._watchdogs = _Line(self, self._device), _Line(self, self._device)
        self.guard = Guard(setup, self._bridges, self.clock)
        self._lookout = Lookout(setup.scenario)
        self._watchdog: Guard | None = None
        self._spare_guard = Guard(setup, self._watchdogs, self.clock)
        self._fed_at, self._fed = math.inf, deque[tuple[float, Floats]](maxlen=KEPT)
        self._poll()
        self.guard.update()

    def clock(self) -> float:
        return self._steps * self._tick / self._steps_per_tick * _ROUNDING

    def run(self, seconds: float) -> None:
        end = self.clock() + seconds
        while self.clock() < end:
            self.turn()

    def turn(self) -> ArmState | None:
        """Let 5 ms pass, or a faster driver's tick. Returns the newest state, if there is any."""
        self._steps += 1
        if self._steps % self._steps_per_tick == 0:
            self.stand_in.step()
        self._poll()
        state = None if "bridge" in self._paused else self._run_bridge()
        if self.setup.profile.if_bridge_dies == "watchdog":
            self._run_watchdog()
        return state

    def kill(self, process: Process) -> None:
        """A watchdog hears of a death sooner than of a hang, so this is the worse of the two."""
        self._paused.add(process)

    def pause(self, process: Process, is_paused: bool) -> None:
        (self._paused.add if is_paused else self._paused.remove)(process)

    def add_obstacle(self, obstacle: Obstacle) -> None:
        self.show(*self.setup.scenario.obstacles, obstacle)
        if self.setup.profile.is_replay:  # which is cut short by any change
            self.controller = None
            self.guard.hold()

    def show(self, *obstacles: Obstacle) -> None:
        """Tell the guard of the whole scene, as it is seen now."""
        scene = dataclasses.replace(self.setup.scenario, obstacles=obstacles)
        self.guard.collider, self.guard.traffic = self._lookout.see(scene, self.clock())

    def _poll(self) -> None:
        """A topic's states come whether or not anyone looks."""
        if not self.setup.profile.bus.has_port and (reading := self._device.read()):
            for line in (self._bridges, self._watchdogs):
                line.carry(reading)

    def _run_bridge(self) -> ArmState | None:
        state = self.guard.update()
        while self._bridges.is_behind:
            state = self.guard.update() or state
        if state and self.controller and "learner" not in self._paused:
            if self.is_lent:
                self.guard.lend(self.controller)
            else:
                self.guard.command(self.controller(state.positions, state.velocities)[0])
        if self._bridges.written:
            self.written += self._bridges.written
            self._fed += [(self.clock(), command) for command in self._bridges.written]
            self._bridges.written, self._fed_at, self._watchdog = [], self.clock(), None
        return state

    def _run_watchdog(self) -> None:
        if self._watchdog:
            self._watchdog.update()
        elif self.clock() < self._fed_at + silence(self.setup) + WAKING_SECONDS:
            return
        elif self.setup.profile.bus.has_port:
            self._device.hold()
            self._fed_at = math.inf
        else:
            self._watchdog = self._spare_guard
            self._watchdogs.skip_backlog()
            self._watchdog.take_over("the bridge is gone", self._fed)
            self._fed.clear()


class _Line:
    """One process's way to the device, on which its states meet the bench's trouble."""

    due = math.inf

    def __init__(self, bench: Bench, device: Any) -> None:
        self._bench, self._device, self.written = bench, device, list[Floats]()
        self._is_bus = bench.setup.profile.bus.has_port
        self._coming: deque[tuple[float, Reading]] = deque()
        self.relax, self.close = device.relax, device.close

    @property
    def is_behind(self) -> bool:
        now, coming = self._bench.clock(), self._coming
        while len(coming) > _QUEUE and coming[_QUEUE][0] <= now:
            coming.popleft()
        return bool(coming) and coming[0][0] <= now

    def skip_backlog(self) -> None:
        while len(self._coming) > 1 and self._coming[1][0] <= self._bench.clock():
            self._coming.popleft()

    def carry(self, reading: Reading) -> None:
        trouble = self._bench.trouble
        if trouble and not self._is_bus:
            values = trouble.numbers(np.array([reading.positions, reading.velocities]))
            if values is None:
                return
            reading = dataclasses.replace(reading, positions=values[0], velocities=values[1])
        self._coming.append((self._bench.clock() + (trouble.delay if trouble else 0.0), reading))

    def read(self) -> Reading | None:
        if self._is_bus and (reading := self._device.read()):
            self.carry(reading)
        if not self.is_behind:
            return None
        reading = self._coming.popleft()[1]
        if not self._is_bus and np.isfinite(reading.positions).all():
            self._device.here = reading.positions
        return reading

    def write(self, command: Floats) -> None:
        self.written.append(command)
        self._device.write(command)
