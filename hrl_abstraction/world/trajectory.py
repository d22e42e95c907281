"""The one trajectory type that policies, the optimiser and real arms yield, and its score."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.errors import InputError
from hrl_abstraction.files import write_atomically
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.grasping import legs_through
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario

TRAJECTORY_FILE = "trajectory.csv"
_QUANTITIES = ("position", "velocity", "effort")
_STEPS_DONE = "steps_done"
BOUNCE = 0.01  # m; about as far as a link rebounds within a control step


@dataclass(frozen=True)
class Trajectory:
    """A row per control step and one for the end. Arrays are (rows, joints), in SI units.

    Attributes:
        efforts: A row's effort acts until the next row, and is 0 in the last.
        contacts: (rows,) whether the plant reported a contact since the row before.
        done_at: The row at which each of a scenario's steps was done, as far as any was.
        fault: What kept the next step from being done, if that is known.
    """

    joint_names: tuple[str, ...]
    period: float
    positions: Floats
    velocities: Floats
    efforts: Floats
    contacts: Bools
    done_at: tuple[int, ...] = ()
    fault: str | None = None

    @property
    def times(self) -> Floats:
        return np.arange(len(self.positions)) * self.period

    def write_csv(self, path: Path) -> None:
        """Write `time`, then `position_<joint>`, `velocity_<joint>` and `effort_<joint>`.

        If any step was done, `steps_done` follows.
        """
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(_header(self.joint_names) + [_STEPS_DONE] * bool(self.done_at))
        columns = [self.times.round(9), self.positions, self.velocities, self.efforts]
        if self.done_at:
            columns.append(np.searchsorted(self.done_at, range(len(self.times)), "right") * 1.0)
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
        if header not in (_header(names), [*_header(names), _STEPS_DONE]) or len(rows) < 2:
            raise ValueError("its columns are not this robot's, or it has no motion")
        table = np.asarray_chkfinite(rows, float).reshape(len(rows), len(header))
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(f"{path}: not a trajectory ({error}); run it again") from None
    positions, velocities, efforts = np.hsplit(table[:, 1 : len(_header(names))], 3)
    counts = table[:, len(_header(names)) :].sum(axis=1)
    done_at = tuple((1 + np.flatnonzero(np.diff(counts) > 0)).tolist())[: len(scenario.task)]
    period, none = scenario.control_period, np.zeros(len(rows), bool)
    motion = Trajectory(names, period, positions, velocities, efforts, none, done_at)
    return replace(motion, contacts=_swept_contacts(scenario, motion))


def legs_of(scenario: Scenario, trajectory: Trajectory) -> list[tuple[Scenario, slice]]:
    """The scenario with one goal that holds between each two steps, and its rows, ends included."""
    if not scenario.task:
        return [(scenario, slice(0, len(trajectory.positions)))]
    poses = tuple(tuple(trajectory.positions[row]) for row in trajectory.done_at)
    ends = pairwise([0, *trajectory.done_at, len(trajectory.positions) - 1])
    rows = (slice(first, last + 1) for first, last in ends)
    return list(zip(legs_through(scenario, poses), rows, strict=True))


def leg_at(scenario: Scenario, trajectory: Trajectory, row: int) -> Scenario:
    """Of `legs_of`, the one in which the arm came to a row."""
    return next(leg for leg, rows in legs_of(scenario, trajectory) if row < rows.stop)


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


def score(
    scenario: Scenario, trajectory: Trajectory, goals: Sequence[tuple[Scenario, slice]] = ()
) -> Score:
    """Success is the goal held for the last tenth, with no contact or excess speed at any time.

    Args:
        goals: If the goal changed on the way, a scenario with each, and its rows.
    """
    robot, poses = scenario.robot, trajectory.positions
    errors, is_met = np.empty(len(poses)), np.empty(len(poses), bool)
    for leg, rows in goals or legs_of(scenario, trajectory):
        errors[rows] = leg.goal.errors(robot, poses[rows])
        is_met[rows] = leg.goal.is_met(robot, poses[rows])
    if len(trajectory.done_at) < len(scenario.task):
        is_met[:] = False
    settled_from = int(np.flatnonzero(~is_met).max(initial=-1)) + 1
    load = trajectory.efforts / robot.effort_limit
    return Score(
        *_failure(scenario, trajectory, settled_from),
        mean_error=float(errors[1:].mean() if len(errors) > 1 else errors[0]),
        energy=float(trajectory.period * np.square(load).sum()),
        time_to_target=settled_from * trajectory.period if settled_from < len(poses) else None,
    )


def least_clearance(
    scenario: Scenario, trajectory: Trajectory, horizon: float | None = None
) -> float | None:
    """The nearest that a link came to an obstacle or the floor in metres; None with none near."""
    nearest = horizon = kinematics_of(scenario.robot).reach if horizon is None else horizon
    for collider, rows in _scenes_along(scenario, trajectory):
        between = np.linspace(rows[:-1], rows[1:], 4, endpoint=False).reshape(-1, rows.shape[1])
        nearest = collider.least_clearance(np.vstack([between, rows[-1:]]), nearest)
    return nearest if nearest < horizon else None


def step_to(scenario: Scenario, trajectory: Trajectory, row: int) -> list[tuple[Collider, Floats]]:
    """Each of the scene's colliders, with the poses at both ends of the step that ends at a row."""
    rows = [max(row - 1, 0), row]
    leg = leg_at(scenario, trajectory, row)
    return leg.in_time(trajectory.positions[rows], trajectory.times[rows])


