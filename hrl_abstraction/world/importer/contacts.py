"""Find the contacts that an arm's simplified shapes show, and the arm itself does not have."""

from collections import Counter

import mujoco
import numpy as np

from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.models import FLOOR, mujoco_spec
from hrl_abstraction.world.robot import Robot

_POSES = 1000
_NEAR = 0.01  # m
_ALWAYS = 0.95


def false_contacts(robot: Robot) -> tuple[list[tuple[str, str]], bool]:
    """The pairs of links to ignore, and whether the arm stands on a floor at z = 0.

    A pair is ignored if it overlaps in most poses, or is close in most and never touches.
    """
    near, touching = _count_contacts(robot)
    model = kinematics_of(robot).model
    first_body = model.jnt_bodyid[0]
    ignored, has_floor = [], True
    for pair, count in sorted(near.items()):
        if "floor" not in pair:
            if touching[pair] > _POSES / 2 or (count > _POSES / 2 and not touching[pair]):
                ignored.append(pair)
        elif count > _ALWAYS * _POSES and model.body(pair[0]).weldid == first_body:
            ignored.append(pair)
        elif touching[pair] > _ALWAYS * _POSES:  # it hangs, or its base is not at floor height
            has_floor = False
    return [pair for pair in ignored if has_floor or "floor" not in pair], has_floor


def _count_contacts(robot: Robot) -> tuple[Counter[tuple[str, str]], Counter[tuple[str, str]]]:
    """In how many poses each pair of links is near, and in how many it touches."""
    spec = mujoco_spec(robot)
    for geom in spec.geoms:
        geom.gap = _NEAR / 2
    model = spec.compile()
    data = mujoco.MjData(model)
    names = [model.body(index).name.replace(FLOOR, "floor") for index in range(model.nbody)]
    near: Counter[tuple[str, str]] = Counter()
    touching: Counter[tuple[str, str]] = Counter()
    for pose in random_poses(robot, _POSES, np.random.default_rng(0)):
        data.qpos[:] = pose
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        pairs = [(names[a], names[b]) for a, b in np.sort(model.geom_bodyid[data.contact.geom])]
        near.update(set(pairs))
        touching.update({p for p, gap in zip(pairs, data.contact.dist, strict=True) if gap <= 0})
    return near, touching
