"""The ways to reach an arm, by the name that a profile gives as its `interface`."""

import importlib.util
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from hrl_abstraction.errors import InputError
from hrl_abstraction.hardware.servos.tables import ax12, sts3215, xseries

_SERVOS = "hrl_abstraction.hardware.servos"
_DYNAMIXEL_SDK = "dynamixel_sdk", "dynamixel-sdk"
_SERVO_ACTIONS = "keep_goal", "torque_off"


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
        emulator: For a bus with a port, makes its `EmulatedServos` from a `Setup`.
        counts: In that unit, the radians in a count, and the highest count.
        sdk: The module that its device imports, and the package that has it.
        offers: The fields of a profile or a joint that only some buses read, and this one does.
        takes_trajectories: Whether its commands are those, which name their joints.
    """

    device: str
    address: Literal["name", "id", "topic"]
    safe_actions: Mapping[str, tuple[str, ...]]
    needs: tuple[str, ...] = ()
    units: tuple[str, ...] = ("si", "degrees")
    reports: bool = True
    emulator: str | None = None
    counts: tuple[float, int] = ax12.RADIANS_PER_COUNT, ax12.TOP_COUNT
    sdk: tuple[str, str] | None = None
    offers: tuple[str, ...] = ()
    takes_trajectories: bool = False

    @property
    def has_port(self) -> bool:
        """Whether it is a wire of its own, and not ROS topics."""
        return "port" in self.needs

    def device_maker(self) -> Callable[..., Any]:
        """Import `device`, or raise an InputError that says what to install."""
        if self.sdk and importlib.util.find_spec(self.sdk[0]) is None:
            raise InputError(f"needs the maker's SDK; run `pip install {self.sdk[1]}`")
        return pkgutil.resolve_name(self.device)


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
    "joint_trajectory": Bus(
        "hrl_abstraction.ros.hardware.trajectory_controller:TrajectoryController",
        address="name",
        safe_actions={"position": ("keep_goal",)},
        needs=("states_topic", "commands_topic"),
        takes_trajectories=True,
    ),
    "dynamixel": Bus(
        f"{_SERVOS}.dynamixel_ax:DynamixelAxBus",
        address="id",
        safe_actions={"position": _SERVO_ACTIONS},
        needs=("port",),
        units=("counts",),
        emulator=f"{_SERVOS}.emulated.position_only:EmulatedAx12",
        sdk=_DYNAMIXEL_SDK,
    ),
    "dynamixel_x": Bus(
        f"{_SERVOS}.dynamixel_x:DynamixelXBus",
        address="id",
        # Sending nothing would not trip the bus watchdog, since asking for states feeds it.
        safe_actions={"position": _SERVO_ACTIONS, "effort": ("zero_effort", "gravity_effort")},
        needs=("port",),
        units=("counts",),
        emulator=f"{_SERVOS}.emulated.dynamixel_x:EmulatedX",
        counts=(xseries.RADIANS_PER_COUNT, xseries.TOP_COUNT),
        sdk=_DYNAMIXEL_SDK,
        offers=("torque_constant",),
    ),
    "feetech": Bus(
        f"{_SERVOS}.feetech:FeetechBus",
        address="id",
        safe_actions={"position": _SERVO_ACTIONS},
        needs=("port",),
        units=("counts",),
        emulator=f"{_SERVOS}.emulated.position_only:EmulatedSts3215",
        counts=(sts3215.RADIANS_PER_COUNT, sts3215.TOP_COUNT),
        sdk=("scservo_sdk", "ftservo-python-sdk"),
        offers=("calibration",),
    ),
    "joint_topics": Bus(
        "hrl_abstraction.ros.hardware.joint_topics:JointTopics",
        address="topic",
        safe_actions={"position": ("keep_goal",)},
        reports=False,
    ),
}
