"""A hardware profile joined to a scenario: checked to fit, and in the model's order and units."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.errors import InputError, suggest
from hrl_abstraction.hardware.profile import EMULATED, HardwareProfile, load_hardware
from hrl_abstraction.hardware.servos.calibration import Calibration, calibrated
from hrl_abstraction.hardware.units import unit_faults
from hrl_abstraction.hardware.wires import wired
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

TIMEOUT = 0.1  # s, or three periods if that is longer
STOP_GAP = 0.02  # rad that the arm keeps from its limits


@dataclass(frozen=True, eq=False)
class Setup:
    """Arrays are (joints,), in the model's order and in SI units.

    Attributes:
        profile: With a stand-in's topics and port, if it is `emulated`.
        path: The profile's file.
        period: Seconds per turn of the loop.
        timeout: The age in seconds at which a command or a state stops the arm.
        slots: Where each of the model's joints is in the profile's list.
        scale: Device units per unit of the model, with the joint's sign.
        calibration: Each servo's entry in the profile's file, in the profile's order, or none.
    """

    profile: HardwareProfile
    path: Path
    scenario: Scenario
    period: float
    timeout: float
    slots: Ints
    scale: Floats
    offset: Floats
    lower: Floats
    upper: Floats
    max_speed: Floats
    calibration: tuple[Calibration, ...]

    @property
    def robot(self) -> Robot:
        return self.scenario.robot

    @property
    def homing_speed(self) -> Floats:
        return np.minimum(self.profile.homing_speed * self.robot.radian, 0.8 * self.max_speed)

    @property
    def port(self) -> Path:
        return Path(self.profile.port or "")

    @property
    def source(self) -> str:
        """The name by which another process reaches the same arm."""
        return f"{EMULATED if self.profile.emulated else ''}{self.path}"

    def spares_stops(self, path: Floats) -> bool:
        """Whether a (corners, joints) path overshoots no limit by much, unless it began so."""
        beyond = np.maximum(self.lower - path, path - self.upper)
        return bool((beyond <= np.maximum(beyond[0], STOP_GAP / 2 * self.robot.radian)).all())

    def positions_from(self, readings: Floats) -> Floats:
        """The model's positions, from the device's in its own order and unit."""
        return (readings[self.slots] - self.offset) / self.scale

    def readings_at(self, positions: Floats) -> Floats:
        """The inverse of `positions_from`."""
        return self.in_device_order(self.offset + self.scale * positions)

    def device_command(self, command: Floats) -> Floats:
        """Goal positions or efforts as the device takes them. Efforts change only their sign."""
        if self.profile.command == "effort":
            return self.in_device_order(np.sign(self.scale) * command)
        return self.readings_at(command)

    def in_device_order(self, values: Floats) -> Floats:
        return values[self.slots.argsort()]


def load_setup(hardware: str | Path, scenario: Scenario) -> Setup:
    """Read a profile, and raise an InputError unless the scenario's robot may drive its arm."""
    if (fit := scenario.robot.fit) and fit.doubt:
        raise InputError(f"{scenario.source}: the fit may not drive a real arm, as {fit.doubt}")
    for index in (index for index, each in enumerate(scenario.obstacles) if each.velocity):
        raise InputError(
            f"{scenario.source}: obstacles[{index}].velocity: only the simulator moves an "
            "obstacle; leave it out, and publish where it is on the topic obstacles"
        )
    profile, path = load_hardware(hardware)
    (profile, calibration), robot = calibrated(profile, path), scenario.robot
    period = 1 / profile.rate if profile.is_replay else scenario.control_period
    misfit = _drive_fault(profile, robot, period) or _joints_fault(profile, robot)
    if fault := misfit or _task_fault(profile, scenario) or next(unit_faults(profile, robot), None):
        raise InputError(f"{path}: {fault}")
    if profile.command == "effort" and profile.driver_adds_gravity is None:
        raise InputError(
            f"{path}: driver_adds_gravity: missing; give true if the arm floats at zero effort, as "
            "with Franka's, UR's and KUKA's drivers, or false if it falls"
        )
    listed = [joint.joint for joint in profile.joints]
    slots = np.array([listed.index(name) for name in robot.joint_names])

    def column(field: str, default: float = np.nan) -> Floats:
        values = [getattr(profile.joints[slot], field) for slot in slots]
        return np.array([default if value is None else value for value in values], float)

    per_radian = {"si": 1.0, "degrees": math.degrees(1), "counts": 1 / profile.bus.counts[0]}
    scale = column("sign") * np.where(robot.radian == 1, per_radian[profile.unit], 1.0)
    lower = np.maximum(robot.lower, column("lower", -np.inf))
    upper = np.minimum(robot.upper, column("upper", np.inf))
    if calibration:  # its ranges are where the real stops were found
        counts = np.array([[entry.range_min, entry.range_max] for entry in calibration])[slots].T
        least, most = np.sort((counts - column("offset")) / scale, axis=0)
        lower, upper = np.maximum(lower, least), np.minimum(upper, most)
    gap = STOP_GAP * robot.radian
    setup = Setup(
        profile=wired(profile, path),
        path=path,
        scenario=scenario,
        period=period,
        timeout=max(profile.timeout or TIMEOUT, 3 * period),
        slots=slots,
        scale=scale,
        offset=column("offset"),
        lower=lower + gap,
        upper=upper - gap,
        max_speed=np.minimum(robot.speed_limit, column("max_speed")),
        calibration=calibration,
    )
    if fault := _range_fault(setup):
        raise InputError(f"{path}: {fault}")
    return setup


