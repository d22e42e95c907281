"""Catch millimetres and degrees in a scenario's files, by comparing them with the robot.

What no sound scene could hold is refused. What is only unlikely gets a warning.
"""

import logging
import math
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.world.body import body_of
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.goals.joints import JointGoal
from hrl_abstraction.world.importer.limits import is_in_degrees
from hrl_abstraction.world.importer.sizes import LONGEST_LINK, is_outsized
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.obstacles import Holding, Obstacle
from hrl_abstraction.world.outlines import core_corners
from hrl_abstraction.world.quantities import MOST_RADIANS, in_metres, in_radians
from hrl_abstraction.world.robot import Robot

_log = logging.getLogger(__name__)
_OUTSIZED = 4  # reaches; nothing that is held, or that stands where the arm does, is larger
_FAR = 50  # reaches; a place in the workspace is some hundreds away when written in millimetres
_THICK = 5.0  # m; more than any wall, and as millimetres less than most obstacles
_HEAVY = 5.0  # kg; as grams, the least that is worth stating

Slips = Iterator[str]


def check_units(collider: Collider, start: Floats, goal: Goal, source: str) -> None:
    """Raise an InputError that names the field and what was likely meant."""
    robot = collider.robot
    kinds = [_robot_slips(robot), _goal_slips(robot, goal, source)]
    if len(start) == robot.joint_count:
        kinds.append(_obstacle_slips(collider, start, source))
        if robot.holding:
            kinds.insert(0, _holding_slips(robot, robot.holding, start))
    for slips in kinds:
        for slip in slips:
            raise InputError(f"{source}: {slip}")


def check_goal_units(robot: Robot, goal: Goal, source: str) -> None:
    """As `check_units`, for a goal alone."""
    for slip in _goal_slips(robot, goal, source):
        raise InputError(f"{source}: {slip}")


def _robot_slips(robot: Robot) -> Slips:
    """A profile written by hand may point at a URDF that was never imported."""
    profile, place = robot.profile, f"robot: {robot.path}"
    angles = {"cruise_speed": (profile.cruise_speed, _top_speed(robot))}
    if servo := profile.servo:
        angles["servo.max_step"] = servo.max_step, 1.0
        angles["servo.resolution"] = servo.resolution, 0.04
    for field, (value, most) in angles.items():
        if value >= most:
            yield f"{place}: {field}: is {value:g}; {in_radians([value])}"
    yield from (f"{place}: urdf: {slip}" for slip in _model_slips(robot))
    tree = ElementTree.fromstring(robot.urdf)
    cure = "would be passed over; let `hrl robot import` prepare the URDF"
    for part in tree:
        name = f"{place}: urdf: {part.tag} {part.get('name')}"
        if part.find(".//origin[@quat_xyzw]") is not None:
            yield f"{name}: quat_xyzw {cure}"
        if part.find("mimic") is not None and _holds_leader_back(part, robot):
            yield f"{name}: its <limit> is tighter than its leader's, and {cure}"


def _model_slips(robot: Robot) -> Slips:
    chain, body = kinematics_of(robot).chain, body_of(robot)
    for name, unit, *ends in zip(
        robot.joint_names, robot.units, robot.lower, robot.upper, strict=True
    ):
        if unit == "rad" and any(map(is_in_degrees, ends)):
            yield f"joint {name}: <limit> is {ends[0]:g} to {ends[1]:g}; {in_radians(ends)}"
    offsets = np.linalg.norm([*chain.axes["placement"][:, 3], chain.tip[3]], axis=1)
    for name, metres in zip([*robot.coupling.names, robot.profile.tip], offsets, strict=True):
        if metres >= LONGEST_LINK:
            yield f"{name}: is {metres:.4g} m from the joint before; {in_metres([metres])}"
    sizes = 2 * (body.pieces.halves.max(axis=1) + body.pieces.radii)
    for name, metres, frame in zip(body.names, sizes, body.model.solids["frame"], strict=True):
        if frame and is_outsized(metres, offsets.sum()):
            yield f"link {name}: has a shape of {metres:.4g} m; {in_metres([metres])}"


def _holds_leader_back(joint: ElementTree.Element, robot: Robot) -> bool:
    coupling, limit = robot.coupling, joint.find("limit")
    if joint.get("name") not in coupling.names or limit is None:
        return False
    index = coupling.names.index(joint.attrib["name"])
    ends = coupling.positions(np.array([robot.lower, robot.upper]))[:, index]
    speed = abs(coupling.speeds(robot.speed_limit)[index])
    lower, upper, fastest = (float(limit.get(key, 0)) for key in ("lower", "upper", "velocity"))
    is_narrow = lower < upper and max(lower - ends.min(), ends.max() - upper) > 1e-6
    return bool(is_narrow or 0 < fastest < speed - 1e-6)


def _top_speed(robot: Robot) -> float:
    return max(MOST_RADIANS, 2 * float((robot.speed_limit / robot.radian).max()))


