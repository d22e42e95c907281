"""A hardware profile: how one real arm is reached, counted and limited."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from hrl_abstraction.errors import InputError
from hrl_abstraction.files import locate
from hrl_abstraction.hardware.buses import BUSES, Bus
from hrl_abstraction.options import OneOf
from hrl_abstraction.schema import Schema, read_yaml

EMULATED = "emulated:"  # before a profile's name, for a rehearsal of it
BLANK = "FILL_IN"  # stands in a template for what only the arm's owner knows


def _topic(name: str) -> str:
    if name and not re.fullmatch(r"(/[A-Za-z_]\w*)+", name, re.ASCII):
        raise ValueError(f"is '{name}'; give a topic's full name, such as /joint_states")
    return name


def _sign(value: int) -> int:
    if abs(value) != 1:
        raise ValueError(f"is {value}; give 1 or -1")
    return value


Topic = Annotated[str, AfterValidator(_topic)]


class HardwareJoint(Schema):
    """One joint. The device's reading is `offset` + `sign` x the model's position, in `unit`."""

    joint: str
    """Its name in the robot's URDF."""
    name: str | None = None
    """Its name in the driver's joint states, or in the calibration file."""
    id: int | None = Field(default=None, ge=0, le=253)
    topic: Topic | None = None
    sign: Annotated[int, AfterValidator(_sign)]
    offset: float | None = None
    lower: float | None = None
    upper: float | None = None
    """Limits on the model's position, in SI units, that narrow the URDF's."""
    max_speed: PositiveFloat
    max_effort: PositiveFloat | None = None
    torque_constant: PositiveFloat | None = None
    """N m at the joint for each ampere, where efforts are sent as currents."""


class GripperProfile(Schema):
    """docs/pick-and-place.md explains each field. Positions are in the device's own unit."""

    interface: Literal[
        "servo", "ros2_control", "joint_trajectory", "gripper_command", "parallel_gripper_command"
    ]
    id: int | None = Field(default=None, ge=0, le=253)
    name: str | None = None
    topic: Topic | None = None
    states_topic: Topic | None = None
    open: float
    closed: float
    max_effort: PositiveFloat | None = None
    timeout: float = Field(default=5.0, ge=0.5, le=60)

    @model_validator(mode="after")
    def _check_interface(self) -> Self:
        needs = {"servo": ["id"], "gripper_command": ["name", "topic", "max_effort"]}
        for field in needs.get(self.interface, ["name", "topic"]):
            if getattr(self, field) in (None, ""):
                raise ValueError(f"{field}: missing; {self.interface} needs it")
        if self.open == self.closed:
            raise ValueError("open and closed are the same; give the two ends of the stroke")
        if self.max_effort and self.interface in ("ros2_control", "joint_trajectory"):
            raise ValueError(f"max_effort: {self.interface} sends none; set it in the driver")
        if self.interface == "servo" and (self.max_effort or 0) > 1:
            raise ValueError("max_effort: is a share of the servo's own; for 50% write 0.5")
        return self


