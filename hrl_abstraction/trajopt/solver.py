"""Repeat a stage into a nonlinear program, and hand it to FATROP or IPOPT.

Derivatives are taken of the one stage and laid along the diagonal. Letting CasADi differentiate the
whole program would take longer than solving it.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

import casadi as ca
import numpy as np

from hrl_abstraction.arrays import Floats

Numbers = dict[str, Any]
Bounds = tuple[Floats | float, Floats | float]

_FAR = 1e6  # the bound of a row that needs none, since FATROP stalls on a free row
_TUNING = {
    "print_level": 0,
    "max_iter": 100,  # a call cannot be interrupted, so it is kept short
    "tol": 1e-4,
    "mu_init": 1e-4,  # a small barrier keeps the solver near its guess
    "bound_push": 1e-3,
    "bound_frac": 1e-3,
}


@dataclass(frozen=True)
class Stage:
    """One interval's symbols, and expressions of them. `zeros` must be 0; `bounded` get bounds."""

    states: dict[str, ca.SX]
    controls: dict[str, ca.SX]
    parameters: dict[str, ca.SX]
    cost: ca.SX
    next_state: ca.SX
    zeros: ca.SX
    bounded: dict[str, ca.SX]


@dataclass(frozen=True)
class Solution:
    """`values` has a table for each state and control, with a row for each interval."""

    values: dict[str, Floats]
    cost: float
    converged: bool
    iterations: int


class Solver:
    """Takes numbers by the stage's names, each broadcast to a row for every interval."""

    def __init__(self, stage: Stage, intervals: int, name: str) -> None:
        self._stage, self._intervals = stage, intervals
        self._nlpsol = _nlpsol(stage, intervals, name)

    def solve(
        self, guess: Numbers, parameters: Numbers, bounds: dict[str, Bounds], seconds: float
    ) -> Solution:
        """The state after the last interval is left free. Raises a TimeoutError after `seconds`."""
        stage, states = self._stage, self._stage.next_state.numel()
        variables = stage.states | stage.controls
        lower, upper = ({name: pair[side] for name, pair in bounds.items()} for side in (0, 1))
        first, free = self._table(variables, guess), np.full(states, np.inf)
        zeros = np.zeros((self._intervals, states + stage.zeros.numel()))
        least, most = (self._table(stage.bounded, side) for side in (lower, upper))
        most[np.isinf(least) & np.isinf(most)] = _FAR
        call = partial(
            self._nlpsol,
            x0=np.append(first, first[-1, :states]),
            p=self._table(stage.parameters, parameters).ravel(),
            lbx=np.append(self._table(variables, lower), -free),
            ubx=np.append(self._table(variables, upper), free),
            lbg=np.hstack([zeros, least]).ravel(),
            ubg=np.hstack([zeros, most]).ravel(),
        )
        result, stats = _within(seconds, call), self._nlpsol.stats()
        table = result["x"].full()[:-states].reshape(first.shape)
        ends = np.cumsum([column.numel() for column in variables.values()])
        values = dict(zip(variables, np.hsplit(table, ends[:-1]), strict=True))
        return Solution(values, float(result["f"]), stats["success"], stats["iter_count"])

    def _table(self, columns: dict[str, ca.SX], numbers: Numbers) -> Floats:
        shapes = {name: (self._intervals, column.numel()) for name, column in columns.items()}
        return np.hstack([np.full(shape, numbers[name], float) for name, shape in shapes.items()])


def _within(seconds: float, call: Callable[[], Any]) -> Any:
    """FATROP has a loop with no limit, and cannot be stopped. So its thread may be left behind."""
    outcome: Future[Any] = Future()

    def work() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return outcome.result(seconds)


