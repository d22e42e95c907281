"""Paths for a real arm: is there room on one, a way home, and any path slowed down."""

import dataclasses
import math
from itertools import compress

import numpy as np

from hrl_abstraction.abstraction.joint_graph import JointGraph, NoRouteError
from hrl_abstraction.abstraction.paths import between
from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import HrlError
from hrl_abstraction.geometry.gaps import TOLERANCE
from hrl_abstraction.geometry.pieces import Pieces
from hrl_abstraction.geometry.screening import SELF_SHARE
from hrl_abstraction.hardware.kernel.room import is_wide_open
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.world.collision import GRAZE, Collider
from hrl_abstraction.world.goals.joints import JointGoal
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.shape import Shape

_RAMP_SECONDS = 0.3
_HAIR = 1e-3  # m kept between links, and from the scene whatever the margin
_STEP_OUT, _MOST_STEPS_OUT = 0.005, 100  # rad, of the way out of a contact
_ALONG_LEG = np.arange(3)[:, None] / 3  # where the margin is checked


def has_room(collider: Collider, path: Floats, margin: float) -> bool:
    """Whether a (corners, joints) path touches nothing, and keeps a margin from the scene.

    A link that is already closer than that to something may move, so long as it gets no closer.
    """
    if is_wide_open(*collider.tables, np.ascontiguousarray(path), max(margin, _HAIR / SELF_SHARE)):
        return True
    legs = path[:-1, None] + _ALONG_LEG * (path[1:] - path[:-1])[:, None]
    gaps = collider.gaps(np.concatenate([*legs, path[-1:]]), max(margin, collider.horizon))
    least = np.where(gaps["is_scene"], max(margin, _HAIR), _HAIR)
    gaps, least = gaps[gaps["metres"] < least], least[gaps["metres"] < least]
    # Pair by pair, or a base near the floor would excuse the hand from the margin too.
    owners = collider.model.solids["owner"][gaps["other"]]
    others = np.where(gaps["other"] < collider.model.tree, -1 - gaps["other"], owners)
    pairs, is_first = list(zip(gaps["piece"], others, strict=True)), gaps["pose"] == 0
    at_first = dict(compress(zip(pairs, gaps["metres"], strict=True), is_first))
    allowed = np.minimum(least, [at_first.get(pair, np.inf) for pair in pairs])
    if (gaps["metres"] < allowed - 2 * TOLERANCE).any():
        return False
    is_touching = (gaps["metres"][is_first] <= GRAZE).any()
    return bool(is_touching or not collider.blocked(path[:-1], path[1:]).any())


def way_home(setup: Setup, scenario: Scenario, pose: Floats) -> Floats:
    """A path from a pose, out of any contact, to the scenario's start, within the profile's limits.

    It may run in a thread of its own, since it shares no scratch space with the guard.
    """
    robot, collider = scenario.robot, Collider(scenario.robot, scenario.obstacles)
    inside = np.clip(pose, setup.lower, setup.upper)
    for joint in np.flatnonzero(np.abs(inside - pose) > 0.1 * robot.radian):
        raise HrlError(
            f"{robot.joint_names[joint]} reads {pose[joint]:.3f}, outside its limits; "
            "check its sign and offset with `hrl hardware check`"
        )
    hair = 1e-3 * robot.radian  # the profile's limits may be reached, and the model's may not
    robot = dataclasses.replace(robot, lower=setup.lower - hair, upper=setup.upper + hair)
    if contact := collider.contact_at(scenario.start):
        raise HrlError(f"the arm would be in contact at the start: {contact}; move one")
    escape = np.array([pose, *_way_out(setup, collider, inside)])
    goal, inside = JointGoal.of(robot, scenario.start, 2 * float(hair.max())), escape[-1]
    homing = dataclasses.replace(scenario, source="homing", robot=robot, start=inside, goal=goal)
    direct, margin = np.linspace(inside, scenario.start, 50), setup.profile.margin
    clear = collider.clearance(direct)
    is_wide = clear.min() >= min(0.01, 0.9 * clear[0], 0.9 * clear[-1])
    if is_wide and has_room(collider, direct, margin):
        return np.vstack([escape, scenario.start])
    obstacles = tuple(_swollen(each, robot, direct[[0, -1]], margin) for each in scenario.obstacles)
    try:
        route = JointGraph().route(dataclasses.replace(homing, obstacles=obstacles))
    except NoRouteError:
        raise HrlError(
            f"no way to the start pose keeps a margin of {margin:g} m; move the arm nearer by hand"
        ) from None
    return np.vstack([escape, route.poses, scenario.start])


def _way_out(setup: Setup, collider: Collider, pose: Floats) -> list[Floats]:
    """Small steps from a pose, each of which eases every contact, until there is none."""
    way, radian = [pose], setup.robot.radian
    if not (contact := collider.contact_at(pose, 2 * _HAIR)):
        return way
    for _ in range(_MOST_STEPS_OUT):
        gaps = collider.gaps(way[-1][None])
        if not len(gaps := gaps[gaps["metres"] < 3 * _HAIR]):
            return way
        slopes = gaps["slopes"][:, : len(pose)] * radian
        step = np.linalg.lstsq(slopes, np.ones(len(gaps)), rcond=0.01)[0]
        step *= _STEP_OUT * radian / max(np.abs(step).max(), 1e-9)
        way.append(np.clip(way[-1] + step, setup.lower, setup.upper))
    if not collider.contact_at(pose):  # a tight place, and no contact
        return [pose]
    raise HrlError(f"{contact}, and no short move frees it; move one of them by hand")


class _Swollen(Shape):
    core: Shape
    by: float

    def pieces(self) -> Pieces:
        pieces = self.core.pieces()
        return pieces._replace(radii=pieces.radii + self.by)


def _swollen(obstacle: Obstacle, robot: Robot, ends: Floats, margin: float) -> Obstacle:
    """Grown by the margin, or by as much of it as leaves the ends of a way free."""
    collider = Collider(robot, [obstacle])
    gaps = collider.gaps(ends, margin + _HAIR)
    room = gaps["metres"][gaps["other"] >= collider.model.tree].min(initial=np.inf) - _HAIR
    solid = _Swollen.model_construct(core=obstacle.solid, by=float(np.clip(room, 0, margin)))
    return obstacle.model_copy(update={"solid": solid, "position": tuple(obstacle.centre)})


def slowed(path: Floats, max_speed: Floats, period: float) -> Floats:
    """A pose for each period along a path, from rest to rest, with no joint over its speed."""
    along = np.append(0.0, (np.abs(np.diff(path, axis=0)) / max_speed).max(axis=1).cumsum())
    # A steady run, blurred over the ramp's length, starts and ends gently and is never faster.
    steady = np.ones(max(1, math.ceil(along[-1] / period)))
    pace = np.convolve(steady, np.ones(math.ceil(_RAMP_SECONDS / period)))
    progress = along[-1] * np.append(0.0, pace.cumsum() / pace.sum())
    return between(progress, along, path)
