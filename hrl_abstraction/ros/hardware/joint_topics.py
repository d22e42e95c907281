"""An arm that takes a goal for each joint on a topic of its own, and reports nothing."""

import time

import numpy as np
from std_msgs.msg import Float64

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.device import Reading
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.ros.hardware.preflight import COMMANDS, await_subscriber
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.world.drive import sag


class JointTopics:
    """Its readings are only the last goals, from the start pose on, so they are not published."""

    def __init__(self, node: HrlNode, setup: Setup) -> None:
        self._setup, self._assumed = setup, setup.scenario.start
        self._publishers = [
            node.create_publisher(Float64, topic, COMMANDS) for topic in setup.profile.addresses
        ]
        for slot, publisher in enumerate(self._publishers):
            await_subscriber(node, publisher, f"{setup.path}: joints[{slot}].topic")
        self.due = time.monotonic()

    def read(self) -> Reading | None:
        now, period = time.monotonic(), self._setup.period
        if now < self.due:
            return None
        self.due = max(self.due, now - period / 2) + period
        return Reading(now, self._assumed, np.full(len(self._assumed), np.nan))

    def write(self, command: Floats) -> None:
        setup, self._assumed = self._setup, command
        if setup.robot.profile.servo:  # or the arm would hang below the path that was checked
            command = np.clip(
                command + sag(setup.robot, command[None])[0], setup.lower, setup.upper
            )
        for publisher, goal in zip(self._publishers, setup.device_command(command), strict=True):
            publisher.publish(Float64(data=float(goal)))

    def relax(self) -> None:
        """The driver has no switch."""

    def close(self) -> None:
        """The topics end with the node."""


def start_pose_text(setup: Setup) -> str:
    """The commands that put such an arm in the start pose, for its user to confirm."""
    values = setup.readings_at(setup.scenario.start)
    pairs = zip(setup.profile.addresses, values, strict=True)
    return ", ".join(f"{topic} = {value:.4g}" for topic, value in pairs)
