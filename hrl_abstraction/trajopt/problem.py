"""The optimal control problem in numbers: a guess, bounds and parameters in, a motion out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.trajopt.capsules import body_of
from hrl_abstraction.trajopt.motion import Motion, first_judged_step
from hrl_abstraction.trajopt.separation import Pair
from hrl_abstraction.trajopt.settings import OptimizeSettings
from hrl_abstraction.trajopt.solver import build_solver
from hrl_abstraction.trajopt.stage import (
    HEADROOM,
    build_stage,
    joint_range,
    length_unit,
    speed_limit,
)


class Problem:
    """Keeps the solver's variables, a row per knot, so that each call goes on from the last."""

    def __init__(self, guess: Motion, pairs: Sequence[Pair], settings: OptimizeSettings) -> None:
        self.pairs, self._guess, self._scenario = pairs, guess, guess.scenario
        self._seconds = np.diff(guess.times)[:, None]
        self._speed_limit = speed_limit(guess.scenario.robot, settings)
        stage = build_stage(guess.scenario, settings, pairs)
        self._solver = build_solver(stage, len(self._seconds), settings)
        joints, states = guess.scenario.robot.joint_count, stage.next_state.numel()
        self._positions, self._velocities = slice(joints), slice(joints, 2 * joints)
        self._error, self._changes = 2 * joints, slice(states, states + joints)
        self._table = self._first_table(sums_error=settings.max_mean_error is not None)
        self._size = self._table[:-1].size + states  # the last knot has no controls
        most = np.repeat([0, np.inf], [states, stage.room.numel()])
        self._most = np.tile(most, len(self._seconds))

    @property
    def motion(self) -> Motion:
        """Where the solver has got to. It is a valid plan only once that has converged."""
        return replace(
            self._guess,
            positions=self._table[:, self._positions].copy(),
            velocities=self._table[:, self._velocities].copy(),
            accelerations=self._table[:-1, self._changes] / self._seconds,
        )

    def iterate(
        self, gaps: Sequence[float], max_error: float | None, radius: float | None
    ) -> tuple[bool, int]:
        """Run the solver for a while. Returns whether it converged, and its iterations.

        Args:
            gaps: The metres to keep between each of `pairs`.
            max_error: The bound on the smoothed mean error, in metres.
            radius: How far from the target the tip may be in the last tenth; None for anywhere.
        """
        lower, upper = self._bounds(max_error)
        first, low, high = (table.ravel()[: self._size] for table in (self._table, lower, upper))
        result = self._solver(
            x0=first,
            lbx=low,
            ubx=high,
            p=self._parameters(gaps, radius).ravel(),
            lbg=0,
            ubg=self._most,
        )
        self._table.flat[: self._size] = result["x"].full()
        stats = self._solver.stats()
        return stats["success"], stats["iter_count"]

    def _first_table(self, sums_error: bool) -> Floats:
        guess, scenario = self._guess, self._scenario
        so_far = guess.error_so_far() / length_unit(scenario) * sums_error
        halfway = body_of(scenario.robot).arm.placements(guess.poses(2)[1::2])
        planes = [pair.planes(halfway) for pair in self.pairs]
        controls = np.hstack([guess.accelerations * self._seconds, *planes])
        padded = np.vstack([controls, controls[-1]])
        return np.column_stack([guess.positions, guess.velocities, so_far, padded])

    def _parameters(self, gaps: Sequence[float], radius: float | None) -> Floats:
        scenario, ends = self._scenario, self._guess.knots[1:]
        anywhere = 100 * length_unit(scenario)
        steps = np.column_stack([(self._guess.knots[:-1] + ends) / 2, ends])
        is_judged = steps >= first_judged_step(scenario)
        farthest = np.where(is_judged, radius or anywhere, anywhere)
        each_gap = np.tile(gaps, (len(ends), 1))
        return np.column_stack([self._seconds, ends == scenario.steps, farthest, each_gap])

    def _bounds(self, max_error: float | None) -> tuple[Floats, Floats]:
        scenario, robot = self._scenario, self._scenario.robot
        upper = np.full_like(self._table, np.inf)
        upper[:, self._velocities] = self._speed_limit
        if most := robot.profile.max_acceleration:
            upper[:-1, self._changes] = HEADROOM * most * robot.radian * self._seconds
        lower = -upper
        lower[:, self._positions], upper[:, self._positions] = joint_range(scenario)
        for bound in (lower, upper):
            bound[0, self._positions], bound[0, self._error] = scenario.start, 0
            bound[[0, -1], self._velocities] = 0
        upper[-1, self._error] = np.inf if max_error is None else max_error / length_unit(scenario)
        return lower, upper
