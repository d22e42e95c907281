"""Improve a motion in rounds: measure its gaps, solve within them, and measure again.

Walls are true only near the motion that they were measured on, so the next is tethered to it. The
tether slackens while the walls prove right, and tightens when they do not.
"""

import time

import numpy as np

from hrl_abstraction.abstraction.joint_graph import JointGraph
from hrl_abstraction.abstraction.paths import resample
from hrl_abstraction.errors import HrlError, InputError, InterruptError
from hrl_abstraction.interrupts import stop_requested
from hrl_abstraction.trajopt.clearance import Clearance, Walls
from hrl_abstraction.trajopt.guess import at_rest, timed
from hrl_abstraction.trajopt.motion import Motion
from hrl_abstraction.trajopt.problem import Arrival, Problem
from hrl_abstraction.trajopt.settings import OptimizeSettings
from hrl_abstraction.world.scenario import Scenario

_SPACING = 0.02  # rad between the poses at which the route's room is measured
_ROUNDS, _STALLS = 30, 4  # the most in one descent, and of those the most that get nowhere
_FIRST_TETHER = 0.03
_GRACE = 10.0  # seconds past the time limit in which a round may still end
_HALVINGS = 4  # of a step that goes too deep
_LEAST_GAIN = 0.01  # of the cost; after a round that gains less, only the gaps are put right
_SWELLINGS = (0.6, 0.3, 0.15, 0.0)  # of the obstacles in a cold start, as shares of the reach


class NoPlanError(HrlError):
    """There is no solution."""


class Search:
    """Each `solve` goes on from the one before.

    Attributes:
        max_error: The solver's bound on the mean error, in metres.
    """

    def __init__(self, scenario: Scenario, settings: OptimizeSettings) -> None:
        self._scenario, self._settings = scenario, settings
        self._deadline = time.monotonic() + settings.time_limit
        self._motion: Motion | None = None
        self.max_error, self.iterations = settings.max_mean_error, 0

    def solve(self) -> Motion:
        """A locally optimal motion, or a NoPlanError or a TimeoutError."""
        motion = self._motion or self._begin()
        radii = np.array([each.radius for each in self._scenario.goal.conditions()])
        misses = np.maximum(1 - self._clearance.margin / radii, (1 + self._least_miss) / 2)
        self._motion = self._descend(motion, Arrival(misses, self.max_error))
        if self._motion:
            return self._motion
        cure = "a larger mean error" if self.max_error else "a longer duration"
        cure = "starting from the route" if self._settings.guess == "cold" else cure
        raise NoPlanError(f"no solution: the solver could not meet every constraint; try {cure}")

    def widen(self) -> None:
        """Keep further off everything from now on, and further inside the tolerance."""
        self._clearance.widen()

    def _begin(self) -> Motion:
        scenario, settings, is_cold = self._scenario, self._settings, self._settings.guess == "cold"
        try:
            path = scenario.start[None] if is_cold else JointGraph().route(scenario).poses
        except InputError as error:
            raise NoPlanError(f"no solution: {error}") from None
        path = resample(path, scenario.robot.radian, _SPACING)
        self._least_miss = 0.0 if is_cold else scenario.goal.misses(scenario.robot, path[-1:])[0]
        self._clearance = Clearance(scenario, path, settings.margin, is_cold)
        self._problem = Problem(scenario, path, settings)
        if not is_cold:
            return timed(scenario, path, settings)
        # Led by the cost alone, an arm comes to lean on the first obstacle. Swollen ones fold it.
        motion = at_rest(scenario)
        for swelling in _SWELLINGS:
            motion = self._descend(motion, Arrival(), swelling) or motion
        return motion

    def _descend(self, motion: Motion, arrival: Arrival, swelling: float = 0.0) -> Motion | None:
        """The last motion found that is clear and keeps the gaps that the solver promised."""
        walls, margin = self._clearance.walls(motion, swelling), self._clearance.margin
        tether, cost, stalls, sound = _FIRST_TETHER, np.inf, 0, None
        for _ in range(_ROUNDS):
            step = self._problem.improve(motion, walls, tether, arrival, self._time_left() + _GRACE)
            self.iterations += step.iterations
            if (stalls := stalls + (not step.converged)) >= _STALLS:
                break
            if not step.converged:
                tether *= 5
                continue
            found = self._clearance.walls(step.motion, swelling, walls)
            # From deep inside a thing, the shortest way out may be on its far side.
            if found.nearest < (deepest := min(walls.nearest, -margin)):
                motion, walls = self._part_way(motion, step.motion, deepest, swelling)
                tether *= 3
                stalls += not swelling and step.intrusion > margin  # it saw no other way
                continue
            is_settled = step.cost > (1 - _LEAST_GAIN) * cost
            surprise = found.shortfall - max(step.intrusion, 0.0)
            motion, walls, cost = step.motion, found, step.cost
            if surprise <= 0:
                sound = motion if walls.nearest > 0 else sound
                if is_settled:
                    break
            tether *= 4 if is_settled else 2 if surprise > margin else 1 / 3
        return sound

    def _part_way(
        self, motion: Motion, aim: Motion, deepest: float, swelling: float
    ) -> tuple[Motion, Walls]:
        """As far towards another motion as no gap gets under `deepest` metres."""
        for _ in range(_HALVINGS):
            aim = motion.halfway_to(aim)
            if (walls := self._clearance.walls(aim, swelling)).nearest >= deepest:
                return aim, walls
        return motion, self._clearance.walls(motion, swelling)

    def _time_left(self) -> float:
        if stop_requested.is_set():
            raise InterruptError("interrupted")
        if (left := self._deadline - time.monotonic()) < 0:
            raise TimeoutError
        return left
