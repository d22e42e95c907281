"""Time the loop, bring each fault on each stand-in, and report."""

import dataclasses
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hrl_abstraction.errors import InterruptError
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach.train import run_training
from hrl_abstraction.experiments.run_folder import claim_run_folder, write_summary
from hrl_abstraction.hardware.trials import simulated
from hrl_abstraction.hardware.trials.faults import Outcome, faults_of, strike
from hrl_abstraction.interrupts import stop_requested
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.ros.hardware.benchmark.flight import Flight
from hrl_abstraction.ros.hardware.benchmark.loop import fast_scenario, time_echo, time_loop
from hrl_abstraction.ros.hardware.benchmark.rig import quick_rig

LOOP_TARGET = 0.005  # s from state to command, at the 99th percentile
Trial = tuple[str, Outcome]  # with its fault


def run_benchmark(count: int, trials: int, seconds: float, seed: int, out: Path | None) -> int:
    """A part whose size is 0 is left out.

    Returns exit status 0 if the loop is quick enough, and no fault did any harm.
    """
    recorded = {"simulated": count, "trials": trials, "seconds": seconds, "seed": seed}
    with claim_run_folder(out, "hardware-benchmark", recorded) as folder:
        loop = _timings(folder, seconds) if seconds else {}
        rows = list(_fault_rows(folder, count, trials, seed))
        is_quick = loop.get("loop_p99_ms", 0.0) < 1000 * LOOP_TARGET
        harms = [harm for row in rows for harm in row.pop("harms")]
        summary = {"success": is_quick and not harms, **loop, "faults": rows, "harms": harms}
        write_summary(folder, summary)
        blocks = [report.facts(loop), *map(report.paragraph, harms)]
        if rows:
            blocks.append(report.table(list(rows[0]), [list(row.values()) for row in rows]))
        report.write_report(folder / report.REPORT, "The guard on emulated hardware", blocks)
    return report.announce(folder, summary)


def _timings(folder: Path, seconds: float) -> dict[str, float]:
    settings = TrainSettings(polish_steps=0)
    run = run_training(fast_scenario(), settings, folder / "policy", quiet=True)[0]
    figures = time_loop(folder / "loop", run, seconds) | time_echo(folder / "echo", seconds)
    print(report.summary_line(figures), flush=True)
    return figures


def _fault_rows(folder: Path, count: int, trials: int, seed: int) -> Iterator[dict[str, Any]]:
    names = simulated.stand_ins()
    for index, name in enumerate(names):
        if numbers := range(index, count, len(names)):
            yield tally(name, "simulated", list(simulated_trials(name, numbers, seed)))
    for name in names:
        if trials and not simulated.shipped_setup(name).profile.is_replay:
            yield tally(name, "real", list(real_trials(folder, name, trials, seed)))


def simulated_trials(name: str, numbers: range, seed: int) -> Iterator[Trial]:
    """The faults in turn. A trial is decided by the seed and its number."""
    setup = simulated.shipped_setup(name)
    for turn, number in enumerate(numbers):
        fault = faults_of(setup)[turn % len(faults_of(setup))]
        yield fault, simulated.simulated_trial(setup, fault, np.random.default_rng([seed, number]))
        if stop_requested.is_set():
            raise InterruptError("interrupted")


def real_trials(folder: Path, name: str, trials: int, seed: int) -> Iterator[Trial]:
    """The follower drives, in the bridge's process."""
    setup, rng = simulated.shipped_setup(name), np.random.default_rng(seed)
    travel = simulated.travel_seconds(setup)
    scenario = dataclasses.replace(setup.scenario, duration=math.ceil(travel + 0.5))
    with quick_rig(folder / name, name, scenario, homing_speed=1.5) as rig:
        flight = Flight(rig, simulated.route_map(setup), "follower")
        for fault in faults_of(setup) * trials:
            flight.take_off(simulated.striking_time(setup, rng))
            yield fault, strike(flight, fault, rng)


def tally(name: str, clock: str, trials: list[Trial]) -> dict[str, Any]:
    """Print a row of the table, and return it with a sentence for each harm."""
    outcomes = [outcome for _, outcome in trials]
    row = {
        "stand_in": name,
        "clock": clock,
        "faults": len(trials),
        "contacts": sum(bool(outcome.contact) for outcome in outcomes),
        "limits_broken": sum(bool(outcome.broken) for outcome in outcomes),
        "median_speed": float(np.median([outcome.speed for outcome in outcomes])),
        "top_speed_share": max(outcome.top_speed for outcome in outcomes),
    }
    print(report.summary_line(row), flush=True)
    harms = [
        f"{name}, {clock} trial {number}, {fault}: {outcome.contact or outcome.broken}"
        for number, (fault, outcome) in enumerate(trials)
        if outcome.contact or outcome.broken
    ]
    return row | {"harms": harms}
