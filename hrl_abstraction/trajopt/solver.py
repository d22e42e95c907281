"""Repeat a stage into a nonlinear program, and hand it to FATROP or IPOPT.

Derivatives are taken of the one stage and laid along the diagonal. Letting CasADi differentiate the
whole program would take longer than solving it.
"""

from typing import Any

import casadi as ca

from hrl_abstraction.trajopt.settings import OptimizeSettings
from hrl_abstraction.trajopt.stage import Stage

_WIDEST_DENSE_STAGE = 50  # variables; FATROP's time grows with the cube of this
_TUNING = {
    "print_level": 0,
    "max_iter": 100,  # a call cannot be interrupted, so it is kept short and repeated
    "tol": 1e-4,
    "bound_push": 1e-3,
    "bound_frac": 1e-3,
}


def build_solver(stage: Stage, intervals: int, settings: OptimizeSettings) -> ca.Function:
    """An `nlpsol` whose variables are each interval's and then the last state.

    Its constraints are, for each interval, the defect of the next state and then the room.
    """
    states, width, rooms = stage.next_state.numel(), stage.variables.numel(), stage.room.numel()
    x = ca.MX.sym("x", width * intervals + states)
    p = ca.MX.sym("p", stage.parameters.numel() * intervals)
    lam_f, lam_g = ca.MX.sym("lam_f"), ca.MX.sym("lam_g", (states + rooms) * intervals)
    own_f, own_g = ca.SX.sym("lam_f"), ca.SX.sym("lam_g", states + rooms)
    symbols = [stage.variables, stage.parameters, own_f, own_g]
    columns = [ca.reshape(v, -1, intervals) for v in (x[:-states], p)]
    multipliers = [lam_f, ca.reshape(lam_g, -1, intervals)]

    def each(expression: ca.SX, *extra: ca.MX) -> ca.MX:
        function = ca.Function("stage", symbols[: 2 + len(extra)], [expression], {"cse": True})
        return function.map(intervals)(*columns, *extra)

    def stacked(gradients: ca.MX) -> ca.MX:
        return ca.densify(ca.vertcat(ca.vec(gradients), ca.DM.zeros(states)))

    def diagonal(blocks: ca.MX, last_rows: int) -> ca.MX:
        return ca.diagcat(*ca.horzsplit(blocks, width), ca.MX(last_rows, states))

    def named(name: str, inputs: list[ca.MX], **outputs: ca.MX) -> ca.Function:
        return ca.Function(
            name, inputs, [*outputs.values()], [i.name() for i in inputs], [*outputs]
        )

    rows, next_states = ca.vertcat(-stage.next_state, stage.room), _next_states(stage, intervals)
    f, g = ca.sum2(each(stage.cost)), ca.vec(each(rows)) + next_states @ x
    gradient = stacked(each(ca.gradient(stage.cost, stage.variables)))
    jacobian = diagonal(each(ca.jacobian(rows, stage.variables)), 0) + next_states
    curvature, slope = ca.hessian(own_f * stage.cost + ca.dot(own_g, rows), stage.variables)
    hessian, dual = diagonal(each(curvature, *multipliers), states), [x, p, lam_f, lam_g]

    derivatives = [named("nlp_jac_g", [x, p], g=g, jac_g_x=jacobian)]
    options: dict[str, Any]
    solver = settings.solver or ("fatrop" if width <= _WIDEST_DENSE_STAGE else "ipopt")
    # A small barrier keeps the route on its side of each obstacle; rest needs a larger one.
    tuning = _TUNING | {"mu_init": 1e-2 if settings.guess == "cold" else 1e-4}
    if solver == "ipopt":
        derivatives += [
            named("nlp_grad_f", [x, p], f=f, grad_f_x=gradient),
            named("nlp_hess_l", dual, triu_hess_gamma_x_x=ca.triu(hessian)),
        ]
        options = {"ipopt": tuning | {"sb": "yes"}, "no_nlp_grad": True}
    else:
        slopes = stacked(each(slope, *multipliers)) + next_states.T @ lam_g
        derivatives += [
            named("nlp_grad_f", [x, p], grad_f_x=gradient),
            named("nlp_hess_l", dual, grad_gamma_x=slopes, hess_gamma_x_x=hessian),
        ]
        options = {
            "fatrop": tuning,
            "structure_detection": "manual",
            "N": intervals,
            "nx": [states] * (intervals + 1),
            "nu": [width - states] * intervals + [0],
            "ng": [rooms] * intervals + [0],
            "equality": ([True] * states + [False] * rooms) * intervals,
        }
    options |= {
        "cache": {d.name(): d for d in derivatives},
        "print_time": False,
        "calc_lam_p": False,
    }
    return ca.nlpsol("plan", solver, {"x": x, "p": p, "f": f, "g": g}, options)


def _next_states(stage: Stage, intervals: int) -> ca.DM:
    """The sparse matrix that puts each interval's following state in its defect's rows."""
    states, width, rooms = stage.next_state.numel(), stage.variables.numel(), stage.room.numel()
    blocks = ca.kron(
        ca.DM.eye(intervals), ca.diagcat(ca.DM.eye(states), ca.DM(rooms, width - states))
    )
    return ca.horzcat(ca.DM(blocks.size1(), width), blocks)[:, : width * intervals + states]
