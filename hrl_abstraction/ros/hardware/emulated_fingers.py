"""A stand-in for a gripper's forward or trajectory controller, and for its joint's broadcaster."""

import time

import numpy as np
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from hrl_abstraction.hardware.emulated_arm import EmulatedArm
from hrl_abstraction.hardware.emulated_gripper import EmulatedGripper
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.ros import messages
from hrl_abstraction.ros.hardware.fingers import GRIPPER_MESSAGES
from hrl_abstraction.ros.runtime import HrlNode

_PERIOD = 0.04  # s


def serve_gripper(node: HrlNode, setup: Setup, arm: EmulatedArm) -> EmulatedGripper:
    """It runs for as long as the node is spun."""
    gripper, profile = EmulatedGripper(setup, arm), setup.profile.gripper
    assert profile and profile.name and profile.topic
    names, topic = [profile.name], profile.states_topic or setup.profile.states_topic
    states = node.create_publisher(JointState, topic, 10)

    def hear(message: Float64MultiArray | JointTrajectory) -> None:
        if isinstance(message, Float64MultiArray):
            [gripper.goal] = message.data if len(message.data) == 1 else [gripper.goal]
        elif message.joint_names == names and message.points and message.points[-1].positions:
            gripper.goal = message.points[-1].positions[0]

    def tick() -> None:
        gripper.step(_PERIOD)
        position = np.array([gripper.position])
        states.publish(messages.joint_message(names, time.time_ns(), position=position))

    node.create_subscription(GRIPPER_MESSAGES[profile.interface], profile.topic, hear, 1)
    node.create_timer(_PERIOD, tick)
    return gripper
