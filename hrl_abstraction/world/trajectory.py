"""The one trajectory type that policies, the optimiser and real arms yield, and its score."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hrl_abstraction.arrays import Bools, Floats
from hrl_abstraction.files import write_atomically
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.scenario import Scenario

_QUANTITIES = ("position", "velocity", "effort")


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
        writer.writerow(
            ["time", *(f"{q}_{joint}" for q in _QUANTITIES for joint in self.joint_names)]
        )
        columns = [self.times.round(9), self.positions, self.velocities, self.efforts]
        writer.writerows(np.column_stack(columns).tolist())
        write_atomically(path, text.getvalue())


@dataclass(frozen=True)
class Score:
    """How well an episode did.

    Attributes:
        failure: Why it did not succeed, or None.
        mean_error: The tip's distance to the target in metres, averaged over the steps.
        energy: The time integral of the summed squared efforts, each as a fraction of its limit.
        time_to_target: Seconds until the tip is within tolerance for good, or None.
    """

    failure: str | None
    mean_error: float
    energy: float
    time_to_target: float | None

    @property
    def success(self) -> bool:
        return self.failure is None


def trajectories_of(scenario: Scenario, states: Sequence[ArmState]) -> list[Trajectory]:
    """Each arm's trajectory, from a plant's answers to a reset and the steps after it."""
    positions = np.stack([state.positions for state in states], axis=1)
    velocities = np.stack([state.velocities for state in states], axis=1)
    contacts = np.stack([state.contacts for state in states], axis=1)
    efforts = np.stack([*(state.efforts for state in states[1:]), 0 * positions[:, 0]], axis=1)
    return [
        Trajectory(scenario.robot.joint_names, scenario.control_period, *arm)
        for arm in zip(positions, velocities, efforts, contacts, strict=True)
    ]


def score(scenario: Scenario, trajectory: Trajectory) -> Score:
    """Success is the tip within tolerance for the last tenth, with no contact at any time."""
    errors = np.linalg.norm(scenario.tips(trajectory.positions) - scenario.target, axis=1)
    settled_from = np.flatnonzero(~(errors < scenario.tolerance)).max(initial=-1) + 1
    failure = None
    if trajectory.contacts.any():
        failure = f"contact at {trajectory.times[trajectory.contacts.argmax()]:.2f} s"
    elif len(errors) <= scenario.steps:
        failure = f"stopped after {trajectory.times[-1]:.2f} s"
    elif settled_from > len(errors) - scenario.steps // 10:
        failure = f"not at the target for the last tenth; it ends {errors[-1]:.3f} m away"
    elif scenario.collider.touches(trajectory.positions[None])[0]:
        failure = "contact between two control steps"
    load = trajectory.efforts / scenario.robot.effort_limit
    return Score(
        failure=failure,
        mean_error=float(errors[1:].mean() if len(errors) > 1 else errors[0]),
        energy=float(trajectory.period * np.square(load).sum()),
        time_to_target=float(settled_from * trajectory.period)
        if settled_from < len(errors)
        else None,
    )


def least_clearance(scenario: Scenario, trajectory: Trajectory) -> float | None:
    """The nearest that a link came to an obstacle or the floor in metres; None with none near."""
    horizon = kinematics_of(scenario.robot).reach
    rows = trajectory.positions
    between = np.linspace(rows[:-1], rows[1:], 4, endpoint=False).reshape(-1, rows.shape[1])
    collider = Collider(scenario.robot, scenario.obstacles, horizon)
    nearest = collider.clearances(np.vstack([between, rows[-1:]]))[:, 1].min()
    return float(nearest) if nearest < horizon else None
