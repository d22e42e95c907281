"""The optimal control problem in numbers: a motion and its walls in, a better motion out."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.trajopt.arm import linear_loads
from hrl_abstraction.trajopt.clearance import Walls
from hrl_abstraction.trajopt.motion import MOVING_INTERVALS, Motion
from hrl_abstraction.trajopt.settings import OptimizeSettings
from hrl_abstraction.trajopt.solver import Bounds, Solver
from hrl_abstraction.trajopt.stage import Form, build_stage, length_unit, miss_rows
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

_HEADROOM = 0.95  # the share of each limit that a plan may use; the rest is left to the feedback
_STOP_MARGIN = 0.02  # rad from a joint stop
_SMOOTHING = 0.1  # of the error near zero, in radii or in length units, whichever are larger
_MOST_URGENCY, _LONGEST_DWELL = 16, 0.33  # times and seconds; more would outweigh the walls


@dataclass(frozen=True)
class Arrival:
    """What is asked of the goal's error.

    Attributes:
        misses: The share of each condition's radius that it may be off in the last tenth.
        max_error: The bound on the smoothed mean error, in metres.
    """

    misses: Floats | float = np.inf
    max_error: float | None = None


@dataclass(frozen=True)
class Step:
    """Where the solver got to, at most `intrusion` metres through a wall. `cost` has no tether."""

    motion: Motion
    cost: float
    intrusion: float
    converged: bool
    iterations: int


class Problem:
    """One scenario's limits and goal. The arm starts at rest, and rests in the last interval."""

    def __init__(self, scenario: Scenario, route: Floats, settings: OptimizeSettings) -> None:
        self._scenario, self._settings = scenario, settings
        self._form, self._range = Form.of(scenario, settings), _joint_range(scenario.robot, route)
        self._length = length_unit(scenario.robot)

    def improve(
        self, motion: Motion, walls: Walls, tether: float, arrival: Arrival, patience: float
    ) -> Step:
        """The best motion within the walls, if each rad^2 s away from this one costs `tether`.

        Raises a TimeoutError if the solver has not answered in `patience` seconds.
        """
        scenario, seconds = self._scenario, np.diff(motion.times)[:, None]
        middles = motion.at((motion.knots[:-1] + motion.knots[1:]) / 2)
        loads, load_model = linear_loads(scenario.robot, np.hstack(middles))
        conditions, order = scenario.goal.conditions(), np.arange(len(seconds))[:, None]
        is_last = order == order[-1]
        radii = np.array([each.radius for each in conditions])
        guess = {
            "positions": motion.positions[:-1],
            "velocities": motion.velocities[:-1],
            "error_so_far": motion.error_so_far()[:-1, None] / self._length,
            "middle": middles[0],
            "loads": loads,
            "intrusion": 0.0,
            "lateness": 0.0,
        }
        parameters = {
            "seconds": seconds,
            "dwell": self._dwell(motion),
            "is_due": is_last | self._form.weights.hurries & (order >= MOVING_INTERVALS),
            "is_last": is_last,
            "anchor": middles[0],
            "tether": tether,
            "smoothing": _SMOOTHING * max(radii.min(), self._length),
            "targets": np.concatenate([each.target for each in conditions]),
            "radii": radii,
            "walls": walls.table.reshape(len(seconds), -1),
            "load_model": load_model.reshape(len(seconds), -1),
        }
        solver = _solver_for(self._form, len(seconds), self._settings.solver or "fatrop")
        found = solver.solve(guess, parameters, self._bounds(seconds, radii, arrival), patience)
        resting = [*range(len(seconds)), -1]  # the last knot repeats the one before
        positions, velocities = (found.values[n][resting] for n in ("positions", "velocities"))
        better = Motion(scenario, motion.knots, positions, velocities)
        strayed = np.square((found.values["middle"] - middles[0]) / scenario.robot.radian)
        cost = found.cost - tether * (seconds * strayed).sum()
        intrusion = found.values["intrusion"].max() * self._length
        return Step(better, cost, intrusion, found.converged, found.iterations)

    def _dwell(self, motion: Motion) -> Floats:
        """(intervals, 2) seconds for which the errors at each one's start and middle count.

        It is Simpson's rule, shifted to the score's sum over the ends of the control steps.
        """
        seconds, shift = np.diff(motion.times), self._scenario.control_period / 2
        at_knots = (seconds + np.append(0, seconds[:-1])) / 6
        at_knots[[0, -1]] += -shift, shift + seconds[-1] / 6
        dwell = np.column_stack([at_knots, 2 / 3 * seconds])
        if self._form.weights.hurries:  # the median knot is about 0.7 of the way to the arrival
            times = motion.times[:-1, None] + np.outer(seconds, [0, 0.5])
            urgency = np.minimum((times / np.median(motion.times)) ** 4, _MOST_URGENCY)
            return np.minimum(urgency * dwell, _LONGEST_DWELL)
        return dwell

    def _bounds(self, seconds: Floats, radii: Floats, arrival: Arrival) -> dict[str, Bounds]:
        scenario, robot = self._scenario, self._scenario.robot
        order = np.arange(len(seconds))[:, None]
        is_first, is_last = order == 0, order == order[-1]
        lowest, highest = (np.where(is_first, scenario.start, end) for end in self._range)
        limit = speed_limit(robot, self._settings)
        fastest = np.where(is_first | is_last, 0, limit)
        hardest = _HEADROOM * (robot.profile.max_acceleration or np.inf) * robot.radian
        changes = np.where(is_last, 0, np.minimum(hardest * seconds, 3 * limit))
        earlier = np.where(is_first, 0, np.inf)
        in_all = (arrival.max_error or np.inf) * scenario.duration / self._length
        return {
            "positions": (lowest, highest),
            "velocities": (-fastest, fastest),
            "error_so_far": (-earlier, earlier),
            "middle": self._range,
            "loads": (-_HEADROOM, _HEADROOM),
            "intrusion": (0.0, np.inf),
            "lateness": (0.0, np.inf),
            "speed_changes": (-changes, changes),
            "next_error": (-np.inf, in_all),
            "misses": (-np.inf, miss_rows(np.square(arrival.misses * radii), radii, self._length)),
            "spare": (0.0, np.inf),
        }


def speed_limit(robot: Robot, settings: OptimizeSettings) -> Floats:
    """A servo arm keeps to its cruise speed, as a policy's bounded steps make it do too."""
    own = robot.profile.cruise_speed if robot.profile.servo else np.inf
    wanted = min(own, settings.max_speed or np.inf)
    return np.minimum(_HEADROOM * robot.speed_limit, wanted * robot.radian)


def _joint_range(robot: Robot, route: Floats) -> tuple[Floats, Floats]:
    """The lowest and highest positions: a margin from the stops, unless the route is within it."""
    margin = _STOP_MARGIN * robot.radian
    return (
        robot.lower + np.minimum(margin, (route.min(axis=0) - robot.lower) / 2),
        robot.upper - np.minimum(margin, (robot.upper - route.max(axis=0)) / 2),
    )


@lru_cache(maxsize=8)
def _solver_for(form: Form, intervals: int, name: str) -> Solver:
    return Solver(build_stage(form), intervals, name)
