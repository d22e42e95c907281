"""Find the best motion, and prove it by executing it in the simulator."""

import threading
import time
from dataclasses import dataclass

from hrl_abstraction.control.controller import play
from hrl_abstraction.interrupts import taking_turns
from hrl_abstraction.trajopt.motion import Motion
from hrl_abstraction.trajopt.search import NoPlanError, Search
from hrl_abstraction.trajopt.settings import OptimizeSettings
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.simulator import Simulator
from hrl_abstraction.world.trajectory import Score, Trajectory, score

_CASADI = threading.RLock()  # its symbols are not thread-safe
_ATTEMPTS = 5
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


@taking_turns(_CASADI)
def optimize(scenario: Scenario, settings: OptimizeSettings | None = None) -> Result:
    """Plan, execute in MuJoCo and score. No solution, a time-out or a contact is a `failure`."""
    began, cpu_began = time.perf_counter(), time.process_time()
    scenario, settings = scenario.as_known(), settings or OptimizeSettings()
    search, wanted, cause = Search(scenario, settings), settings.max_mean_error, None
    rehearsals: list[Rehearsal] = []
    try:
        for _ in range(_ATTEMPTS):
            motion = search.solve()
            [trajectory] = play(scenario, Simulator(scenario), motion.controller())
            rehearsals.append(Rehearsal(motion, trajectory, score(scenario, trajectory)))
            if not _correct(search, rehearsals[-1].score, wanted):
                break
    except NoPlanError as error:
        cause = str(error)
    except TimeoutError:
        cause = f"time-out: the limit of {settings.time_limit:g} s has passed"
    best: Rehearsal | None
    if sound := [each for each in rehearsals if not _fault(each.score, wanted)]:
        failure, best = None, min(sound, key=lambda each: each.score.energy)
    else:
        best = rehearsals[-1] if rehearsals else None
        faults = [_fault(each.score, wanted) for each in rehearsals[-1:]]
        failure = "; then ".join(filter(None, [*faults, cause]))
    spent = time.perf_counter() - began, time.process_time() - cpu_began
    return Result(failure, best, search.iterations, *spent)


def _correct(search: Search, result: Score, wanted: float | None) -> bool:
    """Adjust the search to what a rehearsal showed, and say whether to solve again."""
    if not result.success:
        search.widen()
        return True
    if wanted is None or search.max_error is None:
        return False
    # The solver's smoothed error is a little under the true one, so its bound is found by trial.
    is_slack = result.mean_error < 0.98 * search.max_error
    if result.mean_error <= wanted and (is_slack or result.mean_error > (1 - _ERROR_BAND) * wanted):
        return False
    search.max_error += (1 - _ERROR_BAND / 2) * wanted - result.mean_error
    return True


def _fault(result: Score, wanted: float | None) -> str | None:
    if result.success and wanted and result.mean_error > wanted:
        return f"the mean error is {result.mean_error:.4f} m, over the {wanted:g} m asked for"
    return result.failure
