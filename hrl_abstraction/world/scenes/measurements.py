"""What furniture must know of an arm to be made to measure."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.geometry.pieces import Pieces
from hrl_abstraction.world.body import body_of
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.goals.axis import AxisGoal
from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.outlines import core_corners, swollen
from hrl_abstraction.world.quantities import quaternion_of
from hrl_abstraction.world.robot import Robot, with_floor
from hrl_abstraction.world.scenes.furniture import CAN_HEIGHT, CAN_RADIUS

ROOM = 0.02  # spans that a start or a goal pose keeps from everything
_LEAST_SPAN = 0.2  # of the reach: however slim the hand, the wrist must follow it in
_STOP_ROOM = 0.05  # of a joint's range
_READY = 0.3  # of the reach: how far the tip starts in front of the hub


@dataclass(frozen=True, eq=False)
class Measurements:
    """In metres and radians.

    Attributes:
        hub: A point over the base, half-way up the workspace.
        facing: The bearing of the workspace from there, or 0 if it is all round.
        span: The hand's width, which is the unit of the furniture.
        hand: (3, 3) in the tip's frame, its columns: the way out of the hand, the way across
            it, and their cross product.
        standoff: From the tip to the can's axis. It is 0 if the can fits between the fingers.
        ready: The joints with the hand drawn in and pointing down.
    """

    hub: Floats
    facing: float
    reach: float
    span: float
    hand: Floats
    standoff: float
    ready: Floats


@lru_cache(maxsize=8)
def measure(robot: Robot) -> Measurements:
    """Raises an InputError for an arm that furniture makes no sense for."""
    kinematics = kinematics_of(robot)
    if kinematics.tip_axes == 2:
        raise InputError(
            f"robot: {robot.name} is planar, so it cannot reach into furniture; "
            "use an arm that moves in 3-D, such as arm7"
        )
    reach, middle = kinematics.reach, kinematics.workspace.mean(axis=0)
    hub = np.append(kinematics.frames(robot.lower[None])[0, 1, :2, 3], middle[2])
    x, y, _ = (middle - hub) / reach
    facing = float(np.arctan2(y, x)) if np.hypot(x, y) > 0.2 else 0.0
    hand, width = _hand(robot)
    span = max(width, _LEAST_SPAN * reach)
    point = hub + _READY * reach * np.array([np.cos(facing), np.sin(facing), 0])
    pointing_down = AxisGoal(point, 0.01 * reach, hand[:, 0], np.array([0, 0, -1.0]), 0.2)
    ready = _ready_pose(robot, pointing_down, ROOM * span)
    return Measurements(hub, facing, reach, span, hand, _standoff(robot, ready, hand, span), ready)


def roomy(collider: Collider, poses: Floats, metres: float) -> Floats:
    """Those of the poses, rounded, that keep so far from everything and well off the stops."""
    robot, poses = collider.robot, rounded(poses)
    shares = (poses - robot.lower) / (robot.upper - robot.lower)
    poses = poses[(np.abs(shares - 0.5) < 0.5 - _STOP_ROOM).all(axis=1)]
    return poses[collider.clearance(poses) >= min(metres, collider.horizon / 4)]


def rounded(values: ArrayLike, digits: int = 4) -> Floats:
    """As a file will have them, so that what is checked is what is written. Never -0.0."""
    return np.round(np.asarray(values, float), digits) + 0.0


def _hand(robot: Robot) -> tuple[Floats, float]:
    """The hand's axes, which are three of the tip's, and its width. It is the last solid link."""
    body, frames = body_of(robot), kinematics_of(robot).frames(robot.lower[None])[0]
    holders = body.model.solids["frame"]
    if not holders.any():
        raise InputError(f"robot: no moving link of {robot.name} is solid; add <collision> shapes")
    hand = max(set(holders) & set(kinematics_of(robot).to_tip), default=holders.max())
    own, is_hand = body.pieces, holders == hand
    corners = own.corners[is_hand.repeat(own.counts)]
    pieces = Pieces._make([*(column[is_hand] for column in own[:-1]), corners])
    points = swollen(core_corners(pieces.placed(frames[hand])), pieces.radii.max())
    points = (points - frames[-1, :, 3]) @ frames[-1, :, :3]
    middle, extents = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0)
    out = np.abs(middle).argmax()
    extents[out] = 0
    ahead, across = np.copysign(np.eye(3)[out], -middle[out]), np.eye(3)[extents.argmax()]
    return rounded(np.column_stack([ahead, across, np.cross(ahead, across)])), float(extents.max())


def _ready_pose(robot: Robot, wanted: AxisGoal, room: float) -> Floats:
    """Of the free poses that come about nearest to it, the one nearest to the joints' middles."""
    middle = (robot.lower + robot.upper) / 2
    guesses = found = random_poses(robot, 100, np.random.default_rng(0))
    for _ in range(30):  # spare joints drift to their middles
        found = kinematics_of(robot).reach_for(wanted.aim, found + 0.2 * (middle - found))
    poses = roomy(Collider(robot, ()), rounded(np.vstack([found, guesses]), digits=2), room)
    if not len(poses):
        raise InputError(
            f"robot: {robot.name} all but touches itself or the floor in every pose tried; "
            "list the links that are always close under ignored_contacts"
        )
    misses = wanted.misses(robot, poses)
    poses = poses[misses < misses.min() + 1]
    return poses[np.linalg.norm(poses - middle, axis=1).argmin()]


def _standoff(robot: Robot, pose: Floats, hand: Floats, span: float) -> float:
    """Slide the can out of the hand until it is free."""
    tip = kinematics_of(robot).frames(pose[None])[0, -1]
    axes, room = tip[:, :3] @ hand, 2 * ROOM * span
    for standoff in np.linspace(0, 2 * span, 101):
        can = Obstacle(
            shape="cylinder",
            position=tip[:, 3] + standoff * axes[:, 0],
            quaternion_xyzw=quaternion_of(axes),
            radius=CAN_RADIUS * span,
            height=CAN_HEIGHT * span,
        )
        if Collider(with_floor(robot, False), [can]).least_clearance(pose[None], room) >= room:
            break
    return float(standoff)