def _nlpsol(stage: Stage, intervals: int, solver: str) -> ca.Function:
    """Its variables are each interval's and then the last state.

    Its constraints are, for each interval: the next state's defect, the zeros and the bounded.
    """
    variables = ca.vertcat(*stage.states.values(), *stage.controls.values())
    parameters = ca.vertcat(*stage.parameters.values())
    rows = ca.vertcat(-stage.next_state, stage.zeros, *stage.bounded.values())
    states, width, height = stage.next_state.numel(), variables.numel(), rows.numel()
    x = ca.MX.sym("x", width * intervals + states)
    p = ca.MX.sym("p", parameters.numel() * intervals)
    lam_f, lam_g = ca.MX.sym("lam_f"), ca.MX.sym("lam_g", height * intervals)
    own_f, own_g = ca.SX.sym("lam_f"), ca.SX.sym("lam_g", height)
    symbols = [variables, parameters, own_f, own_g]
    columns = [ca.reshape(v, -1, intervals) for v in (x[:-states], p)]
    multipliers = [lam_f, ca.reshape(lam_g, -1, intervals)]

    def each(expression: ca.SX, *extra: ca.MX) -> ca.MX:
        function = ca.Function("stage", symbols[: 2 + len(extra)], [expression])
        return function.map(intervals)(*columns, *extra)

    def stacked(gradients: ca.MX) -> ca.MX:
        return ca.densify(ca.vertcat(ca.vec(gradients), ca.DM.zeros(states)))

    def diagonal(blocks: ca.MX, last_rows: int) -> ca.MX:
        return ca.diagcat(*ca.horzsplit(blocks, width), ca.MX(last_rows, states))

    def named(name: str, inputs: list[ca.MX], **outputs: ca.MX) -> ca.Function:
        return ca.Function(
            name, inputs, [*outputs.values()], [i.name() for i in inputs], [*outputs]
        )

    # This matrix puts each interval's following state in its defect's rows.
    corner = ca.diagcat(ca.DM.eye(states), ca.DM(height - states, width - states))
    shifted = ca.horzcat(ca.DM(height * intervals, width), ca.kron(ca.DM.eye(intervals), corner))
    next_states = shifted[:, : x.numel()]
    f, g = ca.sum2(each(stage.cost)), ca.vec(each(rows)) + next_states @ x
    gradient = stacked(each(ca.gradient(stage.cost, variables)))
    jacobian = diagonal(each(ca.jacobian(rows, variables)), 0) + next_states
    curvature, slope = ca.hessian(own_f * stage.cost + ca.dot(own_g, rows), variables)
    hessian, dual = diagonal(each(curvature, *multipliers), states), [x, p, lam_f, lam_g]

    derivatives = [named("nlp_jac_g", [x, p], g=g, jac_g_x=jacobian)]
    options: dict[str, Any]
    if solver == "ipopt":
        derivatives += [
            named("nlp_grad_f", [x, p], f=f, grad_f_x=gradient),
            named("nlp_hess_l", dual, triu_hess_gamma_x_x=ca.triu(hessian)),
        ]
        options = {"ipopt": _TUNING | {"sb": "yes"}, "no_nlp_grad": True}
    else:
        slopes = stacked(each(slope, *multipliers)) + next_states.T @ lam_g
        derivatives += [
            named("nlp_grad_f", [x, p], grad_f_x=gradient),
            named("nlp_hess_l", dual, grad_gamma_x=slopes, hess_gamma_x_x=hessian),
        ]
        options = {
            "fatrop": _TUNING,
            "structure_detection": "manual",
            "N": intervals,
            "nx": [states] * (intervals + 1),
            "nu": [width - states] * intervals + [0],
            "ng": [height - states] * intervals + [0],
            "equality": [row < states + stage.zeros.numel() for row in range(height)] * intervals,
        }
    options |= {
        "cache": {d.name(): d for d in derivatives},
        "print_time": False,
        "calc_lam_p": False,
    }
    return ca.nlpsol("plan", solver, {"x": x, "p": p, "f": f, "g": g}, options)
