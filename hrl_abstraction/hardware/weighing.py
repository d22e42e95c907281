"""Find out whether an effort arm's driver holds the arm's weight itself."""

from collections.abc import Callable

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.control import EffortControl
from hrl_abstraction.hardware.guard import Guard, Mode
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.world.plant import ArmState

_TRIAL_SHARE = 0.5  # wrong by half the weight either way, where a wrong answer is wrong by all
_WEIGHTLESS = 1e-3  # of a joint's effort limit
_TELLING = 0.2  # of the greatest load, below which the model's errors could decide
_SAMPLED_POSES = 100


def loads(setup: Setup, pose: Floats) -> Floats | None:
    """Each joint's weight in a pose, or 0 where that tells nothing. None if no pose has any."""
    weight, limit = EffortControl(setup).weight, setup.robot.effort_limit
    shape = _SAMPLED_POSES, len(pose)
    poses = np.random.default_rng(0).uniform(setup.lower, setup.upper, shape)
    greatest = max(np.abs(weight(each) / limit).max() for each in poses)
    here = np.abs(weight(pose)) / limit
    return here * (here > _TELLING * greatest) if greatest > _WEIGHTLESS else None


def weigh(setup: Setup, guard: Guard, path: Floats, turn: Callable[[], ArmState | None]) -> bool:
    """Move one loaded joint out and back, and say whether the driver adds gravity.

    The guard goes on with what was found, whatever the profile says.

    Args:
        turn: Keeps the guard running, and raises if it stops.
    """
    weight, joint = EffortControl(setup).weight, np.abs(path[-1] - path[0]).argmax()
    guard.helm.drivers_share, shares = _TRIAL_SHARE, []
    for leg in (path, path[::-1]):  # friction adds to the effort one way, and helps the other
        guard.move_along(leg)
        rows = []  # what was asked for, as a driver may report what it adds too
        while guard.mode != Mode.HOLDING:
            sent = guard.helm.sent
            if (state := turn()) and sent is not None:
                pose = state.positions[0]
                rows.append([pose[joint], sent[joint], weight(pose)[joint]])
        travel = np.diff(np.array(rows)[:, 0])
        onward = np.maximum(travel * np.sign(leg[-1, joint] - leg[0, joint]), 1e-12)
        _, effort, needed = np.average(rows[1:], axis=0, weights=onward)
        shares.append(_TRIAL_SHARE + 1 - effort / needed)
    guard.helm.drivers_share = float(np.mean(shares) > _TRIAL_SHARE)
    return bool(guard.helm.drivers_share)
