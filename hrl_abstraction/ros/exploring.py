"""The learned abstraction over ROS: the planner hears the arms, and the learner asks it for maps.

The learner names, on `learned_from`, the stamps of the states that it counts as steps. So tests
teach the map nothing, and a run is the same as in one process.
"""

from collections import deque
from collections.abc import Callable

import numpy as np
from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState, Joy, PointCloud2

from hrl_abstraction.abstraction.learned.explorer import Explorer
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.ros import messages
from hrl_abstraction.ros.batch_tables import StateTable
from hrl_abstraction.ros.map_listener import MapListener
from hrl_abstraction.ros.runtime import HrlNode
from hrl_abstraction.world.robot import Robot

TipSensor = Callable[[Floats], Floats]
_BACKLOG = 50_000  # states that wait to be named
_DEEP = QoSProfile(depth=5000)  # states go on coming while a map is solved


class Ears:
    """The planner's end. Keeps the states it hears until they are named, and then learns from them.

    Args:
        tips: Stands in for a sensor: it is given only poses that an arm has reported.

    Attributes:
        learned_until: The stamp of the last state that the explorer was given.
    """

    def __init__(
        self, node: HrlNode, explorer: Explorer, robot: Robot, tips: TipSensor, one_arm: bool
    ) -> None:
        self._explorer, self._table, self._tips = explorer, StateTable(robot.joint_names), tips
        self._states: deque[tuple[float, Floats, Bools]] = deque(maxlen=_BACKLOG)
        self._halves = messages.ArmHalves(robot.joint_names)
        self._named: set[float] = set()
        self.learned_until = 0.0
        if one_arm:
            node.listen(JointState, "joint_states", self._hear_half, _DEEP)
            node.listen(Joy, "contacts", self._hear_half, _DEEP)
        else:
            node.listen(PointCloud2, "batch/joint_states", self._hear_batch, _DEEP, raw=True)
        node.listen(PointCloud2, "learned_from", self._hear_names, messages.LATCHED)

    def learn_named(self) -> bool:
        """Learn from the named states, once the last has come. Returns whether it did."""
        if not (self._named and self._states and self._states[-1][0] >= max(self._named)):
            return False
        self.learned_until, named, self._named = max(self._named), self._named, set()
        while self._states and self._states[0][0] <= self.learned_until:
            stamp, poses, contacts = self._states.popleft()
            if stamp in named:
                self._explorer.hear(poses, self._tips(poses), contacts)
        return True

    def learn_all(self) -> bool:
        """Learn from every state so far, as no test is among them. Returns whether one touched."""
        if len(self._states) < 25:  # a contact lasts a while, and one new map does for all of it
            return False
        touched = any(contacts.any() for _, _, contacts in self._states)
        self._named = {stamp for stamp, _, _ in self._states}
        return self.learn_named() and touched

    def _hear_names(self, message: PointCloud2) -> None:
        table = messages.table_of(message)
        if "stamp" not in table:
            raise InputError("it needs the field stamp, in nanoseconds")
        self._named |= set(table["stamp"].tolist())

    def _hear_batch(self, message: bytes) -> None:
        state, stamp, _ = self._table.read(message)
        self._states.append((float(stamp), state.positions, state.contacts))

    def _hear_half(self, message: JointState | Joy) -> None:
        state, stamp = self._halves.add(message), float(messages.stamp_of(message))
        if state and (not self._states or stamp > self._states[-1][0]):  # an idle bridge repeats
            self._states.append((stamp, state.positions, state.contacts))


class RemoteExplorer(Explorer):
    """The learner's end. It keeps the experience for the run folder, and the planner solves it.

    Args:
        stamp: Gives that of the newest state.
    """

    def __init__(
        self,
        local: Explorer,
        node: HrlNode,
        maps: MapListener,
        stamp: Callable[[], int],
        timeout: float,
    ) -> None:
        super().__init__(local.space, local.experience)
        self._maps, self._stamp, self._timeout = maps, stamp, timeout
        self._stamps: list[float] = []
        self._names = node.create_publisher(PointCloud2, "learned_from", messages.LATCHED)

    def hear(self, poses: Floats, tips: Floats, contacts: Bools) -> None:
        super().hear(poses, tips, contacts)
        self._stamps.append(float(self._stamp()))

    def solve(self, start: Floats, target: Floats, tolerance: float) -> ValueMap:
        stamps, self._stamps = np.array(self._stamps), []
        if len(stamps):
            self._names.publish(messages.table_message({"stamp": stamps}, self._stamp()))
        return self._maps.wait(self._timeout, learned_until=stamps.max(initial=0.0))
