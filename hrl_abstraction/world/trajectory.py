"""The one trajectory type that policies, the optimiser and real arms yield, and its score."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.files import write_atomically
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

TRAJECTORY_FILE = "trajectory.csv"
_QUANTITIES = ("position", "velocity", "effort")
BOUNCE = 0.01  # m; about as far as a link rebounds within a control step


@dataclass(frozen=True)
class Trajectory:
    """A row per control step and one for the end. Arrays are (rows, joints), in SI units.

    Attributes:
        efforts: A row's effort acts until the next row, and is 0 in the last.
        contacts: (rows,) whether the plant reported a contact since the row before.
    """

    joint_names: tuple[str, ...]
    period: float
    positions: Floats
    velocities: Floats
    efforts: Floats
    contacts: Bools

    @property
    def times(self) -> Floats:
        return np.arange(len(self.positions)) * self.period

    def write_csv(self, path: Path) -> None:
        """Write `time`, then `position_<joint>`, `velocity_<joint>` and `effort_<joint>`."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(_header(self.joint_names))
        columns = [self.times.round(9), self.positions, self.velocities, self.efforts]
        writer.writerows(np.column_stack(columns).tolist())
        write_atomically(path, text.getvalue())


@dataclass(frozen=True)
class Score:
    """How well an episode did.

    Attributes:
        failure: Why it did not succeed, or None.
        mean_error: The goal's error in metres, averaged over the steps.
        energy: The time integral of the summed squared efforts, each as a fraction of its limit.
        time_to_target: Seconds until the goal is met for good, or None.
        row: Of the trajectory, at which the failure shows.
    """

    failure: str | None
    row: int
    mean_error: float
    energy: float
    time_to_target: float | None

    @property
    def success(self) -> bool:
        return self.failure is None


def read_trajectory(path: Path, scenario: Scenario) -> Trajectory:
    """What `write_csv` wrote. That has no contacts, so they are found along the poses."""
    names = scenario.robot.joint_names
    try:
        header, *rows = filter(None, csv.reader(path.read_text("utf-8-sig").splitlines()))
        if header != _header(names) or len(rows) < 2:
            raise ValueError("its columns are not this robot's, or it has no motion")
        table = np.asarray_chkfinite(rows, float).reshape(len(rows), len(header))
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(f"{path}: not a trajectory ({error}); run it again") from None
    positions, velocities, efforts = np.hsplit(table[:, 1:], 3)
    contacts = _swept_contacts(scenario, positions)
    return Trajectory(names, scenario.control_period, positions, velocities, efforts, contacts)


def trajectories_of(scenario: Scenario, states: Sequence[ArmState]) -> list[Trajectory]:
    """Each arm's trajectory, from a plant's answers to a reset and the steps after it."""
    states = [state.noiseless or state for state in states]
    positions = np.stack([state.positions for state in states], axis=1)
    velocities = np.stack([state.velocities for state in states], axis=1)
    contacts = np.stack([state.contacts for state in states], axis=1)
    efforts = np.stack([*(state.efforts for state in states[1:]), 0 * positions[:, 0]], axis=1)
    return [
        Trajectory(scenario.robot.joint_names, scenario.control_period, *arm)
        for arm in zip(positions, velocities, efforts, contacts, strict=True)
    ]


def score(scenario: Scenario, trajectory: Trajectory) -> Score:
    """Success is the goal held for the last tenth, with no contact or excess speed at any time."""
    goal, robot, poses = scenario.goal, scenario.robot, trajectory.positions
    errors = goal.errors(robot, poses)
    settled_from = int(np.flatnonzero(~goal.is_met(robot, poses)).max(initial=-1)) + 1
    load = trajectory.efforts / robot.effort_limit
    return Score(
        *_failure(scenario, trajectory, settled_from),
        mean_error=float(errors[1:].mean() if len(errors) > 1 else errors[0]),
        energy=float(trajectory.period * np.square(load).sum()),
        time_to_target=settled_from * trajectory.period if settled_from < len(poses) else None,
    )


