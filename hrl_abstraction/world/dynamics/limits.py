"""From the accelerations that a controller wants to efforts that keep the arm within its limits."""

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.geometry.compiled import FLOAT, FLOATS_2D, compiled, entry
from hrl_abstraction.world.dynamics.bodies import DYNAMICS, Dynamics
from hrl_abstraction.world.dynamics.newton_euler import fill_efforts, place_bodies, scratch_for


@compiled
def _ease(motors: np.ndarray, speeds: Floats, wanted: Floats, period: float, eased: Floats) -> None:
    """Keep the speeds after a period, and then the accelerations, in limits and in direction."""
    too_fast, too_hard = 1.0, 1.0
    for joint in range(len(motors)):
        later = speeds[joint] + wanted[joint] * period
        too_fast = max(too_fast, abs(later) / motors[joint].top_speed)
    for joint in range(len(motors)):
        later = speeds[joint] + wanted[joint] * period
        eased[joint] = wanted[joint] - later * (1 - 1 / too_fast) / period
        too_hard = max(too_hard, abs(eased[joint]) / motors[joint].top_acceleration)
    for joint in range(len(motors)):
        eased[joint] /= too_hard


@entry(DYNAMICS, FLOATS_2D, FLOATS_2D, FLOATS_2D, FLOAT, FLOAT)
def limited_efforts(
    dynamics: Dynamics, poses: Floats, speeds: Floats, wanted: Floats, period: float, ahead: float
) -> Floats:
    """(n, joints) efforts, worked out for the state that the arm will have `ahead` seconds on."""
    motors, scratch, efforts = dynamics.motors, scratch_for(dynamics), np.empty(poses.shape)
    pose, speed, eased = np.empty(len(motors)), np.empty(len(motors)), np.empty(len(motors))
    for row in range(len(poses)):
        _ease(motors, speeds[row], wanted[row], period, eased)
        for joint in range(len(motors)):
            speed[joint] = speeds[row, joint] + eased[joint] * ahead
            pose[joint] = poses[row, joint] + (speeds[row, joint] + speed[joint]) * ahead / 2
        place_bodies(dynamics, pose, scratch)
        fill_efforts(dynamics, pose, speed, eased, scratch, efforts[row])
        for joint in range(len(motors)):
            if abs(efforts[row, joint]) > motors[joint].top_effort:  # a NaN stays one
                efforts[row, joint] = np.copysign(motors[joint].top_effort, efforts[row, joint])
    return efforts