def _drive_fault(profile: HardwareProfile, robot: Robot, period: float) -> str | None:
    if profile.is_replay:  # only the path is used, whatever drove the simulated arm along it
        return None
    if profile.command != robot.drive:
        example = "with" if robot.drive == "effort" else "without"
        return (
            f"command: this arm takes {profile.command}s, and {robot.name} and its policies give "
            f"{robot.drive}s; import the robot {example} --servo, and train again"
        )
    states = profile.rate * period
    if round(states) < 1 or abs(states / round(states) - 1) > 0.02:
        return (
            f"rate: {profile.rate:g} Hz gives {states:g} states in a control_period of {period:g} "
            "s; change one of them so that it is a whole number"
        )
    return None


def _task_fault(profile: HardwareProfile, scenario: Scenario) -> str | None:
    if scenario.task and profile.is_replay:
        return "interface: this arm reports nothing, so it cannot run steps; give it one goal"
    if scenario.uses_gripper and not profile.gripper:
        return f"gripper: missing, and {scenario.name} grasps or releases; add it"
    return None


def _joints_fault(profile: HardwareProfile, robot: Robot) -> str | None:
    listed = [joint.joint for joint in profile.joints]
    for index, joint in enumerate(profile.joints):
        if joint.joint not in robot.joint_names:
            cure = f"name this arm's scenario, or {suggest(joint.joint, robot.joint_names)}"
            return f"joints[{index}].joint: {robot.name} has no '{joint.joint}'; {cure}"
        effort = robot.effort_limit[robot.joint_names.index(joint.joint)]
        if effort > (joint.max_effort or np.inf) and not profile.is_replay:
            return (
                f"joints[{index}].max_effort: is {joint.max_effort:g}, and {robot.name} may ask "
                f"for {effort:g}; lower the effort in its URDF, and train again"
            )
    for name in robot.joint_names:
        if listed.count(name) != 1:
            return f"joints: lists {robot.name}'s {name} {listed.count(name)} times; list it once"
    return None


def _range_fault(setup: Setup) -> str | None:
    ends = setup.offset + setup.scale * np.array([setup.lower, setup.upper])
    top = setup.profile.bus.counts[1]
    for joint, slot in enumerate(setup.slots):
        start, lower, upper = setup.scenario.start[joint], setup.lower[joint], setup.upper[joint]
        if not lower <= start <= upper:
            return (
                f"joints[{slot}]: the scenario starts at {start:g}, outside the usable range "
                f"{lower:g} to {upper:g}; correct lower and upper, or move the start"
            )
        least, most = sorted(ends[:, joint])
        if setup.profile.unit == "counts" and not 0 <= least <= most <= top:
            return (
                f"joints[{slot}]: its range is counts {least:.0f} to {most:.0f}, and a servo has "
                f"0 to {top}; correct offset, or narrow it with lower and upper"
            )
    return None
