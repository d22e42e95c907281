"""Find the best motion, and prove it by executing it in the simulator."""

import time
from dataclasses import dataclass

from hrl_abstraction.abstraction.joint_graph import JointGraph
from hrl_abstraction.errors import HrlError, InputError, InterruptError
from hrl_abstraction.interrupts import stop_requested
from hrl_abstraction.trajopt.capsules import body_of
from hrl_abstraction.trajopt.guess import at_rest, paced
from hrl_abstraction.trajopt.motion import Motion
from hrl_abstraction.trajopt.problem import Problem
from hrl_abstraction.trajopt.separation import Pair, all_pairs
from hrl_abstraction.trajopt.settings import OptimizeSettings
from hrl_abstraction.trajopt.tracking import execute
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import Score, Trajectory, score

_MARGIN = 0.01  # the gap that a plan keeps everywhere, as a share of the robot's reach
_NEAR = 0.15  # pairs this close, as a share of the reach, get a plane
_RESTARTS = 4  # a solver that has stalled often recovers once its multipliers are forgotten
_ATTEMPTS = 6
_ERROR_BAND = 0.005  # how far under `max_mean_error` is near enough, as a share of it


@dataclass(frozen=True)
class Rehearsal:
    """A plan, and how it went in the simulator."""

    motion: Motion
    trajectory: Trajectory
    score: Score


@dataclass(frozen=True)
class Result:
    """The outcome of optimising.

    Attributes:
        failure: Why there is no plan fit to use, or None.
        rehearsal: The best plan, or None if the solver found none.
        seconds: For everything: the route, building the problem, solving it and rehearsing.
        cpu_seconds: The same in processor time, which a busy machine does not inflate.
    """

    failure: str | None
    rehearsal: Rehearsal | None
    iterations: int
    seconds: float
    cpu_seconds: float


class _NoPlanError(HrlError):
    """The search cannot go on."""


def optimize(scenario: Scenario, settings: OptimizeSettings | None = None) -> Result:
    """Plan, execute in MuJoCo and score. No solution, a time-out or a contact is a `failure`."""
    began, cpu_began = time.perf_counter(), time.process_time()
    search, cause = _Search(scenario, settings or OptimizeSettings()), None
    try:
        search.run()
    except _NoPlanError as error:
        cause = str(error)
    sound = [rehearsal for rehearsal in search.rehearsals if not search.fault(rehearsal)]
    if sound:
        failure, best = None, min(sound, key=lambda rehearsal: rehearsal.score.energy)
    else:
        best = search.rehearsals[-1] if search.rehearsals else None
        failure = "; then ".join(filter(None, [best and search.fault(best), cause]))
    spent = time.perf_counter() - began, time.process_time() - cpu_began
    return Result(failure, best, search.iterations, *spent)


class _Search:
    """Solves, rehearses, and corrects what the rehearsal shows: too small a gap, or the error."""

    def __init__(self, scenario: Scenario, settings: OptimizeSettings) -> None:
        self._scenario, self._settings = scenario, settings
        self._deadline = time.monotonic() + settings.time_limit
        self._body, self._reach = body_of(scenario.robot), kinematics_of(scenario.robot).reach
        self._margin, self._max_error = _MARGIN * self._reach, settings.max_mean_error
        self.rehearsals: list[Rehearsal] = []
        self.iterations = 0

    def run(self) -> None:
        scenario, settings, wanted = self._scenario, self._settings, self._settings.max_mean_error
        if settings.guess == "cold":
            self._guess, path = at_rest(scenario), scenario.start[None]
        else:
            try:
                path = JointGraph().route(scenario).poses
            except InputError as error:
                raise _NoPlanError(f"no solution: {error}") from None
            self._guess = paced(scenario, path, settings)
        segments = self._body.segments(path)
        self._on_path = {p: p.gaps(segments).min() for p in all_pairs(self._body, scenario)}
        self._problem = Problem(self._guess, self._near(self._on_path), settings)
        for _ in range(_ATTEMPTS):
            motion = self._clear_motion()
            trajectory = execute(motion, Simulator(scenario))
            result = score(scenario, trajectory)
            self.rehearsals.append(Rehearsal(motion, trajectory, result))
            if not result.success:
                self._margin *= 2
            elif wanted and not 0 <= 1 - result.mean_error / wanted <= _ERROR_BAND:
                self._max_error += (1 - _ERROR_BAND / 2) * wanted - result.mean_error
            else:
                return

    def fault(self, rehearsal: Rehearsal) -> str | None:
        error, wanted = rehearsal.score.mean_error, self._settings.max_mean_error
        if wanted and error > wanted and rehearsal.score.success:
            return f"its mean error is {error:.4f} m, over the {wanted:g} m asked for"
        return rehearsal.score.failure

    def _clear_motion(self) -> Motion:
        """Only nearby pairs are constrained, so solve again if the motion strays into another."""
        while True:
            motion, pairs = self._converge(), self._problem.pairs
            segments = self._body.segments(motion.poses(8))
            others = {p: p.gaps(segments).min() for p in self._on_path.keys() - set(pairs)}
            if all(gap >= self._gap(pair) for pair, gap in others.items()):
                return motion
            self._problem = Problem(self._guess, [*pairs, *self._near(others)], self._settings)

    def _converge(self) -> Motion:
        gaps = [self._gap(pair) for pair in self._problem.pairs]
        for _ in range(_RESTARTS):
            if stop_requested.is_set():
                raise InterruptError("interrupted")
            if time.monotonic() > self._deadline:
                raise _NoPlanError(f"time-out after {self._settings.time_limit:g} s")
            converged, iterations = self._problem.iterate(gaps, self._max_error)
            self.iterations += iterations
            if converged:
                return self._problem.motion
        raise _NoPlanError("no solution")

    def _near(self, gaps: dict[Pair, float]) -> list[Pair]:
        return [pair for pair in self._on_path if gaps.get(pair, 1e9) < _NEAR * self._reach]

    def _gap(self, pair: Pair) -> float:
        return min(self._margin, self._on_path[pair] - 0.002 * self._reach)
