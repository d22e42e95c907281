"""One interval of the optimal control problem: its cost, its constraints and where it leads.

The tip's pose is exact. Efforts and gaps are linear, with slopes that are parameters.
"""

from dataclasses import dataclass
from typing import Any, Self

import casadi as ca
import numpy as np

from hrl_abstraction.trajopt.arm import tip_state
from hrl_abstraction.trajopt.clearance import WALLS
from hrl_abstraction.trajopt.motion import advance, physics_step
from hrl_abstraction.trajopt.settings import OptimizeSettings, Weights, cost_weights
from hrl_abstraction.trajopt.solver import Stage
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

_INTRUSION = 3.0  # the cost of going one `length_unit` through an interval's walls
_LATENESS = 0.05  # the same of a unit of `miss_rows`, at a knot where the arm is due at the goal


@dataclass(frozen=True)
class Form:
    """All that a stage is built from. One stage serves every scene, start and target.

    Attributes:
        matrices: Those of the goal's conditions, as tuples of rows.
        sums_error: Whether the state keeps the error so far, which makes its step nonlinear.
    """

    robot: Robot
    matrices: tuple[tuple[tuple[float, ...], ...], ...]
    weights: Weights
    physics_step: float
    sums_error: bool

    @classmethod
    def of(cls, scenario: Scenario, settings: OptimizeSettings) -> Self:
        """The form of this problem."""
        matrices = tuple(tuple(map(tuple, each.matrix)) for each in scenario.goal.conditions())
        weights, sums_error = cost_weights(scenario, settings), bool(settings.max_mean_error)
        return cls(scenario.robot, matrices, weights, physics_step(scenario), sums_error)


def length_unit(robot: Robot) -> float:
    """Metres. The solver sees lengths in this unit, which keeps them near 1 for any robot."""
    return 0.1 * kinematics_of(robot).reach


def miss_rows(squared_offsets: Any, radii: Any, length: float) -> Any:
    """How far off each condition is, as the solver bounds it, for arrays and for symbols.

    Its slope is modest however tight the goal is. A steep row spoils FATROP's factorisation.
    """
    return ((squared_offsets + radii**2) ** 0.5 - radii) / (radii * length) ** 0.5


def build_stage(form: Form) -> Stage:
    """The acceleration is steered by the pose at the interval's middle.

    The tip is then a function of a few variables alone, which keeps its second derivatives cheap.
    """
    robot, weights = form.robot, form.weights
    joints, length = robot.joint_count, length_unit(robot)
    states = _symbols(positions=joints, velocities=joints, error_so_far=int(form.sums_error))
    controls = _symbols(middle=joints, loads=joints, intrusion=1, lateness=1)
    timing = _symbols(seconds=1, dwell=2, is_due=1, is_last=1)
    goal = _symbols(targets=sum(map(len, form.matrices)), radii=len(form.matrices), smoothing=1)
    local = _symbols(
        anchor=joints, tether=1, walls=(2 + joints) * WALLS, load_model=joints * (1 + 3 * joints)
    )
    positions, velocities, error_so_far = states.values()
    middle, loads, intrusion, lateness = controls.values()
    seconds, dwell, is_due, is_last = timing.values()
    targets, radii, smoothing = goal.values()
    anchor, tether, walls, load_model = local.values()

    per_acceleration = advance(0, 0, 1, seconds / 2, form.physics_step)[0]
    accelerations = (middle - positions - velocities * seconds / 2) / per_acceleration

    def after(share: float) -> tuple[ca.SX, ca.SX]:
        return advance(positions, velocities, accelerations, share * seconds, form.physics_step)

    speeds = after(0.5)[1]
    offsets = ca.horzcat(*(_squared_offsets(form, pose, targets) for pose in (positions, middle)))
    squared = ca.sum1(offsets)
    error = (ca.sqrt(squared + smoothing**2) - smoothing) @ dwell
    rate = (
        weights.energy * ca.sumsqr(loads)
        + weights.speed * ca.sumsqr(speeds / robot.radian)
        + weights.acceleration * ca.sumsqr(accelerations / robot.radian)
        + tether * ca.sumsqr((middle - anchor) / robot.radian)
    )
    cost = rate * seconds + weights.error * error + weights.squared_error * squared @ dwell
    cost += weights.final_squared_error * is_last * squared[0]
    cost += _INTRUSION * intrusion + _LATENESS * lateness
    next_error = error_so_far + error / length if form.sums_error else error_so_far
    shares, least, slopes = ca.vertsplit(walls.reshape((-1, WALLS)), [0, 1, 2, 2 + joints])
    # The pose is quadratic in time, so each wall needs three products.
    start, speed, push = (each.T @ slopes for each in (positions, velocities, accelerations))
    spare = advance(start, speed, push, shares * seconds, form.physics_step)[0] - least
    return Stage(
        states=states,
        controls=controls,
        parameters=timing | goal | local,
        cost=cost,
        next_state=ca.vertcat(*after(1.0), next_error),
        zeros=load_model.reshape((joints, -1)) @ ca.vertcat(1, middle, speeds, accelerations)
        - loads,
        bounded={
            "speed_changes": accelerations * seconds,
            "next_error": next_error,
            "misses": is_due * miss_rows(offsets[:, 0], radii, length) - (1 - is_last) * lateness,
            "spare": spare.T / length + intrusion,
        },
    )


def _symbols(**sizes: int) -> dict[str, ca.SX]:
    return {name: ca.SX.sym(name, size) for name, size in sizes.items()}


def _squared_offsets(form: Form, pose: ca.SX, targets: ca.SX) -> ca.SX:
    """Square metres from each of the goal's conditions."""
    state = tip_state(form.robot, pose)
    rows = [ca.dot(state[: len(row)], ca.DM(row)) for matrix in form.matrices for row in matrix]
    ends = np.cumsum([0, *map(len, form.matrices)]).tolist()
    return ca.vertcat(*map(ca.sumsqr, ca.vertsplit(ca.vertcat(*rows) - targets, ends)))
