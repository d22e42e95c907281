"""The ways to reach an arm, by the name that a profile gives as its `interface`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Bus:
    """What a kind of connection needs in a profile, and what it can do.

    Its code is named as `module:name` and not imported, so that profiles are read without ROS.

    Attributes:
        device: Makes its `Device` from a `Setup`; if it has no port, from a node and a `Setup`.
        address: The field of a joint that says what the device calls it.
        safe_actions: Those on offer, for each kind of command that it takes.
        needs: The fields that a profile must fill in.
        units: Those that its readings can have.
        reports: Whether the arm reports its joints. If not, it can only replay a path.
        emulator: For a bus with a port, makes a stand-in for the arm from a `Setup`.
    """

    device: str
    address: Literal["name", "id", "topic"]
    safe_actions: Mapping[str, tuple[str, ...]]
    needs: tuple[str, ...] = ()
    units: tuple[str, ...] = ("si", "degrees")
    reports: bool = True
    emulator: str | None = None

    @property
    def has_port(self) -> bool:
        """Whether it is a wire of its own, and not ROS topics."""
        return "port" in self.needs


BUSES = {
    "ros2_control": Bus(
        "hrl_abstraction.ros.hardware.watchdog:forward_controller",
        address="name",
        safe_actions={
            "effort": ("zero_effort", "gravity_effort", "drive_timeout"),
            "position": ("keep_goal",),
        },
        needs=("states_topic", "commands_topic"),
    ),
    "dynamixel": Bus(
        "hrl_abstraction.hardware.dynamixel:DynamixelBus",
        address="id",
        safe_actions={"position": ("keep_goal", "torque_off")},
        needs=("port",),
        units=("counts",),
        emulator="hrl_abstraction.hardware.emulated_bus:EmulatedBus",
    ),
    "joint_topics": Bus(
        "hrl_abstraction.ros.hardware.joint_topics:JointTopics",
        address="topic",
        safe_actions={"position": ("keep_goal",)},
        reports=False,
    ),
}
