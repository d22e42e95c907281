"""What a stand-in's arm truly did, which a rehearsal records as a simulated run does.

The stand-in keeps its last physics steps in a ring that is mapped from a file. So this works for
one on a pseudo-terminal too, and no driver's contract has to carry what a real one could not.
"""

import itertools
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from hrl_abstraction.errors import InputError
from hrl_abstraction.hardware.emulated_arm import EmulatedArm
from hrl_abstraction.hardware.setup import Setup
from hrl_abstraction.hardware.wires import file_for
from hrl_abstraction.world.trajectory import Trajectory

PHYSICS = "physics.csv"
_SPARE_SECONDS = 60.0  # kept beyond the scenario's duration
_POLL_SECONDS = 0.5  # without a new step, after which the stand-in counts as gone


def ring_of(setup: Setup) -> Path:
    """Where its stand-in keeps the ring. A real arm has nothing there."""
    return file_for(setup.profile, ".motion.npy")


@contextmanager
def keeping_motion(setup: Setup, arm: EmulatedArm) -> Iterator[None]:
    """Keep the arm's motion for `save_true_motion`, in any process, while the block lasts."""
    file, step = ring_of(setup), arm.model.opt.timestep
    motion = "motion", float, (3, setup.robot.joint_count)  # positions, speeds, efforts before
    row = np.dtype([motion, ("seconds", float), ("stamp", np.int64)])
    size = round((setup.scenario.duration + _SPARE_SECONDS) / step)
    ring, count = np.lib.format.open_memmap(file, "w+", row, (size,)), itertools.count()

    def keep() -> None:
        number = next(count)
        ring[number % size] = (*arm.motion, arm.exerted), number * step, time.time_ns()

    keep()
    arm.on_step = keep
    try:
        yield
    finally:
        file.unlink(missing_ok=True)


def save_true_motion(ring: Path, stamp: int, measured: Trajectory, folder: Path) -> None:
    """Write an episode's every physics step to its folder, if a stand-in has kept them.

    Args:
        stamp: When the episode's first command was sent, in nanoseconds since 1970.
    """
    if (steps := _steps_from(ring, stamp, measured.times[-1])) is None:
        return
    step = round(float(np.diff(steps["seconds"]).mean()), 9)
    steps = steps[: round(measured.times[-1] / step) + 1]
    positions, speeds, efforts = steps["motion"].swapaxes(0, 1)
    efforts, contacts = np.vstack([efforts[1:], 0 * efforts[:1]]), np.zeros(len(steps), bool)
    fine = Trajectory(measured.joint_names, step, positions, speeds, efforts, contacts)
    fine.write_csv(folder / PHYSICS)


def with_true_motion(measured: Trajectory, folder: Path) -> Trajectory:
    """An episode with its rows taken from its folder's physics steps, if that has any."""
    if not (path := folder / PHYSICS).exists():
        return measured
    try:
        table = np.asarray_chkfinite(np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2))
        rows = np.round(measured.times / table[1, 0]).astype(int)
        positions, speeds, efforts = table[:, 1:].reshape(len(table), 3, -1).swapaxes(0, 1)
        means = np.add.reduceat(efforts, rows) / np.diff(rows, append=len(table))[:, None]
        positions = positions[rows].reshape(measured.positions.shape)
    except (OSError, ValueError, IndexError) as error:
        raise InputError(f"{path}: not this episode's motion ({error}); delete it") from None
    return replace(measured, positions=positions, velocities=speeds[rows], efforts=means)


def _steps_from(file: Path, stamp: int, seconds: float) -> np.ndarray | None:
    """A stand-in pauses when its computer stalls, so it may need a moment to get that far."""
    try:
        ring, newest = np.load(file, mmap_mode="r"), 0
    except FileNotFoundError:
        return None
    while True:
        steps = ring[ring["stamp"] > 0]
        steps = steps[steps["seconds"].argsort()]
        if (first := steps["stamp"].searchsorted(stamp, "right") - 1) < 0:
            return None
        if steps["seconds"][-1] > steps["seconds"][first] + seconds:
            return np.asarray(steps[first:])
        if newest == (newest := steps["stamp"][-1]):
            return None
        time.sleep(_POLL_SECONDS)
