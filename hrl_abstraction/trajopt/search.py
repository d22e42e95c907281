"""Drive the solver to a motion that is clear of everything, constraining only what is near."""

import time
from collections.abc import Iterable

import numpy as np

from hrl_abstraction.abstraction.joint_graph import JointGraph
from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import HrlError, InputError, InterruptError
from hrl_abstraction.interrupts import stop_requested
from hrl_abstraction.trajopt.capsules import body_of
from hrl_abstraction.trajopt.guess import at_rest, paced
from hrl_abstraction.trajopt.motion import Motion
from hrl_abstraction.trajopt.problem import Problem
from hrl_abstraction.trajopt.separation import Pair, all_pairs
from hrl_abstraction.trajopt.settings import OptimizeSettings
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import Scenario

MAX_PAIRS = 120
# These three are shares of the robot's reach.
MARGIN = 0.01  # the default gap
_NEAR = 0.1  # pairs that come this close to their gap are constrained
_SLACK = 0.002  # how much nearer than on the first path a tight pair may come
_PAIRS_AT_ONCE = 24
_RESTARTS = 4  # a solver that has stalled often recovers once its multipliers are forgotten


class NoPlanError(HrlError):
    """There is no solution, or no time left to find one."""


class Search:
    """Each `solve` goes on from the one before.

    Attributes:
        max_error: The solver's bound on the mean error, in metres.
    """

    def __init__(self, scenario: Scenario, settings: OptimizeSettings) -> None:
        self._scenario, self._settings = scenario, settings
        self._deadline = time.monotonic() + settings.time_limit
        self._body, self._reach = body_of(scenario.robot), kinematics_of(scenario.robot).reach
        self._problem: Problem | None = None
        self._margin, self._widening = settings.margin or MARGIN * self._reach, 0.0
        self.max_error, self.iterations = settings.max_mean_error, 0

    def solve(self) -> Motion:
        """A locally optimal motion, or a NoPlanError."""
        self._problem = self._problem or self._first_problem()
        while True:
            motion, pairs = self._converge(self._problem), self._problem.pairs
            others = self._gaps((p for p in self._on_path if p not in pairs), motion.poses(8))
            if all(along.min() >= self._least_gap(pair) for pair, along in others.items()):
                return motion
            # It strayed into something. Begin again, since the guess is on that thing's right side.
            self._problem = self._new_problem([*pairs, *self._nearest(others)])

    def widen(self) -> None:
        """Keep further off everything from now on, and further inside the tolerance."""
        self._widening += self._margin / 2  # even where the first path had no more room
        self._margin *= 2

    def _first_problem(self) -> Problem:
        scenario, is_cold = self._scenario, self._settings.guess == "cold"
        try:
            path = scenario.start[None] if is_cold else JointGraph().route(scenario).poses
        except InputError as error:
            raise NoPlanError(f"no solution: {error}") from None
        self._guess = at_rest(scenario) if is_cold else paced(scenario, path, self._settings)
        miss = float(np.linalg.norm(scenario.tips(path[-1:]) - scenario.target))
        self._least_miss = 0.0 if is_cold else miss
        gaps = self._gaps(all_pairs(self._body, scenario.obstacles), path)
        self._on_path = {pair: along.min() for pair, along in gaps.items()}
        self._at_start = {pair: along[0] for pair, along in gaps.items()}
        if not is_cold:
            return self._new_problem(self._nearest(gaps))
        with_obstacles = [pair for pair in gaps if isinstance(pair.other, Obstacle)]
        return self._new_problem(sorted(with_obstacles, key=lambda p: gaps[p][0])[:_PAIRS_AT_ONCE])

    def _new_problem(self, pairs: list[Pair]) -> Problem:
        if len(pairs) > MAX_PAIRS:
            raise NoPlanError(
                f"no solution: over {MAX_PAIRS} pairs of a link and an obstacle are in the way; "
                "replace small obstacles by fewer large ones"
            )
        problem = Problem(self._guess, pairs, self._settings)
        if self._settings.guess == "cold":  # rest is a feasible guess only until it must arrive
            self._iterate(problem, must_arrive=False)
        return problem

    def _converge(self, problem: Problem) -> Motion:
        if any(self._iterate(problem) for _ in range(_RESTARTS)):
            return problem.motion
        cure = "a larger mean error" if self.max_error else "a longer duration"
        cure = "starting from the route" if self._settings.guess == "cold" else cure
        raise NoPlanError(f"no solution: the solver could not meet every constraint; try {cure}")

    def _iterate(self, problem: Problem, must_arrive: bool = True) -> bool:
        if stop_requested.is_set():
            raise InterruptError("interrupted")
        if time.monotonic() > self._deadline:
            raise NoPlanError(f"time-out: the limit of {self._settings.time_limit:g} s has passed")
        gaps = [self._least_gap(pair) for pair in problem.pairs]
        tolerance = self._scenario.tolerance
        radius = max(tolerance - self._margin, (tolerance + self._least_miss) / 2)
        goal = (self.max_error, radius) if must_arrive else (None, None)
        converged, iterations = problem.iterate(gaps, *goal)
        self.iterations += iterations
        return converged

    def _gaps(self, pairs: Iterable[Pair], poses: Floats) -> dict[Pair, Floats]:
        placements = self._body.arm.placements(poses)
        return {pair: pair.gaps(placements) for pair in pairs}

    def _nearest(self, gaps: dict[Pair, Floats]) -> list[Pair]:
        """Those that might come too close, tightest first. A gap that hardly varies will not."""
        spare = {pair: along.min() - self._least_gap(pair) for pair, along in gaps.items()}
        near = [p for p in gaps if spare[p] < min(_NEAR * self._reach, np.ptp(gaps[p]))]
        return sorted(near, key=lambda pair: spare[pair])[:_PAIRS_AT_ONCE]

    def _least_gap(self, pair: Pair) -> float:
        """The first path is free of contact, even where a capsule round a mesh says otherwise."""
        attainable = min(self._at_start[pair], self._on_path[pair] + self._widening)
        return min(self._margin, attainable - _SLACK * self._reach)