class HardwareProfile(Schema):
    """The contents of a hardware profile's YAML file. docs/buses.md explains each field."""

    scenario: str | None = None
    """Where the arm stands, unless another is named: a shipped name, or a path from this file."""
    emulated: bool = False
    """Whether it is of a stand-in, which is then reached at addresses that no driver has."""
    interface: Annotated[str, OneOf(BUSES)]
    command: Literal["effort", "position"]
    rate: float = Field(ge=1, le=2000)
    unit: Literal["si", "degrees", "counts"] = "si"
    states_topic: Topic = "/joint_states"
    commands_topic: Topic = ""
    port: str | None = None
    baud_rate: int = Field(default=1_000_000, ge=1200, le=12_000_000)
    calibration: str | None = None
    """LeRobot's file for this arm, which gives the joints' ids, offsets and ranges."""
    safe_action: Literal[
        "zero_effort", "gravity_effort", "drive_timeout", "keep_goal", "torque_off"
    ]
    if_bridge_dies: Literal["watchdog", "drive_timeout"] | None = None
    driver_adds_gravity: bool | None = None
    """Whether the driver holds the arm's weight itself, on top of the efforts that it is sent."""
    reports_efforts: bool = False
    """Whether `effort` in the joint states is all that a motor exerts, in N m or N."""
    homing_speed: float = Field(default=0.3, ge=0.01)
    margin: float = Field(default=0.005, ge=0)
    timeout: float | None = Field(default=None, ge=0.01, le=1)
    joints: tuple[HardwareJoint, ...] = Field(min_length=1)
    """In the order of the controller's commands."""
    gripper: GripperProfile | None = None

    @property
    def bus(self) -> Bus:
        return BUSES[self.interface]

    @property
    def is_replay(self) -> bool:
        """Whether the arm reports nothing, so that it can only replay a path."""
        return not self.bus.reports

    @property
    def is_by_current(self) -> bool:
        """Whether its efforts are sent as currents, straight to the motors."""
        return self.command == "effort" and "torque_constant" in self.bus.offers

    @property
    def addresses(self) -> list[Any]:
        """What the device calls each joint: a name, an id or a topic."""
        return [getattr(joint, self.bus.address) for joint in self.joints]

    @model_validator(mode="after")
    def _check_interface(self) -> Self:
        bus = self.bus
        for field in bus.needs:
            if not getattr(self, field):
                raise ValueError(f"{field}: missing; {self.interface} needs it")
        if self.calibration and "calibration" not in bus.offers:
            raise ValueError(f"calibration: {self.interface} reads none; remove it")
        for index, value in enumerate([] if self.calibration else self.addresses):
            if value in (None, "") or value in self.addresses[:index]:
                raise ValueError(f"joints[{index}].{bus.address}: give each joint one of its own")
            if self.joints[index].offset is None:
                raise ValueError(f"joints[{index}].offset: missing; add it")
        if "states_topic" in bus.needs and self.states_topic == self.commands_topic:
            raise ValueError("commands_topic: is states_topic too; give the controller's")
        if self.unit not in bus.units:
            raise ValueError(f"unit: give {' or '.join(bus.units)} for {self.interface}")
        actions = bus.safe_actions.get(self.command)
        if actions is None:
            cure = f"give {' or '.join(bus.safe_actions)}"
            raise ValueError(f"command: {self.interface} takes no {self.command}s; {cure}")
        if self.safe_action not in actions:
            raise ValueError(f"safe_action: for this arm, use one of: {', '.join(actions)}")
        return self

    @model_validator(mode="after")
    def _check_gripper(self) -> Self:
        if not (gripper := self.gripper):
            return self
        if (gripper.interface == "servo") != self.bus.has_port:
            cure = "servo, with its id" if self.bus.has_port else "that of its controller"
            raise ValueError(f"gripper.interface: for an arm on {self.interface}, give {cure}")
        if gripper.id is not None and gripper.id in self.addresses:
            raise ValueError(f"gripper.id: {gripper.id} is a joint of the arm; give the gripper's")
        if gripper.topic and gripper.topic == self.commands_topic:
            raise ValueError("gripper.topic: is the arm's; give the gripper its own controller")
        return self

    @model_validator(mode="after")
    def _check_efforts(self) -> Self:
        if self.command == "position":
            if self.if_bridge_dies:
                raise ValueError("if_bridge_dies: a position arm keeps its last goal; remove it")
            if self.driver_adds_gravity is not None:
                raise ValueError("driver_adds_gravity: is for effort arms; remove it")
            return self
        if self.if_bridge_dies is None:
            raise ValueError(
                "if_bridge_dies: missing, and a forward controller repeats its last effort for "
                "ever; give watchdog, or drive_timeout if the drive itself stops without commands"
            )
        if self.safe_action == "drive_timeout" and self.if_bridge_dies != "drive_timeout":
            raise ValueError("safe_action: drive_timeout needs if_bridge_dies: drive_timeout")
        if self.driver_adds_gravity and self.is_by_current:
            raise ValueError("driver_adds_gravity: a servo adds nothing to its current; give false")
        for index, joint in enumerate(self.joints):
            for field in ("max_effort", "torque_constant")[: 1 + self.is_by_current]:
                if getattr(joint, field) is None:
                    raise ValueError(f"joints[{index}].{field}: missing; an effort arm needs it")
        return self


def load_hardware(name: str | Path) -> tuple[HardwareProfile, Path]:
    """Read a shipped profile by name, or any by its path. A template is refused."""
    path = locate(str(name).removeprefix(EMULATED), "config/hardware")
    fields = read_yaml(path)
    if blanks := list(_blanks(fields, "")):
        more = f" and {len(blanks) - 1} more" if blanks[1:] else ""
        raise InputError(
            f"{path}: {blanks[0]}{more}: still {BLANK}; put your arm's values in a copy of this "
            "file, and try them with `hrl hardware check`"
        )
    profile = HardwareProfile.parse(fields, str(path))
    if profile.calibration:
        file = path.parent.absolute() / os.path.expanduser(profile.calibration)
        profile = profile.model_copy(update={"calibration": str(file)})
    if str(name).startswith(EMULATED):
        profile = profile.model_copy(update={"emulated": True})
    return profile, path


def _blanks(value: object, field: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _blanks(item, f"{field}.{key}".removeprefix("."))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _blanks(item, f"{field}[{index}]")
    elif str(value).upper() == BLANK:
        yield field
