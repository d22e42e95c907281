"""A planned motion: knots on control steps, with constant accelerations between them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.integrate import cumulative_trapezoid

from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.control.compensation import compensated
from hrl_abstraction.control.controller import Controller
from hrl_abstraction.control.tracker import Tracker
from hrl_abstraction.world.scenario import Scenario

MOVING_INTERVALS = 22  # the first ones, by whose end the first guess has arrived


@dataclass(frozen=True)
class Motion:
    """Arrays are (knots, joints), in SI units.

    Attributes:
        knots: The control step of each knot, from 0 to the episode's last.
    """

    scenario: Scenario
    knots: Ints
    positions: Floats
    velocities: Floats

    @property
    def times(self) -> Floats:
        return self.knots * self.scenario.control_period

    @property
    def accelerations(self) -> Floats:
        """A row for each interval."""
        return np.diff(self.velocities, axis=0) / np.diff(self.times)[:, None]

    def halfway_to(self, other: "Motion") -> "Motion":
        """The mean of this and another on the same knots."""
        means = (self.positions + other.positions) / 2, (self.velocities + other.velocities) / 2
        return Motion(self.scenario, self.knots, *means)

    def at(self, steps: Floats | Ints) -> tuple[Floats, Floats, Floats]:
        """Positions, velocities and accelerations at any control steps, whole or not."""
        knot = np.searchsorted(self.knots, steps, side="right") - 1
        elapsed = (steps - self.knots[knot])[:, None] * self.scenario.control_period
        accelerations = np.vstack([self.accelerations, 0 * self.velocities[:1]])[knot]
        state = self.positions[knot], self.velocities[knot]
        return *advance(*state, accelerations, elapsed, physics_step(self.scenario)), accelerations

    def tracker(self) -> Tracker:
        """A controller that executes it once, with feedback."""
        return Tracker(self.scenario, *self.at(np.arange(self.scenario.steps + 1)))

    def controller(self) -> Controller:
        """Its tracker, behind what is known of a fitted arm's delay and friction."""
        return compensated(self.scenario, self.tracker())

    def poses(self, per_interval: int) -> Floats:
        """Poses all along it, evenly timed within each interval."""
        steps = np.linspace(self.knots[:-1], self.knots[1:], per_interval, endpoint=False).T
        return self.at(np.append(steps, self.knots[-1]))[0]

    def error_so_far(self) -> Floats:
        """At each knot, the metre-seconds of error that have been run up."""
        scenario = self.scenario
        errors = scenario.goal.errors(scenario.robot, self.positions)
        return cumulative_trapezoid(errors, self.times, initial=0)


def advance(
    positions: Any, velocities: Any, accelerations: Any, seconds: Any, step: float
) -> tuple[Any, Any]:
    """The state after a constant acceleration, for arrays and for CasADi's symbols.

    The simulator moves by each physics `step`'s final speed, which puts it half a step ahead.
    """
    mean_velocities = velocities + accelerations * (seconds + step) / 2
    return positions + mean_velocities * seconds, velocities + accelerations * seconds


def physics_step(scenario: Scenario) -> float:
    """The simulator's, in seconds."""
    return scenario.control_period / scenario.substeps


def first_judged_step(scenario: Scenario) -> int:
    """From this control step on, the goal must be met. At least one step follows it."""
    return scenario.steps - max(scenario.steps // 10 - 1, 1)