def least_clearance(scenario: Scenario, trajectory: Trajectory) -> float | None:
    """The nearest that a link came to an obstacle or the floor in metres; None with none near."""
    horizon = kinematics_of(scenario.robot).reach
    nearest = horizon
    for collider, rows in scenario.in_time(trajectory.positions, trajectory.times):
        between = np.linspace(rows[:-1], rows[1:], 4, endpoint=False).reshape(-1, rows.shape[1])
        nearest = collider.least_clearance(np.vstack([between, rows[-1:]]), nearest)
    return nearest if nearest < horizon else None


def step_to(scenario: Scenario, trajectory: Trajectory, row: int) -> list[tuple[Collider, Floats]]:
    """Each of the scene's colliders, with the poses at both ends of the step that ends at a row."""
    rows = [max(row - 1, 0), row]
    return scenario.in_time(trajectory.positions[rows], trajectory.times[rows])


def _header(joint_names: Sequence[str]) -> list[str]:
    return ["time", *(f"{quantity}_{joint}" for quantity in _QUANTITIES for joint in joint_names)]


def _swept_contacts(scenario: Scenario, poses: Floats) -> Bools:
    """(rows,) whether the straight way from the row before touches anything."""
    scenes = scenario.in_time(poses, np.arange(len(poses)) * scenario.control_period)
    touched = [it.touches(np.stack([rows[:-1], rows[1:]], axis=1)) for it, rows in scenes]
    return np.append(False, np.any(touched, axis=0))


def _failure(
    scenario: Scenario, trajectory: Trajectory, settled_from: int
) -> tuple[str | None, int]:
    """Why it failed, if it did, and at which row."""
    poses, times, last = trajectory.positions, trajectory.times, len(trajectory.positions) - 1
    if trajectory.contacts.any():
        row = int(trajectory.contacts.argmax())
        return f"contact at {times[row]:.2f} s{_culprits(scenario, trajectory, row)}", row
    if len(poses) <= scenario.steps:
        return f"stopped after {times[-1]:.2f} s", last
    if settled_from > len(poses) - scenario.steps // 10:
        row = settled_from - 1
        miss = scenario.goal.describe_miss(scenario.robot, poses[row])
        when = "it ends" if row == last else f"at {times[row]:.2f} s it is still"
        return f"not at the target for the last tenth; {when} {miss}", row
    if (swept := _swept_contacts(scenario, poses)).any():
        row = int(swept.argmax())
        return f"contact between two control steps{_culprits(scenario, trajectory, row)}", row
    return _excess_speed(scenario.robot, trajectory)


def _culprits(scenario: Scenario, trajectory: Trajectory, row: int) -> str:
    """Who touched during one step. Its ends may both be free, since an arm can bounce off."""
    steps = step_to(scenario, trajectory, row)
    sure = (collider.first_contact(step) for collider, step in steps)
    if contact := next(filter(None, sure), None):
        return f": {contact}"
    likely = (collider.contact_at(step[-1], within=BOUNCE) for collider, step in steps)
    return next((f": probably {contact}" for contact in likely if contact), "")


def _excess_speed(robot: Robot, trajectory: Trajectory) -> tuple[str | None, int]:
    # A servo's speed is the difference of two rounded positions, so it may read one count high.
    misread = robot.profile.servo.resolution / trajectory.period if robot.profile.servo else 0.0
    speeds = np.abs(trajectory.velocities)
    shares = (speeds - misread) / robot.speed_limit
    row, joint = np.unravel_index(shares.argmax(), shares.shape)
    if shares[row, joint] <= 1:
        return None, 0
    return (
        f"too fast at {trajectory.times[row]:.2f} s: {robot.joint_names[joint]} reaches "
        f"{speeds[row, joint]:.3g} {robot.units[joint]}/s, and its limit is "
        f"{robot.speed_limit[joint]:g}"
    ), int(row)
