"""Pull a jagged path through joint space into a short, smooth one with room on all sides."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from threadpoolctl import ThreadpoolController

from hrl_abstraction.abstraction.margin import PENALTY, cost_rates, crowding
from hrl_abstraction.abstraction.paths import costs_along, length, resample
from hrl_abstraction.abstraction.route_map import SPACING
from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.scenario import Scenario

_KNOT_SPACING = 0.1  # rad between the poses that are moved
_MAX_KNOTS = 80
_BENDING = 0.03  # cost per radian of path, at a curvature of 1 / rad
_MISS = 8.0  # cost of ending a whole tolerance from the target
_GOAL_DWELL = 0.3  # the last pose counts as this many radians of path, as the arm stays there
_PROBE = 2e-3  # rad, for finite differences
_THREADS = ThreadpoolController()


@dataclass(frozen=True)
class Route:
    """A contact-free path from the start to the target.

    Attributes:
        poses: (n, joints), evenly spaced about `SPACING` apart.
        clearance: (n,) metres to the floor and the obstacles, up to the collider's horizon.
        costs: (n,) what remains to the end.
        total: The whole cost, with that of its last pose as a place to stay.
    """

    poses: Floats
    clearance: Floats
    costs: Floats
    total: float


def goal_costs(scenario: Scenario, poses: Floats) -> Floats:
    """The cost of ending at each pose: off the target's middle, or close to something."""
    misses = np.linalg.norm(scenario.tips(poses) - scenario.target, axis=1) / scenario.tolerance
    rates = cost_rates(scenario.collider, poses, scenario.collider.clearances(poses))
    return _MISS * misses**2 + _GOAL_DWELL * (rates - 1)


def smooth_route(scenario: Scenario, path: Floats) -> Route:
    """Improve a contact-free path. Its start stays put, and its end slides among the goal poses."""
    radian = scenario.robot.radian
    for _ in range(2):  # the second round spaces its knots to suit the shortened path
        knots = resample(path, radian, max(_KNOT_SPACING, length(path, radian) / _MAX_KNOTS))
        with _THREADS.limit(limits=1):  # a threaded solver rounds differently for each count
            improved = _relax(scenario, knots)
        path = path if improved is None else improved
    poses = resample(path, radian, SPACING)
    clearances = scenario.collider.clearances(poses)
    rates = cost_rates(scenario.collider, poses, clearances)
    costs = costs_along(poses, radian, rates)
    return Route(poses, clearances[:, 1], costs, costs[0] + goal_costs(scenario, poses[-1:])[0])


def _relax(scenario: Scenario, knots: Floats) -> Floats | None:
    """Levenberg-Marquardt steps, short enough not to hop an obstacle; the last clean result."""
    radian = scenario.robot.radian
    spacing = max(length(knots, radian) / (len(knots) - 1), SPACING)
    first, second = (np.diff(np.eye(len(knots)), order, axis=0) for order in (1, 2))
    elastic = first.T @ first / (2 * spacing) + _BENDING / spacing**3 * second.T @ second
    weights = np.sqrt(PENALTY * np.append(np.full(len(knots) - 1, spacing), _GOAL_DWELL))

    def crowded(poses: Floats) -> Floats:
        return crowding(scenario.collider, poses, scenario.collider.clearances(poses))

    def evaluate(poses: Floats) -> tuple[float, Floats]:
        residuals, scaled = weights[:, None] * crowded(poses), poses / radian
        miss = (scenario.tips(poses[-1:]) - scenario.target) / scenario.tolerance
        stretch = np.einsum("ia,ij,ja->", scaled, elastic, scaled)
        return stretch + np.square(residuals).sum() + _MISS * np.square(miss).sum(), residuals

    (cost, residuals), damping, visited = evaluate(knots), 0.05, []
    joints = knots.shape[1]
    for _ in range(12):
        near = np.flatnonzero(residuals.any(axis=1))
        probes = (knots[near, None] + _PROBE * np.diag(radian)).reshape(-1, joints)
        probed = weights[near, None, None] * crowded(probes).reshape(len(near), joints, joints + 2)
        slopes = np.zeros((len(knots), joints, joints + 2))
        slopes[near] = (probed - residuals[near, None]) / _PROBE
        blocks = slopes @ slopes.mT
        gradient = elastic @ (knots / radian) + np.einsum("njr,nr->nj", slopes, residuals)
        _add_miss(scenario, knots[-1], blocks[-1], gradient[-1])
        hessian = np.kron(elastic[1:, 1:], np.eye(joints)) + linalg.block_diag(*blocks[1:])
        for _ in range(4):
            step = np.linalg.solve(hessian + damping * np.eye(len(hessian)), gradient[1:].ravel())
            step *= min(1.0, 0.2 / (np.abs(step).max() + 1e-12))
            moved = np.vstack([knots[:1], knots[1:] - step.reshape(-1, joints) * radian])
            new_cost, new_residuals = evaluate(moved)
            if new_cost < cost:
                break
            damping = 5 * damping + 0.5
        else:
            break
        gain, knots, cost, residuals, damping = (
            cost - new_cost,
            moved,
            new_cost,
            new_residuals,
            damping / 3,
        )
        visited.append(knots)
        if gain < 0.002:
            break
    return next((path for path in reversed(visited) if _is_clean(scenario, path)), None)


def _add_miss(scenario: Scenario, pose: Floats, hessian: Floats, gradient: Floats) -> None:
    """Add, in place, the Gauss-Newton terms that hold the last pose's tip on the target."""
    axes = len(scenario.target)
    tips, jacobians = kinematics_of(scenario.robot).tip_jacobians(pose[None])
    jacobian = jacobians[0, :axes] * scenario.robot.radian / scenario.tolerance
    hessian += _MISS * jacobian.T @ jacobian
    gradient += _MISS * jacobian.T @ (tips[0, :axes] - scenario.target) / scenario.tolerance


def _is_clean(scenario: Scenario, path: Floats) -> bool:
    miss = np.linalg.norm(scenario.tips(path[-1:])[0] - scenario.target)
    return bool(miss < scenario.tolerance) and not scenario.collider.touches(path[None])[0]
