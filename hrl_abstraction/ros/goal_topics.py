"""A goal on the topics `target`, `target_pose` and `target_joints`. A message is a whole goal.

No standard message has a tolerance, so those come from the scenario that every node has read.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from geometry_msgs.msg import PointStamped, PoseStamped
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import JointState

from hrl_abstraction.ros import geometry, messages
from hrl_abstraction.world.goal import Goal
from hrl_abstraction.world.goals import kind_of
from hrl_abstraction.world.goals.pose import Turn
from hrl_abstraction.world.quantities import rotation_of
from hrl_abstraction.world.scenario import Scenario

Keys = dict[str, Any]
_MAX_BYTES = 100_000

# For a kind of goal that the scenario does not have.
POINT_TOLERANCE = 0.005  # m
TURN_TOLERANCE = 0.05  # rad
JOINT_TOLERANCE = 0.01  # rad


class GoalTopic(NamedTuple):
    """A topic, and how its messages stand for a scenario's keys.

    Attributes:
        key: A goal is sent on the first topic whose key it has.
        keys_of: From a message, and the scenario as it was read.
        message_of: From a scenario and a stamp.
    """

    name: str
    message_type: type
    key: str
    keys_of: Callable[[Any, Scenario], Keys]
    message_of: Callable[[Scenario, int], Any]

    def goal_in(self, message: bytes, as_read: Scenario) -> Goal:
        """The goal that a message states, or an InputError."""
        keys = self.keys_of(messages.unpacked(message, self.message_type, _MAX_BYTES), as_read)
        return kind_of(keys).parse(keys, "goal").goal(as_read.robot)


def topic_for(goal: Goal) -> GoalTopic:
    """The topic that can carry all of it."""
    return next(topic for topic in GOAL_TOPICS if topic.key in goal.as_keys().known_keys())


def _stated(scenario: Scenario) -> Keys:
    return scenario.goal.as_keys().model_dump()


def _point_keys(message: PointStamped, as_read: Scenario) -> Keys:
    geometry.check_frame(message.header)
    return {
        "target": geometry.xyz(message.point)[: len(as_read.target)],
        "tolerance": as_read.tolerance if "target" in _stated(as_read) else POINT_TOLERANCE,
    }


def _point_message(scenario: Scenario, stamp: int) -> PointStamped:
    (point,) = geometry.point_messages(scenario.target_point)
    return PointStamped(header=messages.header(stamp), point=point)


def _pose_keys(message: PoseStamped, as_read: Scenario) -> Keys:
    """If the scenario leaves the turn about an axis free, so does every pose."""
    stated = _stated(as_read).get("orientation", {"tolerance": TURN_TOLERANCE})
    quaternion = geometry.xyzw(message.pose.orientation)
    turn = {"quaternion_xyzw": quaternion, "tolerance": stated["tolerance"]}
    if "axis" in stated:
        rotation = rotation_of(None, Turn.parse(turn, "orientation").quaternion_xyzw)
        turn = stated | {"along": (rotation @ stated["axis"]).tolist()}
    place = PointStamped(header=message.header, point=message.pose.position)
    return _point_keys(place, as_read) | {"orientation": turn}


def _pose_message(scenario: Scenario, stamp: int) -> PoseStamped:
    in_tip, in_world = scenario.goal.directions()
    rotation = Rotation.align_vectors(in_world, in_tip)[0].as_matrix()
    pose = geometry.pose_message(scenario.target_point, rotation)
    return PoseStamped(header=messages.header(stamp), pose=pose)


def _joint_keys(message: JointState, as_read: Scenario) -> Keys:
    (joints,) = messages.joint_values("position", as_read.robot.joint_names, message)
    return {
        "target_joints": joints.tolist(),
        "tolerance": as_read.tolerance if "target_joints" in _stated(as_read) else JOINT_TOLERANCE,
    }


def _joint_message(scenario: Scenario, stamp: int) -> JointState:
    joints = np.array(_stated(scenario)["target_joints"])
    return messages.joint_message(scenario.robot.joint_names, stamp, position=joints)


GOAL_TOPICS = (
    GoalTopic("target_joints", JointState, "target_joints", _joint_keys, _joint_message),
    GoalTopic("target_pose", PoseStamped, "orientation", _pose_keys, _pose_message),
    GoalTopic("target", PointStamped, "target", _point_keys, _point_message),
)