def _header(joint_names: Sequence[str]) -> list[str]:
    return ["time", *(f"{quantity}_{joint}" for quantity in _QUANTITIES for joint in joint_names)]


def _scenes_along(scenario: Scenario, trajectory: Trajectory) -> Iterator[tuple[Collider, Floats]]:
    for leg, rows in legs_of(scenario, trajectory):
        yield from leg.in_time(trajectory.positions[rows], trajectory.times[rows])


def _swept_contacts(scenario: Scenario, trajectory: Trajectory) -> Bools:
    """(rows,) whether the straight way from the row before touches anything."""
    touched = np.zeros(len(trajectory.positions), bool)
    for leg, rows in legs_of(scenario, trajectory):
        for collider, poses in leg.in_time(trajectory.positions[rows], trajectory.times[rows]):
            touched[rows][1:] |= collider.touches(np.stack([poses[:-1], poses[1:]], axis=1))
    return touched


def _step_failure(scenario: Scenario, trajectory: Trajectory) -> tuple[str, int] | None:
    """The first step that was done away from its goal, or was not done."""
    for index, (leg, rows) in enumerate(legs_of(scenario, trajectory)[: len(scenario.task)]):
        row, is_done = rows.stop - 1, index < len(trajectory.done_at)
        pose, seconds = trajectory.positions[row], trajectory.times[row]
        if not is_done and trajectory.fault:
            return f"stopped after {seconds:.2f} s: {trajectory.fault}", row
        if not (is_done and leg.goal.is_met(leg.robot, pose[None])[0]):
            what = f"steps[{index}] was done" if is_done else f"time ran out on steps[{index}]"
            return f"{what} at {seconds:.2f} s, {leg.goal.describe_miss(leg.robot, pose)}", row
    return None


def _failure(
    scenario: Scenario, trajectory: Trajectory, settled_from: int
) -> tuple[str | None, int]:
    """Why it failed, if it did, and at which row."""
    poses, times, last = trajectory.positions, trajectory.times, len(trajectory.positions) - 1
    if trajectory.contacts.any():
        row = int(trajectory.contacts.argmax())
        return f"contact at {times[row]:.2f} s{_culprits(scenario, trajectory, row)}", row
    if undone := _step_failure(scenario, trajectory):
        return undone
    if len(poses) <= scenario.steps:
        return f"stopped after {times[-1]:.2f} s", last
    if settled_from > len(poses) - scenario.steps // 10:
        row = settled_from - 1
        miss = leg_at(scenario, trajectory, row).goal.describe_miss(scenario.robot, poses[row])
        when = "it ends" if row == last else f"at {times[row]:.2f} s it is still"
        return f"not at the target for the last tenth; {when} {miss}", row
    if (swept := _swept_contacts(scenario, trajectory)).any():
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


def allowed_speeds(robot: Robot, period: float) -> Floats:
    """A servo's speed is the difference of two rounded positions, so it may read one count high."""
    servo = robot.profile.servo
    return robot.speed_limit + (servo.resolution / period if servo else 0.0)


def _excess_speed(robot: Robot, trajectory: Trajectory) -> tuple[str | None, int]:
    speeds = np.abs(trajectory.velocities)
    shares = speeds / allowed_speeds(robot, trajectory.period)
    row, joint = np.unravel_index(shares.argmax(), shares.shape)
    if shares[row, joint] <= 1:
        return None, 0
    return (
        f"too fast at {trajectory.times[row]:.2f} s: {robot.joint_names[joint]} reaches "
        f"{speeds[row, joint]:.3g} {robot.units[joint]}/s, and its limit is "
        f"{robot.speed_limit[joint]:g}"
    ), int(row)