def _goal_slips(robot: Robot, goal: Goal, source: str) -> Slips:
    reach, tolerance = kinematics_of(robot).reach, goal.tolerance
    if isinstance(goal, JointGoal):
        if tolerance >= 1:
            cure = in_radians if "rad" in robot.units else in_metres
            yield f"tolerance: is {tolerance:g} for each joint; {cure([tolerance])}"
        return
    if tolerance >= min(1.0, 2 * reach):
        yield f"tolerance: is {tolerance:g} m, {_beside(robot)}; {in_metres([tolerance])}"
    if _distance(robot, goal.point) > _FAR * reach:
        yield f"target: is out of reach, {_beside(robot)}; {in_metres(goal.point)}"
    orientation = goal.as_keys().model_dump().get("orientation", {})
    yield from _turn_slips("orientation.rpy", orientation.get("rpy"))
    if (angle := orientation.get("tolerance")) in (1, 2, 3):
        _log.warning(f"{source}: orientation.tolerance: is {angle:g}; {in_radians([angle])}")


def _holding_slips(robot: Robot, holding: Holding, start: Floats) -> Slips:
    yield from _turns("holding", holding)
    longest = max(_OUTSIZED * kinematics_of(robot).reach, 3.0)
    if _sides(holding).max() > longest:
        yield _size_slip("holding", holding, _beside(robot))
    if np.abs(holding.position).max() > longest:
        yield f"holding.position: is far from the tip; {in_metres(holding.position)}"
    rest = np.zeros((1, robot.joint_count))
    efforts = kinematics_of(robot).inverse_dynamics(start[None], rest, rest)[0]
    if holding.mass >= _HEAVY and (np.abs(efforts) > robot.effort_limit).any():
        yield (
            f"holding.mass: is {holding.mass:g} kg, which the arm cannot hold up at the start; "
            f"if that is in grams, write {holding.mass / 1000:g}"
        )


def _obstacle_slips(collider: Collider, start: Floats, source: str) -> Slips:
    """A floor slab is large and a wall may be far, but neither is where the arm is, or thick."""
    robot, reach = collider.robot, kinematics_of(collider.robot).reach
    gaps = collider.gaps(start[None])
    rows = gaps["other"][(gaps["metres"] <= 0) & (gaps["other"] >= collider.model.tree)]
    touched = collider.model.solids["owner"][rows]
    far = []
    for index, obstacle in enumerate(collider.obstacles):
        name = collider.obstacle_name(index)
        yield from _turns(name, obstacle)
        if index in touched and _is_outsized(obstacle, reach):
            slip = _size_slip(name, obstacle, "and touches the arm at the start")
            yield f"{slip}; or else move one of them"
        away = _distance(robot, obstacle.position)
        if away > _FAR * reach and not obstacle.solid.files():  # whose origin may be anywhere
            slip = f"{name}.position: is {away:.0f} m away, {_beside(robot)}; "
            slip += in_metres(obstacle.position)
            middle = kinematics_of(robot).workspace.mean(axis=0, keepdims=True)
            [gap], _ = Collider(robot, [obstacle], _FAR * reach).cell_gaps(middle)
            if away > 2 * _FAR * reach and gap > reach and _sides(obstacle).min() >= _THICK:
                yield f"{slip}, and its size likewise"
            if gap > _FAR * reach / 2:
                far.append(slip)
    if far:
        _log.warning(f"{source}: {far[0]}" + f" (and {len(far) - 1} more)" * (len(far) > 1))


def _is_outsized(obstacle: Obstacle, reach: float) -> bool:
    """By its keys, since a file may well hold a whole room."""
    if obstacle.solid.files():
        return getattr(obstacle.solid, "radius", 0.0) > reach
    return bool(_sides(obstacle).max() > _OUTSIZED * reach)


def _sides(obstacle: Obstacle) -> Floats:
    """Its extent along its own axes."""
    pieces = obstacle.solid.pieces()
    return np.ptp(core_corners(pieces), axis=0) + 2 * pieces.radii.max()


def _size_slip(name: str, obstacle: Obstacle, context: str) -> str:
    """Names the key with the largest length."""
    sizes = {key: np.ravel(value) for key, value in obstacle.solid if key != "file"}
    key = max(sizes, key=lambda key: sizes[key].max())
    longest = _sides(obstacle).max()
    return f"{name}.{key}: makes it {longest:.4g} m long, {context}; {in_metres(sizes[key])}"


def _turns(name: str, obstacle: Obstacle) -> Slips:
    yield from _turn_slips(f"{name}.yaw", [obstacle.yaw or 0.0])
    yield from _turn_slips(f"{name}.rpy", obstacle.rpy)


def _turn_slips(field: str, angles: Sequence[float] | None) -> Slips:
    if angles and (most := max(map(abs, angles))) > MOST_RADIANS:
        yield f"{field}: {most:g} is over a full turn; {in_radians(angles)}"


def _distance(robot: Robot, point: Sequence[float] | Floats) -> float:
    """From the middle of the workspace. The point may leave out z."""
    return math.dist(point[:3], kinematics_of(robot).workspace.mean(axis=0)[: len(point)])


def _beside(robot: Robot) -> str:
    return f"and {robot.name} reaches about {kinematics_of(robot).reach:.2g} m"
