"""Put furniture in front of an arm, so that the start and a pose at the goal are free.

No planner is asked. A scene that one cannot solve is kept, so that its failure shows.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.spatial.transform import RigidTransform, Rotation

from hrl_abstraction.arrays import Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.options import look_up
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.goals.axis import AxisGoal
from hrl_abstraction.world.goals.joints import JointGoal
from hrl_abstraction.world.goals.pose import PoseGoal, Turn
from hrl_abstraction.world.goals.position import PositionGoal, tip_pose
from hrl_abstraction.world.kinematics import random_poses
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.quantities import quaternion_of, rotation_of
from hrl_abstraction.world.robot import Robot, load_robot
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.scenes.furniture import KINDS, Kind, Part
from hrl_abstraction.world.scenes.measurements import ROOM, measure, roomy, rounded

TOLERANCE, ANGLE, JOINT_TOLERANCE = 0.005, 0.05, 0.01  # m, rad, rad
_PERIOD = 0.02  # s
_LONGEST_WAY = 9.0  # rad; an episode lasts as long as this takes at cruise speed
_BEARING, _SKEW = 1.2, 0.3  # rad that furniture may be to one side, and turned from the base
# Rad off the drawn grasp, at each draw: the later are for an arm that cannot do with less.
LEEWAYS = np.repeat((0.0, 0.5, 1.5), 300)
GUESSES = 32  # at each draw's goal poses


def generate_scene(
    kind: str, robot: Robot | str | Path = "arm7", goal: str = "pose", seed: int = 0
) -> Scenario:
    """A scene in which the straight move from the start to the can is blocked.

    Args:
        kind: A name in `KINDS`.
        robot: Loaded already, or a shipped name, or the path of a profile.
        goal: A name in `GOALS`. It changes nothing else, so `joints` gives a free pose that
            meets each of the other goals.
    """
    furniture, goal_at = look_up(KINDS, kind, "kind"), look_up(GOALS, goal, "goal")
    robot = robot if isinstance(robot, Robot) else load_robot(robot)
    arm, rng = measure(robot), np.random.default_rng([seed, *kind.encode()])
    for leeway in LEEWAYS:
        bearing = arm.facing + rng.uniform(-_BEARING, _BEARING)
        obstacles, grasp = draw(furniture, robot, leeway, rng, bearing)
        collider = Collider(robot, obstacles)
        if not len(roomy(collider, arm.ready[None], ROOM * arm.span)):
            continue
        found = grasp.joint_poses(robot, random_poses(robot, GUESSES, rng))
        poses = roomy(collider, found, ROOM * arm.span)
        if len(poses) and collider.blocked(np.tile(arm.ready, (len(poses), 1)), poses).all():
            nearest = poses[np.linalg.norm((poses - arm.ready) / robot.radian, axis=1).argmin()]
            return Scenario(
                name=f"{robot.name}_{kind}_{seed:03}",
                source=f"{kind} {seed} for {robot.name}",
                robot=robot,
                start=arm.ready.copy(),
                goal=goal_at(robot, nearest),
                control_period=_PERIOD,
                duration=float(np.ceil(_LONGEST_WAY / robot.profile.cruise_speed)),
                obstacles=obstacles,
            )
    raise InputError(
        f"kind: {robot.name} has no free pose at the can in any {kind} that was drawn; "
        "try another kind, or an arm with more joints"
    )


def draw(
    kind: Kind, robot: Robot, leeway: float, rng: np.random.Generator, bearing: float
) -> tuple[tuple[Obstacle, ...], Goal]:
    """One piece of furniture at this bearing from the arm, and the grasp of its can."""
    arm = measure(robot)
    nearest, farthest = kind.distance
    # An arm that cannot bend enough for the grasp may not fold up enough for the usual place.
    distance, height = rng.uniform(nearest, 1.0 if leeway else farthest), rng.uniform(*kind.height)
    x, y, z = arm.hub + arm.reach * np.array(
        [distance * np.cos(bearing), distance * np.sin(bearing), height]
    )
    ground = 0.0 if robot.profile.floor else arm.hub[2] - arm.reach / 2
    drop = max((z - ground) / arm.span, 0.2)  # leaves room for a board
    turn = Rotation.from_euler("z", bearing + rng.uniform(-_SKEW, _SKEW))
    place = RigidTransform.from_components([x, y, ground + drop * arm.span], turn)
    furniture = kind.draw(rng, drop)
    hand = (turn * Rotation.from_euler("xyz", furniture.hand)).as_matrix()
    point = place.apply(arm.span * np.array(furniture.grip)) - arm.standoff * hand[:, 0]
    grasp = (
        AxisGoal(point, TOLERANCE, arm.hand[:, 0], hand[:, 0], leeway)
        if leeway
        else PoseGoal(point, TOLERANCE, hand @ arm.hand.T, ANGLE)
    )
    return tuple(_obstacle(part, place, arm.span) for part in furniture.parts), grasp


def _obstacle(part: Part, place: RigidTransform, span: float) -> Obstacle:
    size = span * np.array(part.size)
    sizes = {"size": size} if part.shape == "box" else {"radius": size[0] / 2, "height": size[2]}
    # The furniture is only turned about the vertical, which is the last of the three turns.
    rpy = np.add(part.rpy, place.rotation.as_rotvec())
    turn = {"rpy": rpy} if rpy[:2].any() else {"yaw": rpy[2]}
    numbers = {"position": place.apply(span * np.array(part.centre)), **sizes, **turn}
    keys = {key: rounded(value).tolist() for key, value in numbers.items()}
    return Obstacle(name=part.name, shape=part.shape, **keys)


def _position_goal(robot: Robot, pose: Floats) -> Goal:
    return PositionGoal(rounded(tip_pose(robot, pose)[:, 3]), TOLERANCE)


def _pose_goal(robot: Robot, pose: Floats) -> Goal:
    tip = tip_pose(robot, pose)
    turn = Turn(quaternion_xyzw=rounded(quaternion_of(tip[:, :3])).tolist(), tolerance=ANGLE)
    rotation = rotation_of(None, turn.quaternion_xyzw)
    return PoseGoal(rounded(tip[:, 3]), TOLERANCE, rotation, ANGLE, turn)


def _axis_goal(robot: Robot, pose: Floats) -> Goal:
    tip, axis = tip_pose(robot, pose), measure(robot).hand[:, 0]
    along = rounded(tip[:, :3] @ axis, digits=2)  # so that straight down reads as such
    return AxisGoal(rounded(tip[:, 3]), TOLERANCE, axis, along / np.linalg.norm(along), ANGLE)


GOALS: dict[str, Callable[[Robot, Floats], Goal]] = {
    "position": _position_goal,
    "pose": _pose_goal,
    "axis": _axis_goal,
    "joints": lambda robot, pose: JointGoal.of(robot, pose, JOINT_TOLERANCE),
}
"""How each kind of goal is read off a pose that meets it."""
