"""An arm behind ros2_control's joint_trajectory_controller and a joint state broadcaster."""

import time

from rclpy.duration import Duration
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from hrl_abstraction.arrays import Floats
from hrl_abstraction.hardware.device import DeviceError, Reading
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.hardware.trajectories import Ramps
from hrl_abstraction.ros.hardware.controller import ForwardController
from hrl_abstraction.ros.runtime import HrlNode


class TrajectoryController(ForwardController):
    """It runs a trajectory to its end whatever becomes of the bridge, so each is one short step."""

    MESSAGE = JointTrajectory

    def __init__(self, node: HrlNode, setup: Setup) -> None:
        super().__init__(node, setup)
        self._ramps, self._here = Ramps(setup), setup.scenario.start

    def read(self) -> Reading | None:
        if reading := super().read():
            self._here = reading.positions
        return reading

    def write(self, command: Floats) -> None:
        points = self._ramps.to(command, self._here, time.monotonic())
        message = JointTrajectory(joint_names=self._names)  # a stamp of 0 means now
        message.points = [
            JointTrajectoryPoint(positions=row, time_from_start=Duration(seconds=seconds).to_msg())
            for seconds, row in zip(points.times.tolist(), points.positions.tolist(), strict=True)
        ]
        self._commands.publish(message)
        if fault := self._status.fault:  # only now, as the report may be out of date
            raise DeviceError(fault)
