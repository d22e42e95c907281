"""The nominal model as a solver takes it: the tip as CasADi's expressions, and linear efforts.

Both come from `Kinematics`, so the optimiser knows whatever the other methods know of the arm.
"""

import casadi as ca
import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.robot import Robot

_NUDGE = 1e-6  # of a position, a speed or an acceleration
_SLIDING = 0.05  # rad/s, from which a joint meets most of its dry friction


def tip_state(robot: Robot, positions: ca.SX) -> ca.SX:
    """The tip's (3, 4) pose row by row, then the joints: what a goal's conditions are on."""
    chain = kinematics_of(robot).chain
    pose, frame = _constant(chain.tip), chain.tip_frame
    while frame:
        axis = chain.axes[frame - 1]
        moved, joint = ca.SX.eye(4), axis["multiplier"] * positions[int(axis["joint"])]
        if axis["slides"]:
            moved[2, 3] = joint
        else:
            sine, cosine = ca.sin(joint), ca.cos(joint)
            moved[:2, :2] = ca.blockcat(cosine, -sine, sine, cosine)
        pose, frame = _constant(axis["placement"]) @ (moved @ pose), axis["parent"]
    return ca.vertcat(ca.vec(pose[:3, :].T), positions)


def linear_loads(robot: Robot, states: Floats) -> tuple[Floats, Floats]:
    """The efforts as shares of their limits, at rows of positions, speeds and accelerations.

    With them come (n, 1 + 3 joints, joints) linear models: the factors of 1 and of the state.
    """
    size = states.shape[1]
    nudged = np.concatenate(states[:, None] + _NUDGE * np.eye(1 + size, size, -1))
    efforts = kinematics_of(robot).inverse_dynamics(*np.hsplit(nudged, 3))
    model = efforts.reshape(len(states), 1 + size, -1) / robot.effort_limit
    loads = model[:, 0].copy()
    model[:, 1:] = (model[:, 1:] - loads[:, None]) / _NUDGE
    speeds = np.hsplit(states, 3)[1] / robot.radian
    loads += robot.friction / robot.effort_limit * np.tanh(speeds / _SLIDING)  # it has no slope
    model[:, 0] = loads - np.einsum("ns,nsj->nj", states, model[:, 1:])
    return loads, model


def _constant(frame: Floats) -> ca.SX:
    """A (4, 3) frame as a matrix. Rounding makes exact zeros, which CasADi drops."""
    return ca.SX(np.vstack([frame.T.round(14), [0, 0, 0, 1]]))
